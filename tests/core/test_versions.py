from itertools import pairwise

import pytest

from orchestrator.core.versions import same_version, version_key


@pytest.mark.parametrize(
    "ascending",
    [
        ["2.1", "2.9", "2.10", "2.10.1", "9.4", "12", "nightly"],
        ["2.13.1", "2.14.0.dev1", "2.14.0-beta2", "2.14.0-rc1", "2.14.0-rc10", "2.14", "v2.14.1"],
        ["3.12.9", "3.13.0.dev1", "3.13.0a2", "3.13.0a10", "3.13.0b1", "3.13.0c1", "3.13.0rc2", "3.13.0", "3.13.1a1"],
        ["2.0-preview1", "2.0", "2.0.post1", "2.0.0.post2", "2.0.0+cpu", "2.0.1"],
        ["1.1.0", "1.1.0a", "1.1.0h", "1.1.1", "1.1.1a"],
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
