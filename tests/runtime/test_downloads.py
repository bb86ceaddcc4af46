import hashlib
import http.server
import threading

import pytest

from orchestrator.core.cancellation import Cancellation
from tests.helpers import log_of

DATA = bytes(range(256)) * 400
SHA256 = hashlib.sha256(DATA).hexdigest()
PIN = f"sha256: {SHA256.upper()}"


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        kind, start = self.path.split("/")[-2], int(self.headers.get("Range", "bytes=0-")[6:-1])
        self.server.requests.append((kind, start))
        if kind.isdigit() or (kind == "busy" and len(self.server.requests) < 3):
            self.send_error(int(kind) if kind.isdigit() else 503)
            return
        start = 0 if kind == "rangeless" else start
        body = {"wrong": DATA[::-1], "moved": b""}.get(kind, DATA)[start:]
        self.send_response(302 if kind == "moved" else 416 if not body else 206 if start else 200)
        self.send_header("Location", "/good/f")
        self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:10_000] if kind == "cut" else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def fetch(project, monkeypatch):
    monkeypatch.setattr(Cancellation, "sleep", lambda *_: None)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

        def fetch(first, *mirrors, pin=PIN, host=f"user:pw0rd@127.0.0.1:{server.server_port}"):
            server.requests.clear()
            result = project.run(f"""
                axes: {{n: [1, 2, 3]}}
                steps:
                  - name: s
                    run: ": ${{{{ n }}}}; wc -c <f"
                    cache: true
                    downloads:
                      - url: http://{host}/{first}/f
                        mirrors: {[f"http://{host}/{mirror}/f" for mirror in mirrors]}
                        {pin}
            """)
            assert "pw0rd" not in result.out + result.err
            if result.code == 0:
                assert {step["inputs"][0]["sha256"] for step in result.steps} == {SHA256}
                assert {int(log_of(step)) for step in result.steps} == {len(DATA)}
            return result, list(server.requests)

        fetch.port = server.server_port
        yield fetch
        server.shutdown()


def test_one_fetch_serves_all_cells_and_later_runs(fetch):
    result, requests = fetch("good")
    assert (result.code, requests) == (0, [("good", 0)])
    result, requests = fetch("404")
    assert (result.code, result.built, requests) == (0, [], [])


def test_without_a_checksum_each_run_fetches_and_the_bytes_decide(fetch):
    fetch("good", pin="")
    result, requests = fetch("good", pin="")
    assert (result.code, result.built, requests) == (0, [], [("good", 0)])


@pytest.mark.parametrize(
    ("urls", "expected"),
    [
        ("404 wrong 500 good", [("404", 0), ("wrong", 0), ("500", 0), ("good", 0)]),
        ("404 busy", [("404", 0), ("busy", 0), ("busy", 0)]),
        ("moved", [("moved", 0), ("good", 0)]),
        ("cut", [("cut", start) for start in range(0, len(DATA), 10_000)]),
        ("cut rangeless", [("cut", 0), ("rangeless", 10_000)]),
    ],
)
def test_mirrors_retries_and_resuming(fetch, urls, expected):
    result, requests = fetch(*urls.split())
    assert (result.code, requests) == (0, expected)


@pytest.mark.parametrize("left", [b"junk", b"junk" * len(DATA)], ids=["short", "long"])
def test_a_spoiled_partial_file_is_fetched_again(fetch, project, left):
    fetch("404")
    (project.folder / f".matrix/downloads/{SHA256}.part").write_bytes(left)
    result, requests = fetch("good")
    assert (result.code, requests) == (0, [("good", len(left)), ("good", 0)])


@pytest.mark.parametrize(
    ("urls", "status", "signature", "tries"),
    [
        ("404 wrong", "failed", "fetch.checksum", 2),
        ("404", "failed", "fetch.not-found", 1),
        ("404 503", "error", "infra.network", 5),
        ("429", "error", "infra.rate-limit", 4),
    ],
)
def test_failures(fetch, urls, status, signature, tries):
    result, requests = fetch(*urls.split())
    assert ({(cell["status"], cell["signature"]) for cell in result.cells}, len(requests)) == (
        {(status, signature)},
        tries,
    )
    assert result.built == []


def test_the_hosts_proxy_is_used(fetch, monkeypatch):
    monkeypatch.setenv("no_proxy", "other")
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{fetch.port}")
    result, requests = fetch("good", host="127.0.0.1:9")
    assert (result.code, requests) == (0, [("good", 0)])
