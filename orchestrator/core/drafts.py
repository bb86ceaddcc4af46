"""Files that appear whole, or not at all."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

DRAFT_NAME = "matrix-draft-[0-9a-f]{16}"


@contextmanager
def draft_in(folder: Path) -> Iterator[Path]:
    """A free name. Whatever is still under it afterwards is removed."""
    draft = folder / f"matrix-draft-{secrets.token_hex(8)}"
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    with draft_in(path.parent) as draft:
        yield draft
        draft.replace(path)
