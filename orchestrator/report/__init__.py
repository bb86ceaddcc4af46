"""Shows runs and plans."""
