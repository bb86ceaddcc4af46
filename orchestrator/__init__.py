"""Runs build matrices, and says which cells work and why the others fail."""

__version__ = "0.1.0"
