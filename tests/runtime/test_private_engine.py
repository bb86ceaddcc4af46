import os
import shutil
import tempfile

import pytest

from orchestrator.runtime import host_setup, private_engine

STEP = "steps: [{name: s, image: 'debian:12', run: 'true'}]"


@pytest.fixture
def no_engine(project, monkeypatch):
    if private_engine.would_disturb_another_daemon():
        pytest.skip("this machine's own Docker must not be disturbed")
    folder = tempfile.mkdtemp(prefix="engine")  # A socket's path must be short.
    monkeypatch.delenv("DOCKER_HOST")
    monkeypatch.setenv("DOCKER_CONTEXT", "default")
    monkeypatch.setenv("MATRIX_ENGINE_DIR", folder)
    yield project
    private_engine.stop()
    shutil.rmtree(folder, ignore_errors=True)


def test_nothing_is_set_up_without_leave(no_engine):
    result = no_engine.run(STEP)
    assert result.code == 3
    assert "run 'matrix doctor --fix'" in result.cells[0]["reason"]
    assert os.listdir(private_engine.folder()) == []
    assert no_engine.cli("doctor").code == 3


def test_without_root_one_line_says_what_to_do(no_engine, monkeypatch):
    monkeypatch.setattr(host_setup, "can_be_root", lambda: False)
    result = no_engine.cli("doctor", "--fix")
    [line] = [line for line in result.out.splitlines() if line.startswith("problem")]
    assert "can't become root" in line
    assert "set DOCKER_HOST" in line


def test_the_engine_starts_after_saying_so_and_again_after_a_stop(engine, no_engine, monkeypatch):
    if os.geteuid() != 0 or not host_setup.find_program("dockerd"):
        pytest.skip("needs dockerd, and root")
    result = no_engine.cli("doctor", "--fix")
    assert result.code == 0
    assert "starting a private Docker engine" in result.err
    assert "stopped" in no_engine.cli("clean", "--engine").err
    assert no_engine.cli("doctor").code == 3

    monkeypatch.setenv("MATRIX_DEBIAN_MIRROR", f"copy://{no_engine.folder}/no-archive")
    result = no_engine.run(STEP)
    assert "starting a private Docker engine" in result.err
    assert result.code == 3
    assert "debian:12" in result.cells[0]["reason"]
