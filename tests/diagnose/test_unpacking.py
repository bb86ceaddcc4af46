import bz2
import gzip
import io
import json
import lzma
import random
import subprocess
import sys
import textwrap
import tracemalloc
import zipfile

import pytest

from orchestrator.api.classification import classify
from orchestrator.core.compression import zstd
from orchestrator.core.hashing import CHUNK
from tests.helpers import examine

TEXT = "größe\nbuilding\na.c:1:10: fatal error: z.h: No such file or directory\ndone\n"
LOG = TEXT.encode()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


FORMS = {
    "gzip": gzip.compress(LOG),
    "gzip in two parts": gzip.compress(LOG[:40]) + gzip.compress(LOG[40:]),
    "zstd in two frames": zstd.compress(LOG[:40]) + zstd.compress(LOG[40:]),
    "xz": lzma.compress(LOG),
    "bzip2": bz2.compress(LOG),
    "zip": zipped({"a/build.log": LOG, "a/picture": b"\x89PNG\0"}),
    "utf-16 in gzip in zip in gzip": gzip.compress(zipped({"log.gz": gzip.compress(TEXT.encode("utf-16"))})),
    **{name: TEXT.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")},
    "colours in unmarked utf-16": TEXT.replace(" ", "\x1b[01;31m\x1b[K \x1b[m\x1b[K").encode("utf-16-le"),
    "crlf": LOG.replace(b"\n", b"\r\n"),
    "cr": LOG.replace(b"\n", b"\r"),
    "no-break spaces": TEXT.replace(" ", "\u00a0").encode(),
    "colours": LOG.replace(b"fatal error: ", b"\x1b[01;31m\x1b[Kfatal error: \x1b[m\x1b[K"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_file_gives_the_same_finding(project, form):
    (path := project.folder / "log").write_bytes(FORMS[form])
    assert classify(path).diagnosis == examine(LOG)


@pytest.mark.parametrize("form", ["zip", "gzip", "utf-16"])
def test_standard_input_is_read_from_a_pipe(form):
    command = [sys.executable, "-m", "orchestrator", "classify", "-", "--json"]
    found = json.loads(subprocess.run(command, input=FORMS[form], capture_output=True, check=True).stdout)
    assert (found["log"], found["signature"], found["line"]) == ("-", "compile.missing-header", 3)


def test_a_zips_other_folders_are_read_and_one_file_takes_the_exit_code():
    for files in ({"run_build.txt": b"", "build/out.log": LOG}, {"README": b"", "/var/log": b"\0" + LOG}):
        assert classify(io.BytesIO(zipped(files))).diagnosis.cause.signature == "compile.missing-header"
    assert classify(io.BytesIO(zipped({"log": b"hello"})), exit_code=139).diagnosis.cause.signature == "crash.signal"


def test_a_run_of_accents_takes_no_time():
    assert examine("error: a" + "\u0301\u0316" * 200_000).cause.signature == "unknown"


def test_invalid_bytes_and_progress_bars_hide_nothing():
    found = examine(b"\x00\xc3\x28\xff\n 10%\r 20%\rKilled\r\xe9\n").cause
    assert (found.signature, found.line, found.evidence) == ("infra.out-of-memory", 2, "Killed")


@pytest.mark.parametrize("shift", range(-70, 10, 13))
def test_a_line_and_its_context_may_cross_the_end_of_a_block(shift):
    found = examine(b"x" * (2 * CHUNK + shift - 11) + b"\n" * 11 + LOG).cause
    assert (found.line, [excerpt.text for excerpt in found.context]) == (14, ["", *TEXT.splitlines()])


@pytest.mark.parametrize("shift", [-30, -10, 5000])
def test_a_message_is_found_anywhere_in_an_endless_line(shift):
    found = examine(b"\n" + b"x" * (2 * CHUNK + shift) + b" No space left on device " + b"y" * CHUNK + b"\nKilled")
    assert (found.cause.line, found.others[0].line) == (2, 3)
    assert "No space left on device" in found.cause.evidence
    assert min(excerpt.line for excerpt in found.cause.context) > 0


@pytest.mark.parametrize("width", [60, 72, 80, 100])
@pytest.mark.parametrize("words", [False, True])
def test_a_wrapped_message_is_found(width, words):
    for indent in range(25, 85, 3):
        line = "x" * 10 + " y" * (indent // 2) + ": Encountered unresolved custom op: Warp. See the guide."
        parts = textwrap.wrap(line, width) if words else [line[at : at + width] for at in range(0, len(line), width)]
        assert examine("\n".join(parts)).cause.signature == "tflite.missing-custom-op", parts


def test_githubs_zip_gives_each_job_once_and_the_strongest_cause(project):
    cancelled = b"##[error]The operation was canceled.\n"
    files = {"10_lint.txt": b"fine\n", "1_build (9).txt": cancelled, "2_build (12).txt": LOG}
    files |= {"build (12)/3_Run make.txt": LOG, "build (12)/system.txt": b"", "__MACOSX/._2_build": b"x"}
    (project.folder / "logs.zip").write_bytes(zipped(files))
    found = project.cli("classify", "logs.zip", "--json").json
    assert (found["member"], found["signature"]) == ("2_build (12).txt", "compile.missing-header")
    assert [(member["member"], member["signature"]) for member in found["members"]] == [
        ("1_build (9).txt", "unknown"),
        ("2_build (12).txt", "compile.missing-header"),
        ("10_lint.txt", None),
    ]


@pytest.mark.parametrize("compress", [gzip.compress, zstd.compress, lzma.compress])
def test_a_file_that_is_cut_short_is_read_as_far_as_it_goes(project, compress):
    (project.folder / "log").write_bytes(compress(LOG + random.Random(1).randbytes(400_000).hex().encode())[:-50_000])
    result = project.cli("classify", "log", "--json")
    assert (result.code, result.json["signature"]) == (0, "compile.missing-header")
    assert "cut short" in result.err


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"\x1f\x8b not gzip", "damaged"),
        (FORMS["zip"][:-30], "damaged"),
        (zipped({"log": LOG}, zipfile.ZIP_BZIP2), "not deflated"),
        (zipped({}), "holds no text"),
        (zipped({"AndroidManifest.xml": b"<manifest/>"}), "matrix inspect"),
        (b"\x7fELF\2\1\1", "matrix inspect"),
        (gzip.compress(gzip.compress(gzip.compress(gzip.compress(FORMS["gzip"])))), "more than 4 times"),
    ],
    ids=range(7),
)
def test_what_is_no_log_is_refused_and_the_others_are_still_read(project, data, message):
    (project.folder / "bad").write_bytes(data)
    project.write("good", TEXT)
    result = project.cli("classify", "bad", "absent", ".", "good", "--json")
    assert (result.code, result.json["log"]) == (2, "good")
    assert [line.partition(":")[0] for line in result.err.splitlines()] == ["bad", "absent", "."]
    assert message in result.err


@pytest.mark.parametrize("form", ["zip", "gzip", "zstd in two frames", "xz", "bzip2"])
def test_damage_anywhere_gives_an_answer_or_a_refusal(project, form):
    chance = random.Random(1)
    for _ in range(60):
        data = bytearray(FORMS[form])
        data[chance.randrange(len(data))] = chance.randrange(256)
        (project.folder / "log").write_bytes(data)
        assert project.cli("classify", "log").code in (0, 2)


@pytest.mark.parametrize("unit", [b"compiling a.cc\n", b"x"])
def test_memory_does_not_grow_with_the_log(unit):
    packed = zstd.compress(unit * (CHUNK // len(unit))) * 100 + zstd.compress(b"\n" + LOG)
    examine(b"")
    tracemalloc.start()
    found = classify(io.BytesIO(packed)).diagnosis.cause
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.signature == "compile.missing-header"
    assert peak < 30 * CHUNK
