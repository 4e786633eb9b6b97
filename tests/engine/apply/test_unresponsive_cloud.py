"""A cloud whose requests all time out. `tests/serve/test_isolation.py` has other projects."""

from tests.support.heat import SERVER
from tests.support.world import hot

TEMPLATE = hot(f"resources: {{it: {SERVER}}}")
ALWAYS = 10**6


def test_a_stack_times_out_naming_the_silence_and_needs_no_cloud_to_be_deleted(world):
    world.cloud.fail("/(compute|image|network)", world.cloud.time_out, times=ALWAYS)
    stack = world.create(TEMPLATE, timeout_minutes=1)

    assert stack.status == "CREATE_FAILED"
    assert "Timed out after 1 min" in stack.reason
    assert "Could not reach" in stack.reason

    stack.delete()
    world.settle()
    assert stack.status == "DELETE_COMPLETE"


def test_what_an_unanswered_create_made_is_deleted_once_the_cloud_is_back(world):
    def fall_silent():
        world.cloud.fail("/compute", world.cloud.time_out, times=ALWAYS)
        world.cloud.time_out()

    world.cloud.fail("POST /compute/servers$", fall_silent, lands=True)
    stack = world.create(TEMPLATE, timeout_minutes=1)
    stack.delete()
    world.settle()
    assert (stack.status, len(world.cloud.servers)) == ("DELETE_FAILED", 1)

    world.cloud.heal()
    stack.delete()
    world.settle()
    assert (stack.status, world.cloud.servers) == ("DELETE_COMPLETE", [])
