"""The stacks of a project share its listings, both when they are idle and when they wait."""

from datetime import timedelta

import pytest

from orchestrator import commands
from orchestrator.cloud import listings
from orchestrator.cloud.budget import Budget
from orchestrator.drift import passes
from orchestrator.engine.connections import Connections
from orchestrator.models import Control, Project
from orchestrator.models.monitors import scans_behind
from orchestrator.resources.nova.machine import SERVERS
from orchestrator.sandbox.models import Server

from ..support.drift import MIXED, drift_of, let_time_pass, monitor_of
from ..support.world import hot

ONE_SERVER = hot(
    "resources: {it: {type: OS::Nova::Server, properties: {image: cirros, flavor: m1.tiny}}}"
)
GROUP = hot("""
    resources:
      all:
        type: OS::Heat::ResourceGroup
        properties:
          count: 1
          resource_def: {type: OS::Nova::Server, properties: {image: cirros, flavor: m1.tiny}}
""")
SHARED, OWN = r"servers/detail\?limit", r"servers/(detail\?tags|[0-9a-f]{8})"


def idle_stacks(world, count=4, template=ONE_SERVER):
    """Stacks that have each had the scan that follows a change."""
    stacks = [world.create(template, name=f"idle-{n}") for n in range(count)]
    let_time_pass(world, 140, step=10)
    world.cloud.requests.clear()
    return stacks


def waiting_stacks(world, count=4, **options):
    world.cloud.set(build_seconds=3000)
    stacks = [world.start(ONE_SERVER, name=f"waits-{n}", **options) for n in range(count)]
    world.run_worker(6)
    world.cloud.requests.clear()
    return stacks


def asked(world):
    return sorted(line.partition("?")[0].removeprefix("GET ") for line in world.cloud.requests)


def leases():
    return dict(Control.objects.values_list("root_id", "fence"))


def finish_building(world, stack):
    server = Server.objects.filter(uuid=stack["it"].physical_id)
    server.update(task="spawning", due_at=world.time)


@pytest.mark.sample
def test_idle_stacks_cost_a_listing_for_each_collection_and_only_a_changed_one_is_read(
    world, inject_fault
):
    stacks = idle_stacks(world, 3, MIXED)
    before = [monitor_of(it)["looked_at"] for it in stacks]

    let_time_pass(world, 60, step=10)

    assert asked(world) == [
        *("/block-storage/volumes/detail", "/compute/servers/detail", "/network/networks"),
        *("/network/ports", "/network/ports", "/network/subnets"),
    ]
    assert all(monitor_of(it)["looked_at"] > at for it, at in zip(stacks, before, strict=True))
    inject_fault(stacks[1]["server"], "stop")
    let_time_pass(world, 70, step=10)
    assert list(map(drift_of, stacks)) == [{}, {"server": "Stopped"}, {}]
    assert world.cloud.count("tags=") == world.cloud.count(f"tags=hearth-{stacks[1].id}") > 0


def test_a_large_project_lists_changes_and_finds_new_metadata_in_the_next_full_listing(
    world, inject_fault, monkeypatch
):
    monkeypatch.setattr(listings, "PAGE", 3)
    monkeypatch.setattr(passes, "PAGE", 3)
    deleted, edited, *_ = stacks = idle_stacks(world)
    inject_fault(deleted["it"], "delete")
    path = f"/servers/{edited['it'].physical_id}/metadata"
    world.api.compute.put(path, {"metadata": {"by": "hand"}})

    let_time_pass(world, 140, step=10)
    assert list(map(drift_of, stacks)) == [{"it": "Missing"}, {}, {}, {}]
    assert world.cloud.count(SHARED) == world.cloud.count("changes-since") > 0
    let_time_pass(world, 600, step=30)
    assert list(map(drift_of, stacks)) == [{"it": "Missing"}, {"it": "Changed"}, {}, {}]
    assert world.cloud.count(f"tags=hearth-{deleted.id}") == 2  # the second finds nothing new


def test_a_listing_that_skips_servers_makes_none_missing_and_heals_nothing(world):
    stacks = idle_stacks(world, 3, GROUP)
    for stack in stacks:
        commands.set_self_healing(world.runtime, stack.row, True, by="test")
    world.cloud.fail(SHARED, lambda: (200, {"servers": []}), times=9)

    let_time_pass(world, 180, step=10)

    assert list(map(drift_of, stacks)) == [{}] * 3
    assert world.cloud.count("^(POST|DELETE)") == 0


