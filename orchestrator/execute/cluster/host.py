"""A machine that takes jobs for the runs of a cluster."""

import socket
import threading
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from orchestrator.core.errors import InfrastructureError, InputError, MatrixError
from orchestrator.core.settings import lease_seconds
from orchestrator.execute.cluster.messages import LostError, News, Offer, Pulse, Survey
from orchestrator.execute.cluster.session import Session
from orchestrator.execute.keys import step_version
from orchestrator.execute.slots import Demand
from orchestrator.execute.worker import ENGINE, LOCAL, Need, Worker, answering_engine
from orchestrator.runtime import machine
from orchestrator.runtime.discovery import find_engine
from orchestrator.runtime.engine import STORE_LABEL, engine_errors
from orchestrator.runtime.host_setup import Setup
from orchestrator.runtime.local import end_orphans
from orchestrator.runtime.machine import Capacity
from orchestrator.steps.gpu import topology
from orchestrator.steps.registry import BUILT_IN
from orchestrator.store.store import WORKER, Store, alone_in, remove_tree


class Host:
    def __init__(
        self,
        home: Path,
        setup: Setup,
        *,
        name: str | None = None,
        jobs: int | None = None,
        capabilities: Collection[str] = (),
        share: Capacity | None = None,
    ) -> None:
        """`share` limits what it takes of the machine."""
        self.name = name or socket.gethostname()
        self._setup = setup
        self._jobs = jobs
        self._given = capabilities
        self._share = share
        with Store(home) as outer:  # A run may use that one at the same time.
            self._store = Store(outer.home / WORKER)
        self._lease = lease_seconds()
        self._lock = threading.Lock()
        self._sessions: dict[str, Session] = {}
        self._closed = threading.Event()
        end_orphans(self._store)
        threading.Thread(target=self._watch_leases, daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        for session in list(self._sessions):
            self.goodbye(session)

    def session(self, name: str) -> Session:
        if not (found := self._sessions.get(name)):
            raise LostError("the worker no longer knows this run")
        found.renewed = time.monotonic()
        return found

    def hello(self, survey: Survey) -> Offer:
        if lacking := sorted({name for name, _ in survey.steps} - BUILT_IN.keys()):
            raise InputError(f"it lacks the plug-in with the step '{lacking[0]}'")
        with self._lock:
            if self._closed.is_set():
                raise LostError("the worker is stopping")
            runs = {survey.run, *survey.predecessors}
            session = next((item for item in self._sessions.values() if item.survey.run in runs), None)
            if not session:
                session = Session(self._store, survey, Worker(), self._setup)
            session.survey, session.renewed, self._sessions[session.id] = survey, time.monotonic(), session
        worker = session.worker
        worker.declare([*self._given, *survey.capabilities])
        engine_fault = None
        try:
            worker.use(worker.engine or find_engine())
        except InfrastructureError as error:
            engine_fault = str(error)
        session.inherit()
        missing = {need: self._missing(worker, need) for need in survey.needs}
        return Offer(
            self.name,
            session.id,
            self._capacity(worker),
            self._jobs,
            len(topology.gpus()),
            self._capabilities(worker, missing),
            missing,
            session.images(),
            {path: machine.fingerprint(path) for path in survey.paths},
            {step: step_version(*step) for step in survey.steps},
            self._caches(worker),
            frozenset([*session.attempts.hand_over(), *(worker.orphans.waiting if worker.orphans else ())]),
            self._load_beside(session),
            engine_fault,
        )

    def pulse(self, name: str, pulse: Pulse) -> News:
        session = self.session(name)
        awaits_engine = session.survey.images and not session.worker.engine and not session.attempts.running()
        if awaits_engine and answering_engine():
            raise LostError("its engine has started, so it joins anew")
        return News(session.attempts.attend(pulse), frozenset(session.attempts.running()), self._load_beside(session))

    def _load_beside(self, session: Session) -> tuple[Demand, ...]:
        others = [item for item in self._sessions.copy().values() if item is not session]
        return tuple(demand for item in others for demand in item.attempts.running().values())

    def goodbye(self, name: str) -> None:
        """The coordinator has all that was made, so the last run to leave takes the files with it."""
        if session := self._sessions.pop(name, None):
            session.close()
            self._drop_files_of(session)
        with self._lock, suppress(MatrixError, OSError), alone_in(self._store.home):
            for folder in [*self._store.blobs.folder.iterdir(), *self._store.work.iterdir()]:
                remove_tree(folder)

    def _drop_files_of(self, leaving: Session) -> None:
        """While other runs go on. Another process may share the store, and nothing tells what that one needs."""
        with self._lock:
            sessions = self._sessions.copy()
            if all(
                folder.name in sessions or not self._store.is_live(folder.name) for folder in self._store.work.iterdir()
            ):
                for name, inode in leaving.files.items():
                    with suppress(OSError):  # One that has been made again since is someone else's.
                        path = self._store.blobs.path(name)
                        if path.stat().st_ino == inode and all(name not in other.files for other in sessions.values()):
                            path.unlink()

    def _watch_leases(self) -> None:
        born: float | None = time.monotonic()
        while not self._closed.wait(self._lease / 20):
            expired = time.monotonic() - self._lease
            if born and born < expired:
                born = None
                self._remove_unclaimed()
            for session in self._sessions.copy().values():
                session.attempts.expire(expired)
                if session.renewed < expired:
                    self.goodbye(session.id)

    def _remove_unclaimed(self) -> None:
        """The containers of an earlier life that no run has come for."""
        if engine := answering_engine():
            with suppress(InfrastructureError):
                for container, owner in engine.containers_of(self._store.id).items():
                    if not self._store.is_live(owner):
                        engine.remove_container(container)

    def _capacity(self, worker: Worker) -> Capacity:
        limits = list(filter(None, [worker.pools.get(ENGINE, worker.pools[LOCAL]), self._share]))
        return Capacity(min(item.cpus for item in limits), min(item.memory for item in limits))

    def _missing(self, worker: Worker, need: Need) -> list[str]:
        return worker.missing(need) or (["docker"] if need.in_container and not worker.engine else [])

    def _capabilities(self, worker: Worker, missing: dict[Need, list[str]]) -> tuple[str, ...]:
        """Android is only looked for when a run asks, since that starts adb's server."""
        asked = [name for need, lacking in missing.items() for name in need.requires if name not in lacking]
        found = [*["docker"] * bool(worker.engine), *machine.capabilities(), *(gpu.gfx for gpu in topology.gpus())]
        return tuple(sorted({*found, *asked, *self._given, *machine.given_capabilities()}))

    def _caches(self, worker: Worker) -> frozenset[str]:
        names = [folder.name for folder in self._store.caches.iterdir()]
        with suppress(InfrastructureError), engine_errors("cannot list volumes"):
            ours = worker.engine_for([]).api.volumes(filters={"label": f"{STORE_LABEL}={self._store.id}"})
            names += [volume["Name"].partition(f"{self._store.id}-")[2] for volume in ours["Volumes"] or ()]
        return frozenset(names)
