import pytest

CLEAN = """\
axes:
  tf: [2.10, 2.1, no, 010, 1e3, null, 2024-01-01, "é"]
steps:
  - name: build
    run: |
      echo ${{ tf }}
      echo done
"""
STEPS = "steps: [{name: a, run: b}]\n"


def test_values_stay_as_typed(project):
    values = [cell["axes"]["tf"] for cell in project.plan(CLEAN).cells]
    assert values == ["2.10", "2.1", "no", "010", "1e3", "null", "2024-01-01", "é"]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("bom", "encoding"), [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")]
)
def test_files_as_editors_save_them_read_like_a_clean_one(project, newline, bom, encoding):
    clean = project.plan(CLEAN).json
    (project.folder / "m.yaml").write_bytes((bom + CLEAN.replace("\n", newline)).encode(encoding))
    assert project.plan().json == clean


def test_accents_match_however_they_are_composed(project):
    clean = project.plan(CLEAN, "--only", "tf=\u00e9").json
    assert project.plan(CLEAN.replace("\u00e9", "e\u0301"), "--only", "tf=\u00e9").json == clean
    assert project.plan(CLEAN, "--only", "tf=e\u0301").json == clean


def test_another_encoding_is_refused_with_its_line(project):
    (project.folder / "m.yaml").write_bytes(CLEAN.encode("cp1252"))
    result = project.plan()
    assert result.code == 2
    assert result.err.startswith("m.yaml:2: this is not UTF-8")


def test_anchors_and_merges(project):
    result = project.plan("""
        x-common: &common {run: shared, timeout: 1h}
        steps:
          - {name: a, <<: *common}
          - {run: own, name: b, <<: [*common]}
    """)
    assert [job["script"] for job in result.json["jobs"]] == ["shared", "own"]


def bomb(entry):
    return "x-0: &a0 {k: lol}\n" + "".join(f"x-{n}: &a{n} {entry(f'*a{n - 1}')}\n" for n in range(1, 60))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "m.yaml:1: the file is empty"),
        ("# nothing\n---\n", "m.yaml:1: the file is empty"),
        ("- a\n", "m.yaml:1: expected a mapping"),
        ("axes:\n  a: [1]\n  a: [2]\n" + STEPS, "m.yaml:3: 'a' is repeated (first on line 2)"),
        ("axes:\n\ta: [1]\n", "m.yaml:2: this is not valid YAML"),
        ("axes:\n\ta: [1]\n", "indent with spaces"),
        ("steps:\n  - inputs: [${{ a }}]\n", 'put "${{ … }}" in quotes'),
        ("steps:\n  - run: echo a: b\n", "put a value that holds ': ' in quotes"),
        ("steps:\n  - outputs: *so\n", "m.yaml:2: the alias *so"),
        ("steps:\n  - name: a\n    run: ! grep a b\n", "m.yaml:3: YAML reads '!' as a tag"),
        ("x-a: !!python/object/apply:os.getcwd []\n" + STEPS, "as a tag"),
        ('steps: [{name: a, run: "\\0"}]\n', "NUL"),
        ("name:\u00a0n\n" + STEPS, "m.yaml:1: a no-break space (U+00A0)"),
        ("axes:\n  a: [1,\u00a02]\n" + STEPS, "m.yaml:2: a no-break space"),
        ("axes:\n  a: [\u201c2.10\u201d]\n" + STEPS, "m.yaml:2: a left double quotation mark"),
        ("```yaml\n" + STEPS + "```\n", "m.yaml:1: this is a Markdown fence"),
        ("x-a: &a [*a]\n", "names no complete anchor"),
        pytest.param(bomb(lambda alias: f"[{', '.join([alias] * 9)}]"), "use fewer aliases", id="wide-aliases"),
        pytest.param(bomb(lambda alias: f"[{alias}]"), "use fewer aliases", id="deep-aliases"),
        pytest.param(f"x-a: &a {'x' * 10**6}\nx-b: [{'*a, ' * 99}]", "use fewer aliases", id="long-aliases"),
        pytest.param("x: " + "[" * 40 + "]" * 40, "deeper than 32", id="deep"),
        pytest.param("x: " + "[" * 500_000, "nesting", id="deepest"),
        pytest.param("#" * (3 << 20), "over 2 MiB", id="huge"),
    ],
)
def test_refusals(project, text, message):
    (project.folder / "m.yaml").write_text(text)
    result = project.plan()
    assert (result.code, result.out) == (2, "")
    assert message in result.err


@pytest.mark.parametrize(("name", "cause"), [("absent.yaml", "No such file"), (".", "Is a directory")])
def test_a_file_that_cannot_be_read(project, name, cause):
    result = project.cli("run", name)
    assert result.code == 2
    assert result.err.startswith(f"{name}: cannot read this file: {cause}")
