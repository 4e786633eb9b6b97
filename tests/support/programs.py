"""Programs that some tests need, and that a developer's machine may lack."""

import os

import pytest


def need(found, advice):
    """Return `found`. If it is missing, skip the test, or fail it in CI."""
    if not found:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"Needs {advice}")
    return found
