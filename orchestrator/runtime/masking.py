"""Hides secrets and the passwords of URLs in text."""

import base64
import json
import os
import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote, quote_plus

from orchestrator.core import urls

MASK = urls.MASK.encode()
_SHORTEST_LINE = 4  # Masking the lone braces of a JSON secret would only garble the log.
_SHORTEST_ENCODED = 8  # A few characters of base64 are in any text.
_LONGEST_LOGIN = 8192
_PASSWORD = re.compile(urls.PASSWORD.encode())
_OPEN_LOGIN = re.compile(rb"://[^\s/]*")


def spellings(secrets: Iterable[str]) -> list[bytes]:
    """The forms in which a secret shows, longest first."""
    whole = {os.fsencode(secret).strip() for secret in secrets}
    encoded = {form for secret in whole if len(secret) >= _SHORTEST_ENCODED for form in _encoded(secret)}
    whole |= {secret.replace(b"'", b"'\\''") for secret in whole}  # As `set -x` prints it.
    lines = {line.strip() for secret in whole for line in secret.splitlines()}
    found = whole | encoded | {line for line in lines if len(line) >= _SHORTEST_LINE}
    return sorted(found - {b""}, key=len, reverse=True)


def _encoded(secret: bytes) -> Iterator[bytes]:
    yield from (quote(secret, safe="").encode(), quote_plus(secret).encode())
    yield json.dumps(os.fsdecode(secret))[1:-1].encode()
    for before in range(3):  # Base64 within other text: the characters that depend on the secret alone.
        yield base64.b64encode(bytes(before) + secret)[(before * 8 + 5) // 6 : (before + len(secret)) * 8 // 6]


class Masker:
    """For a stream, however it is split into chunks. It holds back only what the next chunk may make a secret of."""

    def __init__(self, secrets: Iterable[str]) -> None:
        self._hidden = spellings(secrets)
        self._pattern = re.compile(b"|".join(map(re.escape, self._hidden))) if self._hidden else None
        self._held = self._held_url = b""

    def feed(self, chunk: bytes, *, last: bool = False) -> bytes:
        return self._without_passwords(self._without_secrets(chunk, last), last)

    def text(self, text: str) -> str:
        """A whole one, apart from any stream."""
        return os.fsdecode(self._pattern.sub(MASK, os.fsencode(text))) if self._pattern else text

    def _without_secrets(self, chunk: bytes, last: bool) -> bytes:
        if not self._pattern:
            return chunk
        data = self._held + chunk
        decided = len(data) if last else min(_start_of_part(secret, data) for secret in self._hidden)
        parts, position = [], 0
        for match in self._pattern.finditer(data):
            if match.start() >= decided:
                break
            parts += [data[position : match.start()], MASK]
            position = match.end()
        end = max(position, decided)
        self._held = data[end:]
        return b"".join(parts) + data[position:end]

    def _without_passwords(self, chunk: bytes, last: bool) -> bytes:
        data = self._held_url + chunk
        end = len(data) if last else _start_of_part(b"://", data)
        if not last and (at := data.rfind(b"://", -_LONGEST_LOGIN, end)) >= 0 and _OPEN_LOGIN.fullmatch(data, at):
            end = at
        data, self._held_url = data[:end], data[end:]
        return _PASSWORD.sub(rb"\1" + MASK + b"@", data) if b"@" in data else data


def _start_of_part(secret: bytes, data: bytes) -> int:
    """Where `data` ends in the beginning of the secret."""
    at = data.find(secret[:1], max(0, len(data) - len(secret) + 1))
    while at >= 0 and not secret.startswith(data[at:]):
        at = data.find(secret[:1], at + 1)
    return at if at >= 0 else len(data)
