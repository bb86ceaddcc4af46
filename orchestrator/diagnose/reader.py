"""Reads one log's lines against the patterns, and tells the timeline and the suspects what they say."""

import itertools
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

from orchestrator.core.results import Excerpt, Finding
from orchestrator.core.text import printable
from orchestrator.diagnose.blocks import Block, Place, as_seen, decoded
from orchestrator.diagnose.fingerprint import FailedTests
from orchestrator.diagnose.matcher import CAUSES, Matcher, Role, Use, captured, compiled
from orchestrator.diagnose.prefixes import own_words
from orchestrator.diagnose.rules import MAX_EVIDENCE, Rule
from orchestrator.diagnose.suspects import Suspects, excerpt_of
from orchestrator.diagnose.timeline import Timeline, Verdict, Weight

CONTEXT = 3
_MAX_FIELD = 4096
_AROUND_A_FAILURE = 20
_WRAPPED_WIDTHS = range(50, 201)
_WRAPPED_UP_TO = 1_000_000
_BLOCKS_AHEAD = 2
_VERDICTS = {Role.FINAL: Verdict.FINAL, Role.CLOSING: Verdict.CLOSING, Role.OPENING: Verdict.OPENING}


@dataclass
class _Line:
    place: Place
    text: str
    words: str
    uses: list[Use]
    joined: bool = False


class Reader:
    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher
        self.timeline = Timeline()
        self.suspects = Suspects()
        self.failed_tests = FailedTests()
        self._end: Place | None = None

    def read(self, blocks: Iterable[Block]) -> None:
        number = 1
        for block, wrapped, starts in self._searched(blocks):
            counted = 0
            for start in starts.result():
                number, counted = number + block.newlines(counted, start), start
                place = Place(block, start, number)
                for text in self._parts(place.raw()):
                    line = self._line(place, text)
                    if line.uses:
                        self._take(line)
                    elif wrapped and (joined := self._rejoined(line)):
                        self._take(joined)
            for sighting in self.timeline.sightings():
                sighting.settle()
            self.suspects.settle()
            start = block.data.rfind(b"\n", 0, -1) + 1
            self._end = Place(block, start, number + block.newlines(counted, start))
            number = self._end.number + (not block.continued)

    def _searched(self, blocks: Iterable[Block]) -> Iterator[tuple[Block, bool, Future[list[int]]]]:
        """Hyperscan lets other threads run, so it searches the next blocks while this thread reads and judges."""
        ahead: deque[tuple[Block, bool, Future[list[int]]]] = deque()
        size = 0
        with ThreadPoolExecutor(1) as searcher:
            for block in blocks:
                # Wrapped logs were pasted, and so are short. Looking for that takes much longer.
                wrapped, size = size < _WRAPPED_UP_TO, size + len(block.data)
                ahead.append((block, wrapped, searcher.submit(self._matcher.candidates, block.data, wrapped=wrapped)))
                if len(ahead) > _BLOCKS_AHEAD:
                    yield ahead.popleft()
            yield from ahead

    @property
    def lines(self) -> int:
        return self._end.number if self._end else 0

    def tail(self) -> list[Excerpt]:
        if not self._end:
            return []
        return self._plain(_context(self._end, as_seen(self._end.raw()), _AROUND_A_FAILURE))

    def _parts(self, raw: bytes) -> list[str]:
        """What was written over one another with carriage returns, as far as it may matter."""
        if b"\r" not in (raw := raw.rstrip(b"\r")):
            return [decoded(raw)]
        data = raw.replace(b"\r", b"\n") + b"\n"
        return [decoded(data[at : data.index(b"\n", at)]) for at in self._matcher.candidates(data, wrapped=False)]

    def _line(self, place: Place, text: str, *, joined: bool = False) -> _Line:
        words = own_words(text)
        return _Line(place, text, words, self._matcher.match(words), joined)

    def _rejoined(self, line: _Line) -> _Line | None:
        """The line with a neighbour, if a terminal or a mail program has parted a message between them."""
        if len(line.text) >= _WRAPPED_WIDTHS.stop:
            return None
        place = line.place
        pairs = [(earlier, line.text) for earlier in place.earlier(1)] + [(line.text, text) for text in place.later(1)]
        for start, rest in pairs:
            for gap in ("", " ") if len(start) in _WRAPPED_WIDTHS else ():
                both = self._line(place, start + gap + rest.lstrip(), joined=True)
                if any(use.role in CAUSES for use in both.uses):
                    alone = self._line(place, rest if start is line.text else start).uses
                    both.uses = [use for use in both.uses if use.role not in CAUSES or use not in alone]
                    if not any(use.role in CAUSES for use in alone):
                        return both
        return None

    def _take(self, line: _Line) -> None:
        roles, number = {use.role for use in line.uses}, line.place.number
        if not line.joined:
            self._note_success(line, roles)
            self._note_tests(line)
        if Role.HARMLESS in roles:
            return
        doubtful = Role.WARNING in roles or Role.RETRY in roles
        sequels = [use.rule for use in line.uses if use.role is Role.SEQUEL and use.rule]
        continued = [self.timeline.sequel(rule, number) for rule in sequels]  # Each has to be told.
        if not any(continued):
            for rule, use in _causes(line.uses):
                # Across two lines, a wildcard may well join words that have nothing to do with each other.
                weak = use.role is Role.HINT or (line.joined and ".*" in use.pattern)
                weight = Weight.WARNING if doubtful and not rule.own else Weight.HINT if weak else Weight.FIRM
                self.timeline.cause(rule, weight, number, partial(_finding, rule, use, line))
        if not line.joined:
            self._note_failure(line, roles)

    def _note_success(self, line: _Line, roles: set[Role]) -> None:
        for use in line.uses:
            if use.role is Role.RECOVERY and use.rule:
                self.timeline.recovery(use.rule)
        if Role.JOB_PASSED in roles:
            self.timeline.all_is_well()
            self.suspects.success(undoes_verdict=True)
        elif Role.SUCCESS in roles or Role.TESTS_PASSED in roles:
            self.suspects.success(undoes_verdict=self.timeline.success(of_everything=Role.TESTS_PASSED in roles))

    def _note_tests(self, line: _Line) -> None:
        for use in line.uses:
            if use.role is Role.FAILED_TEST:
                self.failed_tests.add(captured(use.pattern, line.words))

    def _note_failure(self, line: _Line, roles: set[Role]) -> None:
        number = line.place.number
        if Role.RETRY in roles:
            self.timeline.retry(number)
            self.suspects.retry(number)
        elif Role.WARNING in roles:
            return
        elif kind := next((kind for role, kind in _VERDICTS.items() if role in roles), None):
            naming = [use for use in line.uses if use.role in _VERDICTS and "<target>" in use.pattern]
            self.timeline.verdict(
                number, kind, next(filter(None, (_fields(use, line).get("target") for use in naming)), None)
            )
            self.suspects.verdict(
                number, line.text, lambda: self._plain(_context(line.place, line.text, _AROUND_A_FAILURE), *_VERDICTS)
            )
        elif Role.ERROR in roles:
            self.timeline.error(number)
            self.suspects.error(number, line.text, known=not roles.isdisjoint(CAUSES))

    def _plain(self, excerpts: Iterable[Excerpt], *without: Role) -> list[Excerpt]:
        """The lines that could tell of a failure."""
        unwanted = {Role.HARMLESS, Role.WARNING, Role.RETRY, *without}
        return [
            Excerpt(excerpt.line, excerpt.text.strip())
            for excerpt in excerpts
            if excerpt.text and unwanted.isdisjoint(use.role for use in self._matcher.match(own_words(excerpt.text)))
        ]


