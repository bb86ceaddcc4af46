"""Run a matrix; running it again continues where it stopped.

examples:
  matrix run matrices/tflite.yaml
  matrix run matrices/tflite.yaml --only gcc=12 --set models=a.tflite,b.tflite
"""

import argparse
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from orchestrator.cli.options import add_json, add_selection, positive, print_json, selection_of
from orchestrator.core.cancellation import Cancellation


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_selection(parser)
    parser.add_argument("--jobs", "-j", type=positive, metavar="N", help="jobs at a time; by default, one for each CPU")
    parser.add_argument("--strict", action="store_true", help="exit with 3 if any cell was skipped")
    add_json(parser)


def execute(options: argparse.Namespace) -> int:
    from orchestrator.api.history import open_store
    from orchestrator.api.running import run
    from orchestrator.report.documents import run_document
    from orchestrator.report.progress import progress_for
    from orchestrator.report.style import new_console
    from orchestrator.report.summary import print_summary
    from orchestrator.runtime.host_setup import Setup

    with progress_for(new_console(sys.stderr)) as progress, _stop_on_signals() as stop:
        result = run(
            options.file,
            selection_of(options),
            jobs=options.jobs,
            use_cache=not options.no_cache,
            strict=options.strict,
            capabilities=options.capability,
            set_up=Setup.allowed_by_environment(),
            listener=progress,
            stop=stop,
        )
    print_summary(new_console(sys.stderr if options.json else sys.stdout), result)
    if options.json:
        with open_store() as store:
            print_json(run_document(result, store.blobs))
    return result.exit_code or 0


@contextmanager
def _stop_on_signals() -> Iterator[Cancellation]:
    """An impatient second Ctrl-C changes nothing, since it would leave containers behind. A fifth ends it at once."""
    stop, received = Cancellation(), []

    def handle(number: int, _: object) -> None:
        received.append(number)
        if len(received) >= 5:
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
        stop.cancel()

    # A hang-up that nohup has silenced stays silent.
    numbers = [signal.SIGINT, signal.SIGTERM] + [signal.SIGHUP] * (signal.getsignal(signal.SIGHUP) != signal.SIG_IGN)
    earlier = {number: signal.signal(number, handle) for number in numbers}
    try:
        yield stop
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
