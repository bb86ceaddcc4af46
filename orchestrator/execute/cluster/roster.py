"""Who is in the cluster. Workers come and go, and so may the scheduler."""

import itertools
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Protocol

from orchestrator.core.cancellation import Cancellation, in_background
from orchestrator.core.errors import InputError, MatrixError
from orchestrator.core.settings import lease_seconds, patience
from orchestrator.core.units import count, format_duration, format_size
from orchestrator.core.verbose import log
from orchestrator.execute.cluster import remote
from orchestrator.execute.cluster.addresses import Address
from orchestrator.execute.cluster.link import Link
from orchestrator.execute.cluster.member import Member
from orchestrator.execute.cluster.messages import LostError, Offer, Survey
from orchestrator.execute.slots import Demand
from orchestrator.store.blobs import Blobs

_LOOK_SECONDS = 0.25
_GREETING_SECONDS = 10
_PARTING_SECONDS = 30


class Observer(Protocol):
    """All but `post` and `superseded` are called through `post`."""

    def post(self, callback: Callable[[], None]) -> None: ...
    def superseded(self, member: Member, identity: str) -> bool: ...
    def say(self, message: str) -> None: ...
    def troubled(self, problem: str) -> None: ...
    def joined(self, member: Member) -> None: ...
    def left(self, member: Member) -> None: ...
    def loaded(self, member: Member, others: tuple[Demand, ...]) -> None: ...
    def looked(self, reachable: bool, present: set[str]) -> None: ...


class Roster:
    def __init__(self, address: Address, stop: Cancellation) -> None:
        self.address = address
        self._link: Link | None = Link(address, stop)
        self._closed = Cancellation()
        self._lock = threading.Lock()
        self._members: dict[str, Member] = {}
        self._hosting: dict[str, Future[None]] = {}
        self._refused: set[str] = set()
        self._troubles: set[str] = set()
        self._greetings = threading.Semaphore(0)

    def start(self, survey: Survey, observer: Observer, blobs: Blobs, scratch: Path) -> None:
        """Returns once the present workers have answered, so that their running attempts are known."""
        self._survey, self._observer, self._member = survey, observer, partial(Member, blobs=blobs, scratch=scratch)
        self._look()
        deadline = time.monotonic() + min(_GREETING_SECONDS, patience())
        for _ in range(len(self._hosting)):
            self._greetings.acquire(timeout=max(0, deadline - time.monotonic()))
        threading.Thread(target=self._watch, daemon=True).start()

    def abandon(self) -> None:
        for member in self._members.copy().values():
            self._say(f"{member.name} doesn't answer; its jobs may run on for {format_duration(lease_seconds())}")
            member.give_up("the run was stopped")

    def close(self) -> None:
        with self._lock:
            self._closed.cancel()
        wait([in_background(partial(member.part, _PARTING_SECONDS)) for member in self._members.copy().values()])
        if self._link:
            self._link.close()

    def _watch(self) -> None:
        with suppress(MatrixError):
            while True:
                self._closed.sleep(_LOOK_SECONDS)
                self._look()

    def _look(self) -> None:
        present: set[str] = set()
        try:
            link = self._link or Link(self.address, self._closed)
            if not self._link:
                self._say(f"the scheduler at {self.address} is back")
            self._link, present = link, link.workers(patience())
        except MatrixError:
            if self._link and not self._closed.requested:
                self._say(f"lost the scheduler at {self.address}")
                in_background(self._link.close)
            self._link = None
        for address, member in self._members.copy().items():
            if address not in present:
                member.give_up("it has left" if self._link else "the scheduler is gone")
        self._hosting = {address: task for address, task in self._hosting.items() if not task.done()}
        self._refused &= present
        for address in present - self._hosting.keys() - self._refused:
            self._hosting[address] = in_background(partial(self._host, link, address))
        self._observer.post(partial(self._observer.looked, bool(self._link), present))

    def _say(self, message: str) -> None:
        self._observer.post(partial(self._observer.say, message))

    def _host(self, link: Link, address: str) -> None:
        observer = self._observer
        try:
            if not (offer := self._greet(link, address)):
                return
            member = self._enrol(self._member(link, address, offer))
            observer.post(partial(observer.joined, member))
        finally:
            self._greetings.release()
        size = f"{count(round(offer.capacity.cpus), 'CPU')}, {format_size(offer.capacity.memory)}"
        self._say(f"{member.name} joined: {', '.join([size, *offer.capabilities])}")
        why = member.attend(observer.superseded, lambda others: observer.post(partial(observer.loaded, member, others)))
        observer.post(partial(observer.left, member))
        del self._members[address]
        if not self._closed.requested:
            self._say(f"lost {member.name}: {why}")

    def _enrol(self, member: Member) -> Member:
        with self._lock:
            taken = {other.name for other in self._members.copy().values()}
            names = itertools.chain([member.name], (f"{member.name}#{number}" for number in itertools.count(2)))
            member.name = next(name for name in names if name not in taken)
            self._members[member.address] = member
            if self._closed.requested:
                member.part(1)
        return member

    def _note_trouble(self, problem: str) -> None:
        """It may pass, so the worker is asked again."""
        if problem not in self._troubles:
            self._troubles.add(problem)
            self._say(problem)
            self._observer.post(partial(self._observer.troubled, problem))

    def _greet(self, link: Link, address: str) -> Offer | None:
        """The release is asked first: another one could read the survey differently."""
        log.debug("worker %s: hello", address)
        ask = partial(link.call, address, gone=self._closed, seconds=patience())
        try:
            if (theirs := ask(remote.release)) != remote.release():
                problem = f"it has matrix {theirs}, and this is {remote.release()}; install the same on both"
            elif isinstance(offer := ask(remote.answer, remote.Call(None, "hello", self._survey)), Offer):
                return offer
            elif isinstance(offer, LostError):
                return None
            elif isinstance(offer, InputError):
                problem = str(offer)
            else:
                self._note_trouble(f"the worker {address} can't take jobs: {offer}")
                return None
        except LostError as error:
            if not isinstance(error.__cause__, ImportError | AttributeError):
                return None
            problem = f"it lacks this release of matrix ({error.__cause__}); install the same on both"
        self._refused.add(address)
        self._say(f"refused the worker {address}: {problem}")
        return None
