"""Judges artifacts against a release policy."""
