"""Plays seeded histories of runs, edits, interruptions and gates, against a plain model of the truth.

The steps write what they really did to a diary outside the store. The model takes its facts from there.
"""

import random
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pytest

from orchestrator.api.release import gate
from orchestrator.api.running import run
from orchestrator.core.cancellation import Cancellation
from orchestrator.core.status import Status
from orchestrator.execute import retries
from orchestrator.plan.selection import Selection
from tests.helpers import wait_until

MOVES = 20
DAY = 86400
APIS = ("21", "34")
BUILDS = ("old", "new")
# The build and the devices lie outside the steps' directories, where no key can see them.
MATRIX = """
    axes: {api: [21, 34]}
    include: [{api: 21, needs: phone}]
    CAPABILITIES
    steps:
      - name: build
        run: cp HERE/builds/$(<HERE/checkout).so libdemo.so
        outputs: [libdemo.so]
      - name: smoke
        requires: ["${{ needs }}"]
        retries: 1
        run: |
          build=old; cmp -s libdemo.so HERE/builds/old.so || build=new
          if [ -e HERE/hold-${{ api }} ]; then touch HERE/held; sleep 100; fi
          note() { echo ${{ api }} $build SCRIPT $1 >>HERE/diary; }
          case $(<HERE/device-${{ api }}-$build) in
            works) note passed ;;
            fails) note failed; exit 1 ;;
            crashes) note failed; kill -SEGV $$ ;;
            flakes) if rm HERE/tried 2>/dev/null; then note retried; else touch HERE/tried; note failed; exit 1; fi ;;
          esac
"""


@dataclass(frozen=True)
class Attempt:
    api: str
    build: str
    script: str
    outcome: str


