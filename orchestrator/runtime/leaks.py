"""Looks for secrets in files, and in the archives among them."""

import io
import os
import tarfile
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO

from orchestrator.core.hashing import CHUNK, read_chunks
from orchestrator.diagnose.unpacking import DAMAGE, MAX_NESTING, OPENERS, ZIP
from orchestrator.runtime.archives import Stream
from orchestrator.runtime.masking import spellings

_TAR_MAGIC = slice(257, 262)


class SecretFinder:
    def __init__(self, secrets: Iterable[str]) -> None:
        self._hidden = spellings(secrets)

    def in_folder(self, folder: Path) -> bool:
        """Raises OSError if a part can't be read."""
        with os.scandir(folder) as entries:
            return any(self._in_entry(entry) for entry in entries)

    def _in_entry(self, entry: os.DirEntry[str]) -> bool:
        if self.in_bytes([os.fsencode(entry.name)]):
            return True
        if entry.is_symlink():
            return self.in_bytes([os.fsencode(os.readlink(entry))])
        if entry.is_dir():
            return self.in_folder(Path(entry))
        return entry.is_file() and self.in_bytes(read_chunks(Path(entry)))

    def in_bytes(self, chunks: Iterable[bytes], depth: int = 0) -> bool:
        found = False

        def watched() -> Iterator[bytes]:
            nonlocal found
            tail = b""
            for chunk in chunks:
                data = tail + chunk
                found = found or any(secret in data for secret in self._hidden)
                tail = data[-len(self._hidden[0]) :]
                yield chunk

        if not self._hidden:
            return False
        stream = io.BufferedReader(Stream(watched()))
        if (start := stream.peek()) and depth < MAX_NESTING:
            with suppress(*DAMAGE, RuntimeError, tarfile.TarError):  # Then only its own bytes can tell.
                if any(self.in_bytes(_chunks(member), depth + 1) for member in _members(stream, start)):
                    return True
        while not found and stream.read(CHUNK):
            pass
        return found


def _chunks(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(stream.read, CHUNK), b"")


def _members(stream: IO[bytes], start: bytes) -> Iterator[IO[bytes]]:
    if opener := next((opener for magic, opener in OPENERS.items() if start.startswith(magic)), None):
        yield opener(stream)
    elif start[_TAR_MAGIC] == b"ustar":
        with tarfile.open(fileobj=stream, mode="r|") as tar:
            yield from filter(None, (tar.extractfile(member) for member in tar if member.isreg()))
    elif start.startswith(ZIP):
        with tempfile.TemporaryFile() as spooled:  # A zip's index is at its end.
            spooled.writelines(_chunks(stream))
            with zipfile.ZipFile(spooled) as archive:
                yield from map(archive.open, archive.infolist())
