"""A stack's events, told as operations."""

from importlib import import_module

from django.apps import apps
from django.db import connection
from django.test.utils import CaptureQueriesContext

from orchestrator.models import Command, Event
from tests.support.groups import bare, scaling
from tests.support.templates import server, template
from tests.support.world import hot

PAIR = hot("""
    parameters:
      value: {type: string, default: one}
      fail: {type: boolean, default: false}
      size: {type: number, default: 2}
    resources:
      many:
        type: OS::Heat::ResourceGroup
        properties:
          count: {get_param: size}
          resource_def: {type: OS::Heat::TestResource, properties: {value: {get_param: value}}}
      last:
        type: OS::Heat::TestResource
        depends_on: many
        properties: {fail: {get_param: fail}}
""")


def told(client, stack, **query):
    return client.get(f"/stacks/{stack.id}/events/operations/", query).json()["operations"]


def summaries(client, stack, **query):
    return [(it["title"], it["outcome"], it["counts"]) for it in told(client, stack, **query)]


def lines(operation):
    return [(it["path"], it["action"], it["state"], it["is_rollback"]) for it in operation["lines"]]


def test_an_update_that_rolls_back_is_one_entry_that_opens_to_a_line_for_each_action(world, member):
    stack = world.create(PAIR, size=1)
    stack.update(value="two", fail=True, rollback=True)

    update, create = told(member, stack)
    assert summaries(member, stack) == [
        ("Update to revision 2", "Rolled back", "2 changed, 1 failed"),
        ("Create", "Complete", "2 created"),
    ]
    assert (update["by"], update["cause"]) == ("test", "last: Test Resource failed last")
    update, create = told(member, stack, open=update["key"])
    assert "lines" not in create
    assert lines(update)[0] == ("last", "UPDATE", "FAILED", False)
    assert [it[3] for it in lines(update) if it[0] == "many > 0"] == [False, True]


def test_scaling_beside_an_update_and_a_drift_scan_are_entries_of_their_own(
    world, member, inject_fault
):
    stack = world.create(scaling(bare()))
    stack.start_update(scaling(bare(flavor="m1.small")), keep_sizes=True)
    world.wait(1)
    stack.resize("web", 2)
    world.settle()
    inject_fault(stack.members("web")[0], "stop")
    stack.scan()

    scan, resize, update, _ = told(member, stack, open="all")

    assert (scan["title"], scan["lines"][0]["reason"]) == ("Drift scan", "Found stopped")
    assert (resize["note"], resize["counts"]) == ("From 1 to 2 members", "1 created")
    assert "created" not in update["counts"]


def test_failures_and_interruptions_give_their_cause_and_a_cancel_is_no_failure(world, member):
    stack = world.create(template(s=server()))
    world.cloud.fail("POST .*/action", 403)
    stack.update(template(s=server(flavor="m1.small")))
    failure = stack.reason
    stack.start_update(template(s=server(), t=server()))
    world.wait(1)
    stack.cancel(rollback=True)
    world.settle()

    assert [(it["outcome"], it["cause"]) for it in told(member, stack)] == [
        ("Complete", ""),
        ("Interrupted", ""),
        ("Failed", failure),
        ("Complete", ""),
    ]


def test_a_search_or_a_resource_keeps_only_its_lines_and_a_bad_query_is_refused(world, member):
    stack = world.create(PAIR)
    stack.update(fail=True)

    [failed] = told(member, stack, search="LAST", kind="failed", open="all")
    [made] = told(member, stack, resource=stack["many/1"].id, open="all")

    assert lines(failed) == [("last", "UPDATE", "FAILED", False)]
    assert lines(made) == [("many > 1", "CREATE", "COMPLETE", False)]
    answer = member.get(f"/stacks/{stack.id}/events/operations/", {"lines": "0"})
    assert (answer.status_code, answer.json()["error"][:6]) == (400, "lines:")


def test_a_large_operation_takes_as_few_queries_as_a_small_one(world, member):
    def read(size):
        stack = world.create(PAIR, name=f"of-{size}", size=size)
        with CaptureQueriesContext(connection) as seen:
            [create] = told(member, stack, open="all", lines=10)
        return len(seen), len(create["lines"]), create["has_more"]

    queries, *shown = read(1)
    assert (shown, read(100)) == ([2, False], (queries, 10, True))


def test_old_events_find_their_commands_and_outlast_them(world, member):
    stack = world.create(PAIR)
    world.wait(60)
    stack.update(value="two")
    before = summaries(member, stack)
    Event.objects.update(command=0)

    import_module("orchestrator.migrations.0025_events_of_commands").attribute_events(apps, None)

    assert summaries(member, stack) == before
    Command.objects.filter(kind="update").delete()
    assert summaries(member, stack)[0] == ("Earlier events", "Ended", "2 changed")
