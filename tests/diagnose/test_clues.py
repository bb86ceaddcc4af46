import pytest

from orchestrator.diagnose.patterns import clues, compiled, expanded
from orchestrator.diagnose.rules import rules
from tests.helpers import examine, signature_of


def thrown_in(path, function="run"):
    return f'Traceback (most recent call last):\n  File "{path}", line 1, in {function}\n    go()\nValueError: no\n'


# None of these is in any tool's real words.
NEW_WORDING = {
    "android.ndk-config": "error: this script wants an NDK, and found one that is too old",
    "android.manifest-merge": "Execution failed for task ':app:processDebugManifest'.\n> The moon is full",
    "android.shrinker-failed": "Execution failed for task ':app:minifyReleaseWithR8'.\n> The moon is full",
    "bazel.rule-error": "ERROR: the value is neither a path nor a label",
    "build.missing-file": "error: the folder of weights is missing",
    "build.permission-denied": "sh: ./sign.sh: Permission denied",
    "compile.error": "error: could not compile the bindings",
    "compile.missing-header": "error: the header file of the codec was not found",
    "compile.unsupported-flag": "error: the compiler was given an illegal switch",
    "configure.tool-missing": "error: this needs swig, which is not installed",
    "crash.assertion": "AssertionError: 3 is odd",
    "crash.signal": "error: the worker has crashed",
    "fetch.checksum": "error: got an incorrect sha256 for the model",
    "fetch.corrupt-archive": "zipfile.BadZipFile: File is not a zip file",
    "fetch.not-found": "error: the package codec is not available",
    "gpu.arch-mismatch": "RuntimeError: attention only supports gfx942",
    "gpu.compile": "RuntimeError: MIGraphX met an odd operator",
    "gpu.library-error": "RuntimeError: hipStreamCreate gave 3",
    "gpu.out-of-memory": "RuntimeError: an allocation failed in VRAM",
    "gradle.script-error": "A problem occurred configuring project ':app'.\n> The moon is full",
    "java.uncaught-exception": "org.example.SealException: no\n\tat org.example.Seal.open(Seal.java:1)",
    "link.bad-input": "error: codec.a has an odd file format",
    "link.error": "/usr/bin/ld: a.o: the section table is odd\ncollect2: error: ld returned 1 exit status",
    "link.undefined-reference": "error: there are 3 unresolved symbols in the image",
    "load.abi-mismatch": "error: codec.dll is of the wrong architecture",
    "load.missing-library": "error: the native addon was not found",
    "load.missing-symbol": "error: codec.so: the entry point was not found",
    "onnx.bad-model": thrown_in("/venv/onnx/checker.py"),
    "onnx.error": "[ONNXRuntimeError] : 1 : FAIL : the moon is full",
    "onnx.export-failed": thrown_in("/venv/torch/onnx/utils.py"),
    "onnx.kernel-failed": thrown_in("/venv/onnxruntime_inference_collection.py"),
    "onnx.provider-failed": "error: the execution provider is asleep",
    "onnx.tensor-mismatch": "ai.onnxruntime.OrtException: an unexpected input was given",
    "python.environment": "RuntimeError: please upgrade torch",
    "tflite.bad-model": "error: TFLite can't parse this model",
    "tflite.conversion-failed": thrown_in("/venv/tensorflow/lite/python/convert.py"),
    "tflite.delegate-failed": "ERROR: the NPU delegate is asleep",
    "tflite.interpreter-failed": "Exception: could not construct the interpreter",
    "tflite.kernel-failed": thrown_in("/venv/tflite_runtime/interpreter.py", "invoke"),
    "tflite.missing-metadata": "ValueError: this model's metadata is empty",
    "tflite.tensor-mismatch": thrown_in("/venv/tflite_runtime/interpreter.py", "set_tensor"),
}


@pytest.mark.parametrize("signature", clues())
def test_new_wording_gets_the_signature_of_its_kind(signature):
    assert signature_of(NEW_WORDING[signature], 1) == signature


@pytest.mark.parametrize("signature", clues())
def test_clues_are_sound_and_never_excuse_a_failure(signature):
    assert not rules()[signature].infrastructure
    for clue in clues()[signature]:
        assert {"about", "says", "in", "under"} & set(clue)
        assert set(clue) <= {"about", "says", "unless", "in", "under"}
        assert not any(compiled(expanded(pattern)).search("") for pattern in clue.values())


@pytest.mark.parametrize(
    "log",
    [
        "TypeError: open() missing 1 required positional argument: 'path'",
        thrown_in("/venv/my_onnx/checker.py"),
        thrown_in("/app/main.py") + "AssertionError: the model was not loaded\n",
    ],
)
def test_a_look_alike_is_no_clue(log):
    assert signature_of(log) == "unknown"


@pytest.mark.parametrize("frame", ['  File "{}", line 1, in run', "File {}:1, in run()", "{} in run()"])
def test_a_converter_is_blamed_for_an_exception_at_any_depth_of_its_own_traceback(frame):
    def traceback(*paths):
        frames = "".join(f"{frame.format(path)}\n    go()\n" for path in paths)
        return f"Traceback (most recent call last):\n{frames}ValueError: no\n"

    converter, others = "/venv/tensorflow/lite/python/lite.py", ["/venv/keras/layer.py"] * 20
    assert signature_of(traceback(converter, *others)) == "tflite.conversion-failed"
    caught = "\nDuring handling of the above exception, another exception occurred:\n\n"
    assert signature_of(traceback(converter) + caught + traceback(*others)) == "unknown"


def test_a_clue_alone_is_no_failure():
    assert signature_of("Applied the NPU delegate\n") is None


def test_a_clue_refines_a_fallback_signature_but_no_other():
    reason = "the NPU delegate is asleep"
    cause = examine(f"FATAL EXCEPTION: main\njava.lang.IllegalStateException: {reason}\n").cause
    assert (cause.signature, cause.line) == ("tflite.delegate-failed", 2)
    assert signature_of(f"a.c:1:1: error: {reason}") == "compile.error"
    assert signature_of(f"FAILED tests/test_a.py::test_b - {reason}") == "test.failed"


def test_an_uncaught_exceptions_message_says_more_than_the_abort():
    log = "terminate called after throwing an instance of 'std::runtime_error'\n  what():  {}\nAborted (core dumped)\n"
    for exit_code in (None, 134):
        assert signature_of(log.format("the NPU delegate is asleep"), exit_code) == "tflite.delegate-failed"
        assert signature_of(log.format("the moon is full"), exit_code) == "crash.signal"


@pytest.mark.parametrize(
    ("above", "ending", "signature"),
    [
        ("the folder of weights is missing", "Aborted (core dumped)", "build.missing-file"),
        ("the folder of weights is missing", "Segmentation fault", "crash.signal"),
        ("reading the folder of weights", "Aborted (core dumped)", "crash.signal"),
    ],
)
def test_the_last_words_before_an_abort_are_a_clue(above, ending, signature):
    assert signature_of(f"{above}\n{ending}\n") == signature


@pytest.mark.parametrize(
    ("log", "signature"),
    [
        ('{"kind":"error","text":"Missing class a.Seal (referenced from: void a.b())"}', "java.missing-class"),
        ("ERROR: round 3 | Mismatch at 2: 11 != 2", "gpu.wrong-output"),
        ("ERROR: the driver said: status_code: 28", "unknown"),
    ],
)
def test_a_quoted_message_counts_unless_it_would_excuse_the_failure(log, signature):
    assert signature_of(log) == signature
