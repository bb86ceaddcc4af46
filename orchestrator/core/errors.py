"""The errors that users see. Each family has its exit code."""

import difflib
import errno
from collections.abc import Iterable
from dataclasses import dataclass

from orchestrator.core.status import ExitCode


class MatrixError(Exception):
    """Something that has a clear message, and so needs no traceback."""

    exit_code: ExitCode


@dataclass(frozen=True)
class Problem:
    """One fault in the user's input, with its place where it has one."""

    message: str
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        return f"{place}: {self.message}" if place else self.message


class InputError(MatrixError):
    """The user's files or arguments are wrong."""

    exit_code = ExitCode.BAD_INPUT

    def __init__(self, *problems: Problem | str) -> None:
        unique = dict.fromkeys(Problem(item) if isinstance(item, str) else item for item in problems)
        self.problems = sorted(unique, key=lambda problem: problem.line or 0)
        super().__init__("\n".join(map(str, self.problems)))


class InfrastructureError(MatrixError):
    """The machine, the engine or the network failed, which says nothing about the code under test."""

    exit_code = ExitCode.NO_VERDICT
    signature = "infra.other"

    def __init__(self, message: str, signature: str | None = None) -> None:
        super().__init__(message)
        self.signature = signature or self.signature


class EngineError(InfrastructureError):
    signature = "infra.docker"


class CancelledError(MatrixError):
    """The work was called off."""

    exit_code = ExitCode.INTERRUPTED


DISK_FULL = (errno.ENOSPC, errno.EDQUOT)


def unless_disk_full(error: OSError, refusal: Exception) -> Exception:
    """What to raise for `error`: a full disk is no fault of the user's input."""
    if error.errno not in DISK_FULL:
        return refusal
    return InfrastructureError(f"{error}; free some space, and try again", "infra.disk-full")


def suggest(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown `word`: the nearest known one, or else the choices."""
    by_folded = {name.casefold(): name for name in known}
    folded = word.casefold()[:100]
    completions = [name for name in by_folded if name.startswith(f"{folded}-")]
    if near := completions or difflib.get_close_matches(folded, by_folded, n=1):
        return f"; did you mean '{by_folded[near[0]]}'?"
    if 0 < len(by_folded) <= 24:
        return f"; choose from: {', '.join(by_folded.values())}"
    return ""
