"""The order of versions: 9.4 < 12, 2.9 < 2.10, 3.13.0a2 < 3.13.0rc1 < 3.13, r21 < r21e < r25b."""

import re
from functools import lru_cache

_PRERELEASES = {"dev": 0, "alpha": 1, "beta": 2, "pre": 3, "preview": 3, "rc": 3}
# These count only between digits, since r25b comes after r25.
_ABBREVIATIONS = {"a": "alpha", "b": "beta", "c": "rc"}
_PRERELEASE, _END, _POST, _NUMBER, _WORD = range(5)

VersionKey = tuple[tuple[int, int, str], ...]


@lru_cache(maxsize=4096)
def version_key(text: str) -> VersionKey:
    """A sort key for any text. Words sort above numbers, so `nightly` is newer than every release."""
    parts: list[tuple[int, int, str]] = []
    text = re.sub(r"(?<=[0-9])[abc](?=[0-9])", lambda letter: _ABBREVIATIONS[letter[0]], text.lower())
    for token in [*re.findall(r"[0-9]+|[a-z]+", re.sub(r"^v(?=[0-9])", "", text)), ""]:
        if token.isdigit():
            digits = token.lstrip("0")
            parts.append((_NUMBER, len(digits), digits))
            continue
        kind = _PRERELEASE if token in _PRERELEASES else {"": _END, "post": _POST}.get(token, _WORD)
        while kind != _WORD and parts and parts[-1] == (_NUMBER, 0, ""):  # 2.13.0 is 2.13, but 1.1.0h is before 1.1.1.
            parts.pop()
        parts.append((kind, _PRERELEASES.get(token, 0), token if kind == _WORD else ""))
    return tuple(parts)


def same_version(left: str, right: str) -> bool:
    """Equal text, or plain dotted numbers that differ only in zeros."""
    if left == right:
        return True
    dotted = all(re.fullmatch(r"[0-9]+(\.[0-9]+)*", side) for side in (left, right))
    return dotted and version_key(left) == version_key(right)
