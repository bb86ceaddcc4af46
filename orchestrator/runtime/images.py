"""Pulls and builds images. A built image is named by its content, so it is built once."""

import os
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from docker.types.daemon import CancellableStream
from docker.utils import parse_repository_tag

from orchestrator.core.cancellation import Cancellation
from orchestrator.core.errors import EngineError
from orchestrator.core.hashing import digest
from orchestrator.core.results import Image
from orchestrator.runtime import archives, network
from orchestrator.runtime.build_context import DOCKERFILE, BuildContext
from orchestrator.runtime.engine import Engine, engine_errors
from orchestrator.store.blobs import Blobs

Write = Callable[[bytes], None]
_importing = threading.Lock()


def existing(engine: Engine, wanted: str | BuildContext) -> Image | None:
    """The image, if the engine already has it."""
    name = wanted if isinstance(wanted, str) else _tag(engine, wanted)
    found = name and engine.image_id(name)
    return Image(name, found) if name and found else None


def _tag(engine: Engine, context: BuildContext) -> str | None:
    ids = [engine.image_id(base) for base in context.bases]
    return None if None in ids else context.tag([str(found) for found in ids])


def pull(engine: Engine, name: str, write: Write, cancellation: Cancellation) -> Image:
    if os.environ.get("MATRIX_PULL") == "never":
        raise EngineError(f"the engine lacks the image {name}, and MATRIX_PULL is 'never'")
    repository, tag = parse_repository_tag(name)
    write(f"pulling {name}\n".encode())

    def request(api: Any) -> Any:
        return api.pull(repository, tag or "latest", stream=True, decode=True)

    _follow(engine, f"cannot pull {name}", request, write, cancellation)
    return _arrived(engine, name)


def build(engine: Engine, context: BuildContext, blobs: Blobs, write: Write, cancellation: Cancellation) -> Image:
    for base in context.bases:
        if not engine.image_id(base):
            pull(engine, base, write, cancellation)
    tag, ca_image = str(_tag(engine, context)), _ca_image(engine)
    containers: list[str] = []

    def watch(text: bytes) -> None:
        containers.extend(found.decode() for found in re.findall(rb"\A ---> Running in ([0-9a-f]{12})\n\Z", text))
        write(text)

    def request(api: Any) -> Any:
        return api.build(
            fileobj=context.archive(blobs, ca_image),
            custom_context=True,
            dockerfile=DOCKERFILE,
            tag=tag,
            target=context.recipe.target,
            buildargs=network.proxies() | dict(context.recipe.args),
            network_mode=engine.network,
            rm=True,
            forcerm=True,
            decode=True,
        )

    try:
        _follow(engine, f"cannot build the image {context.recipe.build}", request, watch, cancellation)
    finally:
        # The engine removes a cancelled build's container too, but only some time later.
        if cancellation.requested and containers:
            engine.await_removal(containers[-1])
    return _arrived(engine, tag)


def _ca_image(engine: Engine) -> str | None:
    """An image that holds only the host's authorities. As a file of the context, `COPY .` would take them along."""
    if not (bundle := network.ca_bundle()):
        return None
    data = bundle.read_bytes()
    name = f"matrix/host-ca:{digest(data.hex())[:16]}"
    with _importing, engine_errors("cannot pass on the host's certificates"):
        if not engine.image_id(name):
            archive = b"".join([*archives.file(network.CA_IN_CONTAINERS, 0o644, len(data), [data]), archives.END])
            engine.api.import_image_from_data(archive, name)
    return name


def _arrived(engine: Engine, name: str) -> Image:
    if image := existing(engine, name):
        return image
    raise EngineError(f"the engine reported no error, and yet has no image {name}")


def _follow(
    engine: Engine, doing: str, request: Callable[[Any], Iterator[Any]], write: Write, cancellation: Cancellation
) -> None:
    """Copies the engine's progress to the log. Hanging up is the API's only way to cancel."""
    with engine_errors(doing):
        api = engine.new_client()
    responses: list[Any] = []
    api.hooks["response"].append(lambda response, **_: responses.append(response))

    def copy() -> None:
        with engine_errors(doing):
            for message in request(api):
                cancellation.check()
                if error := message.get("error") or message.get("errorDetail", {}).get("message"):
                    raise EngineError(f"{doing}: {error.strip()}")
                if "stream" in message:
                    write(message["stream"].encode(errors="replace"))
                elif "status" in message and not message.get("progressDetail"):
                    write(f"{message.get('id', '')} {message['status']}\n".lstrip().encode(errors="replace"))

    try:
        cancellation.abandoning(copy)
    finally:
        for response in responses:
            with suppress(Exception):  # It may be closed already, in one of several ways.
                CancellableStream(iter(()), response).close()
        api.close()
