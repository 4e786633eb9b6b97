import json
import re
from html import unescape

import pytest
from django.core.cache import cache
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from django.utils.html import strip_tags

from dashboard.presenters import overview, stack_list
from orchestrator.models import CredentialCheck, Project, Stack
from orchestrator.models.fields import SEALED_PREFIX
from tests.support.heat import Heat
from tests.support.sockets import watching
from tests.support.troubles import NOTHING, SERVER, WORST_FIRST, cause_troubles
from tests.support.world import hot


def texts(pattern, html):
    found = re.findall(pattern, html, re.S)
    return [" ".join(unescape(strip_tags(it)).split()) for it in found]


def troubles(client):
    return texts(r'<li id="trouble-.*?</li>', client.get("/").text)


def listed(client, world, query=""):
    html = client.get(f"/projects/{world.project.id}/?{query}").text
    return texts(r'<a class="name".*?</a>', html)


def found(client, text):
    return texts(r"<li>.*?</li>", client.get("/search/", {"q": text}).text)


@pytest.fixture
def troubled(world, monkeypatch):
    monkeypatch.setattr(timezone, "now", lambda: world.time)
    heat = Heat(world, name="meg")

    def ask(method, path, body=None):
        text = json.dumps(body) if body else ""
        answer = heat.client.generic(method, path, text, "application/json")
        assert answer.status_code < 300, answer.content
        return answer.json() if answer.content else None

    for name in ("blog", "Wiki"):
        heat.create("resources: {}", name, tags="docs")
    cause_troubles(ask, f"{heat.prefix}/stacks", lambda _: world.settle())
    world.wait(120)
    world.scan_due_stacks()
    return heat


def test_the_overview_puts_the_worst_first_and_offers_what_helps(
    world, troubled, member, sign_in, monkeypatch
):
    for shown, (name, parts) in zip(troubles(member), WORST_FIRST.items(), strict=True):
        assert [it for it in (name, *parts) if it not in shown] == [], shown
    home = member.get("/").text
    assert "6 of 8 stacks need attention" in home
    assert "Create, by meg, 2 minutes ago" in texts(r'<li id="command-.*?</li>', home)[0]
    for address in re.findall(r'formaction="(.*?)"', home):
        assert member.post(address, follow=True).request["PATH_INFO"].endswith("/plan/")
    assert all(it.endswith("See why") for it in troubles(sign_in("reader", "rob")))

    outsider = sign_in(None, "eve")
    Project.objects.create(name="other").memberships.create(
        user_id=outsider.session["_auth_user_id"]
    )
    assert troubles(outsider) == found(outsider, "billing") == []

    monkeypatch.setattr(overview, "TROUBLES_SHOWN", 2)
    assert (
        "See all in demo (6)." in texts('<p class="note">These are.*?</p>', member.get("/").text)[0]
    )

    world.wait(3600)  # nothing has asked the group to grow since
    assert "shop" not in listed(member, world, "show=attention")
    assert listed(member, world, "show=at_maximum") == []
    assert "shop" in listed(member, world, "show=well")


def test_the_list_sorts_filters_and_pages_by_its_address(world, troubled, member, monkeypatch):
    def names(query):
        return listed(member, world, query)

    assert names("") == [*WORST_FIRST, "Wiki", "blog"]
    assert names("sort=-name")[:2] == ["Wiki", "shop"]
    assert names("sort=-changed")[0] in ("database", "checkout")
    assert names("show=well&sort=name") == names("tag=docs&sort=name") == ["blog", "Wiki"]
    assert names("show=rolled_back") == names("search=PROD+check") == ["checkout"]
    assert names("show=at_maximum") == names("search=web+servers") == ["shop"]
    assert names("show=in_progress") == ["database"]
    assert names("search=%25") == names("tag=doc") == []
    page = member.get(f"/projects/{world.project.id}/").text
    assert texts(r'<td class="groups">(.*?)</td>', page)[5] == "web 1 of at most 1worker 2"
    for wrong in ("sort=parameters", "show=red", "search=%00"):
        assert (
            "The address has a wrong" in member.get(f"/projects/{world.project.id}/?{wrong}").text
        )

    def queries():
        with CaptureQueriesContext(connection) as made:
            names("")
        return len(made)

    with_all = queries()
    monkeypatch.setattr(stack_list, "STACKS_SHOWN", 3)
    assert queries() == with_all
    assert names("page=2") == ["checkout", "reports", "shop"]
    assert names("page=9") == ["Wiki", "blog"]
    with watching(member, f"/live/projects/{world.project.id}/?show=well") as socket:
        assert texts(r'<a class="name".*?</a>', json.loads(socket.hear())["stack_list"]) == [
            "Wiki",
            "blog",
        ]


def test_the_overview_leads_to_an_example_then_says_all_is_well_and_shows_quotas(world, member):
    assert "data-empty" in member.get("/").text
    world.cloud.set(max_instances=1, max_cores=-1)
    shop = world.create(SERVER)
    assert "Nothing needs attention" in member.get("/").text

    check = CredentialCheck.objects.create(project=world.project, state="refused", message="Gone.")
    assert texts('<li id="cloud-.*?</li>', member.get("/").text) == [
        "Revoked or wrong demo Gone. Tell an administrator"
    ]
    check.delete()

    cache.clear()
    quotas = texts("<dt>.*?</dd>", member.get(f"/projects/{world.project.id}/quotas/").text)
    assert quotas[0] == "Servers full 1 of 1"
    assert "Routers 1 of 10" in quotas
    assert not any("Cores" in it for it in quotas)

    shop.mark("server", unhealthy=True)
    shop.suspend()
    world.settle()
    assert troubles(member)[0].endswith("See why")  # a suspended stack takes no repair
    shop.delete()
    world.settle()
    assert "data-empty" in member.get("/").text


def test_one_search_finds_names_ids_addresses_and_tags_and_no_secret(world, member):
    template = hot("""
        parameters: {name: {type: string, hidden: true, default: project-nightjar}}
        resources:
          web:
            type: OS::Heat::ResourceGroup
            properties:
              resource_def:
                type: OS::Nova::Server
                properties: {image: cirros, flavor: m1.tiny, name: {get_param: name}}
          door: {type: OS::Neutron::FloatingIP, properties: {floating_network: public}}
    """)
    shop = world.create(template)
    world.create(NOTHING, name="web-shop")
    Stack.objects.get(name="web-shop").tags.create(name="<b>team</b>")
    server = shop["web/0"]
    assert type(server).objects.filter(id=server.id, attributes__startswith=SEALED_PREFIX)

    address = server.attributes["first_address"]
    assert found(member, address)[0] == f"shop > web > 0 OS::Nova::Server in demo · {address}"
    assert found(member, server.physical_id[:8].upper())[0].startswith("shop > web > 0")
    assert "door" in found(member, shop["door"].attributes["floating_ip_address"])[0]
    assert found(member, shop.id) == [f"shop Stack in demo · {shop.id}"]
    assert found(member, "<b>") == ["web-shop Stack in demo · <b>team</b>"]
    assert [it.split(" in ")[0] for it in found(member, " web ")][:2] == [
        "shop > web OS::Heat::ResourceGroup",
        "web-shop Stack",
    ]
    assert found(member, "nightjar") == found(member, "%") == found(member, "\0") == []

    shop.delete()
    world.settle()
    assert found(member, address) == []
