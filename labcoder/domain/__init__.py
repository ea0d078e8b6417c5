"""Frozen records and the product's errors."""
