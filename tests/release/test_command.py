"""What a new user first meets of `hearth`."""

import os
import pty
import socket
import subprocess
from contextlib import suppress
from importlib.metadata import version

import click
import pytest
from click.testing import CliRunner

from dashboard.cli import hearth
from tests.support.served import HEARTH, PATIENCE


def commands(group):
    for command in group.commands.values():
        yield command
        yield from commands(command) if isinstance(command, click.Group) else ()


def complaint(server):
    command = [HEARTH, "serve", "--port", str(server.port)]
    ended = subprocess.run(
        command, env=server.environment, capture_output=True, text=True, timeout=PATIENCE
    )
    (line,) = (ended.stdout + ended.stderr).splitlines()
    assert ended.returncode == 1
    return line


def test_every_command_and_option_is_explained_in_full():
    options = [it for command in commands(hearth) for it in command.params]

    assert [it.name for it in options if isinstance(it, click.Option) and not it.help] == []
    for group in ([], ["cloud"]):
        assert "..." not in CliRunner().invoke(hearth, [*group, "-h"]).output.split("Commands:")[1]
    said = CliRunner().invoke(hearth, ["--version"]).output
    assert said == f"hearth {version('hearth-orchestrator')}\n"


def test_a_port_in_use_gets_one_line_before_anything_is_made(new_server, tmp_path):
    with socket.create_server(("127.0.0.1", new_server.port)):
        line = complaint(new_server)

    assert line.endswith(f":{new_server.port}: Address already in use. Try another --port.")
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize("blocked", ["secret_key", "start.lock", "hearth.sqlite3"])
def test_an_unusable_data_directory_gets_one_line(new_server, tmp_path, blocked):
    (tmp_path / "data" / blocked).mkdir(parents=True)  # permissions would not stop root

    assert "HEARTH_DATA_DIR" in complaint(new_server)


def test_a_limit_that_is_no_number_is_named(new_server):
    new_server.environment["HEARTH_MAX_FILE_BYTES"] = "4M"

    assert complaint(new_server) == "Error: Set HEARTH_MAX_FILE_BYTES to a whole number."


def test_a_long_command_shows_its_progress_on_a_terminal_and_clears_it(new_server, tmp_path):
    screen, terminal = pty.openpty()
    command, shown = [HEARTH, "backup", tmp_path / "none.zip"], b""
    subprocess.run(command, env=new_server.environment, stderr=terminal, timeout=PATIENCE)
    os.close(terminal)
    with suppress(OSError):  # how Linux says that the other end is closed
        while more := os.read(screen, 4096):
            shown += more
    os.close(screen)

    *_, going_on, outcome = shown.decode().split("\r\x1b[K")
    assert going_on.startswith("Copying (")
    assert outcome.startswith("Error: ")
