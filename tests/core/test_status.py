import pytest

from orchestrator.core.status import Status, exit_code


@pytest.mark.parametrize(
    ("cells", "lenient", "strict"),
    [
        ("passed expected-failure", 0, 0),
        ("passed skipped", 0, 3),
        ("skipped", 3, 3),
        ("passed error", 3, 3),
        ("failed error", 1, 1),
        ("passed unexpected-pass", 1, 1),
        ("passed cancelled", 3, 3),
    ],
)
def test_exit_codes(cells, lenient, strict):
    statuses = [Status(word) for word in cells.split()]
    assert (exit_code(statuses), exit_code(statuses, strict=True)) == (lenient, strict)
