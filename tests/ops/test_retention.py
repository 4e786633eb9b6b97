from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session

from dashboard.live import feed
from dashboard.models import Draft
from dashboard.processes import housekeeping
from dashboard.site.environment import read_environment
from orchestrator import commands
from orchestrator.engine.apply.objects.orphans import SEARCHES
from orchestrator.models import (
    Command,
    CommandCount,
    Event,
    Resource,
    Revision,
    Stack,
    UnconfirmedCreate,
)
from orchestrator.ops import retention
from tests.support.promises import Promises
from tests.support.world import hot, source_of

SERVER = "{type: OS::Nova::Server, properties: {image: cirros, flavor: m1.tiny}}"
CONFIG = hot("resources: {script: {type: OS::Heat::SoftwareConfig, properties: {config: echo hi}}}")
BOOTING = hot("""
    parameters: {script: {type: string}}
    resources: {copy: {type: OS::Heat::Value, properties: {value: {get_param: script}}}}
""")
FLAKY = hot("""
    parameters: {fail: {type: boolean, default: false}}
    resources: {it: {type: OS::Heat::TestResource, properties: {fail: {get_param: fail}}}}
""")


@pytest.fixture
def after(world):
    """Lets so many days pass, and a worker tidy up."""

    def after(days):
        world.time += timedelta(days=days)
        housekeeping.delete_expired_rows(world.runtime)
        world.promises = Promises(world)  # its pages may have been of stacks that are gone

    return after


def test_a_deleted_stack_goes_in_its_time_a_few_rows_at_once(world, heat, shop, after, monkeypatch):
    heat.change("DELETE", shop, expect=204)
    events = heat.events(shop, nested_depth=2)
    after(89)
    assert heat.events(shop, nested_depth=2) == events

    monkeypatch.setattr(housekeeping, "ROWS_PER_COMMIT", 4)
    monkeypatch.setattr(housekeeping, "ROWS_PER_ROUND", 4)
    stored = Event.objects.count()
    after(2)
    assert Event.objects.count() == stored - 4
    for _ in range(stored):
        if heat.send("GET", shop).status_code == 404:
            break
        heat.events(shop, nested_depth=2)  # what is left can still be read
        after(0)

    assert not any(it.objects.exists() for it in (Stack, Resource, Revision, Event, Command))
    assert sorted(CommandCount.objects.values_list("kind", "count")) == [
        ("create", 1),
        ("delete", 1),
    ]


def test_a_standing_stack_sheds_its_past_and_its_watchers_carry_on(
    world, heat, shop, after, monkeypatch
):
    monkeypatch.setattr(retention, "EVENTS_ALWAYS_KEPT", 4)
    group = Resource.objects.get(name="web")
    root, marker = group.root_id, heat.events(shop)[0]["id"]
    asleep_since = feed.sequence(root)
    for size in (1, 2):
        commands.resize_group(world.runtime, group, size, by="ada")
        world.settle()
    before = feed.changes(root, None, until := feed.sequence(root))
    assert Stack.objects.exclude(deleted_at=None).count() == 1

    after(91)

    assert Event.objects.count() == 4
    assert not any(it.objects.exclude(deleted_at=None).exists() for it in (Stack, Resource))
    assert feed.changes(root, None, until) == feed.changes(root, asleep_since, until) == before
    assert not feed.changes(root, until - 4, until)["is_snapshot"]
    assert heat.events(shop, marker=marker) == heat.events(shop) != []
    assert heat.events(f"{shop}/resources/grow") == []
    assert heat.send("GET", f"{shop}/resources/absent/events").status_code == 404
    heat.change("PATCH", shop, {"parameters": {"word": "again"}})
    assert heat.status(shop) == "UPDATE_COMPLETE"


def test_old_commands_go_but_not_those_that_say_what_stands(world, after):
    stack = world.create(FLAKY)
    stack.update()
    stack.update(fail=True, rollback=True)
    stack.check()
    stack.suspend()  # no worker takes it for a year

    after(366)

    assert [it.kind for it in Command.objects.order_by("id")] == ["create", "update", "suspend"]
    assert stack.row.effective_revision().number == 2
    world.settle()
    stack.resume()
    stack.update(fail=True, rollback=True)
    assert stack.status == "ROLLBACK_COMPLETE"


def test_what_a_doubt_or_another_stack_needs_outstays_its_time(world, after):
    doubted = world.create(hot(f"resources: {{server: {SERVER}}}"), name="doubted")
    kept = "resources: {it: {type: OS::Heat::RandomString, deletion_policy: Retain}}"
    retaining, lending = world.create(hot(kept), name="retaining"), world.create(CONFIG)
    idle = world.create(CONFIG, name="idle")
    borrowing = world.create(BOOTING, name="borrowing", script=lending["script"].physical_id)
    in_a_file = f"{(quoted := world.create(CONFIG, name='quoted'))['script'].physical_id:9999}"
    borrowing.update(files={"long.txt": in_a_file})
    UnconfirmedCreate.objects.create(
        resource=doubted["server"], due_at=world.time, searches=SEARCHES - 1
    )
    for stack in (doubted, retaining, lending, idle, quoted):
        stack.delete()
    world.settle()

    after(91)
    kept = {"doubted", "retaining", "shop", "quoted", "borrowing"}
    assert {it.name for it in Stack.objects.all()} == kept

    world.wait(1)
    borrowing.delete()
    world.settle()
    after(0)
    assert {it.name for it in Stack.objects.all()} == {"borrowing"}


def test_drafts_and_sessions_expire_and_forever_means_it(world, after, settings, monkeypatch):
    monkeypatch.setenv("HEARTH_KEEP_DELETED_DAYS", "forever")
    monkeypatch.setenv("HEARTH_KEEP_DRAFTS_DAYS", "100")
    settings.HEARTH_RETENTION = read_environment().retention
    world.create(CONFIG).delete()
    world.settle()
    author = User.objects.create_user("ada")
    for name, days in (("old", 0), ("new", 300)):
        moment = world.time + timedelta(days=days)
        Draft(author=author, project=world.project, name=name, source=source_of(CONFIG)).save()
        Draft.objects.filter(name=name).update(saved_at=moment)
        Session.objects.create(session_key=name, expire_date=moment + timedelta(days=14))

    after(301)

    assert [it.name for it in Draft.objects.all()] == ["new"]
    assert [it.session_key for it in Session.objects.all()] == ["new"]
    assert Stack.objects.count() == 1
