import random
import subprocess
import sys

import pytest
import yaml

from orchestrator.diagnose.literals import for_searching
from orchestrator.diagnose.rules import rules
from orchestrator.diagnose.scan import default_rulebook
from orchestrator.spec.signatures import Signature
from tests.helpers import ROOT, examine, signature_of

READ_FROM_LOGS = [rule for rule in rules().values() if rule.patterns or rule.headings]
ORDINARY = [
    "[12 / 9,120] Compiling tensorflow/lite/core/api/error_reporter.cc; 2s local",
    "g++ -fno-exceptions -Werror=switch -Igoogle/protobuf -c status/fatal_signal.cc -o libdevice.so -DRETRY=404",
    "-- Looking for pthread_create in pthread - not found",
    "a.cc:3:9: warning: unused variable 'timeout' [-Wunused-variable]",
    "> Task :app:mergeDebugResources UP-TO-DATE",
    "01-02 10:00:00.000  500  503 I ActivityManager: Start proc 429:org.example/u0a1 for service",
    "[       OK ] Library.LoadsFromHttp (3 ms)",
    "[ 40%] Building CXX object src/targets/gpu/CMakeFiles/migraphx_gpu.dir/compile_hip.cpp.o",
    "/opt/rocm/llvm/bin/clang++ -I/src/AMDMIGraphX/src/include -isystem /opt/rocm/include/miopen -lrocblas a.cpp",
    "[9/900] Building CXX object CMakeFiles/onnxruntime.dir/onnxruntime/core/providers/cpu/math/gemm.cc.o",
    "/sdk/ndk/27.0.1/toolchains/llvm/bin/clang++ --target=aarch64-none-linux-android21 -DANDROID -c a.cc",
    "Requirement already satisfied: numpy in /usr/lib/python3/dist-packages (from onnx) (2.1.0)",
]
PREFIXES = [
    "2026-01-02T10:00:00.1234567Z ",
    "build\tRun make\t2026-01-02T10:00:00.1234567Z ",
    "[2026-01-02T10:00:00.123Z] ",
    "#12 3.456 ",
    "\x1b_bk;t=1767348000000\x07",
    "01-02 10:00:00.000  500  503 E AndroidRuntime: ",
    "E/demo    (  500): ",
    "\x1b[1;31m",
    "builder-1  | ",
    "Jan  2 10:00:00 runner-1 build[500]: ",
    "2026-01-02 10:00:00,123 ",
    "2026/01/02 10:00:00 ",
    "[linux-x86_64] ",
    "(Worker rank=0 pid=500) ",
    "[1,0]<stderr>:",
    "jaxlib> ",
    "7: ",
    "  cargo:warning=",
]


def noise(lines, seed):
    return "".join(f"{line}\n" for line in random.Random(seed).choices(ORDINARY, k=lines))


@pytest.mark.parametrize("rule", READ_FROM_LOGS, ids=lambda rule: rule.id)
def test_each_rule_on_its_own_examples(rule):
    assert rule.matches
    assert rule.misses
    assert [signature_of(log) for log in rule.matches] == [rule.id] * len(rule.matches)
    assert rule.id not in [signature_of(log) for log in rule.misses]


@pytest.mark.parametrize("prefix", PREFIXES)
def test_prefixes_and_line_ends_change_nothing(prefix):
    for rule in READ_FROM_LOGS:
        for log in rule.matches:
            clean, found = examine(log).cause, examine("".join(f"{prefix}{line}\r\n" for line in log.split("\n"))).cause
            assert (found.signature, found.line, found.fields) == (rule.id, clean.line, clean.fields), log


def test_examples_are_found_among_thousands_of_ordinary_lines():
    before, after = noise(2000, 1), noise(2000, 2)
    assert signature_of(before + after) is None
    for rule in READ_FROM_LOGS:
        found = examine(f"{before}{rule.matches[0]}\n{after}").cause
        assert (found.signature, found.line) == (rule.id, 2000 + examine(rule.matches[0]).cause.line)


def test_examples_are_found_past_the_first_block():
    filler = "compiling\n" * 110_000
    for rule in READ_FROM_LOGS:
        assert signature_of(filler + rule.matches[-1]) == rule.id


def test_ordinary_lines_never_reach_the_patterns():
    """One everyday word among those that are looked for first makes a scan ten times slower."""
    assert not {word for word in for_searching(default_rulebook().matcher.words) if word in "\n".join(ORDINARY).lower()}


@pytest.mark.parametrize("file", sorted(ROOT.glob("orchestrator/diagnose/signatures/*")), ids=lambda file: file.name)
def test_a_file_holds_one_family_in_the_format_that_users_write(file):
    entries = {name: data for name, data in yaml.safe_load(file.read_text()).items() if not name.startswith("x-")}
    assert {name.partition(".")[0] for name in entries} - {"unknown"} == {file.stem}
    assert all(Signature.model_validate(data).advice for data in entries.values())


def test_only_the_infrastructure_is_retried():
    assert [rule.id for rule in rules().values() if rule.retryable and not rule.infrastructure] == []


def test_classifying_loads_no_heavy_library():
    script = "import sys; from orchestrator.cli.main import main; main(['classify', '-']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], input="", capture_output=True, text=True).stdout.split()
    assert "hyperscan" in loaded
    assert {"pydantic", "rich", "docker"}.isdisjoint(loaded)
