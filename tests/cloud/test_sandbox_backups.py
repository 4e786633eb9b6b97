"""The sandbox answers as Cinder's backup API does."""

import pytest

from orchestrator.cloud.errors import CloudError
from tests.support.templates import of, ref, server, template, volume


@pytest.mark.needs("sandbox")
def test_backups_are_refused_and_listed_as_in_cinder(world):
    mount = of("Cinder::VolumeAttachment", volume_id=ref("used"), instance_uuid=ref("vm"))
    stack = world.create(template(vm=server(), used=volume(size=2), mount=mount, free=volume()))
    cinder, used, free = world.api.volume, stack["used"].physical_id, stack["free"].physical_id

    def back_up(**fields):
        return cinder.post("/backups", {"backup": {"volume_id": used, **fields}})["backup"]["id"]

    def restore(onto):
        cinder.post(f"/backups/{backup}/restore", {"restore": {"volume_id": onto}})

    def listed(**query):
        return [it["id"] for it in cinder.list("/backups", "backups", **query)]

    with pytest.raises(CloudError, match="must use the force flag"):
        back_up()
    backup = back_up(force=True, name="monday")
    with pytest.raises(CloudError, match='current status is "backing-up"'):
        back_up(force=True)
    with pytest.raises(CloudError, match="must be available or error"):
        cinder.delete(f"/backups/{backup}")
    world.wait(5)
    assert listed(volume_id=used, status="available", name="monday") == [backup]
    assert (listed(volume_id=free), world.cloud.volumes[used]["status"]) == ([], "in-use")
    with pytest.raises(CloudError, match="restored to must be available"):
        restore(used)
    with pytest.raises(CloudError, match="too small"):
        restore(free)
    cinder.delete(f"/backups/{backup}")
    world.wait(5)
    assert listed() == []
