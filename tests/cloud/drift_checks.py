"""The lifecycle suite's checks of drift, which hold for any type."""

from dataclasses import replace

from orchestrator.cloud.errors import NotYet
from orchestrator.language.values import reveal
from orchestrator.models import Resource
from orchestrator.resources.base import Phase
from orchestrator.resources.contract.protocols import ListsObjects
from orchestrator.resources.drift import read_properties
from orchestrator.resources.rest import RestType

FALSE_DRIFT = (
    "If the cloud fills a property in or adds to it, declare it `computed`. If the cloud shows it "
    "in another form, override `read_back` or `expected_properties`."
)


def scanned(stack):
    """Scan, and return the differences of each resource that has any."""
    stack.scan()
    assert stack.row.scan_problem == ""
    rows = Resource.objects.filter(root=stack.id, deleted_at=None)
    return {it.name: it.drift.differences for it in rows if it.drift}


def assert_no_drift(stack):
    assert scanned(stack) == {}, FALSE_DRIFT


def assert_drift_is_found_and_repaired(stack, kind, former):
    """Undo the example's change without Hearth, by giving `it` its `former` properties again."""
    assert_no_drift(stack)
    world, row = stack.world, stack["it"]
    target = world.target(row)
    wanted = reveal(read_properties(kind, target))
    assert_listed_in_full(kind, target, wanted)
    names = {it for it in kind.example_change if it in wanted}
    if not (names := {it for it in names if kind.can_repair(it, target.properties)}):
        return
    change_by_hand(world, kind, row, **{it: reveal(former).get(it) for it in names})
    actual = reveal(read_properties(kind, target))

    found, names = scanned(stack).get("it", ()), names & actual.keys()
    is_gone = kind.observe(target) is None  # as a route set is, once all its routes are gone
    changed = {"existence"} if is_gone else {it for it in names if actual[it] != wanted[it]}
    assert {it.what for it in found} == changed
    assert found or not names
    assert all(it.expected != it.actual or it.expected == "******" for it in found)

    stack.repair()
    assert (stack.status, stack["it"].id != row.id) == ("UPDATE_COMPLETE", is_gone), stack.reason
    assert_no_drift(stack)


def assert_listed_in_full(kind, target, observed):
    assert observed or not isinstance(kind, RestType)
    if isinstance(kind, ListsObjects) and (listed := kind.list_objects([target]).get(target.id)):
        lacking = observed.keys() - kind.read_listed(listed, target).properties.keys()
        assert lacking == set(), "List with the details, or declare `is_listed_in_full = False`."


def change_by_hand(world, kind, row, **properties):
    """Run the type's own `update` outside the engine. None removes a property."""
    world.wait(1)
    target = world.target(row)
    merged = {name: it for name, it in (target.properties | properties).items() if it is not None}
    target = replace(target, properties=merged, changed={*properties}, started_at=world.time)

    def is_done():
        nonlocal target
        try:
            seen = kind.update(target)
        except NotYet:
            return False
        target = replace(target, attributes=target.attributes | reveal(dict(seen.attributes or {})))
        return seen.phase is not Phase.BUSY

    world.eventually(is_done)
