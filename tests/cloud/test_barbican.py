import re
from base64 import b64encode
from uuid import uuid4

import pytest

from orchestrator.language.problems import TemplateError
from orchestrator.language.values import masked, reveal
from orchestrator.models import Event
from orchestrator.sandbox.barbican import service
from orchestrator.sandbox.dispatch import answer

from ..support.stories import template
from ..support.world import hot
from .test_aodh import signed_in

pytestmark = pytest.mark.needs("key-manager")

SECRET = "it: {type: OS::Barbican::Secret, properties: {payload: correct-horse}}"
ORDERS = """
    key: {type: OS::Barbican::Order, properties: {type: key, algorithm: aes, bit_length: 256}}
    pair:
      type: OS::Barbican::Order
      properties: {type: asymmetric, algorithm: rsa, bit_length: 2048, pass_phrase: correct-horse}
"""
THEIRS = hot("""
    parameters:
      ref: {type: string, constraints: [{custom_constraint: barbican.secret}]}
    resources:
      it: {type: OS::Barbican::Secret, external_id: {get_param: ref}}
      box:
        type: OS::Barbican::GenericContainer
        properties: {secrets: [{name: db, ref: {get_param: ref}}]}
""")
BINARY = {"payload_content_type": "application/octet-stream", "payload_content_encoding": "base64"}


def shown_to_users(stack):
    rows = [masked([it.properties, it.attributes]) for it in stack.row.resources.all()]
    client = signed_in(stack.world, "member")
    pages = [
        client.get(f"/stacks/{stack.id}/resources/{it.id}/") for it in stack.row.resources.all()
    ]
    assert {it.status_code for it in pages} == {200}
    return str([rows, [it.text for it in pages], list(Event.objects.values())])


@pytest.mark.sample
def test_a_payload_is_read_back_but_never_shown(world):
    stack = world.create(template(world, SECRET))
    assert reveal(stack["it"].attributes["decrypted_payload"]) == "correct-horse"
    key = b64encode(bytes(range(250, 256)) * 2).decode()
    changed = template(world, SECRET, it={"payload": key, **BINARY})

    (change,) = stack.plan(changed).changes
    planned = str([change, change.planned.desired.properties])
    assert ("payload" in planned, "correct-horse" in planned, key in planned) == (
        True,
        False,
        False,
    )
    stack.update(changed)

    assert reveal(stack["it"].attributes["decrypted_payload"]) == key, stack.reason
    assert not re.search(f"correct-horse|{re.escape(key)}", shown_to_users(stack))


def test_another_stack_uses_a_secret_by_its_reference(world):
    with pytest.raises(TemplateError, match="names no barbican secret"):
        world.create(THEIRS, ref=f"https://kms.example/v1/secrets/{uuid4()}")
    ref = world.create(template(world, SECRET), name="theirs")["it"].physical_id

    stack = world.create(THEIRS, ref=ref)

    assert stack["box"].attributes["secret_refs"] == {"db": ref}, stack.reason
    assert reveal(stack["it"].attributes["decrypted_payload"]) == "correct-horse"


def test_an_order_yields_keys_that_go_with_it(world):
    stack = world.create(template(world, ORDERS))
    barbican, pair = world.api.service("key_manager"), stack["pair"].attributes
    made = [stack["key"].attributes["secret_ref"], pair["container_ref"]]
    held = barbican.get(made[1].partition("/v1")[2])["secret_refs"]
    assert pair["public_key"].startswith("-----BEGIN PUBLIC KEY-----")
    assert reveal(pair["private_key"]).startswith("-----BEGIN ENCRYPTED PRIVATE KEY-----")
    assert not re.search("correct-horse|PRIVATE KEY", shown_to_users(stack))

    stack.delete()
    world.settle()

    references = [*made, *(it["secret_ref"] for it in held)]
    assert [barbican.get_if_present(it.partition("/v1")[2]) for it in references] == [None] * 5


def test_an_order_that_barbican_cannot_fill_fails_in_its_words(world):
    stack = world.create(
        template(world, ORDERS.split("    pair:", maxsplit=1)[0], key={"algorithm": "rot13"})
    )

    assert "supported plugin not found" in stack["key"].reason


@pytest.mark.needs("sandbox")
def test_a_reader_of_the_sandbox_gets_no_payload(world):
    path = world.create(template(world, SECRET))["it"].physical_id.partition("key-manager")[2]

    def get(path):
        return answer(
            service, world.project.id, world.time, "GET", path, "", None, may_change=False
        )

    assert (get(f"{path}/payload")[0], get(path)[0]) == (403, 200)
    assert "payload" not in get(path)[1]
