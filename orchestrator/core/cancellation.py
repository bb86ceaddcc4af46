"""Calling off work that is under way in other threads."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import TypeVar

from orchestrator.core.errors import CancelledError

_Result = TypeVar("_Result")


class Cancellation:
    """Set once, from any thread or a signal handler."""

    def __init__(self) -> None:
        self._event = threading.Event()
        self._callbacks: list[Callable[[], object]] = []
        self.requested = False
        self.terminated = False
        """Whether the system asked for it, and not a user."""

    def terminate(self) -> None:
        self.terminated |= not self.requested
        self.cancel()

    def cancel(self) -> None:
        if self.requested:
            return
        self.requested = True
        self._event.set()
        for callback in list(self._callbacks):
            callback()

    def check(self) -> None:
        if self.requested:
            raise CancelledError("cancelled")

    def through(self, items: Iterable[_Result]) -> Iterator[_Result]:
        """Checks between items."""
        for position, item in enumerate(items):
            if position:
                self.check()
            yield item

    def sleep(self, seconds: float) -> None:
        self._event.wait(seconds)
        self.check()

    @contextmanager
    def calling(self, callback: Callable[[], object]) -> Iterator[None]:
        """Calls `callback` if cancelled before or within the block. It must not block, and may be called twice."""
        self._callbacks.append(callback)
        try:
            if self.requested:
                callback()
            yield
        finally:
            self._callbacks.remove(callback)

    def abandoning(self, work: Callable[[], _Result]) -> _Result:
        """Does `work` in a thread that is left behind on cancellation, for calls that can't be woken."""
        self.check()
        outcome, over = in_background(work), threading.Event()
        outcome.add_done_callback(lambda _: over.set())
        with self.calling(over.set):
            over.wait()
        self.check()
        return outcome.result()


def in_background(work: Callable[[], _Result]) -> Future[_Result]:
    """In a thread that doesn't keep the process alive, as an executor's would."""
    outcome: Future[_Result] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=attempt, daemon=True).start()
    return outcome


def later(seconds: float, callback: Callable[[], object]) -> None:
    """In a thread that doesn't keep the process alive."""
    timer = threading.Timer(seconds, callback)
    timer.daemon = True
    timer.start()
