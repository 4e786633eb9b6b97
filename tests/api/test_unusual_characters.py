"""What SQLite stores and finds without a murmur, PostgreSQL must too."""

from django.test import Client

from orchestrator.models import Command
from tests.support.heat import Heat
from tests.support.identity import add_user


def test_a_nul_and_a_long_name_stop_nothing_and_maps_keep_their_order(world):
    heat = Heat(world, name="a" * 300)
    stack = heat.create(r"""
        description: "a\0b"
        parameters: {zebra: {type: json, default: {zzz: 1, a: 2}}, a: {type: number, default: 1}}
        resources:
          server:
            type: OS::Nova::Server
            properties: {image: cirros, flavor: m1.tiny, metadata: {nul: "\0", text: '\u0000'}}
        outputs: {zebra: {value: {get_param: zebra}}, a: {value: "a\0b"}}
    """)

    shown, outputs = heat.show(stack), heat.outputs(stack)
    assert shown["stack_status"] == "CREATE_COMPLETE"
    assert shown["description"] in ("a\0b", "a\N{REPLACEMENT CHARACTER}b")
    assert Command.objects.get().author == "a" * 300
    assert list(shown["parameters"])[-2:] == list(outputs) == ["zebra", "a"]
    assert (list(outputs["zebra"]), outputs["a"]) == (["zzz", "a"], "a\0b")
    (server,) = world.api.compute.list("/servers/detail", "servers")
    assert server["metadata"]["text"] == r"\u0000"


def test_a_nul_in_an_address_finds_nothing(world):
    browser = Client()
    browser.force_login(add_user(world.project))

    assert browser.get("/projects/a%00b/").status_code == 404
