"""What a look at the cloud finds, what it costs, and what it leaves alone."""

from datetime import timedelta

import pytest

from orchestrator import commands
from orchestrator.drift import schedule
from orchestrator.models import Command, Control, DriftMonitor, Stack
from orchestrator.sandbox.models import Record, Server

from ..support.drift import MIXED, drift_of, let_time_pass, monitor_of, page_of
from ..support.world import WorkerDied, hot

LISTING = r"GET /compute/servers/detail"


@pytest.mark.parametrize(
    ("verb", "summary", "difference"),
    [
        ("delete", "Missing", ("existence", "present", "missing")),
        ("stop", "Stopped", ("status", "ACTIVE", "SHUTOFF")),
        ("resize", "Resized", ("flavor", "m1.tiny", "m1.small")),
        ("break", "Broken", ("status", "ACTIVE", "ERROR: Its host has failed.")),
    ],
)
@pytest.mark.sample
def test_a_fault_shows_in_every_ancestor_and_changes_no_status(
    world, inject_fault, verb, summary, difference
):
    stack = world.create("web_tier.yaml")
    member = stack.members("web")[0]
    inject_fault(server := stack[f"web/{member.name}/server"], verb)

    stack.scan()

    (shown,) = (it for it in page_of(stack)["resources"] if it["drift"])
    assert (shown["id"], shown["drift"]["summary"]) == (server.id, summary)
    (found,) = shown["drift"]["differences"]
    assert (found["what"], found["expected"], found["actual"]) == difference
    healths = [Stack.objects.get(id=it).health for it in (member.physical_id, member.stack_id)]
    assert healths == [{"complete": 1, "drifted": 1}, {"complete": 5, "drifted": 1}]
    assert stack.row.health == {"complete": 8, "drifted": 1}
    assert {it.status for it in stack.events()} == {"CREATE_IN_PROGRESS", "CREATE_COMPLETE"}
    assert (stack.events()[-1].reason, stack.status) == (
        f"Found {summary.lower()}",
        "CREATE_COMPLETE",
    )


@pytest.mark.parametrize("size", [1, 8])
def test_a_look_takes_one_listing_for_each_type_whatever_the_size(world, size):
    stack = world.create("web_tier.yaml", size=size)
    world.cloud.requests.clear()

    stack.scan()

    asked = sorted(line.partition("?")[0] for line in world.cloud.requests)
    assert asked == ["GET /compute/servers/detail", *["GET /network/ports"] * 2]  # servers' too


def test_looks_that_find_nothing_new_leave_no_trace_but_their_time(world, inject_fault):
    stack = world.create("rolling.yaml")
    inject_fault(stack["nodes/0"], "delete")
    stack.scan()

    def traces():
        fence = Control.objects.get().fence
        return len(stack.events()), Command.objects.count(), fence, page_of(stack)["resources"]

    before, looked_at = traces(), monitor_of(stack)["looked_at"]
    world.cloud.requests.clear()
    let_time_pass(world, 300)

    assert traces() == before
    assert monitor_of(stack)["looked_at"] > looked_at
    assert world.cloud.count(LISTING + r"\?tags") in (4, 5)
    assert world.cloud.count(stack["nodes/0"].physical_id) == 0


def test_with_the_schedule_off_it_looks_only_when_asked(world, inject_fault, settings):
    settings.HEARTH_SCAN_INTERVAL = timedelta()
    stack = world.create("rolling.yaml")
    inject_fault(stack["nodes/1"], "stop")

    let_time_pass(world, 3600, step=600)
    assert (drift_of(stack), monitor_of(stack)["looked_at"]) == ({}, None)
    stack.scan()

    assert (drift_of(stack), monitor_of(stack)["is_asked"]) == ({"1": "Stopped"}, False)


def test_a_stack_with_nothing_in_a_cloud_is_never_looked_at(world, django_assert_num_queries):
    stack = world.create("capacity.yaml")
    world.wait(3600)

    with django_assert_num_queries(2):
        schedule.sweep(world.runtime, pytest.fail)

    assert monitor_of(stack) is None
    with pytest.raises(commands.Refused, match="nothing in a cloud"):
        stack.scan()


def test_a_deleted_stack_is_watched_no_more(world):
    stack = world.create("rolling.yaml")

    stack.delete()
    world.settle()

    assert not DriftMonitor.objects.exists()


def test_drift_that_goes_away_is_cleared(world, inject_fault):
    stack = world.create("rolling.yaml")
    inject_fault(stack["nodes/1"], "stop")
    stack.scan()

    inject_fault(stack["nodes/1"], "start")
    stack.scan()

    assert (drift_of(stack), stack.row.health) == ({}, {"complete": 5})
    assert stack.events()[-1].reason == "The cloud agrees again"


