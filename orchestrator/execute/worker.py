"""A machine and its engine, as the place where one run's jobs happen."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING

from orchestrator.core.cancellation import Cancellation
from orchestrator.core.errors import EngineError, InfrastructureError
from orchestrator.core.results import JobResult
from orchestrator.core.status import Status
from orchestrator.core.units import format_size
from orchestrator.core.verbose import trace
from orchestrator.execute.materials import Materials
from orchestrator.plan.jobs import Job
from orchestrator.runtime import machine
from orchestrator.runtime.host_setup import Setup
from orchestrator.runtime.local import end_orphans
from orchestrator.runtime.machine import Capacity
from orchestrator.steps.registry import BUILT_IN, detect
from orchestrator.store.store import Store

if TYPE_CHECKING:
    from orchestrator.runtime.engine import Engine
    from orchestrator.runtime.orphans import Orphans

LOCAL, ENGINE = "local", "engine"
_WITHOUT_OUTPUTS = {Status.SKIPPED: "was skipped", Status.ERROR: "ended in an error"}
_ARCHITECTURES = set(machine.ARCHITECTURES.values())


def answering_engine() -> "Engine | None":
    from orchestrator.runtime.discovery import find_engine

    with suppress(InfrastructureError):
        return find_engine()
    return None


@dataclass(frozen=True)
class Need:
    """What a job asks of a machine."""

    requires: tuple[str, ...]
    in_container: bool
    memory: int | None


def need_of(job: Job) -> Need:
    required = dict.fromkeys([*job.requires, *(BUILT_IN[job.command.uses].requires if job.command.uses else ())])
    return Need(tuple(required), bool(job.image), job.command.memory)


def lacking_outputs(job: Job, known: Mapping[Job, JobResult]) -> JobResult | None:
    for earlier in job.upstream:
        lost = _WITHOUT_OUTPUTS.get(known[earlier].status) if earlier in known else None
        if lost and not all(output.optional for output in earlier.outputs):
            reason = f"needs the outputs of '{earlier.step.name}', which {lost}"
            return JobResult(Status.SKIPPED, reason, excused=known[earlier].excused)
    return None


def lacking_secrets(job: Job) -> JobResult | None:
    unset = [name for name in job.command.secrets if not os.environ.get(name)]
    reason = f"needs the secret {', '.join(unset)}, which is not set in the environment"
    return JobResult(Status.SKIPPED, reason) if unset else None


def lacking_capabilities(job: Job, missing: Sequence[str], where: str) -> JobResult:
    if "amd-gpu" in missing:  # Then its kind goes without saying.
        missing = [name for name in missing if not name.startswith("gfx")]
    listed = job.source.capabilities
    if unlisted := [name for name in missing if name not in listed]:
        reason = f"requires {', '.join(unlisted)}, which {where} (--capability {unlisted[0]} declares it)"
    else:
        reason = f"requires {missing[0]}: {listed[missing[0]]}".removesuffix(": ")
    return JobResult(Status.SKIPPED, reason, excused=not unlisted)


def lacking_memory(job: Job, memory: int) -> JobResult:
    reason = f"needs {format_size(job.command.memory or 0)} of memory, and there is {format_size(memory)}"
    return JobResult(Status.SKIPPED, reason)


class Worker:
    def __init__(self, given: Collection[str] = ()) -> None:
        self.declare(given)
        self.pools: dict[str, Capacity] = {LOCAL: machine.capacity()}
        self.engine: Engine | None = None
        self.orphans: Orphans | None = None
        self._no_engine: InfrastructureError = EngineError("no container engine answers")
        self._no_base: dict[str, InfrastructureError] = {}

    def declare(self, given: Collection[str]) -> None:
        """It also looks at the machine anew."""
        self._given = {*given, *machine.given_capabilities()}
        self._detected = machine.capabilities()
        self._detect = cache(detect)

    def use(self, engine: "Engine | None") -> None:
        self.engine = engine
        if engine and not engine.is_local:
            self.pools[ENGINE] = engine.capacity

    def provision(
        self, jobs: Iterable[Job], materials: Materials, store: Store, setup: Setup, stop: Cancellation
    ) -> None:
        """All that may need root, and so may ask for a password, happens here, before the live view."""
        end_orphans(store)
        wanted = [job for job in jobs if job.image and not self._unmet(job)]
        if not wanted:
            return
        from orchestrator.runtime.discovery import ensure_engine

        try:
            engine = ensure_engine(setup)
        except InfrastructureError as error:
            trace(error)
            self._no_engine = error
            setup.say(str(error))
            return
        self.use(engine)
        recipes = dict.fromkeys(job.image for job in wanted if job.image and not self._unmet(job))
        self.provide_bases([base for recipe in recipes for base in materials.base_images(recipe)], store, setup, stop)

    def provide_bases(self, bases: Iterable[str], store: Store, setup: Setup, stop: Cancellation) -> None:
        from orchestrator.runtime import debian

        for base in dict.fromkeys(bases):
            try:
                if debian.suite_of(base) and debian.ensure_base(self.engine_for([]), base, setup, stop):
                    store.images.set(base, "base")
                self._no_base.pop(base, None)
            except InfrastructureError as error:
                self._no_base[base] = error

    def inherit(self, store: Store, run: str, continues: Callable[[str], bool]) -> None:
        """Looks for the containers of killed runs. `continues` tells those that `run` is the successor of."""
        if self.engine:
            from orchestrator.runtime.orphans import Orphans

            with suppress(InfrastructureError):  # The jobs will meet a broken engine themselves.
                self.orphans = Orphans(self.engine, store, run, continues)

    def engine_for(self, bases: Iterable[str]) -> "Engine":
        """Raises what went wrong in `provision`, for the jobs that it concerns."""
        if not self.engine:
            raise self._no_engine.with_traceback(None)
        for base in bases:
            if base in self._no_base:
                raise self._no_base[base].with_traceback(None)
        return self.engine

    def pool(self, job: Job) -> str:
        return ENGINE if job.image and ENGINE in self.pools else LOCAL

    @cached_property
    def _has_docker(self) -> bool:
        return bool(self.engine or answering_engine())

    def _has(self, capability: str, in_container: bool) -> bool:
        if capability in self._given:
            return True
        if in_container and capability in _ARCHITECTURES:  # It is the engine's processor that counts.
            return not self.engine or capability == self.engine.architecture
        if capability == "docker":
            return in_container or self._has_docker
        if (found := self._detect(capability)) is not None:
            return found
        return capability in self._detected or (capability == "linux" and in_container)

    def missing(self, need: Need) -> list[str]:
        return [name for name in need.requires if not self._has(name, need.in_container)]

    def skip(self, job: Job, known: Mapping[Job, JobResult]) -> JobResult | None:
        """None if the job can run here."""
        return lacking_outputs(job, known) or self._unmet(job)

    def _unmet(self, job: Job) -> JobResult | None:
        if missing := self.missing(need_of(job)):
            return lacking_capabilities(job, missing, "was not found here")
        if skip := lacking_secrets(job):
            return skip
        memory = self.pools[self.pool(job)].memory
        if (job.command.memory or 0) > memory and (self.engine or not job.image):
            return lacking_memory(job, memory)
        return None
