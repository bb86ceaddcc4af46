"""Copies one cell's outputs out of the store."""

import json
import os
from pathlib import Path

from orchestrator.api.history import find_step
from orchestrator.core.errors import InputError, unless_disk_full
from orchestrator.core.hashing import file_digest
from orchestrator.core.results import CellResult, File, RunResult, overlay
from orchestrator.core.status import Status
from orchestrator.core.text import command
from orchestrator.core.urls import masked_json
from orchestrator.release.artifacts import CHECKSUMS, RECORD
from orchestrator.report.documents import build_record
from orchestrator.store.store import Store


def export(
    store: Store, run: RunResult, cell: CellResult, folder: Path, *, step: str | None = None, force: bool = False
) -> list[File]:
    """Writes the outputs under their own names, with their checksums and the build record.

    Only `force` exports a cell that did not pass, or replaces other content.
    """
    steps = [find_step(cell, step)] if step else cell.steps
    files = list(overlay(file for step in steps for file in step.result.outputs))
    if not files and (unmade := [item for item in steps if item.result.status is not Status.PASSED]):
        problem = (
            f"cell {cell.id} has no outputs to export: its step '{unmade[0].name}' ended as {unmade[0].result.status}"
        )
        raise InputError(f"{problem}; see '{command('logs', cell.id)}'")
    if not files:
        raise InputError(f"cell {cell.id} ({cell.status}) has no outputs to export; steps declare them under 'outputs'")
    if cell.status is not Status.PASSED and not force:
        ended = ", ".join(filter(None, [cell.status, cell.signature]))
        raise InputError(
            f"cell {cell.id} did not pass ({ended}), so its outputs may be broken or untested; "
            f"see '{command('logs', cell.id)}', or add --force"
        )
    # An output may have one of our names, and then keeps it.
    names = {file.path for file in files}
    checksums, record = (folder / (f"matrix-{name}" if name in names else name) for name in (CHECKSUMS, RECORD))
    listing = os.fsencode("".join(map(_checksum_line, files)))
    try:
        clashes = [folder / file.path for file in files if _differs(folder / file.path, file)]
        if os.path.lexists(checksums) and checksums.read_bytes() != listing:
            clashes.append(checksums)
        elif os.path.lexists(record) and not (os.path.lexists(checksums) and _is_record(record)):
            clashes.append(record)
        if clashes and not force:
            raise InputError(f"{clashes[0]} exists with other content; export to another folder, or add --force")
        for file in files:
            store.blobs.copy(file, folder / file.path)
        for path in (checksums, record):
            path.unlink(missing_ok=True)  # Writing through a link would change a file elsewhere.
        checksums.write_bytes(listing)
        record.write_text(masked_json(build_record(run, cell), indent=2) + "\n")
    except OSError as error:
        refusal = InputError(f"cannot write {error.filename or folder}: {error.strerror}; choose another folder")
        raise unless_disk_full(error, refusal) from None
    return files


def _is_record(path: Path) -> bool:
    try:
        return path.is_file() and {"matrix_version", "cell"} <= json.loads(path.read_bytes()).keys()
    except (ValueError, AttributeError, RecursionError):
        return False


def _differs(path: Path, file: File) -> bool:
    return os.path.lexists(path) and not (path.is_file() and file_digest(path) == file.sha256)


def _checksum_line(file: File) -> str:
    """As sha256sum writes it: a leading backslash marks a name with escapes."""
    escaped = file.path.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r")
    return ("\\" if escaped != file.path else "") + f"{file.sha256}  {escaped}\n"
