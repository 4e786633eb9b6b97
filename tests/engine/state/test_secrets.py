import json

from django.db import connection

from dashboard.live import feed
from orchestrator.language.values import MASK
from orchestrator.sandbox.models import Record
from tests.support.heat import Heat
from tests.support.identity import add_user
from tests.support.world import hot

PASSWORD = "correct-horse-battery"
CHILD = hot("""
    parameters:
      line: {type: string}
    resources:
      vm:
        type: OS::Nova::Server
        properties: {image: cirros, flavor: m1.tiny, name: {get_param: line}}
    outputs:
      name: {value: {get_attr: [vm, name]}}
""")
PARENT = hot("""
    parameters:
      password: {type: string, hidden: true}
    resources:
      key: {type: OS::Heat::RandomString}
      child:
        type: child.yaml
        properties:
          line: {str_replace: {template: pw-X, params: {X: {get_param: password}}}}
    outputs:
      name: {value: {get_attr: [child, name]}}
      key: {value: {get_resource: key}}
""")


def everything_stored_or_shown(stack):
    stored = []
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT * FROM {table}")
            stored += map(str, cursor.fetchall())
    shown = feed.changes(stack.id, None, feed.sequence(stack.id))
    return "\n".join([*stored, json.dumps(shown)])


def test_a_clouds_error_that_quotes_a_secret_is_masked(world, caplog):
    child = CHILD.replace("image: cirros", "image: {get_param: line}")

    world.cloud.fail("GET /image", 503, times=100)  # or the plan would refuse it
    stack = world.start(PARENT, files={"child.yaml": child}, password=PASSWORD)
    world.cloud.heal()
    world.settle()

    assert stack.reason == "child > vm: The cloud has no image '******'."
    assert PASSWORD not in everything_stored_or_shown(stack) + caplog.text


def test_hiding_a_parameter_later_hides_what_was_made_from_it(world):
    files = {"child.yaml": CHILD}
    stack = world.create(PARENT.replace("true", "false"), files=files, password=PASSWORD)

    stack.update(PARENT)

    assert PASSWORD not in everything_stored_or_shown(stack)


def test_a_secret_used_as_a_name_is_not_quoted(world):
    stack = world.create(
        hot("""
        resources: {key: {type: OS::Heat::RandomString}}
        outputs: {odd: {value: {get_attr: [key, {get_resource: key}]}}}
        """)
    )

    assert "has no attribute '******'" in stack.row.outputs["odd"]["error"]


NAMED_IN_SECRET = hot("""
    parameters:
      word: {type: string, hidden: true}
      network: {type: string, hidden: true}
    resources:
      pair: {type: OS::Nova::KeyPair, properties: {name: {get_param: word}}}
      box: {type: OS::Swift::Container, properties: {name: {get_param: word}}}
      net: {type: OS::Neutron::Net, external_id: {get_param: network}}
      vm:
        type: OS::Nova::Server
        properties:
          image: cirros
          flavor: m1.tiny
          key_name: {get_resource: pair}
          networks: [{network: {get_resource: net}}]
    outputs:
      ids: {value: [get_resource: pair, get_resource: box, get_resource: net]}
""")


def test_an_id_that_is_a_secret_is_encrypted_and_masked_and_still_works(world):
    network = world.api.id_of("network", "private")
    stack = world.create(NAMED_IN_SECRET, word=PASSWORD, network=network)
    assert stack.outputs["ids"] == [PASSWORD, PASSWORD, network]
    assert stack.plan().changes == []
    listed = Heat(world).resources(f"/stacks/shop/{stack.id}", with_detail=False)
    plan = repr(stack.plan(word="another-secret").changes)

    stack.update(word="another-secret")
    assert stack.status == "UPDATE_COMPLETE"
    stack.delete()
    world.settle()

    assert [it["physical_resource_id"] for it in listed].count(MASK) == 3
    everything = everything_stored_or_shown(stack) + plan
    assert [it for it in (PASSWORD, "another-secret", network) if it in everything] == []
    assert not Record.objects.filter(kind="container").exists()
    assert world.api.compute.get("os-keypairs")["keypairs"] == []


def test_the_sandbox_page_masks_names_that_were_made_from_secrets(world, client):
    world.create(PARENT, files={"child.yaml": CHILD}, password=PASSWORD)
    client.force_login(add_user(world.project))

    page = client.get(f"/projects/{world.project.id}/sandbox/")

    assert MASK in page.text
    assert PASSWORD not in page.text
