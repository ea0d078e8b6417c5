"""Sentence splitting and normalising."""
