"""Only a service's own answer is believed."""

import pytest

from orchestrator.cloud.errors import NotFound, TemporaryError

from ..support.proxy import LOST_ROUTE
from ..support.stories import template

pytestmark = pytest.mark.needs("sandbox")

NO_ROUTE = "The resource could not be found."
ELSEWHERE = "https://login.invalid/"
WRONG = {
    "html 404": LOST_ROUTE,
    "404 that repeats the path": lambda it, _: (404, f"<p>{it.path_url} was not found here.</p>"),
    "text 404": (404, "404 page not found"),
    "empty 404": (404, ""),
    "gateway's 404": (404, {"message": "no Route matched with those values"}),
    "framework's 404": (404, {"message": f"{NO_ROUTE}<br />", "code": "404", "title": "Not Found"}),
    "Nova's lost route": (404, {"itemNotFound": {"code": 404, "message": NO_ROUTE}}),
    "Neutron's lost route": (404, {"NeutronError": {"type": "HTTPNotFound", "message": NO_ROUTE}}),
    "404 about another object": (404, {"itemNotFound": {"message": "Flavor 3 is not found."}}),
    "lost version": (300, {"choices": [{"id": "v2.1"}]}),
    "login page": (200, "<html>Sign in</html>"),
    "redirect": (302, "", {"Location": ELSEWHERE}),
    "empty 200": (200, ""),
    "empty 204": (204, ""),
    "empty map": (200, {}),
    "health check": (200, {"status": "ok"}),
}
EVERY_SERVICE = """
    server:
      type: OS::Nova::Server
      properties: {image: cirros, flavor: m1.tiny, networks: [{network: private}]}
    group: {type: OS::Nova::ServerGroup}
    volume: {type: OS::Cinder::Volume, properties: {size: 1}}
    port: {type: OS::Neutron::Port, properties: {network: private}}
    ip: {type: OS::Neutron::FloatingIP, properties: {floating_network: public}}
    container: {type: OS::Swift::Container}
    zone: {type: OS::Designate::Zone, properties: {name: shop.example., email: a@shop.example}}
    alarm: {type: OS::Aodh::PrometheusAlarm, properties: {query: load, threshold: 4}}
    balancer: {type: OS::Octavia::LoadBalancer, properties: {vip_subnet: private-subnet}}
    database: {type: OS::Trove::Instance, properties: {flavor: m1.tiny, size: 1}}
    image:
      type: OS::Glance::WebImage
      properties: {location: "https://images.invalid/a", disk_format: raw, container_format: bare}
"""
SERVER = EVERY_SERVICE.partition("    group:")[0]
ANY_SERVICE = r" /(?!identity)"


@pytest.mark.parametrize("wrong", WRONG)
def test_nothing_is_taken_for_missing_or_deleted_while_a_proxy_answers(world, proxy, wrong):
    stack = world.create(template(world, EVERY_SERVICE))
    made = len(world.cloud.marked)
    proxy.answer(ANY_SERVICE, WRONG[wrong])

    stack.scan()
    assert [it.name for it in stack.row.resources.all() if it.drift] == []
    stack.delete()
    world.wait(5)
    assert {it.status for it in stack.row.resources.all()} == {"DELETE_IN_PROGRESS"}
    assert (len(world.cloud.marked), ELSEWHERE in proxy.heard) == (made, False)

    proxy.heal()
    world.settle()
    assert (stack.status, world.cloud.marked) == ("DELETE_COMPLETE", [])


@pytest.mark.parametrize("wrong", WRONG)
def test_a_lookup_that_a_proxy_answers_finds_nothing_out(world, proxy, wrong):
    network = world.api.id_of("network", "private")
    proxy.answer(f"GET /network/networks/{network}", WRONG[wrong])
    proxy.answer("GET /image/images[?]", WRONG[wrong])

    for kind, name in (("network", network), ("image", "cirros")):
        with pytest.raises(TemporaryError):
            world.api.find(kind, name)


