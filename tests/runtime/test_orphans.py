"""What becomes of containers when the run, or the engine, dies under them."""

import os
import shutil
import signal
import tempfile
import time

import pytest

from orchestrator.runtime import private_engine
from orchestrator.runtime.following import _moment
from orchestrator.runtime.host_setup import Setup, find_program
from tests.helpers import BASE, finish, log_of, outputs_of, wait_until
from tests.runtime.test_engines import containers_left

WAITING = "echo early; until [ -e /go ]; do sleep 0.1; done; echo late; hostname >out"


def matrix(script, more=""):
    return f"steps: [{{name: s, image: '{BASE}', run: \"{script}\", outputs: [out], snapshot: false{more}}}]"


def killed_run(project, text):
    project.matrix(text)
    process, before = project.start("run", "m.yaml"), project.running_logs().count("early")
    wait_until(lambda: project.running_logs().count("early") > before)
    process.kill()
    finish(process)
    [container] = containers_left(project)
    return container


def let_end(project, container):
    project.engine.api.exec_start(project.engine.api.exec_create(container, ["touch", "/go"]), detach=True)


@pytest.fixture
def on_docker(docker, engine):
    docker.engine = engine
    return docker


def test_a_running_container_is_adopted_with_its_whole_log(any_engine):
    container = killed_run(any_engine, matrix(WAITING))
    process = any_engine.start("run", "m.yaml", "--json")
    wait_until(lambda: any_engine.running_logs().count("early") == 2)
    let_end(any_engine, container)
    step = finish(process).step
    assert (step["status"], log_of(step), containers_left(any_engine)) == ("passed", "early\nlate\n", {})
    assert outputs_of(step)["out"].strip() in (container[:12], os.uname().nodename)


def test_a_verdict_that_came_meanwhile_waits_for_its_own_command(on_docker):
    container = killed_run(on_docker, matrix(WAITING + r"; printf '\\377x'; exit 7"))
    let_end(on_docker, container)
    on_docker.engine.api.wait(container)
    on_docker.write("other.yaml", matrix("touch out"))
    assert on_docker.cli("run", "other.yaml").code == 0
    step = on_docker.run().step
    with open(step["log"], "rb") as log:
        assert (step["exit_code"], log.read(), containers_left(on_docker)) == (7, b"early\nlate\n\xffx", {})


def test_an_adopted_container_keeps_its_time_out(on_docker):
    killed_run(on_docker, matrix(WAITING, ", timeout: 3s"))
    assert on_docker.run().step["signature"] == "infra.timeout"


def test_a_changed_step_or_one_with_secrets_is_not_adopted(on_docker, monkeypatch):
    killed_run(on_docker, matrix(WAITING))
    assert (on_docker.run(matrix("touch out")).code, containers_left(on_docker)) == (0, {})
    monkeypatch.setenv("TOKEN", "hunter2")
    container = killed_run(on_docker, matrix(WAITING, ", secrets: [TOKEN]"))
    assert on_docker.engine.api.inspect_container(container)["HostConfig"]["LogConfig"]["Type"] == "none"


def test_a_lease_is_renewed_while_the_run_lives_and_ends_the_orphan_after(on_docker, monkeypatch):
    monkeypatch.setenv("MATRIX_LEASE", "3s")
    assert on_docker.run(matrix("sleep 5; touch out")).step["attempts"] == 1
    container = killed_run(on_docker, matrix("trap '' TERM; " + WAITING))
    assert on_docker.engine.api.wait(container, timeout=30)["StatusCode"] in (137, 143)
    on_docker.write("other.yaml", matrix("touch out"))
    assert (on_docker.cli("run", "other.yaml").code, containers_left(on_docker)) == (0, {})


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_an_engines_restart_is_never_a_verdict(project, engine, monkeypatch, how):
    if os.geteuid() or not find_program("dockerd") or private_engine.would_disturb_another_daemon():
        pytest.skip("needs root, and dockerd without a bridge")
    monkeypatch.setenv("MATRIX_ENGINE_DIR", folder := tempfile.mkdtemp())
    monkeypatch.setenv("DOCKER_HOST", private_engine.address())
    try:
        project.engine = private_engine.start(Setup(True, print))
        list(project.engine.api.load_image(engine.api.get_image(BASE)))
        project.matrix(matrix("touch out; trap 'exit 0' TERM; " + WAITING, ", retries: 0"))
        process = project.start("run", "m.yaml", "--json")
        wait_until(lambda: "early" in project.running_logs())
        [daemon] = private_engine._daemons()
        daemon.send_signal(how)
        wait_until(lambda: not private_engine._daemons())
        project.engine = private_engine.start(Setup(True, print))
        assert (finish(process).statuses, process.returncode) == (["error"], 3)
        assert (project.run(matrix("touch out")).code, containers_left(project)) == (0, {})
    finally:
        private_engine.stop()
        time.sleep(0.2)
        shutil.rmtree(folder, ignore_errors=True)


def test_a_step_that_answers_an_outside_stop_with_zero_has_not_passed(on_docker):
    on_docker.matrix(matrix("touch out; trap 'exit 0' TERM; " + WAITING, ", retries: 0"))
    process = on_docker.start("run", "m.yaml", "--json")
    wait_until(lambda: "early" in on_docker.running_logs())
    on_docker.engine.api.stop(*containers_left(on_docker))
    assert finish(process).step["signature"] == "infra.killed"


@pytest.mark.parametrize("value", ["soon", "0", "1s"])
def test_a_bad_lease_is_refused_before_anything_runs(project, monkeypatch, value):
    monkeypatch.setenv("MATRIX_LEASE", value)
    result = project.run("steps: [{name: s, run: ':'}]")
    assert (result.code, "MATRIX_LEASE" in result.err, os.path.exists(".matrix")) == (2, True, False)


@pytest.mark.parametrize(("more", "adopted"), [("", False), (", network: false", True)])
def test_without_a_cache_only_a_container_that_is_cut_off_is_adopted(on_docker, more, adopted):
    on_docker.matrix(matrix(WAITING, more))
    killed = on_docker.start("run", "m.yaml", "--no-cache")
    wait_until(lambda: "early" in on_docker.running_logs())
    killed.kill()
    finish(killed)
    [container] = containers_left(on_docker)
    let_end(on_docker, container)
    on_docker.engine.api.wait(container)
    process = on_docker.start("run", "m.yaml", "--no-cache")
    wait_until(lambda: process.poll() is not None or (set(containers_left(on_docker)) - {container} and not adopted))
    assert process.poll() == (0 if adopted else None)
    process.terminate()
    finish(process)


@pytest.mark.parametrize("text", ["1970-01-01T00:01:00.250000000Z", "1970-01-01T02:01:00.25+02:00"])
def test_dockers_and_podmans_times_are_read(text):
    assert _moment(text) == 60.25