def _causes(uses: list[Use]) -> Iterator[tuple[Rule, Use]]:
    """Each rule that the line shows, by its strongest pattern."""
    done = {use.rule.id for use in uses if use.role is Role.UNLESS and use.rule}
    for role in CAUSES:
        for use in uses:
            if use.role is role and use.rule and use.rule.id not in done:
                done.add(use.rule.id)
                yield use.rule, use


def _fields(use: Use, line: _Line) -> dict[str, str]:
    return {name: printable(value, _MAX_FIELD) for name, value in captured(use.pattern, line.words).items()}


def _finding(rule: Rule, use: Use, line: _Line) -> Finding:
    fields: dict[str, str] = {}
    for other in line.uses:
        if other.rule is rule and other.role in CAUSES:
            fields = _fields(other, line) | fields
    number, context = line.place.number, _context(line.place, as_seen(line.place.raw()) if line.joined else line.text)
    if use.role is Role.HEADING:
        later = [text[:MAX_EVIDENCE].strip() for text in line.place.later(2 * CONTEXT)]
        if paragraph := " ".join(itertools.takewhile(bool, later)):
            return rule.finding(paragraph, number + 1, fields, context)
    # In a long line, the match may lie far from the start.
    start, end = compiled(use.pattern).search(line.words).span()
    offset = len(line.text.rstrip()) - len(line.words)
    cut = (
        max(0, offset + max(start, end - MAX_EVIDENCE // 2) - MAX_EVIDENCE // 4) if offset + end >= MAX_EVIDENCE else 0
    )
    return rule.finding("…" * bool(cut) + line.text[cut : cut + 2 * MAX_EVIDENCE], number, fields, context)


def _context(place: Place, text: str, count: int = CONTEXT) -> tuple[Excerpt, ...]:
    earlier = place.earlier(count)
    lines = enumerate((*earlier, text, *place.later(count)), place.number - len(earlier))
    return tuple(excerpt_of(number, line) for number, line in lines)
