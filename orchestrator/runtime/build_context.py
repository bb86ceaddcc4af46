"""A folder to build an image from, pinned to its content."""

import io
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from orchestrator.core.hashing import digest
from orchestrator.core.results import File
from orchestrator.plan.jobs import ImageRecipe
from orchestrator.runtime import archives, network
from orchestrator.runtime.inputs import BadInputError, Inputs
from orchestrator.store.blobs import Blobs

DOCKERFILE = ".matrix.Dockerfile"


@dataclass(frozen=True)
class BuildContext:
    recipe: ImageRecipe
    name: str
    dockerfile: str
    files: tuple[File, ...]
    folders: tuple[str, ...]
    links: tuple[tuple[str, str], ...]

    @cached_property
    def bases(self) -> list[str]:
        """The images that the Dockerfile starts from or copies from."""
        parser = _parse(self.dockerfile, self.recipe)
        parents, stages, bases = iter(parser.parent_images), {"scratch"}, []
        for line in parser.structure:
            starts_stage = line["instruction"] == "FROM"
            copied = re.findall(r"--from=([^\s$]+)\s", line["value"]) if line["instruction"] == "COPY" else []
            names = [next(parents, "scratch")] if starts_stage else copied
            bases += [name for name in names if name.lower() not in stages and not name.isdigit()]
            if starts_stage:
                stages.update(name.lower() for name in re.findall(r"(?i)\sAS\s+(\S+)", line["value"]))
        return list(dict.fromkeys(bases))

    def tag(self, base_ids: list[str]) -> str:
        content = (self.dockerfile, repr(self.files), self.folders, self.links, self.recipe.args, self.recipe.target)
        return f"matrix/{self.name}:{digest(content, base_ids)[:16]}"

    def archive(self, blobs: Blobs, ca_image: str | None) -> Iterator[bytes]:
        yield from (archives.folder(name, 0o755) for name in self.folders)
        yield from (archives.link(name, target) for name, target in self.links)
        for file in self.files:
            yield from archives.file(file.path, 0o755 if file.executable else 0o644, file.size, blobs.read(file))
        # The engine drops the Dockerfile that .dockerignore names, so that `COPY .` doesn't take it.
        dockerfile = self._trusting(ca_image) if ca_image else self.dockerfile
        extras = {DOCKERFILE: dockerfile.encode(), ".dockerignore": f"{DOCKERFILE}\n.dockerignore\n".encode()}
        for name, data in extras.items():
            yield from archives.file(name, 0o644, len(data), [data])
        yield archives.END

    def _trusting(self, ca_image: str) -> str:
        """Each stage gets the host's authorities. As ARGs, the settings don't outlast the build."""
        parser = _parse(self.dockerfile, self.recipe)
        lines, bundle = list(parser.lines), network.CA_IN_CONTAINERS
        settings = " ".join(f"{name}={path}" for name, path in network.CA_ENVIRONMENT.items())
        for line in parser.structure:
            if line["instruction"] == "FROM":
                lines[line["endline"]] += f"\nCOPY --from={ca_image} {bundle} {bundle}\nARG {settings}\n"
        return "".join(lines)


def content_of(image: str | BuildContext) -> str:
    """The same on every machine."""
    return image if isinstance(image, str) else image.tag([])


def _parse(dockerfile: str, recipe: ImageRecipe) -> Any:
    from dockerfile_parse import DockerfileParser

    return DockerfileParser(fileobj=io.BytesIO(dockerfile.encode()), build_args=dict(recipe.args))


def read_context(recipe: ImageRecipe, matrix_folder: Path, inputs: Inputs) -> BuildContext:
    from docker.utils.build import exclude_paths

    folder = (matrix_folder / (recipe.build or "")).resolve()
    try:
        dockerfile = (folder / recipe.file).read_text(encoding="utf-8-sig")
        ignore = folder / ".dockerignore"
        lines = ignore.read_text(encoding="utf-8-sig").splitlines() if ignore.exists() else []
        patterns = [line.strip() for line in lines if line.strip() and not line.startswith("#")]
        patterns += [str(path.relative_to(folder)) for path in inputs.ignored if path.is_relative_to(folder)]
        names = sorted(exclude_paths(str(folder), patterns, DOCKERFILE) - {".dockerignore"})
    except OSError as error:
        raise BadInputError(f"cannot read {error.filename}: {error.strerror}; paths start at the matrix file") from None
    except UnicodeDecodeError:
        raise BadInputError(f"{folder / recipe.file} or its .dockerignore is not UTF-8; save it as UTF-8") from None
    links = {name: os.readlink(folder / name) for name in names if (folder / name).is_symlink()}
    context = BuildContext(
        recipe,
        re.sub("[^a-z0-9]+", "-", folder.name.lower())[:60].strip("-") or "image",
        dockerfile,
        tuple(
            inputs.pin(f"{folder}/{name}", name) for name in names if name not in links and (folder / name).is_file()
        ),
        tuple(name for name in names if name not in links and (folder / name).is_dir()),
        tuple(links.items()),
    )
    parents = _parse(dockerfile, recipe).parent_images
    if not parents or not all(parents):
        raise BadInputError(f"{folder / recipe.file} has no FROM line, or one whose build argument is empty")
    return context
