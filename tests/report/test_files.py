"""Reports replace only what they should, hide no file of the user's, and hold no password."""

import json
import os
import shlex
import shutil
import zipfile
from pathlib import Path

import pytest

TWO_CELLS = "axes: {a: [1, 2]}\nsteps: [{name: s, run: '[ ${{ a }} = 1 ]'}]"


def reports():
    return {path.name: path.read_bytes() for path in Path("reports").iterdir()}


def subjects():
    return {name: json.loads(text)["file"] for name, text in reports().items() if name.endswith(".json")}


@pytest.mark.parametrize("shard", [[], ["--shard", "1/1"]])
@pytest.mark.parametrize(
    "files", [["a/ci.yaml", "b/ci.yaml", "c/b/ci.yaml"], ["ci.yaml", "ci.yml", "ci/matrix.yaml", "x/ci/matrix.yaml"]]
)
def test_files_with_one_name_each_keep_their_reports(project, files, shard):
    for file in files:
        project.cli("run", project.write(file, TWO_CELLS).relative_to(project.folder), *shard)
    first = subjects()
    assert sorted(first.values()) == sorted(files)
    for file in reversed(files):
        project.cli("run", file, *shard)
    assert subjects() == first


def test_a_project_that_has_moved_keeps_its_reports_name(project, monkeypatch):
    project.run(TWO_CELLS)
    monkeypatch.chdir(project.folder.rename(project.folder.with_name("moved")))
    project.run()
    assert list(subjects()) == ["matrix-m.json"]


def test_a_partial_run_goes_beside_the_whole_runs_reports_until_the_next_whole_run(project):
    cell = project.run(TWO_CELLS).cells[0]
    whole = reports()
    for arguments in (shlex.split(cell["reproduce"])[1:], ["run", "m.yaml", "--failed"]):
        assert "reports/matrix-m.partial.html" in project.cli(*arguments).out
        assert whole.items() < reports().items()
    project.run(TWO_CELLS.replace("1, 2", "1"))
    assert reports().keys() == whole.keys()
    assert len(json.loads(reports()["matrix-m.json"])["cells"]) == 1


@pytest.mark.parametrize("suffix", ["md", "json", "xml", "html"])
def test_a_users_file_under_a_reports_name_stays(project, suffix):
    mine = project.write(f"reports/matrix-m.{suffix}", "mine")
    project.run(TWO_CELLS)
    project.run()
    assert (mine.read_text(), len(reports())) == ("mine", 5)


def test_only_what_we_wrote_is_kept_from_the_inputs(project, android):
    project.run(TWO_CELLS)
    project.run(None, "--only", "a=1")
    project.run(None, "--shard", "1/2")
    assert project.cli("gate", android.aar(android.library())).code == 0
    shutil.copy("reports/matrix-m.json", "reports/matrix-baseline.json")
    names = ["matrix-test.sh", "matrix-notes.md", "matrix-a.json", "matrix-a-shard-1-of-2.zip", "a.intoto.json"]
    for name in [*names, "matrix-data/a"]:
        project.write(f"reports/{name}", "mine")
    step = project.run("steps: [{name: s, inputs: reports, run: 'true'}]").step
    assert {file["path"].removeprefix("reports/") for file in step["inputs"]} == {
        *names,
        "matrix-data/a",
        "matrix-baseline.json",
    }


def test_long_lists_of_files_that_steps_share_are_written_once(project):
    for number in range(300):
        project.write(f"src/{number}", "")
    result = project.run(f"""
        axes: {{a: {list(range(30))}}}
        steps:
          - {{name: shared, inputs: src, run: "true", outputs: src}}
          - {{name: own, needs: [], inputs: src, run: ": ${{{{ a }}}}"}}
          - {{name: short, needs: [], inputs: src/1, run: "true"}}
    """)
    assert os.path.getsize("reports/matrix-m.json") < 200_000
    for cell in result.cells:
        shared, own, short = cell["steps"]
        lists = [
            result.json["file_lists"][at] for at in (shared["inputs_list"], shared["outputs_list"], own["inputs_list"])
        ]
        assert [len(files) for files in lists] == [300] * 3
        assert (shared["inputs"], short["inputs"][0]["path"], short["inputs_list"]) == (None, "src/1", None)


def test_a_password_in_a_url_reaches_no_report_record_or_statement(project, android):
    android.aar(android.library())
    project.matrix("""
        params: {mirror: ""}
        axes: {index: ["https://me:hunter2@a.test", none]}
        steps:
          - name: smoke
            inputs: demo.aar
            env: {A: "${{ mirror }}", B: "${{ index }}"}
            run: echo https://me:hunter2@b.test $A
            outputs: demo.aar
    """)
    mirror = ["--set", "mirror=https://me:hunter2@c.test"]
    results = [project.cli("plan", "m.yaml", *mirror, option) for option in ("--json", "--github")]
    results += [project.run(None, *mirror, "--shard", "1/1"), project.cli("run", "m.yaml", *mirror)]
    results += [project.cli("export", "dist", results[2].cells[0]["id"], "--json"), project.cli("runs", "--json")]
    results += [project.cli("gate", "demo.aar", "--run", "latest", *options) for options in ([], ["--json"])]
    assert [result.code for result in results] == [0] * 8
    texts = {at: (result.out + result.err).encode() for at, result in enumerate(results)} | reports()
    texts["record"] = Path("dist/build-record.json").read_bytes()
    with zipfile.ZipFile("reports/matrix-m-shard-1-of-1.zip") as bundle:
        texts["shard"] = bundle.read("shard.json")
    assert [name for name, text in texts.items() if b"hunter2" in text] == []
    assert "https://me:***@c.test" in Path(results[-1].json["attestation"]).read_text()
