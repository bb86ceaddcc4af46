"""Tracks the failures in one writer's lines: a build's, or those of one process in a logcat."""

from collections.abc import Iterable
from functools import partial
from itertools import chain, islice

from orchestrator.core.results import Excerpt
from orchestrator.diagnose.complaints import complains_outright
from orchestrator.diagnose.findings import context_of, excerpt_of, fields_in, finding_of
from orchestrator.diagnose.lines import LogLine
from orchestrator.diagnose.matcher import EXCUSES, Matcher, Role, causes_among
from orchestrator.diagnose.prefixes import own_words
from orchestrator.diagnose.structure import frames_around, is_in_a_passing_test, reason_of
from orchestrator.diagnose.suspects import Suspect, Suspects
from orchestrator.diagnose.timeline import Occurrence, Timeline, VerdictKind, Weight

AROUND_A_FAILURE = 20
VERDICTS = {Role.FINAL: VerdictKind.FINAL, Role.CLOSING: VerdictKind.CLOSING, Role.OPENING: VerdictKind.OPENING}
SUCCESSES = {Role.SUCCESS, Role.TESTS_PASSED, Role.JOB_PASSED}


class Tracker:
    """The timeline follows the failures that signatures know, and the suspects are the other errors."""

    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher
        self.timeline = Timeline()
        self.suspects = Suspects()

    def take(self, line: LogLine, *, is_chatter: bool) -> None:
        """`is_chatter` tells that the line was logged below the level of a warning."""
        roles = line.roles
        if not line.joined:
            self._note_success(line, roles)
        if Role.HARMLESS in roles:
            return
        minor = is_chatter or is_in_a_passing_test(line)
        self._note_causes(line, doubtful=minor or not roles.isdisjoint(EXCUSES))
        if line.joined:
            return
        if Role.RETRY in roles:
            self.timeline.retry(line.position.number)
            self.suspects.retry(line.position.number)
        elif Role.WARNING not in roles and not minor:
            self._note_failure(line, roles)

    def overhear(self, line: LogLine) -> None:
        """The script that prints a process's lines also says how things went."""
        self._note_success(line, line.roles)
        if line.roles.isdisjoint(EXCUSES) and (kind := _verdict_kind(line.roles)):
            self.timeline.verdict(line.position.number, kind)

    def _note_success(self, line: LogLine, roles: set[Role]) -> None:
        for pattern in line.patterns:
            if pattern.role is Role.RECOVERY and pattern.rule:
                self.timeline.recovery(pattern.rule)
        if not roles.isdisjoint({Role.RECOVERY, Role.GOOD_END}):
            self.suspects.complaint = None
        if Role.JOB_PASSED in roles:
            self.timeline.all_is_well()
            self.suspects.success(undoes_verdict=True)
        elif not roles.isdisjoint(SUCCESSES):
            self.suspects.success(undoes_verdict=self.timeline.success(of_everything=Role.TESTS_PASSED in roles))

    def _note_causes(self, line: LogLine, *, doubtful: bool) -> None:
        number = line.position.number
        leading = [pattern.rule for pattern in line.patterns if pattern.role is Role.SEQUEL and pattern.rule]
        continued = [self.timeline.sequel(rule, number) for rule in leading]  # Each has to be told.
        for rule, pattern in () if any(continued) else causes_among(line.patterns):
            # Across two lines, a wildcard may well join words that have nothing to do with each other.
            vague = pattern.role is Role.HINT or (line.joined and ".*" in pattern.regex)
            weight = Weight.WARNING if doubtful and not rule.own else Weight.HINT if vague else Weight.FIRM
            self.timeline.cause(rule, weight, number, partial(finding_of, rule, pattern, line))

    def _note_failure(self, line: LogLine, roles: set[Role]) -> None:
        number = line.position.number
        if Role.FAULT in roles:
            self.timeline.fault(number)
        if kind := _verdict_kind(roles):
            verdicts = [item for item in line.patterns if item.role in VERDICTS and "<target>" in item.regex]
            targets = (fields_in(line, pattern).get("target") for pattern in verdicts)
            self.timeline.verdict(number, kind, next(filter(None, targets), None))
            self.suspects.verdict(excerpt_of(number, line.text), partial(self._around, line))
        elif Role.ERROR in roles:
            self.timeline.error(number)
            self.suspects.error(number, partial(self._reason, line))
        elif complains_outright(line):
            self.suspects.complaint = Suspect(excerpt_of(number, line.text.strip()))

    def _reason(self, line: LogLine) -> Suspect:
        number, text, patterns = line.position.number, line.text, line.patterns
        if (reason := reason_of(line)) and reason.number != number:
            number, text, patterns = reason.number, reason.text, patterns + self._matcher.match(own_words(reason.text))
        below = line.position.later()
        report = [line.text, *islice(below, number - line.position.number)]
        frames = frames_around(chain(reversed(report[:-1]), line.position.earlier()), below)
        known = any(not rule.is_fallback for rule, _ in causes_among(patterns))
        return Suspect(excerpt_of(number, text), frames, known)

    def _around(self, verdict: LogLine) -> list[Excerpt]:
        reason = reason_of(verdict)
        if reason and reason.number != verdict.position.number:
            return [excerpt_of(reason.number, reason.text.strip())]
        return self.telling(context_of(verdict.position, AROUND_A_FAILURE, verdict.text), *VERDICTS)

    def telling(self, excerpts: Iterable[Excerpt], *without: Role) -> list[Excerpt]:
        """The lines that could tell of a failure."""
        unwanted = {*EXCUSES, *without}
        return [
            Excerpt(excerpt.line, excerpt.text.strip())
            for excerpt in excerpts
            if excerpt.text and unwanted.isdisjoint(item.role for item in self._matcher.match(own_words(excerpt.text)))
        ]

    def ends_badly(self, line: int) -> None:
        self.timeline.verdict(line)
        self.suspects.expire(line)

    def standing(self) -> list[Occurrence]:
        return self.timeline.standing(unexplained=self.suspects.unexplained)

    def settle(self) -> None:
        """Lets go of the log's block."""
        for occurrence in self.timeline.occurrences():
            occurrence.settle()
        self.suspects.settle()


def _verdict_kind(roles: set[Role]) -> VerdictKind | None:
    return next((kind for role, kind in VERDICTS.items() if role in roles), None)
