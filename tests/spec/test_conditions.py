import pytest

from orchestrator.spec.conditions import parse_condition

CELL = {"gcc": "9.4", "tf": "2.13.0", "config": "mono lithic", "ndk-api": "21", "lto": "no", "tf.py": "3.10"}


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("gcc < 10 and tf >= 2.13", True),
        ("tf > 2.9", True),
        ("tf == 2.13", True),
        ("tf.py == 3.1", False),
        ("gcc != 9.4 or ndk-api <= 21", True),
        ("gcc == 12 and tf == 1 or ndk-api == 21", True),
        ("gcc == 12 and (tf == 1 or ndk-api == 21)", False),
        ("not gcc in [9.4, 12]", False),
        ("gcc not in [12]", True),
        ("${{ matrix.config == 'mono lithic' && !matrix.lto }}", True),
        ("absent < 1 or absent >= 1 or absent == x or absent", False),
        ("absent != x and absent == ''", True),
        ("False", False),
    ],
)
def test_meaning(text, holds):
    assert parse_condition(text).holds(CELL) is holds


@pytest.mark.parametrize(
    "text",
    [
        "gcc <",
        "gcc < 10 tf",
        "(gcc",
        "10 > gcc",
        "gcc == matrix.tf",
        "gcc in 9",
        "1 < gcc < 9",
        "__import__('os').system('x')",
        "(" * 9999,
        "not " * 9999,
        "a; b",
    ],
    ids=lambda text: text[:20],
)
def test_refusals(text):
    with pytest.raises(ValueError, match="cannot read the condition"):
        parse_condition(text)
