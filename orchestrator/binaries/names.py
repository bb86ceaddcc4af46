"""Symbols, as people can read them."""

import re
from collections.abc import Iterable, Sequence

MAX_NAMED = 12
_LONG_LISTING = 100
_MAX_LENGTH = 2048
_MAX_BACK_REFERENCES = 32  # Each can double the demangled text.


def demangled(symbol: str) -> str | None:
    plain = symbol.startswith("_Z") and symbol.isascii() and len(symbol) <= _MAX_LENGTH
    if not plain or len(re.findall(r"[ST][0-9A-Z]*_", symbol)) > _MAX_BACK_REFERENCES:
        return None
    import cxxfilt  # It looks for the C++ runtime as it is imported, which takes a moment.

    try:
        return str(cxxfilt.demangle(symbol))
    except cxxfilt.Error:
        return None


def listing(names: Sequence[str], most: int = MAX_NAMED) -> str:
    """The first few, each mangled symbol with its meaning."""
    shown = [
        f"{meaning[:300]} ({name})" if (meaning := demangled(name)) else name[:_MAX_LENGTH] for name in names[:most]
    ]
    return ", ".join(shown) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def shortened(detail: str, names: Sequence[str]) -> str:
    """`detail` with its listing of `names` cut to the first, if that is long."""
    whole = listing(names)
    return detail.replace(whole, listing(names, 1), 1) if len(whole) > _LONG_LISTING else detail


def by_namespace(symbols: Iterable[str]) -> dict[str, list[str]]:
    """Symbols of one C++ namespace most likely lack one library. C symbols are under the empty name."""
    groups: dict[str, list[str]] = {}
    for symbol in symbols:
        start = re.match(r"_Z(?:T[VISTH]|GV|T[hv][n\d_]+)?N[KVRO]*", symbol)
        parts, position = list[str](), start.end() if start else 0
        while position and len(parts) < 2 and (length := re.compile(r"[1-9]\d{0,3}").match(symbol, position)):
            position = length.end() + int(length[0])
            parts.append(symbol[length.end() : position])
        groups.setdefault("::".join(parts[: 2 if parts[:1] == ["google"] else 1]), []).append(symbol)
    return groups
