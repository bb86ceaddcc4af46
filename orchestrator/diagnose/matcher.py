"""All patterns at once, in linear time: Hyperscan picks the lines that may matter, and RE2 decides."""

import enum
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from orchestrator.diagnose.literals import for_searching, required_words
from orchestrator.diagnose.patterns import expanded, marks, options
from orchestrator.diagnose.rules import Rule
from orchestrator.diagnose.rules import rules as built_in_rules

_SPLIT_FROM = 20
_LONGEST_WORD = 64


class Role(enum.Enum):
    """What a pattern says of a line: a key of a rule, or of marks.yaml."""

    HEADING = "headings"
    PATTERN = "patterns"
    HINT = "hints"
    UNLESS = "unless"
    RECOVERY = "recovered_by"
    SEQUEL = "leads_to"
    HARMLESS = "harmless"
    WARNING = "warning"
    RETRY = "retry"
    OPENING = "opening-verdict"
    CLOSING = "closing-verdict"
    FINAL = "final-verdict"
    ERROR = "error"
    COMPLAINT = "complaint"
    OUTRIGHT = "outright-complaint"
    FRAME = "stack-frame"
    FAULT = "fault"
    REMARK = "remark"
    CRASH = "crashed-process"
    SUCCESS = "success"
    GOOD_END = "good-end"
    TESTS_PASSED = "tests-passed"
    JOB_PASSED = "job-passed"


CAUSES = (Role.HEADING, Role.PATTERN, Role.HINT)
OF_RULES = (*CAUSES, Role.UNLESS, Role.RECOVERY, Role.SEQUEL)
EXCUSES = (Role.HARMLESS, Role.WARNING, Role.RETRY)
# A line that has only these is not worth a look.
_QUALIFIERS = (Role.UNLESS, Role.HARMLESS, Role.WARNING, Role.COMPLAINT, Role.FRAME, Role.REMARK, Role.GOOD_END)


@dataclass(frozen=True, eq=False)
class Pattern:
    regex: str
    role: Role
    rule: Rule | None = None
    is_users: bool = False
    """Then it may name a prefix, such as the tag of their own program."""


class Matcher:
    """It may be shared between threads."""

    def __init__(self, rules: Mapping[str, Rule]) -> None:
        import re2

        patterns = [
            Pattern(expanded(regex), role, rule, regex not in getattr(built_in_rules().get(rule.id), role.value, ()))
            for role in OF_RULES
            for rule in rules.values()
            for regex in getattr(rule, role.value)
        ]
        patterns += [Pattern(expanded(regex), Role(kind)) for kind, regexes in marks().items() for regex in regexes]
        self.has_users_patterns = any(pattern.is_users for pattern in patterns)
        by_regex: dict[str, list[Pattern]] = {}
        for pattern in patterns:
            by_regex.setdefault(pattern.regex, []).append(pattern)
        self._patterns = list(by_regex.values())
        # An RE2 set would build new states for nearly every line that it has not seen, which takes fifty times as long.
        self._together = re2.Filter()
        for regex in by_regex:
            self._together.Add(regex, options())
        self._together.Compile()
        self.words = _words(pattern for pattern in patterns if pattern.role not in _QUALIFIERS)
        # A line that was wrapped in the middle of a word still has one of its halves.
        long = {word for word in _words(item for item in patterns if item.role in CAUSES) if len(word) >= _SPLIT_FROM}
        halves = {half for word in long for half in (word[: len(word) // 2], word[len(word) // 2 :])}
        self._with_halves = _database(self.words - long | halves)

    @cached_property
    def _whole(self) -> Any:
        return _database(self.words)

    def match(self, words: str) -> list[Pattern]:
        found = sorted(self._together.Match(words.encode()) or ())
        return [pattern for index in found for pattern in self._patterns[index]]

    def candidates(self, block: bytes, *, wrapped: bool) -> list[int]:
        """Where each line starts that some pattern might match. The block ends with a newline."""
        starts: list[int] = []
        covered = 0

        def found(_word: int, _start: int, end: int, _flags: int, _context: object) -> None:
            nonlocal covered
            if end > covered:
                starts.append(block.rfind(b"\n", 0, end - 1) + 1)
                covered = block.index(b"\n", end - 1) + 1

        database = self._with_halves if wrapped else self._whole
        database.scan(block, found, scratch=database.scratch.clone())
        return starts


def causes_among(patterns: list[Pattern]) -> Iterator[tuple[Rule, Pattern]]:
    """Each rule that the line shows, by its strongest pattern."""
    done = {pattern.rule.id for pattern in patterns if pattern.role is Role.UNLESS and pattern.rule}
    for role in CAUSES:
        for pattern in patterns:
            if pattern.role is role and pattern.rule and pattern.rule.id not in done:
                done.add(pattern.rule.id)
                yield pattern.rule, pattern


def _words(patterns: Iterable[Pattern]) -> set[str]:
    return {word[:_LONGEST_WORD] for pattern in patterns for word in required_words(pattern.regex)}


def _database(words: set[str]) -> Any:
    import hyperscan

    database = hyperscan.Database()
    literals = sorted(word.encode() or b"\n" for word in for_searching(words))
    database.compile(literals, flags=hyperscan.HS_FLAG_CASELESS, literal=True)
    return database