class World:
    def __init__(self, project, seed):
        self.project, self.random, self.moves = project, random.Random(seed), []
        self.checkout, self.script, self.days = "old", "first", 0
        self.has_phone, self.lists_phone = self.random.choice([True, False]), self.random.choice([True, False])
        self.unfinished: tuple[tuple[str, ...], bool] | None = None
        """The options of the last run that was interrupted, until they are used again."""
        self.diary: list[Attempt] = []
        self.latest: list[Attempt] | None = None
        """What the last run may rest on. None if there was none, or if it was interrupted."""
        self.resumable: dict[tuple[str, ...], list[int]] = {}
        """For each selection whose last run was terminated, the diary's entries that the next may keep."""
        self.asked = {build: set() for build in BUILDS}
        """The cells that some run had, while it surely built these bytes."""
        project.write("diary", "")
        project.write("every-cell.yaml", "cells: {matrix: m}")
        for api in APIS:
            for build in BUILDS:
                project.write(f"device-{api}-{build}", "works")

    def play(self):
        weights = {self.run: 8, self.interrupt: 4, self.change_device: 4, self.change_checkout: 1}
        weights |= {self.edit_test: 0.5, self.plug_phone: 2, self.list_phone: 1}
        [move] = self.random.choices(list(weights), list(weights.values()))
        self.moves.append(move.__name__)
        move()
        if move in (self.run, self.interrupt):
            for build in BUILDS:
                self.ask_the_gate(build)

    def change_device(self):
        name = f"device-{self.random.choice(APIS)}-{self.checkout}"
        is_broken = Path(name).read_text() != "works"
        state = "works" if is_broken else self.random.choice(["fails", "crashes", "flakes"])
        self.moves.append((name, state))
        self.project.write(name, state)

    def change_checkout(self):
        self.checkout = "new" if self.checkout == "old" else "old"

    def edit_test(self):
        self.script = "second" if self.script == "first" else "first"

    def plug_phone(self):
        self.has_phone = not self.has_phone

    def list_phone(self):
        self.lists_phone = not self.lists_phone

    def wait_a_day(self):
        self.days += 1.01
        self.resumable.clear()

    def _start(self, apis, use_cache, stop=None):
        self.moves.append((apis, "cache" if use_cache else "no cache"))
        self.project.write("checkout", self.checkout)
        listed = "capabilities: {phone: attach it}" if self.lists_phone else ""
        file = self.project.matrix(MATRIX.replace("CAPABILITIES", listed).replace("SCRIPT", self.script))
        selection = Selection() if apis == APIS else Selection(only={"api": apis})
        phone = ["phone"] * self.has_phone
        result = run(file, selection, jobs=1, use_cache=use_cache, capabilities=phone, stop=stop)
        known = len(self.diary)
        self.diary = [Attempt(*line.split()) for line in Path("diary").read_text().splitlines()]
        return result, list(range(known, len(self.diary)))

    def _choose(self):
        """After an interruption, a user mostly gives the same command again."""
        if (options := self.unfinished) and self.random.random() < 0.7:
            self.unfinished = None
            return options
        return self.random.choice([APIS, APIS, APIS, ("21",), ("34",), ("34",)]), self.random.random() < 0.7

    def _kept(self, apis, use_cache):
        """Results of a terminated run stand, unless the same test has failed since."""
        entries = self.resumable.pop(apis, []) if use_cache else []
        return [at for at in entries if not self._has_failed(self.diary[at], self.diary[at + 1 :])]

    @staticmethod
    def _has_failed(test, attempts):
        return Attempt(test.api, test.build, test.script, "failed") in attempts

    def run(self):
        apis, use_cache = self._choose()
        continues = use_cache and apis in self.resumable
        kept = self._kept(apis, use_cache)
        result, fresh = self._start(apis, use_cache)
        self.latest = [self.diary[at] for at in [*kept, *fresh] if self.diary[at].script == self.script]
        if not continues:
            assert {attempt.build for attempt in self.latest} <= {self.checkout}, "it tested a stale build"
            self.asked[self.checkout].update(apis)
        passed = {attempt.api for attempt in self.latest if attempt.outcome != "failed"}
        assert {cell.axes["api"] for cell in result.cells if cell.status is Status.PASSED} <= passed, "a false pass"
        excused = {"21"} if self.lists_phone and not self.has_phone else set()
        may_be_green = bool(passed) and set(apis) <= passed | excused
        assert result.exit_code != 0 or may_be_green, "a false exit code of 0"
        assert result.exit_code == 0 or continues or not may_be_green, "a false alarm"

    def interrupt(self):
        (apis, use_cache), stop = self._choose(), Cancellation()
        terminated = self.random.random() < 0.7
        self.moves.append("SIGTERM" if terminated else "Ctrl-C")
        if apis == ("21",) and not self.has_phone:
            return
        kept = self._kept(apis, use_cache)
        hold = self.project.write(f"hold-{apis[-1]}", "")
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(self._start, apis, use_cache, stop)
            try:
                wait_until(lambda: Path("held").exists() or running.done())
            finally:
                (stop.terminate if terminated else stop.cancel)()
            result, fresh = running.result()
        hold.unlink()
        Path("held").unlink(missing_ok=True)
        assert result.exit_code == 130
        self.latest, self.unfinished = None, (apis, use_cache)
        if terminated and use_cache:
            self.resumable[apis] = [*kept, *fresh]
        meanwhile = self.random.choice([self.change_device, self.change_checkout, self.wait_a_day])
        self.moves.append(meanwhile.__name__)
        meanwhile()

    def standing_failures(self, build):
        standing = set()
        for attempt in self.diary:
            if attempt.build == build and attempt.outcome == "failed":
                standing.add((attempt.api, attempt.script))
            elif attempt.build == build and attempt.outcome == "passed":
                standing.discard((attempt.api, attempt.script))
        return standing

    def ask_the_gate(self, build):
        def ships(**options):
            return not gate([f"builds/{build}.so"], **options).reasons

        def clean(attempts):
            return {attempt.api for attempt in attempts if (attempt.build, attempt.outcome) == (build, "passed")}

        is_sound = not self.standing_failures(build)
        assert ships() == is_sound, f"the wrong verdict on the {build} build, without a run"
        if Path(".matrix").exists():
            if ships(run="latest"):
                assert is_sound, f"the {build} build ships though it failed"
                assert clean(self.latest or []), f"the {build} build ships though the run didn't test it"
            if ships(run="latest", policy=Path("every-cell.yaml")):
                assert self.asked[build] <= clean(self.diary), f"the {build} build ships though a cell never passed"


@pytest.mark.parametrize("seed", range(16))
def test_no_history_gives_a_pass_or_a_ship_that_the_model_denies(project, android, monkeypatch, seed):
    Path("builds").mkdir()
    for build in BUILDS:
        shutil.copy(android.library(defines=[build]), f"builds/{build}.so")
    world, now = World(project, seed), time.time
    monkeypatch.setattr(time, "time", lambda: now() + world.days * DAY)
    monkeypatch.setattr(retries, "delay", lambda _: 0)
    try:
        for _ in range(MOVES):
            world.play()
    finally:
        print(*world.moves, sep="\n")
    assert world.diary
