"""Reads one log, and keeps a tracker for the log itself and for each process of a logcat in it."""

from collections.abc import Iterable

from orchestrator.core.results import Excerpt
from orchestrator.diagnose import failed_tests
from orchestrator.diagnose.blocks import Block
from orchestrator.diagnose.complaints import complains, outlasts, patterns_in
from orchestrator.diagnose.findings import context_of, fields_in
from orchestrator.diagnose.lines import LineFinder, LogLine
from orchestrator.diagnose.logcat import header_of
from orchestrator.diagnose.matcher import CAUSES, Matcher, Role
from orchestrator.diagnose.processes import Processes
from orchestrator.diagnose.structure import frames_around
from orchestrator.diagnose.suspects import MAX_SUSPECTS, Suspect, Suspects
from orchestrator.diagnose.timeline import Occurrence, likeliest_first
from orchestrator.diagnose.tracker import AROUND_A_FAILURE, SUCCESSES, VERDICTS, Tracker

_MAX_TRACKERS = 200
_FAR = 5000
"""How many of a log's last lines are searched for a complaint."""
_NEAR = 40
"""How many lines one burst of complaints may take up."""


class LogReader:
    def __init__(self, matcher: Matcher, package: str | None = None) -> None:
        self._matcher = matcher
        self._finder = LineFinder(matcher)
        self._main = Tracker(matcher)
        self._by_process: dict[int, Tracker] = {}
        self.processes = Processes(package)
        self.failed_tests = failed_tests.FailedTests()

    def read(self, blocks: Iterable[Block], *, failed: bool, faulted: bool) -> None:
        """`failed` tells that the command which wrote the log is known to have failed, `faulted` that it crashed."""
        for block, lines in self._finder.search(blocks):
            self.processes.enter(block)
            for line in lines:
                self._take(line)
            for tracker in self._trackers():
                tracker.settle()
        if faulted:
            self._main.timeline.fault(self.lines + 1)
        if failed:
            for tracker in self._trackers():
                tracker.ends_badly(self.lines)
        elif not self.standing() and not self.suspects():
            for complaint in self._closing_complaints()[:MAX_SUSPECTS]:
                for tracker in self._of_the_app():
                    tracker.ends_badly(complaint.excerpt.line)
                self._main.suspects.add(complaint)

    def _take(self, line: LogLine) -> None:
        roles = line.roles
        for pattern in () if line.joined else line.patterns:
            if pattern.rule and pattern.rule.id == failed_tests.SIGNATURE and pattern.role in CAUSES:
                self.failed_tests.add(fields_in(line, pattern))
        header = self.processes.header(line.text, line.position.earlier())
        pid = self.processes.speaker(line, header)
        tracker = self._main if pid is None else self._tracker_of(pid)
        tracker.take(line, is_chatter=bool(header and header.is_chatter))
        if not header and not roles.isdisjoint({*SUCCESSES, *VERDICTS}):
            for other in self._by_process.values():
                other.overhear(line)

    def _tracker_of(self, pid: int) -> Tracker:
        tracker = self._by_process.pop(pid, None) or Tracker(self._matcher)
        if len(self._by_process) >= _MAX_TRACKERS:
            # The process that has been silent the longest, unless it may be the app.
            del self._by_process[min(self._by_process, key=self.processes.is_notable)]
        self._by_process[pid] = tracker
        return tracker

    def _trackers(self) -> list[Tracker]:
        return [*self._by_process.values(), self._main]

    def _of_the_app(self) -> list[Tracker]:
        app = self.processes.app() or ()
        return [*(tracker for pid, tracker in self._by_process.items() if pid in app), self._main]

    def _closing_complaints(self) -> list[Suspect]:
        """The last burst of vague words that no success follows. People cut a log where it went wrong."""
        complaints: list[Suspect] = []
        frames: list[Suspect] = []
        outright = [tracker.suspects.complaint for tracker in self._of_the_app() if tracker.suspects.complaint][:1]
        lines = context_of(self._finder.last, _FAR + _NEAR) if self._finder.last else ()
        texts = [excerpt.text for excerpt in reversed(lines)]
        app = self.processes.app() or ()
        reach = _NEAR if outright else _FAR
        for back, text in enumerate(texts):
            if back >= reach:
                break
            above = texts[back + 1 : back + 1 + _NEAR]
            patterns = patterns_in(text, self._matcher)
            roles = {pattern.role for pattern in patterns}
            header = self.processes.header(text, above)
            if header and header.pid and header.pid not in app:
                continue
            if not roles.isdisjoint({*SUCCESSES, Role.RECOVERY, Role.RETRY, Role.GOOD_END}):
                return complaints or frames
            if (back < _NEAR or outlasts(patterns, header)) and complains(text, patterns, header, above):
                below = texts[max(0, back - _NEAR) : back][::-1]
                suspect = Suspect(Excerpt(self.lines - back, text.strip()), frames_around(above, below))
                (frames if Role.FRAME in roles else complaints).insert(0, suspect)
                reach = min(reach, _NEAR if back < _NEAR else back + _NEAR)
        return complaints or outright or frames

    @property
    def lines(self) -> int:
        return self._finder.last.number if self._finder.last else 0

    def standing(self) -> list[Occurrence]:
        """The failures that nothing took back, with the likeliest cause first."""
        found = [occurrence for tracker in self._of_the_app() for occurrence in tracker.standing()]
        if not self.processes.app():
            for pid, tracker in self._by_process.items():
                found += [item for item in tracker.standing() if self.processes.may_be_the_apps(pid, item.settle())]
        return likeliest_first(found)

    def warnings(self) -> list[Occurrence]:
        """What was only warned of, with no success after it."""
        return [occurrence for tracker in self._of_the_app() for occurrence in tracker.timeline.warnings()]

    def occurrences(self) -> list[Occurrence]:
        return [occurrence for tracker in self._trackers() for occurrence in tracker.timeline.occurrences()]

    def suspects(self) -> Suspects:
        return next((tracker.suspects for tracker in self._of_the_app() if tracker.suspects), self._main.suspects)

    def tail(self) -> list[Excerpt]:
        """The last lines that could tell of a failure, without those of a device's other programs."""
        app = self.processes.app()
        lines = self._main.telling(context_of(self._finder.last, AROUND_A_FAILURE)) if self._finder.last else []
        return [line for line in lines if not (app and (header := header_of(line.text)) and header.pid not in app)]
