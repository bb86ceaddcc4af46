import os
import pty
import shlex

import pytest

from tests.helpers import BASE, finish


@pytest.fixture
def ran(project):
    project.write("given", "input\n")
    project.result = project.run(
        """
        params: {word: default}
        axes: {n: [1, 2, two words]}
        profiles: {default: {n: 1}, full: all}
        steps:
          - {name: a, inputs: [given], run: "echo a ${{ n }} ${{ word }}"}
          - {name: b, env: {E: e}, run: "echo b | tee half; [ ${{ n }} = 1 ]"}
        """,
        "--profile=full",
        "--set=word=it's set",
    )
    return project


def test_logs_by_id_or_by_values(ran):
    cell = ran.result.cells[1]["id"]
    assert ran.cli("logs", cell[:5]).out == "a 2 it's set\nb\n"
    assert ran.cli("logs", "n=2", "--step", "b").out == "b\n"
    ran.run()
    assert ran.cli("logs", "n=1", "--step", "a").out == "a 1 default\n"
    assert ran.cli("logs", "n=1", "--step", "a", "--run", ran.result.json["run"]).out == "a 1 it's set\n"
    assert ran.cli("logs", cell).code == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "3 cells"),
        ("zz", "no stored cell fits"),
        ("nn=1", "did you mean 'n'"),
        ("n=1 --step c", "a, b"),
        ("--run x", "no run x"),
    ],
)
def test_queries_that_fit_no_single_thing(ran, arguments, message):
    result = ran.cli("logs", *arguments.split())
    assert result.code == 2
    assert message in result.err


def test_the_recorded_command_builds_just_that_cell_again(ran):
    cell = ran.result.cells[2]
    again = ran.cli(*shlex.split(cell["reproduce"])[1:], "--json")
    assert ([other["id"] for other in again.cells], again.built) == ([cell["id"]], ["a", "b"])
    assert [step["job"] for step in again.steps] == [step["job"] for step in cell["steps"]]


def test_a_shell_for_a_local_step(ran):
    assert [ran.cli("shell", "n=2", "-c", "cat half; echo $E; rm half").out for _ in range(2)] == ["b\ne\n"] * 2
    assert (
        ran.cli("shell", "n=2", "--step", "a", "-c", 'cat given; bash -c "$MATRIX_SCRIPT"').out
        == "input\na 2 it's set\n"
    )


def test_an_interactive_shell_in_a_container(docker):
    docker.run(f"steps: [{{name: s, image: '{BASE}', run: 'echo 21 >half; false'}}]")
    ours, theirs = pty.openpty()
    process = docker.start("shell", stdin=theirs, stdout=theirs, stderr=theirs)
    os.write(ours, b"test -t 0 && exit $(($(cat half) * 2))\n")
    assert process.wait(60) == 42
    os.close(ours)
    os.close(theirs)


def test_the_recorded_command_tells_a_cell_from_one_with_more_keys(project):
    cell = project.run("include: [{a: 3}, {a: 3, x: y}]\nsteps: [{name: s, run: 'true'}]").cells[0]
    assert project.cli("logs", "a=3", "x=").code == 0
    assert [other["id"] for other in project.cli(*shlex.split(cell["reproduce"])[1:], "--json").cells] == [cell["id"]]


def test_a_log_gives_githubs_runner_no_command(project, monkeypatch):
    log = "::add-mask::a\n  ::error::b\nc\r::warning::d\nerror: e ##[add-mask]f\n"
    project.write("given", log)
    result = project.run("steps: [{name: s, inputs: [given], run: 'cat given; false # ##[group]'}]")
    assert ("##[" in result.out, "##[group]" in result.step["command"]["script"]) == (False, True)
    assert "##[" not in project.cli("classify", "given", "--json").out
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    assert (
        finish(project.start("logs")).out == ": :add-mask::a\n  : :error::b\n: :warning::d\nerror: e ## [add-mask]f\n"
    )
    with open("saved", "wb") as file:
        finish(project.start("logs", stdout=file))
    assert (project.folder / "saved").read_bytes() == log.encode()
