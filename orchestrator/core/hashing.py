"""SHA-256 of values and of files."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path

CHUNK = 1 << 20


def digest(*values: object) -> str:
    """The hash of JSON values, whatever the order of their keys."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def read_chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while chunk := file.read(CHUNK):
            yield chunk


def file_digest(path: Path) -> str:
    hasher = hashlib.sha256()
    for chunk in read_chunks(path):
        hasher.update(chunk)
    return hasher.hexdigest()
