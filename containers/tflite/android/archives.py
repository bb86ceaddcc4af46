"""The libraries in the AARs that build_aar.sh makes."""

import sys
import tempfile
import zipfile
from pathlib import Path

import record


def libraries(aar: Path, abis: list[str], folder: Path) -> dict[str, Path]:
    """Unpacks them, and gives each by its name in the archive."""
    with zipfile.ZipFile(aar) as archive:
        names = [name for name in archive.namelist() if name.startswith("jni/") and name.endswith("_jni.so")]
        if missing := set(abis) - {name.split("/")[1] for name in names}:
            sys.exit(f"error: {aar.name} has no library for {', '.join(sorted(missing))}")
        return {name: Path(archive.extract(name, folder)) for name in names}


def copy_with_record(built: Path, aar: Path, built_in: record.Record, abis: list[str], objcopy: Path) -> None:
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(built) as old:
        unpacked = libraries(built, abis, Path(folder))
        for library in unpacked.values():
            record.embed(built_in, library, objcopy)
        with zipfile.ZipFile(aar, "w") as new:
            for member in old.infolist():
                data = unpacked[member.filename].read_bytes() if member.filename in unpacked else old.read(member)
                # With a fixed date, equal libraries give equal archives, and later steps are shared.
                member.date_time, member.extra = (1980, 1, 1, 0, 0, 0), b""
                new.writestr(member, data)
    print(f"built {aar}")
