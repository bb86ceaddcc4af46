"""Conditions on a cell, such as `gcc < 10 and tf >= 2.13`. They are parsed, never evaluated as code."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from orchestrator.core.versions import same_version, version_key

Values = Mapping[str, str]
MAX_NESTING = 32
NAME = r"[^\W\d][\w-]*"
REFERENCE = re.compile(rf"(?:matrix\.|params\.)?({NAME}(?:\.{NAME})?)")

ORDERS: dict[str, Callable[..., bool]] = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SPELLINGS = {"&&": "and", "||": "or", "!": "not", "=": "=="}
_TOKEN = re.compile(r"""\s*('[^']*'|"[^"]*"|[<>=!]=|&&|\|\||[<>=!()\[\],]|[\w.+:/@-]+)""")
_FALSE = frozenset({"", "false", "no", "off", "0"})


@dataclass(frozen=True)
class Comparison:
    """`is` compares text as typed, as mappings do; `in` and the orders compare versions; `true` has no operand."""

    name: str
    relation: str
    operands: tuple[str, ...] = ()

    def holds(self, values: Values) -> bool:
        value = values.get(self.name, "")
        if self.relation == "is":
            return value in self.operands
        if self.relation == "in":
            return any(same_version(value, operand) for operand in self.operands)
        if self.relation == "true":
            return value.lower() not in _FALSE
        return bool(value) and ORDERS[self.relation](version_key(value), version_key(self.operands[0]))

    def comparisons(self, *, negated: bool | None = None) -> Iterator["Comparison"]:
        if not negated:
            yield self


@dataclass(frozen=True)
class Combination:
    kind: str
    """`and`, `or` or `not`."""
    parts: tuple["Condition", ...]

    def holds(self, values: Values) -> bool:
        results = (part.holds(values) for part in self.parts)
        if self.kind == "not":
            return not all(results)
        return any(results) if self.kind == "or" else all(results)

    def comparisons(self, *, negated: bool | None = None) -> Iterator[Comparison]:
        """All of them, or only those that a `not` turns round, or only the others."""
        if self.kind == "not" and negated is not None:
            negated = not negated
        for part in self.parts:
            yield from part.comparisons(negated=negated)


Condition = Comparison | Combination
ALWAYS = Combination("and", ())
NEVER = Combination("or", ())


def matching(wanted: Mapping[str, tuple[str, ...]]) -> Condition:
    """Holds where each name has one of its wanted values."""
    return Combination("and", tuple(Comparison(name, "is", values) for name, values in wanted.items()))


def parse_condition(text: str) -> Condition:
    """Raises ValueError with a message for the user."""
    source = text.strip()
    if source.startswith("${{") and source.endswith("}}"):
        source = source[3:-2].strip()
    tokens, position = [], 0
    while position < len(source):
        match = _TOKEN.match(source, position)
        if not match:
            raise _unreadable(text, f"'{source[position:].strip()[:20]}' makes no sense")
        tokens.append(_SPELLINGS.get(match[1], match[1]))
        position = match.end()
    return _Parser(text, tokens).parse()


def _unreadable(text: str, why: str) -> ValueError:
    return ValueError(f"cannot read the condition '{text[:80]}': {why}; write it like: gcc < 10 and config == default")


class _Parser:
    def __init__(self, text: str, tokens: list[str]) -> None:
        self._text = text
        self._tokens = ["", *reversed(tokens)]

    def parse(self) -> Condition:
        condition = self._either(0)
        self._expect("", "'and', 'or' or the end")
        return condition

    def _accept(self, token: str) -> bool:
        found = self._tokens[-1] == token
        if found:
            self._tokens.pop()
        return found

    def _missing(self, wanted: str) -> ValueError:
        found = f"'{self._tokens[-1]}'" if self._tokens[-1] else "the end"
        return _unreadable(self._text, f"expected {wanted}, found {found}")

    def _expect(self, token: str, wanted: str) -> None:
        if not self._accept(token):
            raise self._missing(wanted)

    def _joined(self, kind: str, part: Callable[[int], Condition], depth: int) -> Condition:
        parts = [part(depth)]
        while self._accept(kind):
            parts.append(part(depth))
        return parts[0] if len(parts) == 1 else Combination(kind, tuple(parts))

    def _either(self, depth: int) -> Condition:
        return self._joined("or", self._both, depth)

    def _both(self, depth: int) -> Condition:
        return self._joined("and", self._term, depth)

    def _term(self, depth: int) -> Condition:
        if depth > MAX_NESTING:
            raise _unreadable(self._text, f"it nests deeper than {MAX_NESTING} levels")
        if self._accept("not"):
            return Combination("not", (self._term(depth + 1),))
        if self._accept("("):
            inner = self._either(depth + 1)
            self._expect(")", "')'")
            return inner
        if self._tokens[-1].lower() in ("true", "false"):
            return ALWAYS if self._tokens.pop().lower() == "true" else NEVER
        reference = REFERENCE.fullmatch(self._tokens[-1])
        if not reference:
            raise self._missing("the name of an axis")
        self._tokens.pop()
        return self._comparison(reference[1])

    def _comparison(self, name: str) -> Condition:
        if self._tokens[-1] in ORDERS:
            return Comparison(name, self._tokens.pop(), (self._value(),))
        if self._accept("=="):
            return Comparison(name, "in", (self._value(),))
        if self._accept("!="):
            return Combination("not", (Comparison(name, "in", (self._value(),)),))
        if self._accept("in"):
            return Comparison(name, "in", self._list())
        if self._accept("not"):
            self._expect("in", "'in'")
            return Combination("not", (Comparison(name, "in", self._list()),))
        return Comparison(name, "true")

    def _list(self) -> tuple[str, ...]:
        self._expect("[", "a list such as [9.4, 12]")
        values = [self._value()]
        while self._accept(","):
            values.append(self._value())
        self._expect("]", "']'")
        return tuple(values)

    def _value(self) -> str:
        token = self._tokens[-1]
        if token.startswith(("'", '"')):
            return self._tokens.pop()[1:-1]
        if not re.match(r"[\w.+:/@-]", token) or token in ("and", "or") or token.startswith(("matrix.", "params.")):
            raise self._missing("a value")
        return self._tokens.pop()
