import json

import pytest
from django.db import transaction

from orchestrator.models import Project
from orchestrator.sandbox.glance import IMAGES
from orchestrator.sandbox.neutron.networks import PRIVATE_NETWORK
from tests.support.identity import add_user, client_with, corruptions, token_for

NOVA, NEUTRON, GLANCE = "/sandbox/compute/v2.1", "/sandbox/network/v2.0", "/sandbox/image/v2"
CIRROS, DEBIAN = IMAGES
SERVER = {"name": "mine", "flavorRef": "1", "imageRef": CIRROS, "networks": "none"}


def signed_in(project, role="member", name="ada"):
    return client_with(token_for(add_user(project, role, name), project))


@pytest.fixture
def api(world):
    return signed_in(world.project)


def send(client, method, path, body):
    return client.generic(method, path, json.dumps(body), "application/json")


def servers(client, **query):
    return client.get(f"{NOVA}/servers/detail", query).json()["servers"]


def test_a_member_sees_what_a_stack_made_and_can_change_it(world, api):
    world.create("suspend.yaml")
    first, second = servers(api)
    ports = api.get(f"{NEUTRON}/ports", {"device_id": first["id"]}).json()["ports"]
    assert [it["status"] for it in (first, second, *ports)] == ["ACTIVE"] * 3

    suspended = send(api, "POST", f"{NOVA}/servers/{first['id']}/action", {"suspend": None})
    deleted = api.delete(f"{NOVA}/servers/{second['id']}")
    world.wait(5)

    assert (suspended.status_code, deleted.status_code) == (202, 204)
    assert world.cloud.statuses == ["SUSPENDED"]


def test_listings_take_the_filters_and_pages_that_clients_send(world, api):
    world.create("suspend.yaml")
    first, second = servers(api)

    assert servers(api, name=second["name"], status="active") == [second]
    assert servers(api, limit=1) == [first]
    assert servers(api, marker=first["id"]) == [second]
    assert servers(api, flavor=5) == servers(api, image=DEBIAN) == []
    assert api.get(f"{GLANCE}/images?id=in:{DEBIAN},gone").json()["images"] == [IMAGES[DEBIAN]]
    for query in ("limit=-1", "marker=gone", "name=%00"):
        assert api.get(f"{NOVA}/servers?{query}").json()["badRequest"]["code"] == 400


def test_a_reader_only_looks_and_nobody_else_gets_that_far(world, client):
    world.create("suspend.yaml")
    reader = signed_in(world.project, "reader")
    neighbour = signed_in(Project.objects.create(name="next door"), name="grace")
    real = signed_in(Project.objects.create(name="real", cloud={"auth": {}}), name="alan")
    path = f"{NOVA}/servers/{servers(reader)[0]['id']}"
    everyone = (reader, neighbour, real, client)

    assert [it.get(path).status_code for it in everyone] == [200, 404, 403, 401]
    assert [it.delete(path).status_code for it in everyone] == [403, 404, 403, 401]
    assert client.get(NOVA).json()["version"]["links"][0]["href"] == f"http://testserver{NOVA}/"
    assert reader.get("/sandbox/volume/v3").status_code == 404


def test_a_boot_that_is_refused_halfway_leaves_nothing(world, api):
    body = {"server": SERVER | {"networks": [{"uuid": PRIVATE_NETWORK}, {}]}}

    answer = send(api, "POST", f"{NOVA}/servers", body)

    assert "needs a 'uuid' or a 'port'" in answer.json()["badRequest"]["message"]
    assert servers(api) == []
    assert len(api.get(f"{NEUTRON}/ports").json()["ports"]) == 1  # the router's


def test_junk_is_refused_in_the_services_own_shape(api):
    def create_port(body):
        return api.post(f"{NEUTRON}/ports", body, content_type="application/json")

    for junk in ("", "{", r'{"port": {"network_id": "\ud800"}}', '{"port": NaN}'):
        assert create_port(junk).json()["NeutronError"]["type"] == "HTTPBadRequest"
    assert send(api, "POST", f"{NOVA}/servers", " " * 200_000).json()["overLimit"]["code"] == 413


