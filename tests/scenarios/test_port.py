import pytest

from orchestrator.resources.neutron.port import Port

OTHER_MAC = "00-B0-D0-86-BB-F1"


def ports(world):
    listed = world.api.network.list("/ports", "ports", name="fixed-mac")
    return [{key: it[key] for key in ("id", "mac_address", "fixed_ips")} for it in listed]


def raising(message):
    def step(*_):
        raise RuntimeError(message)

    return step


@pytest.fixture
def stack(world):
    return world.create("port.yaml", network=world.names["network"])


def test_a_replacement_that_fails_on_the_mac_leaves_the_old_port_whole(stack, world):
    (original,) = ports(world)

    stack.update()

    assert stack.status == "UPDATE_FAILED"
    assert "The mac address 00:b0:d0:86:bb:e7 is in use" in stack.reason
    assert ports(world) == [original]
    assert original["fixed_ips"] != []
    assert (stack["port"].physical_id, stack["port"].status) == (original["id"], "CREATE_COMPLETE")


@pytest.mark.long
def test_the_next_update_prepares_only_the_port_that_exists(stack, world, monkeypatch):
    (original,) = ports(world)
    stack.update()
    released, release = [], Port.release
    monkeypatch.setattr(Port, "release", lambda me, it: released.append(it.id) or release(me, it))

    stack.update(mac=OTHER_MAC)

    assert stack.status == "UPDATE_COMPLETE"
    assert released == [original["id"]]
    assert [port["mac_address"] for port in ports(world)] == ["00:b0:d0:86:bb:f1"]


@pytest.mark.long
def test_an_exception_while_preparing_fails_the_port_and_the_stack(stack, world, monkeypatch):
    (original,) = ports(world)
    monkeypatch.setattr(Port, "release", raising("prepare broke"))

    stack.update(mac=OTHER_MAC)

    assert (stack.status, stack.reason) == ("UPDATE_FAILED", "port: RuntimeError: prepare broke")
    assert [it.name for it in stack.events(state="FAILED")] == ["port", "shop"]
    assert ports(world) == [original]


@pytest.mark.long
def test_an_exception_while_restoring_fails_them_too_and_can_be_mended(stack, world, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Port, "restore", raising("restore broke"))
        stack.update()

    assert stack.status == stack["port"].status == "UPDATE_FAILED"
    assert "is in use" in stack.reason
    assert "restore broke" in stack.reason
    assert "restore broke" in stack["port"].reason

    stack.update(mac=OTHER_MAC)
    assert stack.status == "UPDATE_COMPLETE"
    assert len(ports(world)) == 1
