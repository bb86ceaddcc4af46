import hashlib
from pathlib import Path

import pytest

from tests.artifacts import model
from tests.helpers import ROOT

ADD, CONV_2D, GELU = 0, 3, 150


def check(android, ops, runtime=None, flex=None):
    Path("m.tflite").write_bytes(model(*ops))
    libraries = [android.recorded("libruntime.so", "TfLiteInterpreterCreate", runtime or {})]
    libraries += [] if flex is None else [android.recorded("libops.so", "TF_AcquireFlexDelegate", flex)]
    return android.inspect(android.aar(*libraries), "--model", "m.tflite")


def test_ops_are_listed(project):
    Path("m.tflite").write_bytes(model((GELU, 2), (ADD, 1), (ADD, 4), (9999, 1), "FlexRoll", "Warp"))
    result = project.inspect("--model", "m.tflite", "--model", ROOT / "matrices/models/classifier.tflite")
    made, converted = (item["ops"] for item in result.json["models"])
    assert made == {
        "builtin": {"ADD": [1, 4], "BUILTIN_9999": [1], "GELU": [2]},
        "flex": ["FlexRoll"],
        "custom": ["Warp"],
    }
    assert converted["builtin"] == {"AVERAGE_POOL_2D": [1], "CONV_2D": [1], "SOFTMAX": [1]}
    assert result.summary == ["error tflite.missing-flex-op"]


@pytest.mark.parametrize(
    ("ops", "findings"),
    [
        ([(ADD, 2), "Warp"], []),
        ([(ADD, 3)], ["error tflite.missing-builtin-op"]),
        ([(CONV_2D, 1)], ["error tflite.missing-builtin-op"]),
        (["Other"], ["error tflite.missing-custom-op"]),
        (["FlexRoll"], ["error tflite.missing-flex-op"]),
    ],
)
def test_a_model_against_a_selective_builds_record(android, ops, findings):
    assert check(android, ops, {"builtin_ops": {"ADD": [1, 2]}, "custom_ops": ["Warp"]}).summary == findings


@pytest.mark.parametrize("record", [{}, {"version": 2}, {"builtin_ops": {"ADD": "all"}}])
def test_without_a_usable_record_it_says_that_it_cannot_know(android, record):
    assert check(android, [(ADD, 1)], record).summary == ["warning tflite.unverified"]


def test_a_flex_library_is_only_certain_for_the_models_built_in(android):
    built_in = {"models": [{"sha256": hashlib.sha256(model("FlexRoll")).hexdigest()}]}
    cases = [{}, {"flex_ops": ["FlexRoll"]}, {"flex_ops": ["FlexRoll"], **built_in}, {"flex_ops": ["FlexOther"]}]
    assert [check(android, ["FlexRoll"], {"version": 1}, flex).summary for flex in cases] == [
        ["warning tflite.unverified"],
        ["warning tflite.unverified"],
        [],
        ["error tflite.missing-flex-op"],
    ]
