"""Runs in SQLite; logs and outputs by content hash."""
