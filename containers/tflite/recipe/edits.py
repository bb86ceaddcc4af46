"""Changes to TensorFlow's files."""

import re
import sys
from pathlib import Path


def edit(file: Path, pattern: str, replacement: str) -> None:
    """A change that finds no place would give another build than was asked for, in silence."""
    text, places = re.subn(pattern, replacement, file.read_text())
    if places != 1:
        sys.exit(f"error: {file} of this TensorFlow has {places} places like {pattern}; adapt the builder to it")
    file.write_text(text)
