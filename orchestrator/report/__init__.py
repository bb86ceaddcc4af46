"""Shows runs, plans, inspections and decisions."""

VERSION = 1
"""Of every JSON document. Within a version, fields are only ever added."""
