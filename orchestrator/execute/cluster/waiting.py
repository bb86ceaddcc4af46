"""Jobs that no present worker can take. One may still come."""

import time
from collections.abc import Callable

from orchestrator.core.results import JobResult
from orchestrator.core.settings import patience
from orchestrator.core.status import Status
from orchestrator.core.units import format_duration
from orchestrator.execute import failures
from orchestrator.execute.cluster.member import Member
from orchestrator.execute.cluster.placement import Placement
from orchestrator.execute.worker import Need, lacking_capabilities, lacking_memory, need_of
from orchestrator.plan.jobs import Job


class WaitingRoom:
    """Jobs with one need share one wait, so that a cell's steps don't each wait anew."""

    def __init__(self, placement: Placement, seconds: float, say: Callable[[str], None]) -> None:
        self._placement = placement
        self._seconds = seconds
        self._say = say
        self._since: dict[Need, float] = {}
        self._waiting: dict[Need, list[Callable[[], None]]] = {}
        self._returned: float | None = 0
        """When the scheduler came back; None while it is gone."""
        self.outages = 0
        self.trouble: str | None = None
        """Why some worker can't say what it has."""
        self.seen: list[Member] = []
        """Every worker that has joined, gone or not."""
        self.listed: set[str] = set()
        """The addresses that the scheduler has named, of workers that were refused or never answered too."""

    def can_place(self, need: Need) -> bool:
        return any(member.can_take(need) for member in self._placement.members)

    def awaits(self, session: str) -> bool:
        """Whether that worker may still be on its way back to a scheduler that has returned."""
        absent = all(member.offer.session != session for member in self._placement.members)
        return absent and time.monotonic() < (self._returned or 0) + patience()

    def _is_over(self, need: Need) -> bool:
        return time.monotonic() - self._since.setdefault(need, time.monotonic()) >= self._seconds

    def wait(self, job: Job, then: Callable[[], None]) -> JobResult | None:
        """The job's result if the wait is over. Otherwise `then` is called when it is, or when a worker comes."""
        need, book = need_of(job), failures.book_of(job)
        if not self._is_over(need):
            if need not in self._waiting:
                why = f"{job.step.name} {self._skip(job).reason}"
                self._say(f"waiting up to {format_duration(self._seconds)} for a worker: {why}")
            self._waiting.setdefault(need, []).append(then)
            return None
        if self._returned is None:
            return failures.of_fact("infra.scheduler-lost", "the scheduler stopped answering", book)
        for member in self._placement.members:
            if member.offer.engine_fault and member.offer.missing[need] == ["docker"]:
                return failures.of_fact("infra.docker", f"on {member.name}, {member.offer.engine_fault}", book)
        if self.trouble:
            return failures.of_fact("infra.machine", self.trouble, book)
        return self._skip(job)

    def review(self, reachable: bool) -> None:
        if not reachable and self._returned is not None:
            self._returned, self.outages = None, self.outages + 1
        elif reachable and self._returned is None:
            self._returned = time.monotonic()
            self._since.clear()
        for need in list(self._waiting):
            for then in self._waiting.pop(need) if self.can_place(need) or self._is_over(need) else ():
                then()
        self._since = {need: since for need, since in self._since.items() if not self.can_place(need)}

    def _skip(self, job: Job) -> JobResult:
        need, offers = need_of(job), [member.offer for member in self._placement.members]
        if lost := [member.name for member in self.seen if member.can_take(need)]:
            return JobResult(Status.SKIPPED, f"needs a worker such as {lost[-1]}, which was lost")
        if not offers:
            return JobResult(Status.SKIPPED, "needs a worker, and the cluster has none")
        nearest = min(offers, key=lambda offer: (len(offer.missing[need]), -offer.capacity.memory))
        if need.in_container and nearest.missing[need] == ["docker"]:
            return JobResult(Status.SKIPPED, "needs a container engine, and no worker that fits has one")
        if missing := nearest.missing[need]:
            skip = lacking_capabilities(job, missing, "no worker that fits has")
            if unheard := min(self.listed - {member.address for member in self.seen}, default=None):
                return JobResult(Status.SKIPPED, f"{skip.reason}; the worker {unheard} may have it, but did not join")
            return skip
        return lacking_memory(job, nearest.capacity.memory)
