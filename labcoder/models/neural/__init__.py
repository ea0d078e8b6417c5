"""Everything that needs torch. Only a worker process imports this."""
