"""A worker, as the coordinator of one run sees it."""

import secrets
import tempfile
import threading
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from orchestrator.core import verbose
from orchestrator.core.cancellation import Cancellation
from orchestrator.core.errors import InfrastructureError
from orchestrator.core.results import File, Image, JobResult, is_safe
from orchestrator.core.settings import patience
from orchestrator.core.units import format_duration
from orchestrator.execute.cluster import remote
from orchestrator.execute.cluster.messages import Delivery, LostError, News, Offer, Pulse
from orchestrator.execute.cluster.parcels import parcels
from orchestrator.execute.cluster.remote import Call
from orchestrator.execute.keys import Place
from orchestrator.execute.slots import Demand
from orchestrator.execute.worker import Need
from orchestrator.plan.jobs import ImageRecipe, Job
from orchestrator.runtime.log import Log
from orchestrator.runtime.masking import Masker
from orchestrator.store.blobs import Blobs

if TYPE_CHECKING:
    from orchestrator.execute.cluster.link import Link

PULSE_SECONDS = 1


@dataclass
class _Held:
    log: Path
    cancellation: Cancellation
    masker: Masker
    arrived: int = 0


class Member:
    def __init__(self, link: "Link", address: str, offer: Offer, blobs: Blobs, scratch: Path) -> None:
        self.address = address
        self.offer = offer
        self.name = offer.name
        self.gone = Cancellation()
        self.images = dict(offer.images)
        self.broken_images: dict[ImageRecipe, JobResult] = {}
        self.caches = set(offer.caches)
        self.files: set[str] = set()
        self._link = link
        self._blobs = blobs
        self._scratch = scratch
        self._why_gone = ""
        self._held: dict[object, tuple[str, _Held]] = {}
        self._sending = threading.Lock()
        self._wake = threading.Event()

    def can_take(self, need: Need) -> bool:
        return not self.offer.missing[need] and (need.memory or 0) <= self.offer.capacity.memory

    def place(self, job: Job) -> Place | None:
        """None until it has the job's image."""
        version = self.offer.versions[job.command.uses, bool(job.image)] if job.command.uses else None
        if not job.image:
            return Place(None, self.offer.fingerprints[job.command.env.get("PATH")], version)
        return Place(self.images[job.image], "", version) if job.image in self.images else None

    def give_up(self, why: str) -> None:
        verbose.log.debug("worker %s: gone, since %s", self.name, why)
        self._why_gone = self._why_gone or why
        self.gone.cancel()
        self._wake.set()

    def attend(self, superseded: Callable[["Member", str], bool], loaded: Callable[[tuple[Demand, ...]], None]) -> str:
        """Renews leases, copies logs and passes on cancellations, until the worker is gone. Returns why it is."""
        news, heard = News({}, self.offer.begun, self.offer.others), time.monotonic()
        while not self.gone.requested:
            held = dict(self._held.copy().values())
            dropped = {identity for identity, item in held.items() if item.cancellation.requested}
            dropped |= {identity for identity in news.running - held.keys() if superseded(self, identity)}
            pulse = Pulse({identity: item.arrived for identity, item in held.items()}, frozenset(dropped))
            try:
                answer = self._ask(Call(None, "pulse", self.offer.session, pulse), patience())
            except LostError:
                if time.monotonic() - heard >= patience():
                    self.give_up(f"it was silent for {format_duration(patience())}")
            else:
                if isinstance(answer, Exception):
                    self.give_up(str(answer))
                    break
                if answer.others != news.others:
                    loaded(answer.others)
                news, heard = answer, time.monotonic()
                for identity, data in news.logs.items():
                    held[identity].arrived += len(data)
                    with suppress(OSError), held[identity].log.open("r+b") as log:
                        log.seek(0, 2)
                        log.write(held[identity].masker.feed(data))
            self._wake.wait(PULSE_SECONDS)
            self._wake.clear()
        return self._why_gone

    def part(self, seconds: float) -> None:
        with suppress(LostError):
            self._ask(Call(None, "goodbye", self.offer.session), seconds)
        self.give_up("the run has ended")

    def provide(self, files: Collection[File], cancellation: Cancellation) -> None:
        if not (files := [file for file in files if file.sha256 not in self.files]):
            return
        with self._sending:  # Or jobs with one input would each send it.
            transfer = secrets.token_hex(8)
            for parcel in parcels(self._call("lacking", files)):
                cancellation.check()
                self._call("receive", transfer, parcel.filled(self._blobs))
            self.files.update(file.sha256 for file in files)

    def attempt(
        self,
        method: str,
        identity: str,
        demand: Demand,
        what: object,
        log: Path,
        cancellation: Cancellation,
        hidden: Sequence[str],
    ) -> JobResult | Image:
        """Returns once the result's files are in the store. Until then, `log` follows the worker's.

        The worker knows only the job's own secrets, so the `hidden` ones are masked on arrival.
        """
        cancellation.check()
        log.write_bytes(b"")
        self._held[ticket := object()] = (identity, _Held(log, cancellation, Masker(hidden)))
        try:
            with cancellation.calling(self._wake.set):
                verbose.log.debug("worker %s: %s, with the log %s", self.name, method, log.name)
                call = Call(self.offer.session, method, identity, demand, what)
                delivery: Delivery = self._checked(lambda: self._link.attempt(self.address, call, self.gone))
        finally:
            del self._held[ticket]
        if isinstance(outcome := delivery.outcome, Image):
            return outcome
        if not all(map(is_safe, [*outcome.made(), *(piece.file for piece in delivery.parcel.pieces)])):
            raise InfrastructureError(f"{self.name} named a file outside the step's directory", "infra.machine")
        draft = self._scratch / secrets.token_hex(8)
        try:
            if hidden and outcome.log:
                outcome = replace(outcome, log=self._masked_log(outcome.log, hidden, draft, cancellation))
            else:
                delivery.parcel.unpack(self._blobs, draft)
            self._fetch(outcome.made(), self._blobs, draft, cancellation)
        finally:
            draft.unlink(missing_ok=True)
        self.files.update(file.sha256 for file in outcome.outputs)
        return replace(outcome, worker=self.name)

    def _masked_log(self, log: File, hidden: Sequence[str], draft: Path, cancellation: Cancellation) -> File:
        with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
            self._fetch([log], unmasked := Blobs(Path(folder)), draft, cancellation)
            with Log(draft, hidden) as masked:
                for chunk in unmasked.read(log):
                    masked.write(chunk)
                return masked.store(self._blobs)

    def _fetch(self, files: Iterable[File], blobs: Blobs, draft: Path, cancellation: Cancellation) -> None:
        for parcel in parcels([file for file in files if not blobs.has(file)]):
            cancellation.check()
            parcel.holding(self._call("send", parcel)).unpack(blobs, draft)

    def _ask(self, call: Call, seconds: float | None = None) -> Any:
        if call.method != "pulse":  # One a second would drown the rest.
            verbose.log.debug("worker %s: %s", self.name, call.method)
        return self._link.call(self.address, remote.answer, call, gone=self.gone, seconds=seconds)

    def _call(self, method: str, *arguments: object) -> Any:
        return self._checked(lambda: self._ask(Call(self.offer.session, method, *arguments)))

    def _checked(self, ask: Callable[[], Any]) -> Any:
        try:
            if isinstance(answer := ask(), InfrastructureError | OSError):
                raise answer
        except LostError as error:
            verbose.trace(error)
            raise LostError(f"lost the worker {self.name}: {self._why_gone or error}") from None
        if isinstance(answer, Exception):
            raise InfrastructureError(f"{self.name} failed with {answer!r}", "infra.machine")
        return answer
