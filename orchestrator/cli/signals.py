"""Turning Ctrl-C and its kin into an orderly stop."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

from orchestrator.core.cancellation import Cancellation


@contextmanager
def stop_on_signals() -> Iterator[Cancellation]:
    """An impatient second Ctrl-C changes nothing, since it would leave containers behind. A fifth ends it at once."""
    stop, received = Cancellation(), []

    def handle(number: int, _: object) -> None:
        received.append(number)
        if len(received) >= 5:
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
        (stop.cancel if number == signal.SIGINT else stop.terminate)()

    # A hang-up that nohup has silenced stays silent.
    numbers = [signal.SIGINT, signal.SIGTERM] + [signal.SIGHUP] * (signal.getsignal(signal.SIGHUP) != signal.SIG_IGN)
    earlier = {number: signal.signal(number, handle) for number in numbers}
    try:
        yield stop
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
