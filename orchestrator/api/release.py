"""The release gate."""

import json
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from orchestrator.api.history import load_run, open_store
from orchestrator.api.inspection import DEFAULTS
from orchestrator.binaries.inspection import Options
from orchestrator.binaries.machines import BY_ABI, MACHINES
from orchestrator.core.errors import InputError
from orchestrator.core.hashing import digest
from orchestrator.diagnose.rules import rules
from orchestrator.release.attestation import BUILD_TYPE, statement
from orchestrator.release.gate import NO_POLICY, Decision, decide
from orchestrator.spec.policy import Vocabulary, load_policy


def gate(
    paths: Sequence[Path | str],
    options: Options = DEFAULTS,
    *,
    policy: Path | None = None,
    run: str | None = None,
    home: Path | None = None,
) -> Decision:
    """Ship or block, with every reason. It writes nothing."""
    abis = [*BY_ABI, *(machine.linux_triple.partition("-")[0] for machine in MACHINES)]
    loaded = load_policy(policy, Vocabulary(rules(), abis)) if policy else NO_POLICY
    with ExitStack() as stack:
        store = stack.enter_context(open_store(home)) if run is not None else None
        evidence = (load_run(store, str(run)), store.blobs) if store else None
        return decide([Path(path) for path in paths], options, loaded, evidence)


def withdraw(path: Path) -> None:
    """Removes a statement of ours, and nothing else."""
    with suppress(OSError):
        if path.is_file() and BUILD_TYPE.encode() in path.read_bytes():
            path.unlink()


def attest(decision: Decision, path: Path | None = None) -> Path | None:
    """Writes the statement of a pass. A block removes the one that an earlier pass left at that path."""
    contents = digest(sorted(file.sha256 for file in decision.artifacts))[:12]
    path = path or Path(
        "reports", f"{Path(decision.inspection.packages[0].name).absolute().stem}-{contents}.intoto.json"
    )
    if decision.reasons:
        withdraw(path)
        return None
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(statement(decision), indent=2) + "\n")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}; choose another place with --attestation") from None
    return path
