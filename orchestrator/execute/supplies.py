"""The images and downloads that jobs wait for, each obtained once however many jobs use it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from orchestrator.core.cancellation import Cancellation
from orchestrator.core.errors import CancelledError, InfrastructureError
from orchestrator.core.hashing import digest
from orchestrator.core.results import File, Image, JobResult
from orchestrator.core.status import Status
from orchestrator.core.text import label
from orchestrator.diagnose.scan import Rulebook
from orchestrator.execute import failures
from orchestrator.execute.materials import Materials
from orchestrator.execute.retries import with_retries
from orchestrator.execute.screening import masked, secrets_around
from orchestrator.execute.slots import Demand
from orchestrator.execute.tasks import Task, Tasks
from orchestrator.execute.worker import Worker
from orchestrator.plan.jobs import DownloadRecipe, ImageRecipe, Job
from orchestrator.runtime import network
from orchestrator.runtime.build_context import BuildContext
from orchestrator.runtime.log import Log
from orchestrator.store.store import Store

if TYPE_CHECKING:
    from orchestrator.runtime.engine import Engine

PARALLEL_DOWNLOADS = 4

_Made = TypeVar("_Made")
_Need = ImageRecipe | DownloadRecipe
_Supply = Image | File | JobResult
"""A result stands for a failure, which every job that needs the supply then shares."""


class Supplies:
    def __init__(self, store: Store, run: str, worker: Worker, materials: Materials, tasks: Tasks) -> None:
        self._store = store
        self._run = run
        self._worker = worker
        self._materials = materials
        self._tasks = tasks
        self._obtained: dict[_Need, _Supply] = {}
        self._waiting: dict[_Need, list[Callable[[], None]]] = {}

    def gather(
        self, job: Job, then: Callable[[], None], *, with_image: bool = True
    ) -> JobResult | tuple[Image | None, list[File]] | None:
        """The job's image and downloads, or their failure. If it has to wait: None now, and `then` later."""
        needs: list[_Need] = [
            *([job.image] if job.image and with_image else []),
            *(replace(item, to="") for item in job.downloads),
        ]
        for need in needs:
            if need not in self._obtained and need not in self._waiting:
                self._request(need, job)
        supplies = [self._obtained.get(need) for need in needs]
        if failed := [supply for supply in supplies if isinstance(supply, JobResult)]:
            return failed[0]
        if None in supplies:
            self._waiting[needs[supplies.index(None)]].append(then)
            return None
        image = next((supply for supply in supplies if isinstance(supply, Image)), None)
        files = [supply for supply in supplies if isinstance(supply, File)]
        return image, [replace(file, path=item.to) for file, item in zip(files, job.downloads, strict=True)]

    def _request(self, need: _Need, job: Job) -> None:
        try:
            present = self._present(need)
        except InfrastructureError as error:
            self._obtained[need] = failures.of_error(error)
            return
        if present:
            self._obtained[need] = present
            return
        if isinstance(need, DownloadRecipe):
            from orchestrator.runtime import downloads

            title = f"download {downloads.without_credentials(need.urls[0])}"
            demand = Demand(None, group=("downloads", PARALLEL_DOWNLOADS))
        else:
            title = f"image {need.name or Path(need.build or '').name} {label(dict(need.args))}".strip()
            # One at a time for a folder, so that each build finds the layers of the one before.
            demand = Demand(self._worker.pool(job), group=(f"image {need.name or need.build}", 1))
        log = self._store.live_log(self._run, digest(repr(need))[:16])
        self._waiting[need] = []
        self._tasks.submit(Task(title, log, demand, partial(self._obtain, need, job), partial(self._deliver, need)))

    def _present(self, need: _Need) -> Image | File | None:
        if isinstance(need, DownloadRecipe):
            from orchestrator.runtime import downloads

            return downloads.stored(need, self._store)
        from orchestrator.runtime import images

        return images.existing(self._worker.engine_for(self._materials.base_images(need)), self._materials.image(need))

    def _deliver(self, need: _Need, supply: _Supply) -> None:
        self._obtained[need] = supply
        for then in self._waiting.pop(need):
            self._tasks.soon(then)

    def _obtain(self, need: _Need, job: Job, path: Path, cancellation: Cancellation) -> _Supply:
        attempt = partial(self._attempt, need, job, path, cancellation)
        # A download goes round its mirrors by itself.
        retries = 0 if isinstance(need, DownloadRecipe) else job.step.retries
        try:
            supply, retried = with_retries(attempt, retries, cancellation)
        except CancelledError:
            return JobResult(Status.CANCELLED)
        return masked(replace(supply, retried=retried), job) if isinstance(supply, JobResult) else supply

    def _attempt(self, need: _Need, job: Job, path: Path, cancellation: Cancellation) -> _Supply:
        book = failures.book_of(job)
        if isinstance(need, DownloadRecipe):
            return fetch_file(need, self._store, book, path, cancellation)
        wanted, engine = self._materials.image(need), self._worker.engine_for([])
        return obtain_image(wanted, engine, self._store, book, path, cancellation, secrets_around(job))


def fetch_file(
    recipe: DownloadRecipe, store: Store, book: Rulebook, path: Path, cancellation: Cancellation
) -> File | JobResult:
    from orchestrator.runtime import downloads

    def fetch(log: Log) -> File:
        return downloads.fetch(recipe, store, log.say, cancellation)

    return _logged(fetch, lambda error, _: failures.of_error(error, book), store, book, path)


def obtain_image(
    wanted: str | BuildContext,
    engine: "Engine",
    store: Store,
    book: Rulebook,
    path: Path,
    cancellation: Cancellation,
    secrets: Sequence[str] = (),
) -> Image | JobResult:
    from orchestrator.runtime import images

    def obtain(log: Log) -> Image:
        if image := images.existing(engine, wanted):
            return image
        if isinstance(wanted, str):
            return images.pull(engine, wanted, log.write, cancellation)
        image = images.build(engine, wanted, store.blobs, log.write, cancellation)
        store.images.set(image.name, "built")
        return image

    return _logged(obtain, partial(failures.of_image, book=book), store, book, path, secrets)


def _logged(
    work: Callable[[Log], _Made],
    explain: Callable[[InfrastructureError, Path], JobResult],
    store: Store,
    book: Rulebook,
    path: Path,
    secrets: Sequence[str] = (),
) -> _Made | JobResult:
    try:
        with Log(path, [*secrets, *network.proxy_passwords()]) as log:
            try:
                return work(log)
            except InfrastructureError as error:
                log.say(f"matrix: {error}")
                stored = log.store(store.blobs)
                return replace(explain(error, store.blobs.path(stored.sha256)), log=stored)
    except OSError as error:
        return failures.of_error(error, book)
