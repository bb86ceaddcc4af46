import base64
import json
import os
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orchestrator.core.urls import mask_passwords
from orchestrator.runtime.masking import Masker

SECRETS = ["s3cr", "s3cret", "line-one\n}\nline-two"]
PIECES = [b"s3cr", b"et", b"s3", b" ", b"line-one", b"line-two", b"\n}\n", b"\xff"]


@given(st.lists(st.sampled_from(PIECES)).map(b"".join), st.integers(1, 30))
def test_masking_does_not_depend_on_where_chunks_end(data, size):
    masker = Masker(SECRETS)
    masked = b"".join(masker.feed(data[at : at + size]) for at in range(0, len(data), size)) + masker.feed(
        b"", last=True
    )
    expected = data
    for secret in [b"line-one\n}\nline-two", b"line-one", b"line-two", b"s3cret", b"s3cr"]:
        expected = expected.replace(secret, b"***")
    assert masked == expected


@given(
    st.lists(st.sampled_from(["a://me:", "p@ss", ":", "/", "@", " ", "\n", "80", "?"])).map("".join), st.integers(1, 9)
)
def test_nor_does_masking_a_urls_password(text, size):
    masker, data = Masker([]), text.encode()
    masked = b"".join(masker.feed(data[at : at + size]) for at in range(0, len(data), size))
    assert os.fsdecode(masked + masker.feed(b"", last=True)) == mask_passwords(text)


@pytest.mark.parametrize("user", ["", "a:", "ab:", "abc:"])
def test_the_usual_encodings_are_masked(user):
    secret = 'pass "word" & more/é'
    forms = [base64.b64encode(f"{user}{secret}\n".encode()).decode(), quote(secret, safe=""), json.dumps(secret)]
    assert [len(Masker([secret]).text(form).replace("***", "")) <= len(user) + 8 for form in forms] == [True] * 3


def test_a_secret_reaches_only_its_step_and_is_stored_nowhere(project, monkeypatch):
    monkeypatch.setenv("TOKEN", "hunter2'hunter2")
    result = project.run("""
        steps:
          - {name: other, run: 'test -z "$TOKEN"'}
          - name: s
            secrets: [TOKEN]
            run: |
              printf "error ${TOKEN:0:5}"; sleep 0.1; echo "${TOKEN:5}"
              set -x; echo $TOKEN >file; false
    """)
    assert result.steps[1]["finding"]["evidence"] == "error ***"
    stored = b"".join(path.read_bytes() for path in project.folder.rglob("*") if path.is_file())
    assert b"hunter2" not in stored + (result.out + result.err).encode()
