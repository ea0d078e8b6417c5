"""Errors that a user can act on. Every other exception is a bug."""


class UserError(Exception):
    """Its message names the file or setting, the cause, and what to do."""


class Cancelled(Exception):
    """The user stopped a long piece of work."""
