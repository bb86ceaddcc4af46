"""Finds the cause in a log, in linear time and constant memory. Facts about the command come before its words."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from orchestrator.core.cancellation import Cancellation
from orchestrator.core.hashing import read_chunks
from orchestrator.core.results import Excerpt, Finding
from orchestrator.diagnose import failed_tests
from orchestrator.diagnose.blocks import blocks
from orchestrator.diagnose.clues import Clues
from orchestrator.diagnose.fingerprint import fingerprint
from orchestrator.diagnose.matcher import Matcher
from orchestrator.diagnose.prefixes import own_words
from orchestrator.diagnose.reader import LogReader
from orchestrator.diagnose.rules import Rule, rules, rules_version
from orchestrator.diagnose.timeline import Occurrence, Weight

_SIGNALLED = 128  # A shell's exit code for a signal is this plus its number.
# By Linux's numbers, wherever the log is read.
_CRASHES = {4: "SIGILL", 5: "SIGTRAP", 6: "SIGABRT", 7: "SIGBUS", 8: "SIGFPE", 11: "SIGSEGV"}
_FAULTS = {4, 7, 8, 11}
_KILLS = {9: "SIGKILL", 15: "SIGTERM"}
# Runtimes only warn when they go on with the CPU. If nothing else is wrong, that is what the user is looking for.
_ACCELERATORS = {"tflite.delegate-failed", "onnx.provider-failed", "gpu.unavailable", "gpu.arch-mismatch"}


@dataclass(frozen=True)
class Diagnosis:
    cause: Finding | None
    """None if nothing failed."""
    others: tuple[Finding, ...] = ()
    """Further failures, and what followed from the cause."""
    recovered: tuple[Finding, ...] = ()
    """What looks like a failure, but was only a warning, or was got over."""
    package_is_absent: bool = False
    """Whether a package was named, and the log shows no process of it."""


class Rulebook:
    """The signatures in force."""

    def __init__(self, known: Mapping[str, Rule]) -> None:
        self.rules = known

    @cached_property
    def version(self) -> str:
        return rules_version(self.rules)

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.rules)

    @cached_property
    def _clues(self) -> Clues:
        return Clues(self.rules, self.matcher)

    def examine(self, chunks: Iterable[bytes], exit_code: int | None = None, package: str | None = None) -> Diagnosis:
        """Without an exit code, the log also has to show whether anything failed. `package` names a logcat's app."""
        reader = LogReader(self.matcher, package)
        reader.read(blocks(chunks), failed=bool(exit_code), faulted=_signal(exit_code or 0) in _FAULTS)
        standing = [] if exit_code == 0 else reader.standing()
        cause = self._cause(reader, standing, exit_code)
        # A line that several signatures match is only told once, and a fallback adds nothing to a cause but test names.
        others = {cause.line: cause} if cause else {}
        for occurrence in standing:
            if not occurrence.rule.is_fallback or occurrence.rule.id == failed_tests.SIGNATURE:
                finding = occurrence.settle()
                if all(other.signature != finding.signature for other in others.values()):
                    others.setdefault(finding.line, finding)
        failing = {occurrence.rule.id for occurrence in standing} | {finding.signature for finding in others.values()}
        passed = {seen.rule.id: seen for seen in reader.occurrences() if seen.rule.id not in failing}
        recovered = sorted((seen.settle() for seen in passed.values()), key=lambda finding: finding.line or 0)
        return Diagnosis(cause, tuple(others.values())[1:], tuple(recovered), reader.processes.package_is_absent)

    def _cause(self, reader: LogReader, standing: list[Occurrence], exit_code: int | None) -> Finding | None:
        if killed := self._killed(exit_code or 0):
            cause = next((seen.settle() for seen in standing if _explains(seen, killed)), killed)
        elif standing:
            cause = standing[0].settle()
            if standing[0].rule.is_fallback or standing[0].weight is not Weight.FIRM:
                # A tool's summary often only points to what another has printed.
                errors = (error.excerpt for error in reader.suspects().errors)
                cause = replace(cause, context=_in_order((*errors, *cause.context)))
        elif exit_code or (exit_code is None and reader.suspects()):
            cause = self._unknown(reader)
        elif exit_code is None and (lost := [seen for seen in reader.warnings() if seen.rule.id in _ACCELERATORS]):
            cause = lost[0].settle()
        else:
            return None
        return self._with_tests(self._clues.refined(cause, reader.suspects().errors), reader)

    def _with_tests(self, cause: Finding, reader: LogReader) -> Finding:
        """All the failed tests go into the fingerprint, so that a known one can't stand for a new one."""
        own = cause.fingerprint
        if cause.signature == failed_tests.SIGNATURE:
            own = fingerprint(cause.signature, "".join(error.excerpt.text for error in reader.suspects().errors[:1]))
            cause = replace(cause, fields=cause.fields | reader.failed_tests.fields)
        elif any("<result>" in pattern.regex for pattern in self.matcher.match(own_words(cause.evidence))):
            own = fingerprint(cause.signature, "")  # A runner's line says no more, whichever test comes first.
        return replace(cause, fingerprint=reader.failed_tests.added_to(own))

    def _killed(self, exit_code: int) -> Finding | None:
        number = _signal(exit_code)
        if name := _CRASHES.get(number):
            return self.rules["crash.signal"].finding(f"killed by {name}")
        return self.rules["infra.killed"].finding(f"killed by {_KILLS[number]}") if number in _KILLS else None

    def _unknown(self, reader: LogReader) -> Finding:
        likeliest = reader.suspects().likeliest(reader.tail())
        if not likeliest:
            return self.rules["unknown"].finding("no line tells why" if reader.lines else "there is no output")
        guess = self._clues.best_guess(reader.suspects().errors or likeliest)
        rule, suspect = guess or (self.rules["unknown"], likeliest[0])
        context = _in_order(other.excerpt for other in likeliest)
        return rule.finding(suspect.excerpt.text, suspect.excerpt.line, None, context)


def _in_order(excerpts: Iterable[Excerpt]) -> tuple[Excerpt, ...]:
    by_line = {excerpt.line: excerpt for excerpt in excerpts}
    return tuple(by_line[line] for line in sorted(by_line))


def _signal(exit_code: int) -> int:
    return exit_code - _SIGNALLED if exit_code > 0 else -exit_code


def _explains(occurrence: Occurrence, killed: Finding) -> bool:
    """Whether the command can have died of this by that signal."""
    rule = occurrence.rule
    if rule.exits or rule.is_fallback or not occurrence.sealed or occurrence.weight is Weight.WARNING:
        return False
    return rule.infrastructure or not killed.infrastructure


@cache
def default_rulebook() -> Rulebook:
    return Rulebook(rules())


def diagnose(
    log: Path, exit_code: int, book: Rulebook | None = None, cancellation: Cancellation | None = None
) -> Finding:
    """The cause in the log of a command that failed."""
    chunks = (cancellation or Cancellation()).through(read_chunks(log))
    cause = (book or default_rulebook()).examine(chunks, exit_code or 1).cause
    assert cause
    return cause
