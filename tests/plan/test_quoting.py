import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator.plan.quoting import UnquotableError, fill_script

PIECES = [
    "'",
    '"',
    "\\",
    "$(echo run)",
    "`echo run`",
    "$HOME",
    " ",
    "\n",
    "*",
    ";",
    "#",
    ")",
    "}",
    "!",
    "~",
    "é",
    "a",
    "EOF",
]
QUOTABLE = [
    "printf '%s|' V",
    "printf '%s|' 'V'",
    'printf "%s|" "V"',
    'unset x; printf "%s|" "${x}V"',
    'printf "%s" "$(printf "%s|" V)"',
    """printf "%s" "$(printf "%s|" "V")" """,
    "x=V; printf '%s|' \"$x\"",
    "x=(V); printf '%s|' \"${x[@]}\"",
    "# it's V\nprintf '%s|' V # \"",
    ": $# a#b \\' \\\" $((1 << 2)) $'\\''; printf '%s|' V",
    "cat <<-'EOF' >/dev/null\n\tit's (\n\tEOF\nprintf '%s|' V",
    "cat <<A <<B >/dev/null\n'\nA\n\"\nB\nprintf '%s|' V",
    "cat <<< x >/dev/null; [[ ( a == a ) ]] && [ V = V ] && printf '%s|' V",
    "case a in a) printf '%s|' V;; esac",
    ": $(case a in a) :;; esac); printf '%s|' \"V\"",
]


def script(text):
    return text.replace("V", "${{ v }}")


@pytest.mark.parametrize("template", QUOTABLE)
@settings(max_examples=25)
@given(value=st.lists(st.sampled_from(PIECES), max_size=5).map("".join))
def test_bash_receives_the_value_as_it_is(template, value):
    done = subprocess.run(["bash", "-ec", fill_script(script(template), {"v": value})], capture_output=True, check=True)
    assert done.stdout.decode() == value + "|"


@pytest.mark.parametrize(
    "template",
    [
        "cat <<EOF\nV\nEOF",
        "cat <<'EOF'\nV\nEOF",
        "cat <<EOF\na\\\nEOF\nV\nEOF",
        "cat <<V\na",
        "echo $((V))",
        "echo $(( (1) + $(echo V) ))",
        "(( x = V ))",
        "echo $[V]",
        "[[ V -eq 1 ]]",
        '[[ "V" == a ]]',
        "a[V]=1",
        "a=([V]=1)",
        "echo ${x:-V}",
        "echo `echo V`",
        "echo $'V'",
        "echo \\V",
        "echo $V",
        'echo $(echo a)#"V"',
        "echo a\\ #V",
        'cat <<"a\\"b"\nV',
        'echo "$(case a in a) echo V;; esac)"',
    ],
)
def test_where_no_quoting_is_safe_only_plain_values_go(template):
    assert fill_script(script(template), {"v": "2.10"}) == template.replace("V", "2.10")
    with pytest.raises(UnquotableError, match="pass it through 'env'"):
        fill_script(script(template), {"v": "$(echo run)"})


def test_a_refusal_has_its_line(project):
    result = project.plan("""
        axes: {flags: [-O2, -O2 -g]}
        steps:
          - name: build
            run: |
              cat <<EOF
              ${{ flags }}
              EOF
    """)
    assert result.err.startswith("m.yaml:6: steps[0].run: flags is '-O2 -g', which no quoting makes safe in a here-doc")


def test_a_value_is_never_filled_in_twice():
    assert fill_script("${{ a }}", {"a": "${{ b }}", "b": "x"}) == "'${{ b }}'"


@pytest.mark.parametrize(
    ("template", "value", "printed"),
    [
        ("echo $PV", "12", "gcc-12"),
        ('echo "$PVV" $(echo $PV) `echo $PV` ${x:-$PV}', "12", "gcc-1212 gcc-12 gcc-12 gcc-12"),
        ('echo "$PVx"', "", "gcc-x"),
        ("cat <<EOF\n$PV \\$PV\nEOF", "12", "gcc-12 $P12"),
        ("cat <<'EOF'\n$PV\nEOF", "12", "$P12"),
        ("echo '$PV' \\$PV $'$PV'", "12", "$P12 $P12 $P12"),
        ("echo ${PV}", "12", "other"),
    ],
)
def test_a_value_never_lengthens_a_variables_name(template, value, printed):
    filled = fill_script(script(f"P=gcc- P12=other\n{template}"), {"v": value})
    assert subprocess.check_output(["bash", "-ec", filled], text=True) == printed + "\n"


def test_where_that_is_unclear_the_braces_are_asked_for():
    with pytest.raises(UnquotableError, match=r"write \$\{P\}"):
        fill_script(script('echo "$(case a in a) echo $PV;; esac)"'), {"v": "12"})
