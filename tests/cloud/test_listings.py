"""What shared listings rely on in a cloud: paging, `changes-since`, and answers that hold still."""

from django.utils import timezone

from orchestrator.cloud import listings
from orchestrator.resources.neutron.base import PORTS_OF_DEVICES
from orchestrator.resources.nova.machine import SERVERS

from ..support.world import hot

TWO_SERVERS = hot("""
    parameters: {image: {type: string}, flavor: {type: string}, network: {type: string}}
    resources:
      kept: &server
        type: OS::Nova::Server
        properties:
          image: {get_param: image}
          flavor: {get_param: flavor}
          networks: [{network: {get_param: network}}]
      deleted: *server
""")


def test_a_listing_changes_only_for_the_server_that_is_deleted(world, monkeypatch):
    monkeypatch.setattr(listings, "PAGE", 1)
    stack = world.create(
        TWO_SERVERS, **{it: world.names[it] for it in ("image", "flavor", "network")}
    )
    kept, deleted = stack["kept"].physical_id, stack["deleted"].physical_id
    now = timezone.now if world.cloud.is_real else world.runtime.now  # the cloud's own clock
    servers, ports = (listings.Listing(it, now) for it in (SERVERS, PORTS_OF_DEVICES))
    for listing in (servers, ports):
        assert listing.read_all(world.api, stacks=10)
        assert all(map(listing.digest, (kept, deleted)))
    before = servers.digest(kept), ports.digest(kept)

    world.api.compute.delete(f"/servers/{deleted}")
    world.eventually(lambda: servers.read_changes(world.api) or not servers.digest(deleted))

    for listing in (servers, ports):
        listing.read_all(world.api, stacks=10)
    assert (servers.digest(kept), ports.digest(kept)) == before
