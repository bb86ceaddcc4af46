"""What `--verbose` shows. It names calls and places, never their data, which may hold secrets."""

import logging
import traceback

log = logging.getLogger("orchestrator")


def trace(error: BaseException | None) -> None:
    """Where the error was raised, and where its causes were."""
    while error and log.isEnabledFor(logging.DEBUG):
        log.debug("%s, raised at:\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
        error = error.__cause__ or error.__context__
