"""Models that give answers a level of their item's scale."""
