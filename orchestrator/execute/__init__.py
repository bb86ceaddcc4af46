"""Places, runs and retries the jobs of a graph."""
