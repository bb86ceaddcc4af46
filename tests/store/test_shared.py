import json
import socket
import subprocess
from contextlib import ExitStack, suppress

import fsspec
import pytest

from tests.helpers import BASE, outputs_of, wait_until
from tests.programs import from_conda_forge

MATRIX = f"""
axes: {{n: [pass, known, broken]}}
steps:
  - name: build
    image: {BASE}
    run: head -c 20M /dev/urandom | base64 >out; test ${{{{ n }}}} = pass || kill -SEGV $$
    outputs: [out]
    snapshot: false
    network: false
  - {{name: local, run: "true", cache: true}}
expect: [{{when: {{n: known}}, signature: crash.signal}}]
"""


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


@pytest.fixture
def s3(tmp_path, monkeypatch):
    """SeaweedFS, on loopback."""
    identity = {"name": "team", "credentials": [{"accessKey": "team", "secretKey": "word"}], "actions": ["Admin"]}
    (tmp_path / "s3.json").write_text(json.dumps({"identities": [identity]}))
    names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    options = ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", f"-dir={tmp_path}", "-s3", f"-s3.config={tmp_path}/s3.json"]
    options += ["-s3.port.iceberg=0", "-master.volumeSizeLimitMB=64", "-master.telemetry=false", "-master.peers=none"]
    command = [from_conda_forge("seaweedfs", "weed"), "server", *options, *(f"-{n}={p}" for n, p in ports.items())]
    settings = {"ACCESS_KEY_ID": "team", "SECRET_ACCESS_KEY": "word", "EC2_METADATA_DISABLED": "true"}
    for name, value in (settings | {"ENDPOINT_URL": f"http://127.0.0.1:{ports['s3.port']}"}).items():
        monkeypatch.setenv(f"AWS_{name}", value)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")

    def answers():
        with suppress(OSError), socket.create_connection(("127.0.0.1", ports["s3.port"])):
            return True

    with (tmp_path / "weed.log").open("w") as log, subprocess.Popen(command, stderr=log, cwd=tmp_path) as server:
        try:
            wait_until(answers)
            fsspec.filesystem("s3").mkdir("team")
            yield "s3://team/cache"
        finally:
            server.kill()


@pytest.fixture
def folder(tmp_path):
    return str(tmp_path / "shared")


@pytest.mark.parametrize("place", ["s3", "folder"])
def test_a_team_shares_passes_and_expected_failures_of_containers(docker, monkeypatch, request, place):
    monkeypatch.setenv("MATRIX_SHARED_CACHE", url := request.getfixturevalue(place))

    def run_as(name, *arguments):
        monkeypatch.setenv("MATRIX_HOME", name)
        return docker.run(MATRIX, *arguments)

    first, second = run_as("first"), run_as("second")
    assert "warning" not in first.err + second.err
    assert [step["cached"] for step in second.steps if step["attempts"]] == [True, False, True, False]
    assert (second.statuses, outputs_of(second.steps[0])) == (first.statuses, outputs_of(first.steps[0]))

    files, root = fsspec.core.url_to_fs(url)
    [damaged] = files.glob(f"{root}/v1/blobs/*/{first.steps[0]['outputs'][0]['sha256']}")
    files.pipe_file(damaged, b"x" * files.size(damaged))
    assert run_as("third", "--only", "n=pass").built == ["build", "local"]
    assert run_as("fourth", "--only", "n=pass").built == ["local"]

    for record in files.glob(f"{root}/v1/results/*/*"):
        files.pipe_file(record, files.cat_file(record).replace(b'"path": "out"', b'"path": "../out"'))
    assert run_as("fifth", "--only", "n=pass").built == ["build", "local"]


def test_a_cache_that_fails_costs_one_warning_and_no_verdict(docker):
    docker.write("file", "")
    result = docker.run(MATRIX, "--shared-cache", "file/below")
    assert (result.statuses, result.err.count("warning")) == (["passed", "expected-failure", "failed"], 1)
    assert "cannot use the shared cache" in docker.run(None, "--shared-cache", "nonsense://x").err
