"""Runs one job to a result, with its retries. It knows nothing of cells or of other jobs."""

import os
import time
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from orchestrator.core.cancellation import Cancellation
from orchestrator.core.errors import CancelledError, InfrastructureError
from orchestrator.core.results import File, Image, JobResult
from orchestrator.core.status import Status
from orchestrator.diagnose.scan import Rulebook
from orchestrator.execute import failures
from orchestrator.execute.built_in import run_built_in
from orchestrator.execute.keys import sees_past_its_key
from orchestrator.execute.retries import after, with_retries
from orchestrator.execute.screening import masked, secrets_around
from orchestrator.execute.toolchains import Toolchains
from orchestrator.execute.worker import Worker
from orchestrator.plan.jobs import Job
from orchestrator.runtime import machine, network
from orchestrator.runtime.launch import Launch
from orchestrator.runtime.local import LocalRuntime
from orchestrator.runtime.log import Log
from orchestrator.steps.contract import Resources, Shell
from orchestrator.store.store import Store

if TYPE_CHECKING:
    from orchestrator.runtime.container import ContainerRuntime
    from orchestrator.runtime.image_files import ImageFiles


@dataclass(frozen=True)
class Assignment:
    """A job with all that it was waiting for."""

    job: Job
    files: tuple[File, ...]
    image: Image | None
    identity: str | None = None

    def order(self) -> "Order":
        job = self.job
        secrets = {name: os.environ[name] for name in job.command.secrets}
        snapshot = job.key if job.keeps_snapshot else None
        # The engine would keep an adoptable container's output, unmasked.
        identity = None if secrets or job.command.uses else self.identity
        launch = Launch(job.command, self.files, job.outputs, secrets, job.step.timeout, snapshot)
        launch = replace(launch, identity=identity, hidden=secrets_around(job))
        return Order(launch, self.image, job.versions, frozenset(job.source.capabilities))

    def described(self, result: JobResult) -> JobResult:
        job = self.job
        runs_again = sees_past_its_key(job) or (result.runs_again and job.step.cache is None)
        result = replace(result, command=job.command, image=self.image, inputs=self.files, runs_again=runs_again)
        return masked(result, job)


@dataclass(frozen=True)
class Order:
    """What one attempt needs, without the matrix behind it, so that it can go to another machine."""

    launch: Launch
    image: Image | None
    versions: tuple[tuple[str, str], ...]
    may_lack: frozenset[str]
    """The capabilities that the file lists."""
    title: str = ""


class Runner:
    def __init__(self, store: Store, run: str, worker: Worker) -> None:
        self._store = store
        self._run = run
        self._worker = worker
        self._local = LocalRuntime(store, store.work / run)
        self._resources = Resources(store.work / run)
        self._fingerprint = cache(machine.fingerprint)
        self._toolchains = Toolchains(store, run)

    def close(self) -> None:
        self._resources.close()
        if self._worker.orphans:
            self._worker.orphans.close()

    def run(self, assignment: Assignment, log: Path, cancellation: Cancellation) -> JobResult:
        """The result has the last attempt's log."""
        job, attempts = assignment.job, list[JobResult]()

        def attempt() -> JobResult:
            attempts.append(self.attempt(assignment.order(), failures.book_of(job), log, cancellation))
            return attempts[-1]

        try:
            result, retried = with_retries(attempt, job.step.retries, cancellation)
        except CancelledError:
            result = JobResult(Status.CANCELLED, log=attempts[-1].log)
            retried = tuple(item.finding for item in attempts if item.finding)
        return assignment.described(after(retried, result, len(attempts)))

    def attempt(self, order: Order, book: Rulebook, path: Path, cancellation: Cancellation) -> JobResult:
        try:
            with Log(path, [*order.launch.hidden, *network.proxy_passwords()]) as log:
                try:
                    return self._execute(order, book, log, cancellation)
                except CancelledError:
                    result = JobResult(Status.CANCELLED)
                except InfrastructureError as error:
                    log.say(f"matrix: {error}")
                    result = failures.of_error(error, book)
                return replace(result, log=log.store(self._store.blobs))
        except OSError as error:
            return failures.of_error(error, book)

    def _execute(self, order: Order, book: Rulebook, log: Log, cancellation: Cancellation) -> JobResult:
        launch = order.launch
        if launch.command.uses:
            image, shell = self._files_of(order.image), self._shell(order.image, launch, log, cancellation)
            result = run_built_in(
                launch, self._local, image, log, book, cancellation, self._resources, shell, order.may_lack
            )
            return replace(result, log=log.store(self._store.blobs))
        runtime = self._runtime(order.image)
        versions = self._toolchains.of(runtime, order.image, dict(order.versions), launch.command.env, cancellation)
        started = time.time()
        outcome = runtime.run(launch, log, cancellation)
        stored = log.store(self._store.blobs)
        return replace(
            failures.of_outcome(outcome, launch, self._store.blobs.path(stored.sha256), book, cancellation),
            toolchain=versions,
            outputs=tuple(file for _, file in sorted(outcome.harvest.files.items())),
            log=stored,
            exit_code=outcome.exit_code,
            started=outcome.started or started,
            seconds=outcome.seconds,
            snapshot=outcome.snapshot,
        )

    def _shell(self, image: Image | None, launch: Launch, log: Log, cancellation: Cancellation) -> Shell:
        return Shell(
            launch,
            lambda other: self._runtime(image).run(other, log, cancellation),
            lambda file: b"".join(self._store.blobs.read(file)),
            image.id if image else self._fingerprint(),
            is_remote=bool(image) and not self._worker.engine_for([]).is_local,
        )

    def _files_of(self, image: Image | None) -> AbstractContextManager["ImageFiles | None"]:
        if not image:
            return nullcontext()
        from orchestrator.runtime.engine import RUN_LABEL, STORE_LABEL
        from orchestrator.runtime.image_files import image_files

        labels = {STORE_LABEL: self._store.id, RUN_LABEL: self._run}
        return image_files(self._worker.engine_for([]), image.id, image.name, labels)

    def _runtime(self, image: Image | None) -> "LocalRuntime | ContainerRuntime":
        if not image:
            return self._local
        from orchestrator.runtime.container import ContainerRuntime

        return ContainerRuntime(self._worker.engine_for([]), self._store, self._run, image.id, self._worker.orphans)
