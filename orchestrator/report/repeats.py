"""Tells which steps cost time in every run, and how to have them reused."""

from collections.abc import Iterable

from orchestrator.core.units import format_duration

_WORTH_TELLING_SECONDS = 1
_MAX_NAMED = 6


def cache_advice(jobs: Iterable[tuple[str, float | None]]) -> str | None:
    """Each job is its step's name and its time, if that is known."""
    times: dict[str, list[float | None]] = {}
    for name, seconds in jobs:
        times.setdefault(name, []).append(seconds)
    totals = {name: sum(filter(None, items)) for name, items in times.items()}
    costly = [name for name, total in totals.items() if total >= _WORTH_TELLING_SECONDS or None in times[name]]
    if not costly:
        return None
    costly.sort(key=lambda name: -totals[name])
    named = [f"{name} ({format_duration(totals[name])})" if totals[name] else name for name in costly[:_MAX_NAMED]]
    more = f" and {len(costly) - _MAX_NAMED} more" if len(costly) > _MAX_NAMED else ""
    return (
        f"Runs again every time: {', '.join(named)}{more}. A local process or a network can show a step changes that "
        "matrix can't see. To reuse it, give its container 'network: false', or add 'cache: true'."
    )
