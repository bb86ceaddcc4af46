import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import BASE, log_of, wait_until

TEXT = (
    "steps: [{name: s, caches: [c], run: 'echo -n x >>$MATRIX_CACHE_C/f; cat $MATRIX_CACHE_C/f | tee o', "
    "outputs: o, cache: true}]"
)


def test_results_go_only_when_asked(project):
    project.run(TEXT)
    for arguments in ([], ["--older-than", "1h"], ["--all", "--dry-run"]):
        assert project.cli("clean", *arguments).code == 0
        assert project.run().built == []
    assert project.cli("clean", "--older-than", "1ms", "--json").json["removed"]["run"]["count"] == 4
    assert project.cli("runs", "--json").json["runs"] == []
    assert not [path for path in (project.folder / ".matrix/blobs").rglob("*") if path.is_file()]
    assert log_of(project.run().step) == "xx"
    project.cli("clean", "--all")
    assert log_of(project.run().step) == "x"


def test_a_running_run_is_not_cleaned_under(project):
    project.matrix("steps: [{name: s, run: 'echo begun; sleep 100'}]")
    project.start("run", "m.yaml")
    wait_until(lambda: "begun" in project.running_logs())
    result = project.cli("clean", "--all")
    assert (result.code, "a run is using" in result.err) == (2, True)


def test_the_engine_loses_this_stores_things_only(docker, engine):
    docker.write("image/Dockerfile", f"FROM {BASE}\nLABEL test=clean\n")
    image = docker.run("steps: [{name: s, image: {build: image}, caches: [c], run: 'false'}]").step["image"]["name"]
    assert docker.cli("clean", "--json").json["removed"]["snapshot"]["count"] == 1
    assert "before it ran" in docker.cli("shell", "-c", "true").err
    assert list(docker.cli("clean", "--caches", "--images", "--json").json["removed"]) == ["cache", "image"]
    assert (engine.image_id(image), bool(engine.image_id(BASE))) == (None, True)


def test_a_linked_cache_loses_only_its_link(project):
    project.run(TEXT)
    mode = (own := project.write("own/deep/file", "mine")).parent.stat().st_mode
    (link := project.folder / ".matrix/caches/linked").symlink_to(project.folder / "own")
    assert project.cli("clean", "--caches").code == 0
    assert (link.is_symlink(), own.read_text(), own.parent.stat().st_mode) == (False, "mine", mode)


@pytest.mark.parametrize("home", [".", "data"])
def test_the_users_files_in_the_stores_folders_are_inputs_and_stay(project, monkeypatch, home):
    monkeypatch.setenv("MATRIX_HOME", home)
    project.run(TEXT.replace("| tee o", "; exit 1"))
    for leftover in ("work/20270101-120000-abcd/log", f"downloads/{'a' * 64}.part"):
        project.write(f"{home}/{leftover}", "")
    folders = ("work", "downloads", "snapshots", "blobs", "caches", "worker")
    mine = {str(Path(home, folder, name)) for folder in folders for name in ("notes.txt", "deep/file")}
    mine.add(str(Path(home, "README")))
    for name in mine:
        project.write(name, "mine")
    step = project.run("steps: [{name: s, run: 'true', inputs: [.]}]").step
    assert {file["path"] for file in step["inputs"]} == {*mine, "m.yaml"}
    removed = project.cli("clean", "--all", "--json").json["removed"]
    assert [removed[kind]["count"] for kind in ("leftover", "snapshot", "cache")] == [2, 1, 1]
    assert {str(path) for folder in folders for path in Path(home, folder).rglob("*") if path.is_file()} == {
        name for name in mine if "README" not in name
    }


@pytest.mark.parametrize(
    ("step", "option"),
    [("run: 'head -c 1M /dev/urandom >f; exit 1'", ""), ("run: 'head -c 1M /dev/urandom >f', outputs: f", "--all")],
)
def test_a_full_disk_can_be_cleaned(project, step, option):
    project.matrix(f"steps: [{{name: s, {step}}}]")
    Path("disk").mkdir()
    mount = ["unshare", "--mount", "--map-root-user", "bash", "-c"]
    if subprocess.call([*mount, "mount -t tmpfs none disk"]):
        pytest.skip("needs to mount a tmpfs")
    script = f"""
        mount -t tmpfs -o size=4m none disk; export MATRIX_HOME=disk/store
        matrix() {{ "$0" -m orchestrator "$@"; }}
        matrix run m.yaml; cat /dev/zero >disk/filler
        matrix clean --dry-run && matrix clean {option} && head -c 500K /dev/zero >disk/room
    """
    result = subprocess.run([*mount, script, sys.executable], capture_output=True, text=True)
    assert (result.returncode, "No space left" in result.stderr) == (0, True), result.stderr


def test_a_full_disk_is_no_bad_input(project):
    project.write("large", "x" * (2 << 20))
    project.run("steps: [{name: s, inputs: [large], run: 'true', outputs: large}]")
    Path("disk").mkdir()
    mount = ["unshare", "--mount", "--map-root-user", "bash", "-c"]
    if subprocess.call([*mount, "mount -t tmpfs none disk"]):
        pytest.skip("needs to mount a tmpfs")
    script = """
        mount -t tmpfs -o size=1m none disk
        matrix() { "$0" -m orchestrator "$@"; echo $?; }
        MATRIX_HOME=disk/store matrix run m.yaml; cat /dev/zero >disk/filler 2>/dev/null
        matrix export disk/dist; matrix report --dir disk; matrix init minimal --dir disk/new
    """
    result = subprocess.run([*mount, script, sys.executable], capture_output=True, text=True)
    assert (result.stdout.split(), result.stderr.count("free some space")) == (["3"] * 4, 4), result.stderr
