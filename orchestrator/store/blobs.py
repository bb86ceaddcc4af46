"""Files by the hash of their bytes."""

import hashlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from orchestrator.core.errors import InfrastructureError
from orchestrator.core.hashing import file_digest, read_chunks
from orchestrator.core.results import File

# Every blob is given this date. Any write changes it, which shows damage without reading gigabytes.
_SEALED = 946_684_800


class Blobs:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, sha256: str) -> Path:
        return self.folder / sha256[:2] / sha256

    def add(self, name: str, chunks: Iterable[bytes], *, executable: bool = False) -> File:
        hasher = hashlib.sha256()
        descriptor, temporary = tempfile.mkstemp(dir=self.folder)
        try:
            with open(descriptor, "wb") as file:
                for chunk in chunks:
                    hasher.update(chunk)
                    file.write(chunk)
                added = File(name, hasher.hexdigest(), file.tell(), executable)
            self.adopt(Path(temporary), added.sha256)
        finally:
            Path(temporary).unlink(missing_ok=True)
        return added

    def adopt(self, path: Path, sha256: str) -> None:
        """Moves a file that the caller has hashed into the store."""
        path.chmod(0o444)
        os.utime(path, (_SEALED, _SEALED))
        target = self.path(sha256)
        target.parent.mkdir(exist_ok=True)
        path.replace(target)

    def size(self, sha256: str) -> int | None:
        """The blob's size, if it is there and whole."""
        path = self.path(sha256)
        try:
            status = path.stat()
            return status.st_size if status.st_mtime == _SEALED or file_digest(path) == sha256 else None
        except OSError:
            return None

    def has(self, file: File) -> bool:
        return self.size(file.sha256) == file.size

    def read(self, file: File) -> Iterator[bytes]:
        """The file's bytes, verified. A damaged blob is dropped, so that the next run makes it again."""
        hasher, path = hashlib.sha256(), self.path(file.sha256)
        if self.has(file):
            for chunk in read_chunks(path):
                hasher.update(chunk)
                yield chunk
        if hasher.hexdigest() != file.sha256:
            path.unlink(missing_ok=True)
            message = f"the stored copy of {file.path} is damaged or gone; run the matrix again to make it anew"
            raise InfrastructureError(message, "infra.machine")

    def copy(self, file: File, target: Path) -> None:
        """Whatever is at `target` stays until the copy is whole."""
        target.parent.mkdir(parents=True, exist_ok=True)
        descriptor, temporary = tempfile.mkstemp(dir=target.parent)
        try:
            with open(descriptor, "wb") as copy:
                copy.writelines(self.read(file))
            os.chmod(temporary, 0o755 if file.executable else 0o644)
            os.replace(temporary, target)
        finally:
            Path(temporary).unlink(missing_ok=True)
