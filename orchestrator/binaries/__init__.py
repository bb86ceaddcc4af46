"""Reads libraries, archives and models, and predicts what a loader will make of them."""
