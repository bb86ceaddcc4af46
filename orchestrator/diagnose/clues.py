"""Names the kind of a failure whose wording no pattern knows, from what its line is about and where it was thrown."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from operator import attrgetter

from orchestrator.core.results import Excerpt, Finding
from orchestrator.diagnose import failed_tests
from orchestrator.diagnose.matcher import Matcher, Role, causes_among
from orchestrator.diagnose.patterns import clues, compiled, expanded
from orchestrator.diagnose.prefixes import own_words, with_plain_quotes
from orchestrator.diagnose.rules import MAX_EVIDENCE, Rule
from orchestrator.diagnose.structure import ALARMING
from orchestrator.diagnose.suspects import Suspect

_QUOTING = re.compile(r"""(?:[:|\]>)]| -) +|[:=(] ?["']|\\n""")
_ABORTED = re.compile(r"\b(?:Aborted|Abort trap)\b")
_GRADLE_STAGE = re.compile("Execution failed for task|A problem occurred configuring")
_INNERMOST_FRAMES = 3
_UNCAUGHT = "what():"  # A C++ exception's message follows, which may say more than that the program crashed.


@dataclass(frozen=True)
class Clues:
    rules: Mapping[str, Rule]
    matcher: Matcher

    def best_guess(self, suspects: Iterable[Suspect]) -> tuple[Rule, Suspect] | None:
        """For the likeliest suspect that has one, the signature of a message that it quotes, or else of a clue."""
        for suspect in suspects:
            line = suspect.excerpt.text[: 2 * MAX_EVIDENCE]
            if quoted := self._of_a_quoted_message(own_words(line)):
                return quoted, suspect
            words = (own_words(line),)
            texts: dict[str, Iterable[str]] = {"about": (with_plain_quotes(line),), "says": words, "unless": words}
            texts |= {"in": suspect.frames[:_INNERMOST_FRAMES], "under": suspect.frames}
            for name, entries in clues().items():
                rule = self.rules[name]
                fits = rule.takes_clues and any(_fits(clue, texts) for clue in entries)
                if fits and not any(_is_in(pattern, words) for pattern in rule.unless):
                    return rule, suspect
            if suspect.frames:
                break  # What comes after an exception only follows from it.
        return None

    def refined(self, cause: Finding, errors: list[Suspect]) -> Finding:
        """Some signatures tell only how a tool gave up, while the message with which it did tells why."""
        if cause.signature == "configure.cmake":
            return self._by_paragraph(cause)
        telling = self._telling_line(cause, errors)
        guess = self.best_guess([telling] if telling else [])
        if not guess or guess[0].is_fallback:
            return cause
        rule, excerpt = guess[0], guess[1].excerpt
        return rule.finding(
            excerpt.text, excerpt.line, cause.fields if excerpt.line == cause.line else {}, cause.context
        )

    def _telling_line(self, cause: Finding, errors: list[Suspect]) -> Suspect | None:
        if not cause.line:
            return None
        own = Excerpt(cause.line, cause.evidence)
        if cause.signature == "crash.signal" and _UNCAUGHT in cause.evidence:
            return Suspect(own)
        if cause.signature == "crash.signal" and _ABORTED.search(cause.evidence):
            above = (line for line in cause.context if line.line + 1 == cause.line and ALARMING.search(line.text))
            return next(map(Suspect, above), None)
        if self.rules[cause.signature].is_fallback and cause.signature not in ("unknown", failed_tests.SIGNATURE):
            frames = next((error.frames for error in errors if error.excerpt.line == cause.line), ())
            return Suspect(own, frames + tuple(line.text for line in cause.context if _GRADLE_STAGE.search(line.text)))
        return None

    def _by_paragraph(self, cause: Finding) -> Finding:
        """CMake wraps its messages, so another signature may know only the whole of one."""
        shown = causes_among(self.matcher.match(own_words(cause.evidence)))
        own = self.rules[cause.signature]
        best = max([own, *(rule for rule, pattern in shown if pattern.role is Role.PATTERN)], key=attrgetter("rank"))
        return cause if best is own else best.finding(cause.evidence, cause.line, None, cause.context)

    def _of_a_quoted_message(self, words: str) -> Rule | None:
        """Many patterns know a message only at the start of a line, and programs pass it on behind their own words."""
        quoted = (self.matcher.match(words[mark.end() :]) for mark in _QUOTING.finditer(words))
        shown = (cause for patterns in quoted for cause in causes_among(patterns))
        cleared = [pattern.rule for pattern in self.matcher.match(words) if pattern.role is Role.UNLESS]
        named = (rule for rule, pattern in shown if pattern.role is not Role.HEADING and rule not in cleared)
        return next((rule for rule in named if not rule.is_fallback and not rule.infrastructure), None)


def _fits(clue: Mapping[str, str], texts: Mapping[str, Iterable[str]]) -> bool:
    return all(_is_in(pattern, texts[key]) != (key == "unless") for key, pattern in clue.items())


def _is_in(pattern: str, texts: Iterable[str]) -> bool:
    return any(compiled(expanded(pattern)).search(text) for text in texts)
