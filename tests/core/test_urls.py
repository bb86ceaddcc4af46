import pytest

from orchestrator.core.text import printable
from orchestrator.core.urls import mask_passwords, mask_passwords_in


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("https://me:secret@host/a", "https://me:***@host/a"),
        ("--set=u=git+ssh://me@corp:p@ss:w#r'd@host:22/a@b", "--set=u=git+ssh://me@corp:***@host:22/a@b"),
        ("redis://:1234@a and s3://k:x%2Fy@b", "redis://:***@a and s3://k:***@b"),
    ],
)
def test_a_password_is_masked_wherever_it_stands(text, masked):
    assert mask_passwords(text) == printable(text) == masked
    assert mask_passwords_in({text: [(text, 1, None)]}) == {masked: [[masked, 1, None]]}


@pytest.mark.parametrize(
    "text",
    [
        "ssh://git@host:22/a",
        "http://host:8080/@scope/a",
        "http://host:8080?to=a@b",
        '["http://host:80","a@b"]',
        "docker://debian:12@sha256:0123",
        "@repo//a:b@c",
    ],
)
def test_what_only_looks_like_one_stays(text):
    assert mask_passwords(text) == text
