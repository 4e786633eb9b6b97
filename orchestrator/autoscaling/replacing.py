"""Chooses the members that a group's health rules replace. These are pure functions."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from .snapshot import MemberSnapshot

SHARE_AT_ONCE = 0.2
"""The largest share of a group that is replaced at a time, but at least one member."""


@dataclass(frozen=True)
class Verdict:
    down_since: dict[str, float]
    """The members that fail their check, except those that are still coming up."""
    replace: Sequence[MemberSnapshot] = ()
    is_mostly_down: bool = False
    kept: Sequence[MemberSnapshot] = ()
    """Those that would be replaced, but are protected or would lose data."""
    starting: Sequence[str] = ()
    """The new members that have yet to pass a check, while others do."""


def judge(
    members: Sequence[MemberSnapshot],
    results: Mapping[str, bool],
    grace: float,
    *,
    was_healthy: Collection[str],
    down_since: Mapping[str, float],
    last_tried: Collection[str],
    now: float,
) -> Verdict:
    """Judge the members by one round of checks. `results` leaves out those that it did not cover.

    A member is dead once it has failed every check for `grace` seconds. One that has never passed a
    check has had since it started.
    """
    since: dict[str, float] = {}
    for member in members:
        if results.get(member.name, True) or member.is_busy:
            continue
        started = member.running_since.timestamp() if member.running_since else 0
        if member.name in down_since and down_since[member.name] >= started:
            since[member.name] = down_since[member.name]
        elif member.name in was_healthy or now - started >= grace:
            is_new = member.name not in was_healthy and now - started < 2 * grace
            since[member.name] = started if is_new else now
    down = [it for it in members if it.name in since or it.is_lost]
    passing = sum(results.get(it.name, False) and not it.is_lost for it in members)
    failing = sum(not it.is_lost for it in down)
    is_mostly_down = failing > 1 and len(down) > passing
    if is_mostly_down:  # when the cause is mended, each member gets its whole grace to recover
        since = dict.fromkeys(since, now)
    dead = [it for it in down if it.is_lost or now - since[it.name] >= grace]
    dead = [it for it in dead if not (is_mostly_down or it.is_marked or it.is_busy)]
    kept = {it.name: it for it in dead if it.is_protected or it.would_lose_data or not it.servers}
    due = [it for it in members if it.is_marked and not it.is_busy]
    due += (it for it in dead if it.name not in kept)
    due.sort(key=lambda it: it.name in last_tried)  # one that cannot be replaced holds up no other
    at_once = max(1, int(len(members) * SHARE_AT_ONCE))
    new = (it for it in members if it.running_since and now - it.running_since.timestamp() < grace)
    starting = [
        it.name for it in new if passing and not results.get(it.name) and it.name not in since
    ]
    return Verdict(since, due[:at_once], is_mostly_down, list(kept.values()), starting)
