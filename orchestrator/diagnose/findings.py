"""Makes a finding of a line that a signature has matched: its evidence, fields and context."""

from itertools import islice

from orchestrator.core.results import Excerpt, Finding
from orchestrator.core.text import indented, printable
from orchestrator.diagnose.blocks import Position, as_seen
from orchestrator.diagnose.lines import LogLine
from orchestrator.diagnose.matcher import CAUSES, Pattern, Role
from orchestrator.diagnose.patterns import captured, compiled
from orchestrator.diagnose.rules import MAX_EVIDENCE, Rule
from orchestrator.diagnose.structure import error_above, paragraph_below, reason_of

_CONTEXT = 3
_MAX_EXCERPT = 300
_MAX_FIELD = 4096


def finding_of(rule: Rule, pattern: Pattern, line: LogLine) -> Finding:
    fields: dict[str, str] = {}
    for other in line.patterns:
        if other.rule is rule and other.role in CAUSES:
            fields |= {name: value for name, value in fields_in(line, other).items() if name not in fields}
    context = context_of(line.position, _CONTEXT, None if line.joined else line.text)
    reason = (reason_of(line) or paragraph_below(line)) if pattern.role is Role.HEADING else error_above(line)
    if reason and reason.number != line.position.number:
        return rule.finding(reason.text, reason.number, fields, context)
    return rule.finding(_around_the_match(line, pattern), line.position.number, fields, context)


def fields_in(line: LogLine, pattern: Pattern) -> dict[str, str]:
    fields = captured(pattern.regex, line.as_matched_by(pattern))
    return {name: printable(value, _MAX_FIELD) for name, value in fields.items()}


def _around_the_match(line: LogLine, pattern: Pattern) -> str:
    """In a long line, the match may lie far from the start."""
    words = line.as_matched_by(pattern)
    start, end = compiled(pattern.regex).search(words).span()
    offset = len(line.text.rstrip()) - len(words)
    if offset + end < MAX_EVIDENCE:
        return line.text[: 2 * MAX_EVIDENCE]
    cut = max(0, offset + max(start, end - MAX_EVIDENCE // 2) - MAX_EVIDENCE // 4)
    return "…" * bool(cut) + line.text[cut : cut + 2 * MAX_EVIDENCE]


def context_of(position: Position, count: int, text: str | None = None) -> tuple[Excerpt, ...]:
    """A line with `count` more on each side. `text` stands for a line that was written over."""
    earlier = list(islice(position.earlier(), count))[::-1]
    lines = [*earlier, text or as_seen(position.raw()), *islice(position.later(), count)]
    return tuple(excerpt_of(number, line) for number, line in enumerate(lines, position.number - len(earlier)))


def excerpt_of(number: int, text: str) -> Excerpt:
    return Excerpt(number, indented(text[: 2 * _MAX_EXCERPT], _MAX_EXCERPT).rstrip())
