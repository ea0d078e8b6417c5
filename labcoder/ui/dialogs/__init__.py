"""Dialogs that collect the choices for one action."""
