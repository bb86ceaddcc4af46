from hypothesis import given
from hypothesis import strategies as st

from orchestrator.runtime.log import Masker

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
