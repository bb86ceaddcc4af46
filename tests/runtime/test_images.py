import secrets
import signal

import pytest

from orchestrator.runtime.debian import suite_of
from tests.helpers import BASE, finish, log_of, wait_until

BUILT = "steps: [{name: s, image: {build: image}, run: 'cat /c/note; ls -A /c', network: false}]"


def test_an_image_follows_its_content_and_nothing_else(docker):
    docker.write("image/Dockerfile", f"ARG FROM={BASE}\nFROM $FROM AS first\nFROM first\nCOPY . /c\n")
    docker.write("image/.dockerignore", "*.log\nDockerfile\n")
    docker.write("image/note", "one\n")
    first = docker.run(BUILT).step
    assert log_of(first).split() == ["one", "note"]
    docker.write("image/ignored.log", "x")
    assert docker.run().built == []
    docker.write("image/note", "two\n")
    second = docker.run().step
    assert log_of(second).startswith("two")
    assert second["image"]["name"] != first["image"]["name"]


@pytest.mark.parametrize("image", ["NAME", "{build: image}"])
def test_a_name_that_moves_to_another_image_rebuilds(docker, engine, image):
    name = f"matrix-test-{secrets.token_hex(4)}"
    docker.write("image/Dockerfile", f"FROM {name} AS {name}\nLABEL a=b\n")
    docker.write("other/Dockerfile", f"FROM {BASE}\nENV MOVED=yes\n")
    other = docker.run("steps: [{name: s, image: {build: other}, run: 'true'}]").step["image"]["id"]
    text = f"steps: [{{name: s, image: {image.replace('NAME', name)}, run: 'echo $MOVED'}}]"
    try:
        engine.api.tag(BASE, name)
        assert log_of(docker.run(text).step) == "\n"
        engine.api.tag(other, name)
        assert log_of(docker.run().step) == "yes\n"
    finally:
        engine.remove_image(name)


def test_a_broken_builder_is_an_error_with_its_log(docker):
    docker.write("image/Dockerfile", f"FROM {BASE}\nRUN echo the reason; false\n")
    result = docker.run(BUILT)
    assert (result.code, result.step["status"], result.step["signature"]) == (3, "error", "infra.docker")
    assert "the reason\n" in log_of(result.step)


def test_an_image_that_cannot_be_pulled_is_an_error(docker, monkeypatch):
    monkeypatch.delenv("MATRIX_PULL")
    result = docker.run("steps: [{name: s, image: '127.0.0.1:9/absent:1', run: 'true'}]")
    assert (result.code, result.statuses) == (3, ["error"])
    assert "cannot pull 127.0.0.1:9/absent:1" in result.step["reason"]


def test_an_image_without_bash_is_an_error(docker):
    docker.write("image/Dockerfile", f"FROM {BASE}\nRUN rm /usr/bin/bash\n")
    step = docker.run(BUILT).step
    assert (step["status"], step["signature"]) == ("error", "infra.docker")
    assert "needs bash" in step["finding"]["advice"]


def test_an_image_with_its_own_user_and_entrypoint(docker):
    docker.write("image/Dockerfile", f'FROM {BASE}\nUSER 1234\nENTRYPOINT ["false"]\nWORKDIR /usr\n')
    docker.write("src/a", "a")
    result = docker.run("""
        steps:
          - name: s
            image: {build: image}
            inputs: [src]
            caches: {c: /cc}
            env: {PATH: /nowhere}
            run: /bin/id -u; /bin/touch /cc/f src/a src/b o
            outputs: o
    """)
    assert (result.statuses, log_of(result.step)) == (["passed"], "1234\n")


def test_proxy_and_certificates_reach_builds_and_steps_but_stay_out_of_the_image(docker, engine, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(docker.write("ca.pem", "company authority\n")))
    monkeypatch.delenv("https_proxy", raising=False)
    monkeypatch.setenv("HTTPS_PROXY", "http://me:pw0rd@127.0.0.1:9")
    docker.write("image/Dockerfile", f'FROM {BASE}\nRUN cat "$PIP_CERT" >/seen; echo "${{https_proxy#*@}}" >>/seen\n')
    online, offline = docker.run("""
        steps:
          - {name: online, image: {build: image}, run: 'cat /seen $SSL_CERT_FILE; echo $HTTPS_PROXY'}
          - {name: offline, image: {build: image}, network: false, run: 'echo "[$HTTPS_PROXY$SSL_CERT_FILE]"'}
    """).steps
    assert log_of(online) == "company authority\n127.0.0.1:9\ncompany authority\nhttp://me:***@127.0.0.1:9\n"
    assert log_of(offline) == "[]\n"
    assert "pw0rd" not in str(engine.api.history(online["image"]["id"]))


def test_running_out_of_memory_is_an_error(docker):
    step = docker.run(f"steps: [{{name: s, image: '{BASE}', resources: {{memory: 32M}}, run: tail /dev/zero}}]").step
    assert (step["status"], step["signature"]) == ("error", "infra.out-of-memory")


def test_ctrl_c_during_an_image_build_leaves_no_container(docker, engine):
    mark = secrets.token_hex(4)
    docker.write("image/Dockerfile", f"FROM {BASE}\nRUN echo {mark} | tr a-z A-Z | sed s/^/go/; sleep 1000\n")
    docker.matrix(BUILT)
    process = docker.start("run", "m.yaml")
    wait_until(lambda: f"go{mark.upper()}" in docker.running_logs())
    process.send_signal(signal.SIGINT)
    assert finish(process).code == 130
    assert not [item for item in engine.api.containers(all=True) if mark in item["Command"]]


def test_the_next_run_removes_the_containers_of_a_killed_one_that_it_cannot_use(docker, engine):
    mark = secrets.token_hex(4)
    docker.matrix(f"steps: [{{name: s, image: '{BASE}', run: 'echo {mark}; sleep 1000'}}]")
    process = docker.start("run", "m.yaml")
    wait_until(lambda: mark in docker.running_logs())

    def left_after_another_run():
        assert docker.run(f"steps: [{{name: s, image: '{BASE}', run: 'true'}}]").code == 0
        return sum(mark in item["Command"] for item in engine.api.containers(all=True))

    assert left_after_another_run() == 1
    process.kill()
    finish(process)
    assert left_after_another_run() == 0


@pytest.mark.parametrize(
    ("image", "suite"),
    [
        ("debian:12", "bookworm"),
        ("docker.io/library/debian:trixie-slim", "trixie"),
        ("debian", "stable"),
        ("debian:13.1", None),
        ("me/debian:12", None),
    ],
)
def test_which_images_can_come_from_the_archive(image, suite):
    assert suite_of(image) == suite
