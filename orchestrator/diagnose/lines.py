"""Finds the lines of a log that some pattern matches."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import islice, takewhile

from orchestrator.diagnose.blocks import Block, Position, decoded
from orchestrator.diagnose.matcher import CAUSES, Matcher, Pattern, Role
from orchestrator.diagnose.patterns import compiled
from orchestrator.diagnose.prefixes import own_words, with_speakers

_BLOCKS_AHEAD = 2
_WRAPPED_WIDTHS = range(50, 201)
_WRAPPED_UP_TO = 1_000_000
_MAX_WRAPS = 8


@dataclass
class LogLine:
    position: Position
    text: str
    words: str
    """What patterns are matched against."""
    patterns: list[Pattern]
    joined: bool = False
    """Whether it was put together from lines that were wrapped."""
    roles: set[Role] = field(init=False)

    def __post_init__(self) -> None:
        self.roles = {pattern.role for pattern in self.patterns}

    def as_matched_by(self, pattern: Pattern) -> str:
        readings = (self.words, *with_speakers(self.text)) if pattern.is_users else ()
        return next(filter(compiled(pattern.regex).search, readings), self.words)


class LineFinder:
    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher
        self.last: Position | None = None
        """The last line that has been searched."""

    def search(self, blocks: Iterable[Block]) -> Iterator[tuple[Block, Iterator[LogLine]]]:
        """Hyperscan lets other threads run, so it searches the next blocks while the caller reads one's lines."""
        ahead: deque[tuple[Block, Iterator[LogLine]]] = deque()
        size = 0
        with ThreadPoolExecutor(1) as searcher:
            for block in blocks:
                # Wrapped logs were pasted, and so are short. Looking for that takes much longer.
                wrapped, size = size < _WRAPPED_UP_TO, size + len(block.data)
                starts = searcher.submit(self._matcher.candidates, block.data, wrapped=wrapped)
                ahead.append((block, self._lines(block, starts, wrapped=wrapped)))
                if len(ahead) > _BLOCKS_AHEAD:
                    yield ahead.popleft()
            yield from ahead

    def _lines(self, block: Block, starts: Future[list[int]], *, wrapped: bool) -> Iterator[LogLine]:
        number, counted = self.last.number + (not self.last.block.continued) if self.last else 1, 0
        for start in starts.result():
            number, counted = number + block.newlines(counted, start), start
            position = Position(block, start, number)
            for text in self._overwritten(position.raw()):
                line = self._line(position, text)
                if line.patterns:
                    yield line
                if wrapped and (joined := self._rejoined(line)):
                    yield joined
        start = block.data.rfind(b"\n", 0, -1) + 1
        self.last = Position(block, start, number + block.newlines(counted, start))

    def _overwritten(self, raw: bytes) -> list[str]:
        """What was written over one another with carriage returns, as far as it may matter."""
        if b"\r" not in (raw := raw.rstrip(b"\r")):
            return [decoded(raw)]
        data = raw.replace(b"\r", b"\n") + b"\n"
        return [decoded(data[at : data.index(b"\n", at)]) for at in self._matcher.candidates(data, wrapped=False)]

    def _line(self, position: Position, text: str) -> LogLine:
        words = own_words(text)
        patterns = self._matcher.match(words)
        for longer in with_speakers(text) if self._matcher.has_users_patterns else ():
            patterns += [item for item in self._matcher.match(longer) if item.is_users and item not in patterns]
        return LogLine(position, text, words, patterns)

    def _rejoined(self, line: LogLine) -> LogLine | None:
        """The line with its neighbours, if a terminal or a mail program has parted a message between them."""
        if len(line.text) >= _WRAPPED_WIDTHS.stop:
            return None
        for text, neighbours in _unwrappings(line):
            whole = self._line(line.position, text)
            if _signatures(whole) - _signatures(line):
                apart = _signatures(line).union(*(_signatures(self._line(line.position, part)) for part in neighbours))
                new = [item for item in whole.patterns if not item.rule or item.rule.id not in apart]
                if _signatures(whole := replace(whole, patterns=new, joined=True)):
                    return whole
        return None


def _signatures(line: LogLine) -> set[str]:
    return {pattern.rule.id for pattern in line.patterns if pattern.rule and pattern.role in CAUSES}


def _unwrappings(line: LogLine) -> Iterator[tuple[str, list[str]]]:
    """What the line may have been before it was wrapped, each with the other lines that it is made of."""
    above, below = next(line.position.earlier(), ""), next(line.position.later(), "")
    for start, rest, other in ((above, line.text, above), (line.text, below, below)):
        if len(start) in _WRAPPED_WIDTHS:
            yield from ((start + gap + rest.lstrip(), [other]) for gap in ("", " "))
    # PowerShell wraps at any width, and leaves the space at the end of the line.
    before = list(takewhile(lambda text: text.endswith(" "), islice(line.position.earlier(), _MAX_WRAPS)))
    parts = [line.text]
    for text in islice(line.position.later(), _MAX_WRAPS):
        if not parts[-1].endswith(" "):
            break
        parts.append(text)
    if others := before + parts[1:]:
        yield "".join([*reversed(before), *parts]), others
