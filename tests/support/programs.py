"""Programs that some tests need, and that a developer's machine may lack."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from .served import PATIENCE

OTHER_CLIENTS = Path(sys.prefix, "other-clients", "bin")
TERRAFORM = Path(sys.prefix, "terraform")


def need(found, advice):
    """Return `found`. If it is missing, skip the test, or fail it in CI."""
    if not found:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"Needs {advice}")
    return found


def run(*command, folder=None, expect=0, **variables):
    """Run a client to its end, and return its output."""
    done = subprocess.run(
        command,
        cwd=folder,
        env=plain_environment() | variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=3 * PATIENCE,
    )
    assert done.returncode == expect, done.stdout + done.stderr
    return done.stdout


def plain_environment():
    """The process's environment without the developer's own clouds and proxies."""
    return {
        name: value
        for name, value in os.environ.items()
        if not name.upper().startswith(("OS_", "HEAT_")) and not name.upper().endswith("_PROXY")
    }
