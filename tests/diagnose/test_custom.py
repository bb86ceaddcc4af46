import pytest

LICENCE = """
    team.no-licence:
      title: The licence server refused
      advice: Ask for a seat.
      patterns: ['no seat for (?P<user>\\w+)']
      matches: [No seat for ada]
      misses: [seats left]
"""


def classified(project, signatures, log):
    project.write("own.yaml", signatures)
    project.write("log", log)
    return project.cli("classify", "log", "--json", "--signatures", "own.yaml")


def test_a_users_signature_beats_the_built_in_ones(project):
    found = classified(project, LICENCE, "a.c:1:1: error: x\n#3 1.5 no seat for ada\n").json
    assert (found["signature"], found["line"], found["fields"]) == ("team.no-licence", 2, {"user": "ada"})
    assert [other["signature"] for other in found["others"]] == ["compile.error"]


@pytest.mark.parametrize("before", ["", "#3 1.5 ", "10:00:00 builder-1  | "])
@pytest.mark.parametrize("start", ["^no seat", r"^\[licd\] no seat", r"\[licd\].*"])
def test_a_users_pattern_may_name_a_prefix_or_leave_it_out(project, before, start):
    own = f"team.no-licence: {{title: No seat, advice: Ask., patterns: ['{start} for (?P<user>\\w+)']}}"
    found = classified(project, own, f"{before}[licd] no seat for ada\n").json
    assert (found["signature"], found["fields"]) == ("team.no-licence", {"user": "ada"})


def test_an_override_keeps_what_it_does_not_name(project):
    own = """
        infra.network:
          {advice: Call the proxy team., retryable: false, more-patterns: proxy said no, more-unless: metrics}
    """
    for log in ("the proxy said no", "curl: (6) Could not resolve host: a.example"):
        found = classified(project, own, log).json
        assert (found["signature"], found["advice"], found["retryable"]) == (
            "infra.network",
            "Call the proxy team.",
            False,
        )
    assert classified(project, own, "curl: (6) Could not resolve host: metrics.example").json["signature"] is None
    assert classified(project, "crash.signal: {patterns: []}", "error: exit code 139").json["signature"] == "unknown"


def test_an_override_governs_a_signatures_clues_too(project):
    log = "error: the linker failed for a.out"
    assert classified(project, "link.error: {advice: Call us.}", log).json["advice"] == "Call us."
    for own in ("link.error: {patterns: []}", "link.error: {more-unless: a.out}"):
        assert classified(project, own, log).json["signature"] == "unknown"


def test_advice_may_depend_on_a_field_and_a_users_own_replaces_all_built_in_advice(project):
    own = LICENCE + "      advice-if: [{user: '^ci$', advice: Use the farm's key.}]\n"
    assert classified(project, own, "no seat for ci").json["advice"] == "Use the farm's key."
    assert classified(project, own, "no seat for ada").json["advice"] == "Ask for a seat."
    own = "load.missing-symbol: {advice: Call us.}"
    assert classified(project, own, 'cannot locate symbol "strtod_l"').json["advice"] == "Call us."


def test_a_pattern_may_be_pasted_from_a_warning_with_its_quotes(project):
    own = """signatures: {team.old: {title: t, advice: a, patterns: ["warning: `gets' is unsafe"]}}"""
    assert classified(project, own, "ld: warning: `gets' is unsafe").json["signature"] == "team.old"


@pytest.mark.parametrize(("pattern", "line"), [(r"^\d+$", "12"), ("größe", "GRÖSSE GRÖßE"), (r"^(a+)+$", "a" * 50)])
def test_any_pattern_works_and_none_backtracks(project, pattern, line):
    own = f"team.odd: {{title: t, advice: a, patterns: ['{pattern}']}}"
    found = classified(project, own, "a" * 200_000 + f"!\n{line}\n").json
    assert (found["signature"], found["line"]) == ("team.odd", 2)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("no seat for", "(?<=no) seat"), "own.yaml:4: team.no-licence.patterns[0]: this is no RE2 pattern"),
        (("no seat for", r"no\nseat"), "own.yaml:4: team.no-licence.patterns[0]: a pattern meets one line"),
        (("no seat for", "x{900}y{900}.{900}"), "own.yaml:4: team.no-licence.patterns[0]: the pattern is too large"),
        (("no seat for ", "|"), "matches an empty line"),
        (("no seat for", "{{linkr}}"), "did you mean 'linker'?"),
        (("No seat for ada", "no chair"), "own.yaml:5: team.no-licence.matches[0]: this example gets unknown"),
        (("seats left", "no seat for bob"), "own.yaml:6: team.no-licence.misses[0]: this example matches"),
        (("patterns:", "pattern:"), "own.yaml:4: unknown key 'pattern'; did you mean 'patterns'?"),
        (("advice: Ask for a seat.", "rank: 5"), "own.yaml:1: team.no-licence: a new signature needs"),
        (("team.no-licence", "NoLicence"), "own.yaml:1: 'NoLicence' is no signature's id"),
        (("misses:", "advice-if: [{usr: a, advice: b}]\n      misses:"), "captures no 'usr'; did you mean 'user'?"),
        (("misses:", "advice-if: [{user: a}]\n      misses:"), "own.yaml:6: team.no-licence.advice-if[0]: give"),
        (("misses:", "advice-if: [{user: (, advice: b}]\n      misses:"), "advice-if[0].user: this is no RE2"),
        ((LICENCE, "[a]"), "own.yaml:1: expected a mapping"),
        ((LICENCE, "team.x:"), "own.yaml:1: expected a mapping"),
        ((LICENCE, "infra.netwrk: {rank: 3}"), "did you mean 'infra.network'?"),
    ],
)
def test_a_mistake_is_placed_and_explained(project, change, message):
    result = classified(project, LICENCE.replace(*change), "")
    assert (result.code, result.out) == (2, "")
    assert message in result.err


@pytest.mark.parametrize("where", ["own.yaml", "[own.yaml]", LICENCE.replace("\n", "\n      ")], ids=range(3))
def test_a_matrix_has_signatures_and_may_expect_them(project, where):
    project.write("own.yaml", LICENCE)
    result = project.run(f"""
        signatures: {where}
        steps: [{{name: s, run: "echo no seat for ada; false"}}]
        expect: [{{signature: team.no-licence, user: ada}}]
    """)
    assert result.statuses == ["expected-failure"]
    again = project.cli("classify", result.step["log"], "--signatures", "m.yaml", "--json")
    assert again.json["signature"] == "team.no-licence"


def test_a_stored_failure_is_read_again_by_new_signatures_instead_of_being_built_again(project):
    step = 'steps: [{name: s, run: "echo no seat for ada; false", cache: true}]\n'
    project.run(step)
    project.write("own.yaml", LICENCE)
    result = project.run(step + "signatures: own.yaml\nexpect: [{signature: team.no-licence}]")
    assert (result.statuses, result.built) == (["expected-failure"], [])


def test_a_matrix_with_a_bad_signature_runs_nothing(project):
    result = project.run("steps: [{name: s, run: touch HERE/ran}]\nsignatures: [absent.yaml]")
    assert "m.yaml:2: signatures: absent.yaml: cannot read" in result.err
    result = project.run("steps: [{name: s, run: touch HERE/ran}]\nsignatures: {crash.signal: {patterns: ['(']}}")
    assert "m.yaml:2: crash.signal.patterns[0]" in result.err
    assert not (project.folder / "ran").exists()


def test_an_empty_file_of_signatures_is_refused(project):
    assert "the file is empty" in classified(project, "# none yet", "log").err