def test_a_name_that_leads_to_no_route_is_still_looked_up(world):
    named = "it: {type: OS::Neutron::Net, properties: {name: eu/west.1}}"
    stack = world.create(template(world, named))

    assert world.api.id_of("network", "eu/west.1") == stack["it"].physical_id
    with pytest.raises(NotFound):
        world.api.find("network", "eu/west.2")


@pytest.mark.parametrize("wrong", ["html 404", "gateway's 404", "login page", "health check"])
@pytest.mark.parametrize(
    "where", [" /identity", r" /(compute|image)(/v[\d.]+)?/?$", "POST /compute"]
)
def test_a_create_outlasts_a_proxy_at_sign_in_at_discovery_and_at_its_request(
    world, proxy, wrong, where
):
    proxy.answer(where, WRONG[wrong])
    stack = world.start(f"heat_template_version: 2021-04-16\nresources:{SERVER}")
    world.wait(5)
    proxy.heal()
    world.settle()

    assert (stack.status, world.cloud.statuses) == ("CREATE_COMPLETE", ["ACTIVE"]), stack.reason


def test_glances_own_404_is_believed_in_any_form(world, proxy):
    stack = world.create(template(world, "    image:" + EVERY_SERVICE.partition("\n    image:")[2]))
    world.api.image.delete(f"/images/{(image := stack['image'].physical_id)}")
    page = f"<html><body><h1>404 Not Found</h1>No image found with ID {image}<br /></body></html>"
    proxy.answer(f"/images/{image}", (404, page))

    stack.check()

    assert stack["image"].reason == "It no longer exists in the cloud."


@pytest.mark.parametrize(
    ("status", "headers"),
    [
        (429, {"Retry-After": "90"}),
        (413, {"Retry-After": "90"}),
        (
            503,
            {
                "Date": "Tue, 01 Jan 2030 10:00:00 GMT",
                "Retry-After": "Tue, 01 Jan 2030 10:01:30 GMT",
            },
        ),
    ],
)
def test_a_cloud_that_asks_for_a_pause_gets_it(world, proxy, status, headers):
    proxy.answer("POST /network/networks", (status, "Slow down", headers))
    stack = world.start(template(world, "it: {type: OS::Neutron::Net}"))
    world.wait(1)
    proxy.heal()
    proxy.heard.clear()

    world.wait(88)
    assert proxy.heard == []
    world.settle()
    assert stack.status == "CREATE_COMPLETE"


def test_a_request_that_timed_out_is_tried_again_and_makes_one_object(world):
    world.cloud.fail("POST /compute/servers", 408, lands=True)

    stack = world.create(template(world, SERVER))

    assert (stack.status, world.cloud.statuses) == ("CREATE_COMPLETE", ["ACTIVE"])


def test_a_full_quota_is_no_reason_to_try_again(world, proxy):
    refusal = {"overLimit": {"code": 413, "message": "VolumeLimitExceeded", "retryAfter": "0"}}
    proxy.answer("POST /block-storage/volumes", (413, refusal, {"Retry-After": "0"}))

    stack = world.create(template(world, "it: {type: OS::Cinder::Volume, properties: {size: 1}}"))

    assert stack["it"].reason == "VolumeLimitExceeded"


def test_aodh_is_called_under_its_prefix_which_it_does_not_know(world, proxy):
    link = {"rel": "self", "href": "http://sandbox.invalid/v2"}
    versions = {"values": [{"id": "v2", "status": "stable", "links": [link]}]}
    proxy.answer("GET /alarming/?$", (200, {"versions": versions}))
    proxy.answer(" /alarms", LOST_ROUTE)
    alarm = "it: {type: OS::Aodh::PrometheusAlarm, properties: {query: load, threshold: 4}}"

    assert world.create(template(world, alarm)).status == "CREATE_COMPLETE"
