"""Reads AARs, APKs, app bundles and jars. Nothing is unpacked under its own name."""

import os
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from orchestrator.binaries.elf_layout import MAGIC
from orchestrator.binaries.java import Classes, read_class, read_dex
from orchestrator.binaries.manifest import min_sdk
from orchestrator.binaries.package import Library, Package
from orchestrator.binaries.reading import MalformedError, mapped
from orchestrator.core.errors import InputError, Problem, unless_disk_full
from orchestrator.core.units import format_size

MAX_ENTRIES = 200_000
MAX_MEMBER = 2 << 30
MAX_UNPACKED = 8 << 30
MAX_IN_MEMORY = 8 << 20
MAX_RATIO = 200
"""For members over MAX_IN_MEMORY. Real libraries shrink to about a third."""

MANIFEST = "AndroidManifest.xml"
_BUNDLE_MANIFEST = f"base/manifest/{MANIFEST}"
_LIBRARY = {"aar": r"jni/([^/]+)/([^/]+)", "apk": r"lib/([^/]+)/([^/]+)", "aab": r"[^/]+/lib/([^/]+)/([^/]+)"}
_CODE = {"aar": r"classes\.jar|libs/[^/]+\.jar", "apk": r"classes\d*\.dex", "aab": r"[^/]+/dex/classes\d*\.dex"}
_STRAY = r"(?!assets/|prefab/|res/|__MACOSX/)(.*/)?lib[^/]*\.so"
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OverflowError)


class _Allowance:
    """For the classes of all jars together, since compression multiplies when archives nest."""

    def __init__(self, archive_size: int) -> None:
        self._left = min(MAX_UNPACKED, MAX_IN_MEMORY + MAX_RATIO * archive_size)

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise MalformedError(f"has classes of over {MAX_RATIO} times the archive's size, which is the limit")


@contextmanager
def refusing(name: str) -> Iterator[None]:
    """Turns a fault of the file `name` into the user's error."""
    try:
        yield
    except MalformedError as error:
        raise InputError(Problem(f"this file {error}; build or fetch it again", name)) from None
    except OSError as error:
        refusal = InputError(Problem(f"cannot read this file: {error.strerror or error}", name))
        raise unless_disk_full(error, refusal) from None
    except _ZIP_FAULTS as error:
        raise InputError(Problem(f"this is not a whole zip archive ({error}); build or fetch it again", name)) from None


def read_archive(path: Path) -> Package:
    with refusing(str(path)), zipfile.ZipFile(path) as archive:
        members = _members(archive)
        package = Package(str(path), _kind(path, members), classes={})
        allowance = _Allowance(path.stat().st_size)
        if package.kind == "jar":
            package.classes = _jar_classes(archive, str(path), allowance)
            return package
        manifest = _BUNDLE_MANIFEST if package.kind == "aab" else MANIFEST
        package.has_manifest = manifest in members
        if package.has_manifest:
            with refusing(f"{path}!{manifest}"):
                package.min_sdk = min_sdk(_small(archive, members[manifest]), protobuf=package.kind == "aab")
        found = [(re.fullmatch(_LIBRARY[package.kind], name), member) for name, member in members.items()]
        wanted = [
            (Library(match[2], str(path), match[1]), member) for match, member in found if match and ".so" in match[2]
        ]
        if package.kind == "aar":
            placed = {library.name for library, _ in wanted}
            stray = [name for name in members if re.fullmatch(_STRAY, name)]
            package.misplaced = [name for name in stray if name.rpartition("/")[2] not in placed]
        # Inflating is most of the work, and zlib lets other threads run meanwhile.
        with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
            libraries = pool.map(partial(_library, archive), wanted)
            code = [member for name, member in members.items() if re.fullmatch(_CODE[package.kind], name)]
            package.classes = {
                name: natives for member in code for name, natives in _code(archive, member, path, allowance).items()
            }
            package.libraries = list(libraries)
        return package


def _members(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    members = archive.infolist()
    if len(members) > MAX_ENTRIES or sum(member.file_size for member in members) > MAX_UNPACKED:
        raise MalformedError(f"holds over {MAX_ENTRIES:,} files or {format_size(MAX_UNPACKED)}, which is the limit")
    # Some Windows tools write backslashes, and some scripts a leading "./".
    named = {member.filename.replace("\\", "/").removeprefix("./"): member for member in members}
    return {name: member for name, member in named.items() if not name.endswith("/")}


def _kind(path: Path, members: dict[str, zipfile.ZipInfo]) -> str:
    if _BUNDLE_MANIFEST in members:
        return "aab"
    if "classes.jar" in members or any(name.startswith("jni/") for name in members):
        return "aar"
    if path.suffix == ".jar":
        return "jar"
    if MANIFEST in members or any(re.fullmatch(_LIBRARY["apk"], name) for name in members):
        return "aar" if path.suffix == ".aar" else "apk"
    raise MalformedError(f"is a zip archive, but no AAR, APK or app bundle: it has no {MANIFEST} at its top")


def _small(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.file_size > MAX_IN_MEMORY:
        raise MalformedError(f"unpacks to over {format_size(MAX_IN_MEMORY)}, which is the limit")
    with _opened(archive, member) as file:
        return file.read(MAX_IN_MEMORY)


def _opened(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise MalformedError(f"has {member.filename} compressed in a way that Android can't read")
    return archive.open(member)


@contextmanager
def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo, magic: bytes = b"") -> Iterator[IO[bytes]]:
    """Only the start of a member that lacks `magic`."""
    if member.file_size > min(MAX_MEMBER, max(MAX_IN_MEMORY, MAX_RATIO * member.compress_size)):
        limits = f"{format_size(MAX_MEMBER)}, or {MAX_RATIO} times its packed size"
        raise MalformedError(f"has {member.filename} of {format_size(member.file_size)}; the limit is {limits}")
    with _opened(archive, member) as packed, tempfile.TemporaryFile() as file:
        file.write(start := packed.read(64))
        if start.startswith(magic):
            shutil.copyfileobj(packed, file, 1 << 20)
        file.flush()
        yield file


def _library(archive: zipfile.ZipFile, wanted: tuple[Library, zipfile.ZipInfo]) -> Library:
    library, member = wanted
    with _unpacked(archive, member, MAGIC) as file:
        return library.read(file, member.CRC)


def _code(archive: zipfile.ZipFile, member: zipfile.ZipInfo, path: Path, allowance: _Allowance) -> Classes:
    name = f"{path}!{member.filename}"
    if not member.file_size:
        return {}
    with refusing(name), _unpacked(archive, member) as file:
        if name.endswith(".dex"):
            with mapped(file) as data:
                return read_dex(data)
        with zipfile.ZipFile(file) as jar:
            return _jar_classes(jar, name, allowance)


def _jar_classes(jar: zipfile.ZipFile, jar_name: str, allowance: _Allowance) -> Classes:
    classes: Classes = {}
    for name, member in _members(jar).items():
        if name.endswith(".class") and not name.startswith("META-INF/") and name != "module-info.class":
            allowance.spend(member.file_size)
            with refusing(f"{jar_name}!{name}"):
                classes |= read_class(_small(jar, member))
    return classes
