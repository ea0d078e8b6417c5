"""Statistics: arrays in, records out."""