@pytest.mark.parametrize("answer", [404, 503, "time_out"])
def test_a_service_that_does_not_answer_is_unknown_since_then_and_nothing_is_missing(
    world, inject_fault, answer
):
    stack = world.create(MIXED)
    inject_fault(stack["server"], "stop")
    stack.scan()
    looked_at = monitor_of(stack)["looked_at"]
    world.cloud.fail("GET /(compute|network)", getattr(world.cloud, str(answer), answer), times=99)
    Record.objects.filter(kind="volume").delete()

    stack.scan()
    first = monitor_of(stack)
    stack.scan()

    assert monitor_of(stack) == first
    assert first["unknown_since"] > first["looked_at"] == looked_at
    assert "Nova in RegionOne: " in first["problem"]
    assert drift_of(stack) == {"server": "Stopped", "disk": "Missing"}
    world.cloud.heal()
    stack.scan()
    assert (monitor_of(stack)["unknown_since"], monitor_of(stack)["problem"]) == (None, "")


def test_a_server_that_a_listing_skips_is_not_missing(world):
    stack = world.create("rolling.yaml")
    world.cloud.fail(LISTING, lambda: (200, {"servers": []}), times=4)

    stack.scan()
    assert (drift_of(stack), monitor_of(stack)["unknown_since"]) == ({}, None)
    world.cloud.fail(r"GET /compute/servers/[0-9a-f]{8}", 500, times=9)
    stack.scan()

    assert drift_of(stack) == {}
    assert monitor_of(stack)["unknown_since"]


def test_servers_that_bear_no_tag_are_still_compared_by_listing(world, inject_fault):
    stack = world.create("rolling.yaml")
    inject_fault(stack["nodes/2"], "stop")
    tags = {it.id: it.tags for it in world.cloud.servers}
    Server.objects.update(tags=[])
    world.cloud.requests.clear()

    stack.scan()

    assert (drift_of(stack), len(world.cloud.requests)) == ({"2": "Stopped"}, 3)
    for key, each in tags.items():
        Server.objects.filter(id=key).update(tags=each)


def test_what_the_stack_has_suspended_is_no_drift_until_someone_resumes_it(world):
    stack = world.create("rolling.yaml")
    stack.suspend()
    world.settle()
    world.api.compute.post(f"/servers/{stack['nodes/3'].physical_id}/action", {"resume": None})

    stack.scan()
    assert drift_of(stack) == {"3": "Running"}
    stack.resume()
    let_time_pass(world, 15)

    assert (drift_of(stack), stack.row.health) == ({}, {"complete": 5})


def test_a_look_waits_for_a_running_command(world):
    stack = world.create("rolling.yaml")
    world.cloud.set(build_seconds=30)
    stack.start_update(flavor="m1.small")

    stack.scan()
    assert (monitor_of(stack)["is_asked"], monitor_of(stack)["looked_at"]) == (True, None)
    world.settle()
    let_time_pass(world, 5)

    assert (monitor_of(stack)["is_asked"], drift_of(stack)) == (False, {})


@pytest.mark.parametrize("ends_first", [False, True])
def test_a_command_in_the_middle_of_a_look_goes_ahead_and_is_not_taken_for_drift(world, ends_first):
    stack = world.create("rolling.yaml")

    def suspend_meanwhile():
        stack.suspend()
        world.settle() if ends_first else world.wait(0.6)
        return 200, world.api.compute.get("/servers/detail")

    world.cloud.fail(LISTING, suspend_meanwhile)
    stack.scan()
    world.settle()
    let_time_pass(world, 5)

    assert (stack.status, stack.row.health) == ("SUSPEND_COMPLETE", {"suspended": 5})
    assert not [it for it in stack.events() if it.reason.startswith("Found")]
    assert monitor_of(stack)["looked_at"]


def test_a_look_that_dies_with_its_worker_is_made_again(world, inject_fault, settings):
    settings.HEARTH_SCAN_INTERVAL = timedelta()
    stack = world.create("rolling.yaml")
    inject_fault(stack["nodes/1"], "break")
    world.cloud.fail(LISTING, world.kill_worker)

    with pytest.raises(WorkerDied):
        stack.scan()
    let_time_pass(world, 300, step=100)

    assert drift_of(stack) == {"1": "Broken"}


def test_a_hidden_value_stays_hidden(world, inject_fault):
    template = hot("""
        parameters: {size: {type: string, hidden: true}}
        resources:
          it: {type: OS::Nova::Server, properties: {image: cirros, flavor: {get_param: size}}}
    """)
    stack = world.create(template, size="m1.medium")
    inject_fault(stack["it"], "resize")

    stack.scan()

    assert drift_of(stack) == {"it": "Resized"}
    assert "m1.medium" not in str([page_of(stack), stack["it"].drift])
