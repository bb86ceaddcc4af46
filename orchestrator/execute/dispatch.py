"""Takes a job that a cell has reached to its result, on this machine: skipped, reused, or run."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from orchestrator.core.cancellation import Cancellation
from orchestrator.core.results import JobResult
from orchestrator.core.status import Status
from orchestrator.execute.keys import Keys, identity_of, is_reusable
from orchestrator.execute.materials import Materials
from orchestrator.execute.requests import FIRST, Request, Requests, group_of, priority
from orchestrator.execute.reuse import Reuse
from orchestrator.execute.runner import Assignment, Runner
from orchestrator.execute.slots import Demand
from orchestrator.execute.supplies import Supplies
from orchestrator.execute.tasks import Task, Tasks
from orchestrator.execute.worker import Worker
from orchestrator.store.store import Store


class Dispatcher(Requests):
    def __init__(
        self, store: Store, run: str, worker: Worker, materials: Materials, reuse: Reuse, tasks: Tasks
    ) -> None:
        super().__init__(store, run, reuse, tasks)
        self._worker = worker
        self._materials = materials
        self._runner = Runner(store, run, worker)
        self._supplies = Supplies(store, run, worker, materials, tasks)

    def close(self) -> None:
        self._runner.close()

    def dispatch(self, request: Request) -> None:
        job = request.job
        if skip := self._worker.skip(job, self.results):
            self._finish(request, skip)
            return
        supplies = self._supplies.gather(job, partial(self.dispatch, request))
        if isinstance(supplies, JobResult):
            self._finish(request, supplies)
        elif supplies:
            image, downloads = supplies
            files = self._materials.directory(job, downloads, self.results)
            keys = self._reuse.keys(job, files, image)
            identity, author = identity_of(job, keys.exact), self._store.cache.author(keys.exact)
            reuse, known = self._reuse, self.results
            if self._must_run(
                request, identity, lambda: reuse.kept(job, identity) or reuse.use(job, keys.exact, known)
            ):
                keys = keys if is_reusable(job) else replace(keys, kept=identity)
                self._submit(
                    Assignment(job, files, image, reuse.attempt_name(job, identity)), identity, keys, passed_over=author
                )

    def _submit(self, assignment: Assignment, identity: str, keys: Keys, passed_over: str | None) -> None:
        job, orphans = assignment.job, self._worker.orphans
        expected = self._timings.expected(job)
        task = Task(
            job.title,
            self._store.live_log(self._run, job.key),
            Demand(self._worker.pool(job), job.command.cpus, job.command.memory, group_of(job)),
            partial(self._work, assignment, keys, passed_over),
            partial(self._conclude, identity),
            FIRST if orphans and assignment.identity in orphans.waiting else priority(job, expected),
            expected,
            wanted=partial(self._wanted, identity),
            dropped=partial(self._conclude, identity, JobResult(Status.CANCELLED)),
        )
        self._tasks.submit(task)

    def _work(
        self, assignment: Assignment, keys: Keys, passed_over: str | None, log: Path, cancellation: Cancellation
    ) -> JobResult:
        if passed_over:  # That run's result must not come back, whatever becomes of this one.
            self._store.cache.forget(keys.exact, passed_over)
        if keys.kept:
            self._reuse.pass_over(assignment.job, keys)
        if found := self._reuse.from_team(assignment.job, keys, self.results, cancellation):
            return found
        return self._commit(assignment.job, keys, self._runner.run(assignment, log, cancellation), cancellation)
