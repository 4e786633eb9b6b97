"""Programs that some tests need, and that a developer's machine may lack."""

import os

import pytest


def need(found, advice):
    """Returns what was found. Without it the test is skipped, or fails in CI."""
    if not found:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"Needs {advice}")
    return found
