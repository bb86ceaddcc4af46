"""The public Python functions, which the commands call. Each module is imported on its own."""
