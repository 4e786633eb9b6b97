import pytest

from orchestrator.sandbox.nova.server_faults import server_faults
from orchestrator.sandbox.tenants import open_tenant


@pytest.fixture
def meddle(world):
    """Does to a resource's server what the Sandbox page's buttons do."""

    def meddle(row, *verbs):
        for verb in verbs:
            with open_tenant(world.project.id, world.time) as tenant:
                server = tenant.servers.get(uuid=row.physical_id)
                server_faults(server)[verb](server, world.time)
            world.wait(1)

    return meddle
