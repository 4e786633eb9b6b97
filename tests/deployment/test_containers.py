"""The Dockerfile and compose.yaml, as the manual runs them."""

import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
import requests

from tests.support.programs import need, run
from tests.support.remote import SERVERS, Remote
from tests.support.served import PASSWORD, PATIENCE, User, eventually, free_port

from .manual import CHECKOUT, adapt, code_block
from .podman import Podman


@pytest.fixture(scope="module")
def podman():
    with tempfile.TemporaryDirectory() as folder:  # pytest's own is too long for Podman's sockets
        podman = Podman(Path(folder))
        try:
            podman.make_python_image()
            with ThreadPoolExecutor() as pool:
                podman.server_images = pool.submit(podman.make_server_images)
                podman.build("hearth", CHECKOUT)
                yield podman
        finally:
            podman("rm", "--all", "--force", "--time=0")
            podman("rmi", "--all", "--force")


class Published:
    def __init__(self):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    def is_ready(self):
        with requests.Session() as session, suppress(requests.ConnectionError):
            session.trust_env = False
            return session.get(f"{self.url}/readyz", timeout=PATIENCE).ok


def scale_across_a_restart(web, restart):
    eventually(web.is_ready)
    api = Remote(web.url)
    stack = api.start("shop", SERVERS, size=2)
    assert api.settled() == {"shop": "CREATE_COMPLETE"}
    assert User(web).get("/static/js/live.js").ok
    before = api.servers()
    api.ask("POST", api.output(stack, "alarm_url").removeprefix(web.url))

    restart()
    eventually(web.is_ready)
    eventually(lambda: list(api.servers().values()) == ["ACTIVE"] * 3)
    eventually(lambda: api.output(stack, "size") == 3)
    assert before.keys() < api.servers().keys()

    api.ask("DELETE", stack)
    eventually(lambda: not api.ask("GET", api.stacks)["stacks"])
    assert api.servers() == {}


def test_the_image_keeps_its_stacks_in_a_volume(podman):
    web = Published()
    own = {
        "docker build --tag hearth .": "",
        "docker run": f"podman run --env HEARTH_ADMIN_PASSWORD='{PASSWORD}'",
        "127.0.0.1:8000": f"127.0.0.1:{web.port}",
    }
    start = adapt(code_block("deploying.md", "docker run"), own)

    def replace_container():
        podman("stop", "hearth")
        assert (
            podman("inspect", "--type=container", "--format={{.State.ExitCode}}", "hearth") == "0"
        )
        podman("rm", "hearth")
        run("sh", "-ec", start, **podman.environment)

    run("sh", "-ec", start, **podman.environment)
    scale_across_a_restart(web, replace_container)

    assert podman("exec", "hearth", "whoami") == "hearth"
    podman("rm", "--force", "hearth")


def test_compose_runs_a_cluster_that_outlives_its_containers(podman, tmp_path):
    program = need(shutil.which("docker-compose"), "Compose: sudo apt-get install docker-compose")
    podman.server_images.result()
    webs = Published(), Published()
    own = {
        ":8001:": f":{webs[0].port}:",
        ":8002:": f":{webs[1].port}:",
        "build: .": "image: hearth",
    }
    (tmp_path / "compose.yaml").write_text(adapt((CHECKOUT / "compose.yaml").read_text(), own))
    own = {"https://hearth.example.org": webs[0].url, "docker compose": program, "--build": ""}
    start = adapt(code_block("deploying.md", "docker compose up"), own)
    start = start.replace(program, f"echo HEARTH_ADMIN_PASSWORD={PASSWORD} >> .env\n{program}")

    with podman.as_docker() as docker:

        def compose(*arguments):
            return run(program, *arguments, folder=tmp_path, **docker)

        def replace_containers():
            compose("down")
            compose("up", "--detach")

        try:
            run("sh", "-ec", start, folder=tmp_path, **docker)
            scale_across_a_restart(webs[0], replace_containers)
            eventually(webs[1].is_ready)
            assert len(compose("ps", "--quiet", "worker").split()) == 2
            assert "Traceback" not in compose("logs")
        finally:
            compose("down", "--volumes")
