import pytest

from orchestrator.commands import notification_targets
from tests.dashboard.conftest import member, sign_in
from tests.support.receiver import receiving

__all__ = ["member", "sign_in"]


@pytest.fixture
def receiver(world):
    """The receiver of the project's target `ops`."""
    with receiving() as receiver:
        notification_targets.store(world.project, "ops", receiver.url())
        yield receiver
