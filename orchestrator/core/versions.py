"""The order of versions: 9.4 < 12, 2.9 < 2.10, 2.14.0-rc1 < 2.14, r21 < r21e < r25b."""

import re
from functools import lru_cache

_PRERELEASES = {"dev": 0, "alpha": 1, "beta": 2, "pre": 3, "rc": 3}
_PRERELEASE, _END, _NUMBER, _WORD = range(4)

VersionKey = tuple[tuple[int, int, str], ...]


@lru_cache(maxsize=4096)
def version_key(text: str) -> VersionKey:
    """A sort key for any text. Words sort above numbers, so `nightly` is newer than every release."""
    parts: list[tuple[int, int, str]] = []
    for token in [*re.findall(r"[0-9]+|[a-z]+", re.sub(r"^v(?=[0-9])", "", text.lower())), ""]:
        if token.isdigit():
            digits = token.lstrip("0")
            parts.append((_NUMBER, len(digits), digits))
            continue
        while parts and parts[-1] == (_NUMBER, 0, ""):  # 2.13.0 is 2.13
            parts.pop()
        if token in _PRERELEASES:
            parts.append((_PRERELEASE, _PRERELEASES[token], ""))
        else:
            parts.append((_WORD if token else _END, 0, token))
    return tuple(parts)


def same_version(left: str, right: str) -> bool:
    """Equal text, or plain dotted numbers that differ only in zeros."""
    if left == right:
        return True
    dotted = all(re.fullmatch(r"[0-9]+(\.[0-9]+)*", side) for side in (left, right))
    return dotted and version_key(left) == version_key(right)
