"""Charts described as data, and their export."""
