"""Losing and rotating the key. `test_old_data.py` uses stacks and credentials after a rotation."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.remote import Remote
from tests.support.served import HEARTH, PATIENCE, Served
from tests.support.world import hot

SECRET = hot("""
    parameters: {password: {type: string, hidden: true}}
    outputs: {password: {value: {get_param: password}}}
""")
DIES_AT = """
import os, sys
from dashboard.cli import hearth
from dashboard.site import storage

def move(path, to, usual=storage.move):
    if to.name == "secret_key.new":
        usual(path, to)
    if to.name == sys.argv[1]:
        os._exit(9)

storage.move = move
hearth(["rotate-key"])
"""


@pytest.fixture(scope="module")
def with_a_secret(first_started, tmp_path_factory):
    server = Served(tmp_path_factory.mktemp("secret"))
    shutil.copytree(first_started, data := server.environment["HEARTH_DATA_DIR"])
    server.start()
    try:
        (api := Remote(server.url)).start("vault", SECRET, password="open-sesame")
        api.settled()
        assert "Stop it first" in refusal(server, "rotate-key")
    finally:
        server.stop()
    return data


@pytest.fixture
def data(new_server, with_a_secret):
    return Path(shutil.copytree(with_a_secret, new_server.environment["HEARTH_DATA_DIR"]))


def run(server, *command, **settings):
    environment = server.environment | settings
    return subprocess.run(
        command, env=environment, capture_output=True, text=True, timeout=PATIENCE
    )


def refusal(server, *words, **settings):
    port = ["--port", str(server.port)] if words == ("serve",) else []
    ended = run(server, HEARTH, *words, *port, **settings)
    (line,) = ended.stderr.splitlines()
    assert ended.returncode == 1
    return line


def password_after_a_start(server):
    server.start()
    api = Remote(server.url)
    return api.ask("GET", f"{api.stacks}/vault/outputs/password")["output"]["output_value"]


def test_a_lost_key_is_not_replaced_and_all_works_once_it_is_back(new_server, data, tmp_path):
    kept = (data / "secret_key").rename(tmp_path / "kept")

    for command in ("serve", "rotate-key"):
        assert "The secret key is missing" in refusal(new_server, command)
    assert not (data / "secret_key").exists()

    kept.rename(data / "secret_key")
    assert password_after_a_start(new_server) == "open-sesame"


@pytest.mark.parametrize("moment", ["secret_key.new", "secret_key"], ids=["before", "after"])
def test_a_rotation_that_dies_before_or_after_its_commit_is_finished_by_the_next(
    new_server, data, moment
):
    old = (data / "secret_key").read_text().strip()
    assert run(new_server, sys.executable, "-c", DIES_AT, moment).returncode == 9
    assert "cut short" in refusal(new_server, "backup", str(data.with_name("backup.zip")))
    if moment == "secret_key":
        assert "cut short" in refusal(new_server, "serve")

    assert run(new_server, HEARTH, "rotate-key").returncode == 0

    assert "another secret key" in refusal(new_server, "serve", HEARTH_SECRET_KEY=old)
    assert password_after_a_start(new_server) == "open-sesame"
