"""The files that a user's pattern names."""

import os
from pathlib import Path

from wcmatch import glob


def matches(pattern: str, folder: Path) -> list[str]:
    """A file of exactly this name, such as `v[1].so`, comes before reading it as a glob."""
    if os.path.exists(folder / pattern):
        return [pattern]
    return sorted(glob.glob(pattern, flags=glob.GLOBSTAR, root_dir=folder))
