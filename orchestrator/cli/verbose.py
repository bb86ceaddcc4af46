"""Prints what `--verbose` asks for."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from orchestrator.core.text import indented
from orchestrator.core.verbose import log, trace


class _Printer(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        start = f"matrix: {time.strftime('%H:%M:%S')}.{int(record.msecs):03}"
        with suppress(OSError):  # A run outlives the reader of its progress.
            sys.stderr.write("".join(f"{start} {indented(line)}\n" for line in record.getMessage().splitlines()))


@contextmanager
def verbosely() -> Iterator[None]:
    log.addHandler(printer := _Printer())
    log.setLevel(logging.DEBUG)
    try:
        yield
    except BaseException as error:
        trace(error)
        raise
    finally:
        log.setLevel(logging.NOTSET)
        log.removeHandler(printer)
