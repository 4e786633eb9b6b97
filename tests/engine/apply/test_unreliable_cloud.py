import pytest

from tests.support.world import hot

pytestmark = pytest.mark.slow

BOOT = "POST /compute/servers$"
SERVER = hot("""
    resources:
      vm: {type: OS::Nova::Server, properties: {image: cirros, flavor: m1.tiny}}
""")


@pytest.mark.parametrize("status", [429, 500, 503])
def test_temporary_errors_are_retried(world, status):
    world.cloud.fail(BOOT, status, times=2)
    world.cloud.fail("GET /compute/servers/", status, times=2)

    assert world.create(SERVER).status == "CREATE_COMPLETE"
    assert (world.cloud.count(BOOT), world.cloud.statuses) == (3, ["ACTIVE"])


@pytest.mark.parametrize("answer", ["timeout", 504])
def test_a_boot_whose_answer_was_lost_is_found_and_not_repeated(world, answer):
    world.cloud.fail(BOOT, world.cloud.time_out if answer == "timeout" else answer, lands=True)

    stack = world.create(SERVER)

    assert world.cloud.count(BOOT) == 1
    assert [stack["vm"].physical_id] == [server.uuid for server in world.cloud.servers]


def test_a_request_that_lands_long_after_it_was_given_up_is_swept_away(world):
    world.cloud.fail("POST /network/ports$", world.cloud.time_out)
    stack = world.create("port.yaml")
    (late,) = world.cloud.ports
    late.pk, late.uuid = None, "late"
    late.save()

    world.wait(120)

    assert [port.uuid for port in world.cloud.ports] == [stack["port"].physical_id]


def test_a_refusal_fails_the_resource_in_the_clouds_words(world):
    world.cloud.fail(BOOT, 400)

    stack = world.create(SERVER)

    assert (stack.status, stack.reason) == ("CREATE_FAILED", "vm: The cloud answered 400.")


def test_a_server_is_not_failed_because_a_look_at_it_was_refused(world):
    world.cloud.fail("GET /compute/servers/", 403, times=3)

    assert world.create(SERVER).status == "CREATE_COMPLETE"


def test_an_unreachable_cloud_ends_in_a_timeout_that_names_the_error(world):
    world.cloud.fail("/compute/", 503, times=10_000)

    stack = world.create(SERVER, timeout_minutes=2)

    assert stack.status == "CREATE_FAILED"
    assert stack.reason.startswith("vm: Timed out after 2 min.")
    assert "503" in stack.reason


def test_a_build_that_never_ends_times_out_and_says_what_it_waited_for(world):
    world.cloud.set(build_seconds=600)

    stack = world.create(SERVER, timeout_minutes=2)

    assert stack.reason == "vm: Timed out after 2 min. Last seen: Build: spawning"


def test_a_cause_three_stacks_deep_reaches_the_root_with_its_path(world):
    world.cloud.set(builds_fail=True)

    stack = world.create("web_tier.yaml", size=1)

    (member,) = stack.members("web")
    assert stack.reason.startswith(f"web > {member.name} > server: No valid host was found.")

    world.cloud.set(builds_fail=False)
    stack.update()
    assert (stack.status, world.cloud.statuses) == ("UPDATE_COMPLETE", ["ACTIVE"])


def test_a_failed_delete_removes_the_other_branches_and_can_be_repeated(world):
    stack = world.create("web_tier.yaml", size=2)
    world.cloud.fail("DELETE /compute/servers/", 403)

    stack.delete()
    world.settle()

    assert stack.status == "DELETE_FAILED"
    assert (len(world.cloud.servers), len(world.cloud.ports)) == (1, 1)

    stack.delete()
    world.settle()
    assert stack.status == "DELETE_COMPLETE"


def test_a_server_that_someone_deleted_by_hand_does_not_block_the_delete(world):
    stack = world.create(SERVER)
    world.cloud.servers[0].delete()

    stack.delete()
    world.settle()

    assert stack.status == "DELETE_COMPLETE"
