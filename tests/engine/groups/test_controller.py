"""The controller's rules hold for any members, with no database or cloud."""

from dataclasses import replace
from itertools import count

from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator.engine.groups.controller import (
    Health,
    Member,
    Move,
    Occasion,
    reconcile,
    removal_order,
)
from orchestrator.resources.nesting import GroupSpec

healths = st.lists(st.sampled_from(Health), max_size=8)
seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)


def steps_for(healths, size, occasion, *, has_fixed_names=False, removed=()):
    members = [Member(str(n), it, False, True, n) for n, it in enumerate(healths)]
    first = 0 if has_fixed_names else len(members)
    spec = GroupSpec(
        size,
        names=lambda: (it for it in map(str, count(first)) if it not in removed),
        define=lambda name: None,
        has_fixed_names=has_fixed_names,
        named_for_removal=removed,
    )
    return reconcile(spec, members, occasion)


@seeded
@given(healths, st.integers(0, 8), st.sampled_from(Occasion))
def test_a_group_ends_at_its_size_and_sheds_no_member_better_than_one_it_keeps(
    healths, size, occasion
):
    steps = steps_for(healths, size, occasion)

    gone = [healths[int(it.name)] for it in steps if it.move is Move.REMOVE]
    kept = [healths[int(it.name)] for it in steps if it.move in (Move.KEEP, Move.APPLY)]
    assert (len(steps) - len(gone), len(gone)) == (size, max(0, len(healths) - size))
    assert not (gone and kept) or max(gone) <= min(kept)


@seeded
@given(healths, st.integers(0, 8), st.sampled_from([Occasion.RESIZE, Occasion.SCALE_IN]))
def test_scaling_rebuilds_only_members_that_cannot_serve_and_says_why(healths, size, occasion):
    for step in steps_for(healths, size, occasion):
        if step.move is Move.APPLY:
            assert healths[int(step.name)] <= Health.UNHEALTHY
        assert bool(step.because) == (step.move in (Move.APPLY, Move.REMOVE))


def test_a_member_that_was_about_to_leave_outlasts_one_that_has_since_been_lost():
    leaving = Member("leaving", Health.WORKING, True, True, 0)
    lost = Member("lost", Health.ABSENT, False, True, 1)
    rebuilding = replace(lost, is_busy=True)

    assert removal_order([leaving, lost]) == [lost, leaving]
    assert removal_order([leaving, rebuilding]) == [leaving, rebuilding]


def test_a_numbered_group_sheds_the_named_and_then_the_highest_whatever_their_health():
    members = [Health.ABSENT, *[Health.WORKING] * 3]

    steps = steps_for(members, 2, Occasion.UPDATE, has_fixed_names=True, removed=["1"])

    assert [(it.name, it.because) for it in steps if it.move is Move.REMOVE] == [
        ("1", "a removal policy names it"),
        ("3", "the group shrinks"),
    ]
