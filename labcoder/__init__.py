"""Code students' writing by hand, train a model on it, and report the result."""

__version__ = "0.5.4"
