"""The sandbox's zones, traffic and applications, as its services report them."""

import pytest
from django.db import connections
from django.test.utils import CaptureQueriesContext

from orchestrator.autoscaling.sources import NoData, open_source, single_value
from orchestrator.resources.queries import CLOUD_SOURCE
from orchestrator.sandbox.models import Server
from orchestrator.sandbox.tenants import open_tenant
from orchestrator.sandbox.traffic import set_traffic

from ..support.stories import SERVER, template
from .test_octavia import FRONT, MEMBER, members

pytestmark = [pytest.mark.needs("sandbox"), pytest.mark.sample]

MONITOR = """
    monitor:
      type: OS::Octavia::HealthMonitor
      properties: {pool: {get_resource: pool}, type: TCP, delay: 5, timeout: 3, max_retries: 1}
"""
BACKEND = """
    backend:
      type: OS::Octavia::PoolMember
      properties:
        pool: {get_resource: pool}
        address: {get_attr: [vm, first_address]}
        protocol_port: 80
"""


def query(world, promql):
    return open_source(world.project.id, CLOUD_SOURCE).query(world.api, promql, world.time)


def connections_of(world, stack, part="listener", kind="listener"):
    path = f"/lbaas/{kind}s/{stack[part].physical_id}/stats"
    return world.api.load_balancer.get(path)["stats"]["active_connections"]


def status_of(world, stack, name="backend"):
    statuses = {it["id"]: it["operating_status"] for it in members(world, stack)}
    return statuses[stack[name].physical_id]


def test_a_full_zone_has_no_host_and_the_others_do(world):
    world.cloud.set(full_zones=["nova", "az2"])

    def boot(name, **properties):
        return world.create(template(world, SERVER, vm=properties), name=name)

    assert "No valid host was found" in boot("full", availability_zone="az2").reason
    boot("named", availability_zone="az3")
    boot("unnamed")
    listed = world.api.compute.get("/servers/detail", status="ACTIVE")["servers"]
    assert [it["OS-EXT-AZ:availability_zone"] for it in listed] == ["az3", "az1"]
    volume = world.api.volume.post("/volumes", {"volume": {"size": 1, "availability_zone": "az1"}})
    assert volume["volume"]["availability_zone"] == "az1"


def test_octavia_reports_the_traffic_without_a_write_or_a_lock(world):
    stack = world.create(template(world, FRONT))
    assert connections_of(world, stack) == 0
    world.cloud.set(connections=742)

    with CaptureQueriesContext(connections["sandbox"]) as statements:
        assert connections_of(world, stack) == 742
        assert connections_of(world, stack, "balancer", "loadbalancer") == 742
        assert single_value(query(world, "sandbox_connections")) == 742

    assert {it["sql"].split()[0] for it in statements} == {"SELECT"}


@pytest.mark.parametrize(("pattern", "seconds"), [("wave", 240), ("spike", 600), ("day", 1440)])
def test_a_pattern_starts_low_rises_to_its_peak_and_falls(world, pattern, seconds):
    with open_tenant(world.project.id, world.time) as tenant:
        set_traffic(tenant, world.time, 1000, pattern)
    seen = []
    for _ in range(13):
        seen.append(single_value(query(world, "sandbox_connections")))
        world.wait(seconds / 12)

    assert max(seen[0], seen[-1]) <= 150
    assert 800 <= max(seen) <= 1000


def test_a_members_status_follows_its_server(world):
    world.cloud.set(app_seconds=600)
    stack = world.create(template(world, FRONT + SERVER + BACKEND + MEMBER))
    assert status_of(world, stack) == "NO_MONITOR"
    server, path = Server.objects.all(), f"/servers/{stack['vm'].physical_id}"
    whole = FRONT + SERVER + BACKEND + MEMBER + MONITOR

    stack.update(template(world, whole))
    assert status_of(world, stack) == "OFFLINE"
    world.wait(600)
    assert status_of(world, stack) == "ONLINE"
    stack.update(template(world, whole, backend={"weight": 0}))
    assert status_of(world, stack) == "DRAINING"
    server.update(app_fails=True)
    assert status_of(world, stack) == "ERROR"

    world.api.compute.post(f"{path}/action", {"rebuild": {"imageRef": server.get().image}})
    world.wait(10)
    assert status_of(world, stack) == "ERROR"
    world.wait(600)
    assert status_of(world, stack) == "DRAINING"

    world.api.compute.delete(path)
    world.wait(10)
    assert status_of(world, stack) == "ERROR"
    assert status_of(world, stack, "member") == "ONLINE"  # its address is outside the sandbox


def test_metrics_tell_a_good_a_faulty_and_a_broken_release_apart(world):
    ids = []
    for release in ("good", "faulty", "broken"):
        text = template(world, SERVER, vm={"metadata": {"sandbox_app": release}})
        ids.append(world.create(text, name=release)["vm"].physical_id)
    world.cloud.set(connections=90)

    def values(promql):
        return [it.value for it in query(world, promql)]

    assert values("up") == [1, 1, 0]
    assert values("sandbox_cpu") == [45, 45, 0]
    assert values("sandbox_error_ratio") == [0, 0.5, 0]
    assert values("sum(sandbox_cpu)") == [90]
    assert values(f' avg (sandbox_error_ratio{{resource=~"{ids[0]}|{ids[1]}"}})') == [0.25]
    assert values(f"max(up{{resource!='{ids[0]}', resource!~\"{ids[1][:8]}.*\",}})") == [0]
    assert values('sum(up{resource="nobody"})') == []
    (broken,) = query(world, f'up{{resource="{ids[2]}"}}')
    address, port = broken.labels["instance"].split(":")
    escaped = address.replace(".", r"\\.")
    assert (port, query(world, f'up{{instance=~"{escaped}:.+"}}')) == ("9100", [broken])


def test_other_queries_are_refused_with_what_the_sandbox_understands(world):
    for promql in ("", "node_load1", "rate(up[5m])", 'up{a=~"(x+)+"}', "up{a}", "sum(up)/sum(up)"):
        with pytest.raises(
            NoData, match=r"^The sandbox understands only .*sandbox_cpu.*max\(\)\.$"
        ):
            query(world, promql)
