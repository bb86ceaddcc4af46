"""The user's files, found by their patterns and pinned to the bytes they have when a run starts."""

import os
import unicodedata
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from orchestrator.core.errors import InfrastructureError, suggest, unless_disk_full
from orchestrator.core.hashing import file_digest, read_chunks
from orchestrator.core.patterns import matches
from orchestrator.core.results import File
from orchestrator.plan.jobs import InputRecipe
from orchestrator.store.blobs import Blobs

MAX_FILES = 200_000


class BadInputError(Exception):
    """A message that still needs its place in the matrix file."""


def fixed_prefix(pattern: str) -> PurePosixPath:
    """The leading parts of a pattern that hold no wildcard."""
    parts = PurePosixPath(pattern).parts
    return PurePosixPath(*parts[: next((at for at, part in enumerate(parts) if set(part) & set("*?[")), len(parts))])


class Inputs:
    """With `blobs`, each file is also copied there, so that edits during a run can't mix into it."""

    def __init__(self, ignored: set[Path], blobs: Blobs | None) -> None:
        self.ignored = ignored
        self._blobs = blobs
        self._pinned: dict[Path, File] = {}
        self._found: dict[tuple[InputRecipe, Path], list[File]] = {}

    def pin(self, path: Path, name: str) -> File:
        if path not in self._pinned:
            self._pinned[path] = self._read(path)
        file = self._pinned[path]
        return File(name, file.sha256, file.size, file.executable)

    def _read(self, path: Path) -> File:
        try:
            status = path.stat()
            if not path.is_file():
                raise BadInputError(f"{path} is not a regular file; leave it out")
            file = File(path.name, file_digest(path), status.st_size, bool(status.st_mode & 0o100))
        except OSError as error:
            raise BadInputError(f"cannot read {path}: {error.strerror}") from None
        if not self._blobs or self._blobs.has(file):
            return file
        try:
            return self._blobs.add(file.path, read_chunks(path), executable=file.executable)
        except OSError as error:
            fault = InfrastructureError(f"cannot store {path}: {error}; check MATRIX_HOME", "infra.machine")
            raise unless_disk_full(error, fault) from None

    def find(self, recipe: InputRecipe, folder: Path) -> list[File]:
        """The files under the names they get in a step's directory. `folder` holds the matrix file."""
        if (recipe, folder) not in self._found:
            bases = [Path.cwd(), folder] if recipe.from_command_line else [folder]
            whole = "," not in recipe.pattern or any(matches(recipe.pattern, base) for base in bases)
            patterns = [recipe.pattern] if whole else [part.strip() for part in recipe.pattern.split(",")]
            self._found[recipe, folder] = [
                self.pin(path, name)
                for pattern in filter(None, patterns)
                for name, path in self._named(os.path.expanduser(pattern), recipe.to, bases)
            ]
        return self._found[recipe, folder]

    def _named(self, pattern: str, to: str | None, bases: list[Path]) -> list[tuple[str, Path]]:
        spellings = dict.fromkeys(
            [pattern, unicodedata.normalize("NFC", pattern), unicodedata.normalize("NFD", pattern)]
        )
        found = ((text, base) for text in spellings for base in bases if matches(text, base))
        pattern, base = next(found, (pattern, bases[0]))
        prefix = PurePosixPath(pattern) if os.path.exists(base / pattern) else fixed_prefix(pattern)
        named = []
        for match in map(PurePosixPath, matches(pattern, base)):
            if to is not None or match.is_absolute():
                keeps_own_name = match == prefix and (to is None or not (base / match).is_dir())
                name = PurePosixPath(to or "", match.name if keeps_own_name else match.relative_to(prefix))
            else:
                name = match
            within = PurePosixPath(*(part for part in PurePosixPath(os.path.normpath(name)).parts if part != ".."))
            for below, path in self._files(base / match, PurePosixPath(), ()):
                named.append((str(within / below), path))
                if len(named) > MAX_FILES:
                    raise BadInputError(f"'{pattern}' holds over {MAX_FILES:,} files; pack them into an archive")
        if not named:
            parent = base / PurePosixPath(pattern).parent
            hint = (
                suggest(PurePosixPath(pattern).name, os.listdir(parent))
                if os.access(parent, os.R_OK) and parent.is_dir()
                else ""
            )
            hint = hint if hint.endswith("?") else ""  # A folder's other files are no choices.
            where = "" if os.path.isabs(pattern) else f" in {' or '.join(dict.fromkeys(map(str, bases)))}"
            raise BadInputError(f"no file matches '{pattern}'{where}{hint or '; check the path'}")
        return named

    def _files(self, path: Path, name: PurePosixPath, above: tuple[Path, ...]) -> Iterator[tuple[PurePosixPath, Path]]:
        if above and not os.path.islink(path):
            real = above[-1] / path.name
            is_ignored = real in self.ignored
        else:
            real = Path(os.path.realpath(path))
            is_ignored = any(map(real.is_relative_to, self.ignored))
        if is_ignored or real in above:
            return
        if not os.path.isdir(path):
            yield name, path
            return
        try:
            children = sorted(os.listdir(path))
        except OSError as error:
            raise BadInputError(f"cannot read {path}: {error.strerror}") from None
        for child in children:
            if child != ".git":
                yield from self._files(path / child, name / child, (*above, real))
