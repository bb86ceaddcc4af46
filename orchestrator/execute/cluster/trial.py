"""One job's attempts in a cluster: what each does, and whether there is to be another."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from orchestrator.core.cancellation import Cancellation
from orchestrator.core.errors import CancelledError, InfrastructureError
from orchestrator.core.hashing import digest, read_chunks
from orchestrator.core.results import File, Finding, Image, JobResult
from orchestrator.core.status import Status
from orchestrator.diagnose.scan import diagnose
from orchestrator.execute import failures, retries
from orchestrator.execute.cluster.member import Member
from orchestrator.execute.cluster.messages import LostError
from orchestrator.execute.keys import Keys, keys_of
from orchestrator.execute.runner import Assignment
from orchestrator.execute.screening import masked, secrets_around
from orchestrator.execute.slots import Demand
from orchestrator.execute.worker import need_of
from orchestrator.plan.jobs import Job
from orchestrator.runtime.build_context import BuildContext, content_of
from orchestrator.store.blobs import Blobs

MAX_LOSSES = 5
"""A job that outlives no worker may be what kills them."""
_NOTICING_SECONDS = 2  # By then it is known whether the worker was lost, or the scheduler.
_LOST = "infra.worker-lost"
_OF_ONE_MACHINE = ("infra.disk-full", "infra.machine")


@dataclass(eq=False)
class Trial:
    job: Job
    files: tuple[File, ...]
    image: str | BuildContext | None
    identity: str
    scope: str
    """Equal in the runs that may take over each other's attempts."""
    failed: list[JobResult] = field(default_factory=list)
    tried: set[str] = field(default_factory=set)
    """The addresses of the workers where it failed."""
    awaited: str | None = None
    """The session that had it when the scheduler was lost."""

    def keys_on(self, member: Member) -> Keys | None:
        place = member.place(self.job) if member.can_take(need_of(self.job)) else None
        return replace(keys_of(self.job, self.files, place), kept=self.identity) if place else None

    def attempt_on(self, member: Member) -> str | None:
        """Its name there, which starts with its recipe's key."""
        keys = self.keys_on(member)
        name = digest(keys and keys.exact, self.scope)
        return f"{self.job.key}-{name[:40]}" if keys else None

    @property
    def was_lost(self) -> bool:
        return self.findings[-1].signature == _LOST

    @property
    def findings(self) -> list[Finding]:
        return [result.finding for result in self.failed if result.finding]

    def goes_on_after(self, result: JobResult, *, has_untried: bool) -> bool:
        """A lost worker doesn't use up the step's retries, and one machine's trouble is a reason to try another."""
        if not (finding := result.finding):
            return False
        losses = sum(earlier.signature == _LOST for earlier in self.findings)
        if finding.signature == _LOST:
            return losses + 1 < MAX_LOSSES
        if finding.signature in _OF_ONE_MACHINE:
            return has_untried
        worth = retries.may_pass_next_time(finding, self.job.step.retries)
        return worth and len(self.failed) - losses < retries.allowed(self.job.step.retries)

    def delay(self) -> float:
        return _NOTICING_SECONDS if self.was_lost else retries.delay(self.findings)

    def concluded(self, result: JobResult) -> JobResult:
        return retries.after(self.findings, result, len(self.failed) + 1)

    def make_image(self, member: Member, demand: Demand, log: Path, cancellation: Cancellation) -> JobResult | None:
        """Returns its failure, if any."""
        if self.image and self.job.image and self.job.image not in member.images:
            if self.job.image in member.broken_images:
                return member.broken_images[self.job.image]
            member.provide(() if isinstance(self.image, str) else self.image.files, cancellation)
            made = member.attempt(
                "make_image",
                digest(content_of(self.image)),
                demand,
                self.job.image,
                log,
                cancellation,
                secrets_around(self.job),
            )
            if not isinstance(made, Image):
                made = masked(made, self.job)
                if made.finding and not made.finding.retryable:
                    member.broken_images[self.job.image] = made
                return made
            member.images[self.job.image] = made
        return None

    def run(self, member: Member, demand: Demand, log: Path, blobs: Blobs, cancellation: Cancellation) -> JobResult:
        image = member.images[self.job.image] if self.job.image else None
        name = self.attempt_on(member) or ""
        assignment = Assignment(self.job, self.files, image, name)
        order = assignment.order()
        # No shell can be opened on another machine, so a snapshot would only fill its disk.
        launch = replace(order.launch, snapshot=None, hidden=tuple(order.launch.secrets.values()))
        order = replace(order, launch=launch, title=self.job.title)
        member.provide(self.files, cancellation)
        result = member.attempt("run_job", name, demand, order, log, cancellation, secrets_around(self.job))
        assert isinstance(result, JobResult)
        if self.job.source.secrets and result.rules and result.log:  # Evidence that was cut may end within a secret.
            path, book = blobs.path(result.log.sha256), failures.book_of(self.job)
            result = replace(result, finding=diagnose(path, result.exit_code or 0, book, cancellation))
        member.caches.update(self.job.command.caches)
        return assignment.described(result)

    def guarded(
        self, work: Callable[[], JobResult], member: Member, log: Path, blobs: Blobs, cancellation: Cancellation
    ) -> JobResult:
        """An attempt that broke off keeps as much of its log as had arrived."""
        try:
            return work()
        except (CancelledError, InfrastructureError, OSError) as error:
            if isinstance(error, CancelledError) or (isinstance(error, LostError) and cancellation.requested):
                result = JobResult(Status.CANCELLED)
            else:
                result = failures.of_error(error, failures.book_of(self.job))
        try:
            return replace(result, worker=member.name, log=blobs.add("log", read_chunks(log)))
        except OSError:
            return replace(result, worker=member.name)
