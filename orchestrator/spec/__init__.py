"""The matrix file as validated, frozen models."""
