"""Finds the cause in the log of a failed command, in linear time and constant memory."""

import signal
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import re2

from orchestrator.core.hashing import CHUNK
from orchestrator.core.results import Finding
from orchestrator.core.text import ESCAPE_SEQUENCE
from orchestrator.diagnose.rules import MAX_EVIDENCE, Rule, rules

_SIGNALLED = 128  # A shell's exit code for a signal is this plus its number.
_ALARMING = r"(?i)\b(?:error|fatal|failed|failure|exception|cannot|denied|not found|no such)\b"
_FATAL_SIGNALS = {signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGILL, signal.SIGSEGV, signal.SIGTRAP}


def _options() -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1  # Logs hold any bytes.
    options.never_nl = True
    options.max_mem = 64 << 20
    return options


@cache
def _compiled(pattern: str) -> Any:
    return re2.compile(b"(?m)" + pattern.encode(), _options())


@cache
def _all_patterns() -> tuple[Any, list[tuple[Rule, str]]]:
    patterns = [(rule, pattern) for rule in rules().values() for pattern in rule.patterns]
    together = re2.Set.SearchSet(_options())
    for _, pattern in patterns:
        together.Add(b"(?m)" + pattern.encode())
    together.Compile()
    return together, patterns


def diagnose(log: Path, exit_code: int) -> Finding:
    """The first line of the highest-ranking rule; failing that, what the exit code and the log's end say."""
    best: tuple[int, Finding] | None = None
    last: tuple[int, bytes] = (1, b"")
    together, patterns = _all_patterns()
    for last in _blocks(log):
        first_line, block = last
        for rule, pattern in (patterns[index] for index in sorted(together.Match(block) or ())):
            if best and rule.rank < best[0]:
                continue
            finding = _first_match(rule, pattern, block, first_line)
            if finding and (not best or rule.rank > best[0] or (finding.line or 0) < (best[1].line or 0)):
                best = (rule.rank, finding)
    if best:
        return best[1]
    if exit_code - _SIGNALLED in _FATAL_SIGNALS:
        return rules()["crash.signal"].finding(f"killed by {signal.Signals(exit_code - _SIGNALLED).name}")
    if exit_code - _SIGNALLED in (signal.SIGKILL, signal.SIGTERM):
        return rules()["infra.killed"].finding(f"killed by {signal.Signals(exit_code - _SIGNALLED).name}")
    return _likeliest_line(*last) or rules()["unknown"].finding("there is no output")


def _blocks(log: Path) -> Iterator[tuple[int, bytes]]:
    """Whole lines without colours, with the first one's number."""
    line = 1
    with log.open("rb") as file:
        while block := file.read(CHUNK) + file.readline(CHUNK):
            if b"\x1b" in block:
                block = _compiled(ESCAPE_SEQUENCE).sub(b"", block)
            yield line, block.replace(b"\r\n", b"\n")
            line += block.count(b"\n")


def _first_match(rule: Rule, pattern: str, block: bytes, first_line: int) -> Finding | None:
    position = 0
    while position < len(block) and (match := _compiled(pattern).search(block, position)):
        start = block.rfind(b"\n", 0, match.start()) + 1
        position = block.find(b"\n", match.end()) + 1 or len(block)
        if any(_compiled(harmless).search(block[start:position]) for harmless in rule.unless):
            continue
        fields = {_text(name): _text(value[:4096]) for name, value in match.groupdict().items() if value}
        shown = block[max(start, match.start() - MAX_EVIDENCE // 2) : position][: 4 * MAX_EVIDENCE]
        return rule.finding(_text(shown), first_line + block.count(b"\n", 0, start), fields)
    return None


def _likeliest_line(first_line: int, block: bytes) -> Finding | None:
    lines = [(number, line) for number, line in enumerate(block.split(b"\n"), first_line) if line.strip()][-30:]
    candidates = [(number, line) for number, line in lines if _compiled(_ALARMING).search(line)][:1] or lines[-1:]
    return next(
        (rules()["unknown"].finding(_text(line[: 4 * MAX_EVIDENCE]), number) for number, line in candidates), None
    )


def _text(data: bytes | str) -> str:
    return data if isinstance(data, str) else data.decode(errors="replace")
