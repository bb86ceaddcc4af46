"""The jobs that cells have reached, and their results."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from orchestrator.core.cancellation import Cancellation
from orchestrator.core.results import JobResult
from orchestrator.core.status import Status
from orchestrator.execute.keys import Keys
from orchestrator.execute.reuse import Reuse
from orchestrator.execute.screening import with_private_outputs
from orchestrator.execute.tasks import Tasks
from orchestrator.execute.timings import Timings
from orchestrator.plan.jobs import Job
from orchestrator.store.store import Store

QUICK_SECONDS = 120
QUICK_TIMEOUT = 600
FIRST = (-1.0,)
"""The priority of work that is under way already, and only has to be taken over."""


@dataclass(frozen=True)
class Request:
    job: Job
    wanted: Callable[[], bool]
    then: Callable[[], None]


class Requests(ABC):
    """What dispatching is on one machine and on many alike."""

    def __init__(self, store: Store, run: str, reuse: Reuse, tasks: Tasks) -> None:
        self._store = store
        self._run = run
        self._reuse = reuse
        self._tasks = tasks
        self._timings = Timings(store)
        # Jobs with different recipes can still turn out to use the same bytes. Those run once too.
        self._twins: dict[str, list[Request]] = {}
        self._fresh: dict[str, JobResult] = {}
        self.results: dict[Job, JobResult] = {}

    @abstractmethod
    def dispatch(self, request: Request) -> None:
        """Puts the job's result into `results`, now or later, and then calls `request.then`."""

    def _must_run(self, request: Request, identity: str, stored: Callable[[], JobResult | None]) -> bool:
        """If so, the caller has to `_conclude` it."""
        if identity in self._fresh:
            self._finish(request, replace(self._fresh[identity], cached=True))
        elif identity in self._twins:
            self._twins[identity].append(request)
        elif result := stored():
            self._finish(request, result)
        else:
            self._twins[identity] = [request]
            return True
        return False

    def _wanted(self, identity: str) -> bool:
        return any(request.wanted() for request in self._twins[identity])

    def _commit(self, job: Job, keys: Keys, result: JobResult, cancellation: Cancellation) -> JobResult:
        if result.status not in (Status.PASSED, Status.FAILED):
            return result
        self._timings.record(job, result.seconds)
        result = with_private_outputs(result, job, self._store.blobs, cancellation)
        result = self._reuse.commit(job, keys, result, self._run)
        self._reuse.share(job, keys, result, self.results, cancellation)
        return result

    def _conclude(self, identity: str, result: JobResult) -> None:
        for position, request in enumerate(self._twins.pop(identity)):
            if result.status is not Status.CANCELLED:
                self._fresh[identity] = result
                self._finish(request, replace(result, cached=result.cached or position > 0))
            elif position and request.wanted():  # It joined after the task was called off.
                self._tasks.soon(partial(self.dispatch, request))
            else:
                self._finish(request, result)

    def _finish(self, request: Request, result: JobResult) -> None:
        self.results[request.job] = result
        request.then()


def group_of(job: Job) -> tuple[str, int] | None:
    matrix = job.source.matrix
    return (f"matrix {matrix.name}", matrix.max_parallel) if matrix.max_parallel else None


def priority(job: Job, expected: float | None, *, quick_first: bool = True) -> tuple[float, ...]:
    """Quick jobs first, for early verdicts. Then the longest, so that none is left running alone at the end.

    Among equals, a cell's later steps go before other cells' first ones.
    """
    # A job that never ran counts as quick, unless its time-out says otherwise.
    quick = expected <= QUICK_SECONDS if expected is not None else (job.step.timeout or 0) <= QUICK_TIMEOUT
    quick &= quick_first
    return (not quick, 0 if quick else -(expected or 0), -job.index)
