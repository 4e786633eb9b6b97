import pytest

from orchestrator.language.problems import TemplateError
from orchestrator.language.values import masked
from orchestrator.sandbox.models import Record
from orchestrator.sandbox.permissive import set_permissive

from ..support.stories import template

pytestmark = pytest.mark.needs("database")

DB = """
    db:
      type: OS::Trove::Instance
      properties:
        flavor: {get_param: flavor}
        size: 1
        networks: [{network: {get_param: network}}]
        databases: [{name: shop}, {name: blog}]
        users:
          - {name: clerk, password: first_word, databases: [shop, blog]}
          - {name: writer, password: other_word, databases: [blog], host: 192.0.2.1}
"""


def shown(world, stack, part=""):
    found = world.api.database.get(f"/instances/{stack['db'].physical_id}/{part}".rstrip("/"))
    return found[part or "instance"]


def test_one_update_resizes_it_twice_and_changes_its_databases_and_users(world):
    stack = world.create(template(world, DB))
    first = stack["db"].physical_id
    world.api.database.post(f"/instances/{first}/databases", {"databases": [{"name": "theirs"}]})
    users = [
        {"name": "clerk", "password": "second_word", "databases": ["shop", "wiki"]},
        {"name": "reader", "password": "third_word", "databases": ["wiki"]},
    ]
    contents = {"databases": [{"name": "shop"}, {"name": "wiki"}], "users": users}
    bigger = {"flavor": world.names["other_flavor"], "size": 2}
    changed = template(world, DB, db=contents | bigger)
    assert [it.erases for it in stack.plan(changed).changes] == [True]

    stack.update(changed)

    db, flavor = shown(world, stack), world.api.id_of("flavor", bigger["flavor"])
    assert (db["id"], db["flavor"]["id"], db["volume"]["size"]) == (first, flavor, 2), stack.reason
    assert {it["name"] for it in shown(world, stack, "databases")} == {"shop", "theirs", "wiki"}
    assert {
        user["name"]: {it["name"] for it in user["databases"]}
        for user in shown(world, stack, "users")
    } == {"clerk": {"shop", "wiki"}, "reader": {"wiki"}}
    if not world.cloud.is_real:
        assert any("second_word" in it for it in world.cloud.bodies)


@pytest.mark.needs("sandbox")
def test_a_password_is_secret_even_if_trove_quotes_it(world):
    refusal = {"badRequest": {"message": "'first_word' is too weak."}}
    world.cloud.fail("POST .*/instances", lambda: (400, refusal))

    stack = world.create(template(world, DB))

    assert stack.reason.endswith("'******' is too weak.")
    assert "_word" not in str(
        [masked(stack["db"].properties), [it.reason for it in stack.events()]]
    )


@pytest.mark.needs("sandbox")
def test_a_resize_that_trove_gives_up_is_not_asked_for_again(world, monkeypatch):
    stack, schedule = world.create(template(world, DB)), Record.schedule

    with monkeypatch.context() as patch:
        patch.setattr(Record, "schedule", lambda *given: schedule(*given[:3], {"status": "ACTIVE"}))
        stack.update(template(world, DB, db={"size": 2}))
    assert stack.reason.endswith("left the instance as it was.")
    stack.update()

    assert shown(world, stack)["volume"]["size"] == 2


@pytest.mark.needs("sandbox")
def test_a_failed_build_gives_troves_cause(world):
    world.cloud.set(builds_fail=True)

    assert world.create(template(world, DB)).reason.endswith("ERROR. No valid host was found.")


def test_a_delete_waits_for_the_build_to_end(world):
    stack = world.start(template(world, DB))
    world.eventually(lambda: world.api.database.get("/instances")["instances"])

    stack.delete()
    world.settle()

    assert stack.status == "DELETE_COMPLETE", stack.reason


@pytest.mark.needs("sandbox")
def test_a_permissive_sandbox_makes_up_the_flavor_and_the_datastore(world):
    set_permissive(world.project.id, world.time, True)

    stack = world.create(template(world, DB, db={"flavor": "db.small", "datastore_type": "redis"}))

    assert shown(world, stack)["flavor"]["id"] == world.api.id_of("flavor", "db.small")


def test_what_cannot_be_done_is_refused_before_anything_is_made(world):
    for wrong, said in [
        ({"databases": [{"name": "shop"}]}, "only those in 'databases'"),
        ({"datastore_version": "8.0"}, "without 'datastore_type'"),
        ({"networks": [{"port": "mine"}]}, "'port'"),
        ({"replica_of": "another"}, "'replica_of'"),
    ]:
        with pytest.raises(TemplateError, match=said):
            world.create(template(world, DB, db=wrong))