@pytest.mark.slow
def test_no_wrong_part_of_a_body_is_a_server_error_then_or_later(world, api):
    port = {
        "name": "mine",
        "fixed_ips": [{"ip_address": "10.0.0.9"}],
        "security_groups": [],
        "allowed_address_pairs": [{"ip_address": "10.0.0.10"}],
    }
    fixed = {"network_id": PRIVATE_NETWORK, "mac_address": "fa:16:3e:ff:00:01"}
    boot = SERVER | {
        "networks": [{"uuid": PRIVATE_NETWORK, "fixed_ip": "10.0.0.9"}],
        "security_groups": [{"name": "default"}],
        "tags": ["a"],
        "metadata": {"a": "b"},
    }
    group = {"name": "mine", "policy": "anti-affinity", "rules": {"max_server_per_host": 2}}
    nic = {"net_id": PRIVATE_NETWORK, "fixed_ips": [{"ip_address": "10.0.0.9"}]}
    made = send(api, "POST", f"{NOVA}/servers", {"server": SERVER}).json()["server"]
    spare = send(api, "POST", f"{NEUTRON}/ports", {"port": {"network_id": PRIVATE_NETWORK}})
    server = f"{NOVA}/servers/{made['id']}"
    world.wait(5)
    assert servers(api)[0]["status"] == "ACTIVE"

    def status_of(method, path, body):
        with transaction.atomic("sandbox"):
            status = send(api, method, path, body).status_code
            if status < 300:  # the engine reads what users wrote
                assert servers(api, tags="none") == []
            transaction.set_rollback(True, "sandbox")
        return status

    for method, path, good in [
        ("POST", f"{NOVA}/servers", {"server": boot, "os:scheduler_hints": {}}),
        ("PUT", server, {"server": {"name": "other"}}),
        ("PUT", f"{server}/metadata", {"metadata": {"a": "b"}}),
        ("PUT", f"{server}/tags", {"tags": ["a"]}),
        ("POST", f"{server}/action", {"rebuild": {"imageRef": DEBIAN}}),
        ("POST", f"{server}/action", {"resize": {"flavorRef": "2"}}),
        ("POST", f"{server}/os-interface", {"interfaceAttachment": nic}),
        ("POST", f"{NOVA}/os-server-groups", {"server_group": group}),
        ("POST", f"{NEUTRON}/ports", {"port": port | fixed}),
        ("PUT", f"{NEUTRON}/ports/{spare.json()['port']['id']}", {"port": port}),
    ]:
        assert status_of(method, path, good) < 300
        assert max(status_of(method, path, it) for it in corruptions(good)) < 500

    api.delete(server)
    api.delete(f"{NEUTRON}/ports/{spare.json()['port']['id']}")
    world.wait(5)


def test_a_reader_sees_a_container_but_not_its_keys(world, api):
    path, given = "/sandbox/object-store/photos", {"Temp-URL-Key": "hush", "Colour": "red"}
    reader = signed_in(world.project, "reader", "bob")
    headers = {f"X-Container-Meta-{key}": value for key, value in given.items()}

    assert reader.put(path, headers=headers).status_code == 403
    assert api.put(path, headers=headers).status_code == 201

    assert api.head(path)["X-Container-Meta-Temp-URL-Key"] == "hush"
    assert reader.head(path)["X-Container-Meta-Colour"] == "red"
    assert "hush" not in str(reader.head(path).headers)


def test_only_an_administrator_sets_quotas(world, api):
    user = add_user(world.project, "member", "root")
    user.is_superuser = True
    user.save()
    admin = client_with(token_for(user, world.project))
    nova, neutron = (
        f"{it}/{world.project.id}" for it in (f"{NOVA}/os-quota-sets", f"{NEUTRON}/quotas")
    )

    def boot():
        return send(api, "POST", f"{NOVA}/servers", {"server": SERVER}).status_code

    def set_quotas(client, path=nova, **quotas):
        return send(client, "PUT", path, {"quota_set": quotas, "quota": quotas}).status_code

    assert (set_quotas(api, instances=0), boot()) == (403, 202)
    assert (set_quotas(admin, instances=0, force=True), boot()) == (200, 403)
    assert (set_quotas(admin, instances=-1, cores="500", key_pairs=-1), boot()) == (200, 202)
    assert api.get(nova).json()["quota_set"]["cores"] == 500
    assert set_quotas(admin, neutron, port=1) == 200
    port = send(api, "POST", f"{NEUTRON}/ports", {"port": {"network_id": PRIVATE_NETWORK}})
    assert port.json()["NeutronError"]["type"] == "OverQuota"
    for refused in ({"cores": -2}, {"cores": 2**40}, {"cores": None}, {"key_pairs": 3}):
        assert set_quotas(admin, **refused) == 400
    assert set_quotas(admin, f"{NOVA}/os-quota-sets/another", cores=1) == 403
    assert api.get(nova).json()["quota_set"]["cores"] == 500
    for server in servers(api):
        api.delete(f"{NOVA}/servers/{server['id']}")
    world.wait(5)
