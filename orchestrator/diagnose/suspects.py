"""The likeliest lines of a failure that no signature knows."""

from collections.abc import Callable
from dataclasses import dataclass

from orchestrator.core.results import Excerpt
from orchestrator.diagnose.structure import ALARMING

MAX_SUSPECTS = 5
_SAME_BURST = 100


@dataclass(frozen=True)
class Suspect:
    excerpt: Excerpt
    frames: tuple[str, ...] = ()
    """Of an exception, innermost first."""
    known: bool = False
    """Whether a signature knows it."""


class Suspects:
    """Tools' own errors beat the verdicts of what ran them, and the first of a burst beats those that follow."""

    def __init__(self) -> None:
        self.errors: list[Suspect] = []
        self._last = 0
        self._verdict: Excerpt | None = None
        self._around: Callable[[], list[Excerpt]] = list
        self.unexplained = False
        """Whether one of the errors is of no known kind."""
        self.complaint: Suspect | None = None
        """The latest outright complaint that no success has followed."""

    def __bool__(self) -> bool:
        return bool(self.errors or self._verdict)

    def error(self, line: int, describe: Callable[[], Suspect]) -> None:
        """`describe` gives the error's reason."""
        if self._verdict and line - self._verdict.line > _SAME_BURST:
            return
        self.expire(line)
        self._last = max(self._last, line)
        if len(self.errors) < MAX_SUSPECTS and not (self.errors and line <= self.errors[-1].excerpt.line):
            reason = describe()
            if reason.frames and self._announced(line):
                self.errors, self.unexplained = [], False
            self.unexplained |= not reason.known and not self.errors
            self.errors.append(reason)
            self._last = max(line, reason.excerpt.line)

    def _announced(self, line: int) -> bool:
        """Whether the only error so far just introduces the stack trace on this line, as loggers do."""
        return len(self.errors) == 1 and not self.errors[0].frames and self.errors[0].excerpt.line == line - 1

    def add(self, suspect: Suspect) -> None:
        self.error(suspect.excerpt.line, lambda: suspect)

    def verdict(self, excerpt: Excerpt, around: Callable[[], list[Excerpt]]) -> None:
        """`around` gives the lines near it that are no verdicts themselves."""
        if not self._verdict:
            self.expire(excerpt.line)
            self._verdict, self._around = excerpt, around

    def expire(self, line: int) -> None:
        if line - self._last > _SAME_BURST:
            self._forget_errors()

    def success(self, *, undoes_verdict: bool = False) -> None:
        if undoes_verdict:
            self._verdict, self._around = None, list
        self.complaint = None
        self._forget_errors()

    def _forget_errors(self) -> None:
        if not self._verdict:
            self.errors, self.unexplained = [], False

    def retry(self, line: int) -> None:
        if line - self._last <= MAX_SUSPECTS:
            self._forget_errors()
        if self.complaint and line - self.complaint.excerpt.line <= MAX_SUSPECTS:
            self.complaint = None

    def settle(self) -> list[Excerpt]:
        """Lets go of the log's block."""
        around = self._around()
        self._around = lambda: around
        return around

    def likeliest(self, tail: list[Excerpt]) -> list[Suspect]:
        """Best first. `tail` has the log's last lines."""
        verdict = [self._verdict] if self._verdict else []
        near = self.settle() if verdict else tail
        ordered = [error.excerpt for error in self.errors] + [line for line in near if ALARMING.search(line.text)]
        if not ordered and verdict:
            ordered = [excerpt for excerpt in near if excerpt.line < verdict[0].line][-1:] or near[:1]
        by_line: dict[int, Excerpt] = {}
        for excerpt in [*ordered[: MAX_SUSPECTS - 1], *(verdict or tail[-1:])]:
            by_line.setdefault(excerpt.line, excerpt)
        errors = {error.excerpt.line: error for error in self.errors}
        return [errors.get(line, Suspect(excerpt)) for line, excerpt in by_line.items()]
