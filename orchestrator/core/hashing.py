"""SHA-256 of values and of files."""

import hashlib
import json
from pathlib import Path

CHUNK = 1 << 20


def digest(*values: object) -> str:
    """The hash of JSON values, whatever the order of their keys."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def file_digest(path: Path) -> str:
    hasher = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(CHUNK):
            hasher.update(chunk)
    return hasher.hexdigest()
