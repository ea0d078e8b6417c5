"""The worker process and its messages."""
