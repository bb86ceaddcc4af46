"""The signatures that ship in `signatures/`, one family a file."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from re import findall

import yaml

from orchestrator.core.hashing import digest
from orchestrator.core.results import Finding
from orchestrator.core.text import printable

MAX_EVIDENCE = 600


@dataclass(frozen=True)
class Rule:
    id: str
    title: str
    advice: str
    rank: int = 0
    """Where several rules match a log, the highest rank is the cause."""
    patterns: tuple[str, ...] = ()
    """RE2 patterns for one line. Named groups become the finding's fields."""
    unless: tuple[str, ...] = ()
    """A line that also matches one of these is harmless."""
    infrastructure: bool = False
    retryable: bool = False
    matches: tuple[str, ...] = ()
    misses: tuple[str, ...] = ()

    @property
    def fields(self) -> set[str]:
        return {name for pattern in self.patterns for name in findall(r"\(\?P<(\w+)>", pattern)}

    def finding(self, evidence: str, line: int | None = None, fields: dict[str, str] | None = None) -> Finding:
        shown = printable(evidence, MAX_EVIDENCE)
        return Finding(self.id, self.title, self.advice, shown, line, fields or {}, self.retryable, self.infrastructure)


@cache
def rules() -> dict[str, Rule]:
    loaded = {}
    for file in sorted((files(__package__) / "signatures").iterdir(), key=lambda file: file.name):
        for name, data in yaml.load(file.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader)).items():
            lists = {key: tuple(value) for key, value in data.items() if isinstance(value, list)}
            loaded[name] = Rule(name, **data | lists)
    return loaded


@cache
def rules_version() -> str:
    return digest(repr(rules()))[:16]


def captured_fields() -> dict[str, set[str]]:
    """Each signature, with the fields that it captures."""
    return {name: rule.fields for name, rule in rules().items()}
