"""All patterns at once, in linear time: Hyperscan picks the lines that may matter, and RE2 decides."""

import enum
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from orchestrator.diagnose.literals import required_words
from orchestrator.diagnose.rules import Rule, expanded, marks

_SPLIT_FROM = 20
_LONGEST_WORD = 64
_GROUP = re.compile(r"(?<!\\)\(\?P?<\w+(?=>)")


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
    FAILED_TEST = "failed-test"
    SUCCESS = "success"
    TESTS_PASSED = "tests-passed"
    JOB_PASSED = "job-passed"


CAUSES = (Role.HEADING, Role.PATTERN, Role.HINT)
OF_RULES = (*CAUSES, Role.UNLESS, Role.RECOVERY, Role.SEQUEL)
_QUALIFIERS = (Role.UNLESS, Role.HARMLESS, Role.WARNING)  # A line that has only these is not worth a look.


@dataclass(frozen=True, eq=False)
class Use:
    pattern: str
    role: Role
    rule: Rule | None = None


def _options() -> Any:
    import re2  # It and Hyperscan are loaded late, since a run that passes reads no log.

    options = re2.Options()
    options.case_sensitive = False
    options.log_errors = False
    options.max_mem = 48 << 20
    return options


@cache
def compiled(pattern: str) -> Any:
    """Raises re2.error. RE2 reports only the first group of a name, so each name gets a number."""
    import re2

    return re2.compile(_GROUP.sub(lambda group: f"{group[0]}_{group.start()}", pattern), _options())


def captured(pattern: str, words: str) -> dict[str, str]:
    groups = compiled(pattern).search(words).groupdict()
    return {name.rpartition("_")[0]: value for name, value in groups.items() if value}


class Matcher:
    """It may be shared between threads."""

    def __init__(self, rules: Mapping[str, Rule]) -> None:
        import re2

        uses = [
            Use(expanded(pattern), role, rule)
            for role in OF_RULES
            for rule in rules.values()
            for pattern in getattr(rule, role.value)
        ]
        uses += [Use(expanded(pattern), Role(kind)) for kind, patterns in marks().items() for pattern in patterns]
        by_pattern: dict[str, list[Use]] = {}
        for use in uses:
            by_pattern.setdefault(use.pattern, []).append(use)
        self._uses = list(by_pattern.values())
        self._together = re2.Set.SearchSet(_options())
        for pattern in by_pattern:
            self._together.Add(pattern)
        self._together.Compile()
        self.words = _words(use for use in uses if use.role not in _QUALIFIERS)
        # A line that was wrapped in the middle of a word still has one of its halves.
        long = {word for word in _words(use for use in uses if use.role in CAUSES) if len(word) >= _SPLIT_FROM}
        halves = {half for word in long for half in (word[: len(word) // 2], word[len(word) // 2 :])}
        self._with_halves = _database(self.words - long | halves)

    @cached_property
    def _whole(self) -> Any:
        return _database(self.words)

    def match(self, words: str) -> list[Use]:
        return [use for index in sorted(self._together.Match(words.encode()) or ()) for use in self._uses[index]]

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


def _words(uses: Iterable[Use]) -> set[str]:
    return {word[:_LONGEST_WORD] for use in uses for word in required_words(use.pattern)}


def _database(words: set[str]) -> Any:
    import hyperscan

    database = hyperscan.Database()
    literals = sorted(word.encode() or b"\n" for word in words)
    database.compile(literals, flags=hyperscan.HS_FLAG_CASELESS, literal=True)
    return database
