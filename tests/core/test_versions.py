from itertools import pairwise

import pytest

from orchestrator.core.versions import same_version, version_key


@pytest.mark.parametrize(
    "ascending",
    [
        ["2.1", "2.9", "2.10", "2.10.1", "9.4", "12", "nightly"],
        ["2.13.1", "2.14.0.dev1", "2.14.0-beta2", "2.14.0-rc1", "2.14.0-rc10", "2.14", "v2.14.1"],
        ["r9", "r21", "r21e", "r25b"],
        ["9" * 5000, "1" + "0" * 5000],
    ],
)
def test_order(ascending):
    assert all(version_key(older) < version_key(newer) for older, newer in pairwise(ascending))


@pytest.mark.parametrize(
    ("left", "right", "same"),
    [("2.13", "2.13.0", True), ("2.1", "2.10", False), ("a-b", "a.b", False), ("A", "a", False)],
)
def test_equality(left, right, same):
    assert same_version(left, right) is same
