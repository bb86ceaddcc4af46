"""Takes a job that a cell has reached to its result, in a cluster. Only the coordinator commits, so none does twice."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from orchestrator.core.cancellation import Cancellation, later
from orchestrator.core.events import Listener, Notice
from orchestrator.core.results import File, JobResult
from orchestrator.core.status import Status
from orchestrator.execute.cluster.member import Member
from orchestrator.execute.cluster.messages import Survey
from orchestrator.execute.cluster.placement import Claim, Placement
from orchestrator.execute.cluster.stored import Stored
from orchestrator.execute.cluster.trial import Trial
from orchestrator.execute.cluster.waiting import WaitingRoom
from orchestrator.execute.keys import identity_of, key_of
from orchestrator.execute.materials import Materials
from orchestrator.execute.requests import FIRST, Request, Requests, group_of, priority
from orchestrator.execute.reuse import Reuse
from orchestrator.execute.slots import Demand
from orchestrator.execute.supplies import Supplies
from orchestrator.execute.tasks import Task, Tasks
from orchestrator.execute.worker import Worker, lacking_outputs, lacking_secrets, need_of
from orchestrator.plan.jobs import Job
from orchestrator.runtime import downloads
from orchestrator.runtime.build_context import content_of
from orchestrator.steps.registry import BUILT_IN
from orchestrator.store.store import Store

_LOOK_AGAIN_SECONDS = 0.5
_WORTH_STAYING_FOR = 100 << 20  # Bytes of input, from which on a worker that has them beats an idler one.


class _Placed(NamedTuple):
    session: str
    outages: int
    attempt: str | None


class Coordinator(Requests):
    def __init__(
        self,
        store: Store,
        survey: Survey,
        materials: Materials,
        reuse: Reuse,
        emit: Listener,
        *,
        recipes: set[str],
        jobs: int | None,
        wait: float,
    ) -> None:
        self._placement = Placement(jobs)
        self._placement.liking = self._liking
        self.tasks = Tasks(self._placement, emit, open_ended=True)
        super().__init__(store, survey.run, reuse, self.tasks)
        self._materials = materials
        self._emit = emit
        self._supplies = Supplies(store, survey.run, Worker(), materials, self.tasks)
        self._room = WaitingRoom(self._placement, wait, self.say)
        self._trials: dict[Task[Any], Trial] = {}
        self._stored = Stored(reuse, store.cache, self.results)
        self._recipes = recipes
        self._placed: dict[str, _Placed | None] = {}
        """By each job's key, where it was last sent; None once it has its result."""

    def dispatch(self, request: Request) -> None:
        job = request.job
        if skip := lacking_outputs(job, self.results):
            self._finish(request, skip)
        elif not self._room.can_place(need_of(job)):
            if result := self._kept(job) or self._room.wait(job, partial(self.dispatch, request)):
                self._finish(request, result)
        elif skip := lacking_secrets(job):
            self._finish(request, skip)
        elif supplies := self._supplies.gather(job, partial(self.dispatch, request), with_image=False):
            if isinstance(supplies, JobResult):
                self._finish(request, supplies)
                return
            trial = self._trial(job, supplies[1])
            if self._must_run(request, trial.identity, partial(self._stored.find, trial, self._placement.members)):
                self._queue(trial)

    def _trial(self, job: Job, downloaded: list[File]) -> Trial:
        files = self._materials.directory(job, downloaded, self.results)
        image = self._materials.image(job.image) if job.image else None
        identity = identity_of(job, key_of(job, files, content_of(image or ""), None))
        # No later run can tell that its secrets are the same.
        scope = self._run if job.command.secrets else self._reuse.attempt_name(job, "")
        return Trial(job, files, image, identity, scope)

    def _kept(self, job: Job) -> JobResult | None:
        """For a job that no worker can take, and whose downloads are therefore not fetched."""
        files = [replace(file, path=item.to) for item in job.downloads if (file := downloads.stored(item, self._store))]
        return self._stored.find(self._trial(job, files), [])

    def _queue(self, trial: Trial) -> None:
        job, members = trial.job, self._placement.members
        if not self._room.can_place(need := need_of(job)):
            if result := self._room.wait(job, partial(self._queue, trial)):
                if trial.failed and result.status is Status.SKIPPED:
                    result = trial.failed.pop()
                self._conclude(trial.identity, trial.concluded(result) if result.worker else result)
            return
        if trial.awaited and self._room.awaits(trial.awaited):
            self._later(_LOOK_AGAIN_SECONDS, partial(self._queue, trial))
            return
        untried = [member for member in members if member.address not in trial.tried]
        begun = [member for member in untried if member.offer.begun and trial.attempt_on(member) in member.offer.begun]
        wish = begun or (untried if trial.tried else [])
        command, expected = job.command, self._timings.expected(job)
        addresses = tuple(member.address for member in wish)
        holds_gpu = BUILT_IN[command.uses].holds_gpu if command.uses else False
        claim = Claim(None, command.cpus, command.memory, group_of(job), need, holds_gpu, addresses)
        task: Task[JobResult | None] = Task(
            job.title,
            self._store.live_log(self._run, job.key),
            claim,
            lambda log, cancellation: self._attempt(trial, task.demand, log, cancellation),
            lambda result: self._attempted(self._trials.pop(task), result),
            FIRST if begun else priority(job, expected, quick_first=job.index > 0),
            expected,
            wanted=partial(self._wanted, trial.identity),
            dropped=lambda: self._conclude(self._trials.pop(task).identity, JobResult(Status.CANCELLED)),
        )
        self._trials[task] = trial
        self._tasks.submit(task)

    def _liking(self, task: Task[Any], member: Member) -> tuple[int, ...]:
        trial = self._trials[task]
        there = sum(file.size for file in trial.files if file.sha256 in member.files) // _WORTH_STAYING_FOR
        return trial.job.image in member.images, len(member.caches.intersection(trial.job.command.caches)), there

    def _attempt(self, trial: Trial, claim: Demand, log: Path, cancellation: Cancellation) -> JobResult | None:
        """None if there is to be another."""
        assert isinstance(claim, Claim)
        member = claim.member
        assert member
        placed = partial(_Placed, member.offer.session, self._room.outages)
        self._placed[trial.job.key] = placed(trial.attempt_on(member))

        def work() -> JobResult:
            if failure := trial.make_image(member, claim.on(member), log, cancellation):
                return failure
            self._placed[trial.job.key] = placed(trial.attempt_on(member))
            keys = trial.keys_on(member)
            assert keys
            if found := self._stored.find(trial, [member]):
                return found
            self._reuse.pass_over(trial.job, keys)
            shared = self._reuse.from_team(trial.job, keys, self.results, cancellation)
            return shared or trial.run(member, claim.on(member), log, self._store.blobs, cancellation)

        result = trial.guarded(work, member, log, self._store.blobs, cancellation)
        if result.cached:
            return result
        tried = {*trial.tried, member.address}
        untried = any(other.address not in tried and other.can_take(claim.need) for other in self._placement.members)
        if trial.goes_on_after(result, has_untried=untried):
            trial.failed.append(result)
            trial.tried = trial.tried if member.gone.requested else tried
            return None
        keys, result = trial.keys_on(member), trial.concluded(result)
        return self._commit(trial.job, keys, result, cancellation) if keys else result

    def _attempted(self, trial: Trial, result: JobResult | None) -> None:
        if result:
            self._conclude(trial.identity, result)
        else:
            self._later(trial.delay(), partial(self._retry, trial))

    def _retry(self, trial: Trial) -> None:
        """A job that was only cut off from us has not failed, and its worker will offer it again."""
        if trial.was_lost and (placed := self._placed[trial.job.key]) and placed.outages < self._room.outages:
            trial.failed.pop()
            trial.awaited = placed.session
        self._queue(trial)

    def _later(self, seconds: float, callback: Callable[[], None]) -> None:
        later(seconds, partial(self.post, callback))

    def _finish(self, request: Request, result: JobResult) -> None:
        self._placed[request.job.key] = None
        super()._finish(request, result)

    def post(self, callback: Callable[[], None]) -> None:
        self._tasks.post(callback)

    def superseded(self, member: Member, attempt: str) -> bool:
        """Whether nobody will ask for it: its job is of an older file, or has its result, or went elsewhere."""
        recipe, of_job, _ = attempt.partition("-")
        if recipe not in self._placed:
            return bool(of_job) and recipe not in self._recipes
        placed = self._placed[recipe]
        return not placed or (placed.session, placed.attempt) != (member.offer.session, attempt)

    def troubled(self, problem: str) -> None:
        self._room.trouble = problem

    def say(self, message: str) -> None:
        self._emit(Notice(message))

    def joined(self, member: Member) -> None:
        self._placement.add(member)
        self._room.seen.append(member)

    def left(self, member: Member) -> None:
        self._placement.remove(member)

    def loaded(self, member: Member, others: tuple[Demand, ...]) -> None:
        self._placement.note_others(member, others)

    def looked(self, reachable: bool, present: set[str]) -> None:
        self._room.listed |= present
        self._room.review(reachable)
        for task in list(self._placement.stranded()):
            self._queue(self._trials.pop(task))