def test_a_failed_listing_confirms_no_stack_and_an_outage_reaches_them_all(world):
    stacks = idle_stacks(world)
    looked_at = monitor_of(stacks[0])["looked_at"]
    world.cloud.fail("GET /compute", 503, times=99)

    let_time_pass(world, 60, step=10)
    assert asked(world) == ["/compute/servers/detail", "/network/ports"]
    let_time_pass(world, 70, step=10)
    assert all("Nova" in monitor_of(it)["problem"] for it in stacks)
    assert monitor_of(stacks[0])["looked_at"] == looked_at
    world.cloud.heal()
    let_time_pass(world, 70, step=10)
    assert [monitor_of(it)["problem"] for it in stacks] == [""] * 4


def test_scans_keep_to_the_budget_but_commands_and_requested_scans_do_not_wait(world):
    stacks = [world.create(ONE_SERVER, name=f"idle-{n}") for n in range(9)]
    world.runtime.budget = Budget(
        per_second=1
    )  # ten saved up, of which scans may use five, and their two
    world.wait(300)
    world.cloud.requests.clear()

    world.scan_due_stacks()

    assert len(world.cloud.requests) == 8
    *_, late = behind = [it for it in stacks if not monitor_of(it)["looked_at"]]
    assert len(behind) == scans_behind(world.time) == 5
    late.scan()
    assert monitor_of(late)["looked_at"]
    assert world.create(ONE_SERVER).status == "CREATE_COMPLETE"
    let_time_pass(world, 40)
    assert all(monitor_of(it)["looked_at"] for it in stacks)


def test_drift_is_found_though_listings_use_up_the_budget(world, inject_fault):
    stack, *_ = idle_stacks(world)
    budget = world.runtime.budget = Budget(per_second=1)
    inject_fault(stack["it"], "delete")

    for _ in range(30):
        while budget.allows_listing(world.project.id, world.time):  # as other projects' passes do
            budget.spend(world.project.id, world.time, is_scan=False)
        world.scan_due_stacks()
        world.wait(10)

    assert drift_of(stack) == {"it": "Missing"}


def test_listings_are_not_shared_across_credentials_or_regions(world):
    def listing(region="one", **auth):
        project = Project(id="p", cloud={"auth": {"auth_url": "https://a.invalid", **auth}})
        return Connections(world.runtime, project, "").listing(region, SERVERS)

    assert listing(username="ada") is listing(username="ada")
    assert listing(username="ada") not in (listing(username="bo"), listing("two", username="ada"))


@pytest.mark.sample
def test_waiting_stacks_take_no_turn_until_their_own_server_changes(world):
    first, *others = waiting_stacks(world)
    before = leases()

    world.run_worker(10)
    assert leases() == before
    assert world.cloud.count("changes-since") == len(world.cloud.requests) == 5
    finish_building(world, first)
    world.run_worker(3)

    assert first.status == "CREATE_COMPLETE"
    assert all(leases()[it.id] == before[it.id] for it in others)


def test_two_waiting_stacks_list_nothing(world):
    waiting_stacks(world, 2)

    world.run_worker(10)

    assert world.cloud.count("/servers/detail") == 0 < world.cloud.count(OWN)


@pytest.mark.parametrize(
    ("trouble", "seconds"), [("the worker dies", 8), ("it shows nothing", 22), ("it fails", 22)]
)
def test_a_waiting_stack_ends_without_the_listing(world, trouble, seconds):
    stack, *_ = waiting_stacks(world)
    if trouble == "the worker dies":
        world.restart_worker()
    else:
        answer = 503 if trouble == "it fails" else lambda: (200, {"servers": []})
        world.cloud.fail(SHARED, answer, times=99)
    finish_building(world, stack)

    world.run_worker(seconds)

    assert stack.status == "CREATE_COMPLETE"


def test_a_waiting_stack_can_be_deleted_at_once_and_times_out_on_time(world):
    deleted, late, *_ = waiting_stacks(world, timeout_minutes=1)
    world.cloud.set(build_seconds=2)

    deleted.delete()
    world.run_worker(3)
    assert deleted.status == "DELETE_COMPLETE"
    world.run_worker(54)

    assert late.status == "CREATE_FAILED"
    assert late.row.finished_at - late.row.started_at < timedelta(seconds=62)
