"""The built-in steps, which a matrix names with `uses`."""
