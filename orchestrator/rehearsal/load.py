"""Replays a file's load on one group of a rehearsed stack."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from orchestrator.autoscaling.replay import Minute, replay
from orchestrator.autoscaling.sizing import Group, members_for
from orchestrator.language.problems import Problem, TemplateError
from orchestrator.language.values import describe
from orchestrator.resources.scaling import clamp

from .load_file import RecordedLoad

UNDATED_START = datetime(2024, 1, 1, tzinfo=UTC)
"""A Monday. It is fixed, so that the same file always gives the same result."""


@dataclass(frozen=True)
class Summary:
    group: str
    target: str
    per_member: float
    boot_seconds: float
    seconds: float
    member_hours: float
    load_lost: float
    seconds_short: float
    resizes: int
    fewest_members: int
    most_members: int
    fixed_size: int
    """The size, within the group's bounds, that carries the highest load."""
    fixed_member_hours: float


@dataclass(frozen=True)
class LoadReport:
    summary: Summary
    minutes: Sequence[Minute]
    assumed: Sequence[str]


def choose_target(
    groups: Mapping[str, Group], group_name: str | None, target_name: str | None
) -> tuple[str, Group]:
    """Return a group's path, and the group with only the target that the load is for."""
    if not groups:
        what = "No group has a target, so nothing would follow the load."
        raise TemplateError(Problem("no-target", what, "Add a Hearth::Scaling::Target."))
    if target_name and not group_name:
        owners = {k: it for k, it in groups.items() if target_name in (t.name for t in it.targets)}
        groups = owners or groups
    group = groups[path := _one_of(groups, group_name, "group")]
    name = _one_of([it.name for it in group.targets], target_name, "target")
    return path, replace(group, targets=[it for it in group.targets if it.name == name])


def _one_of(names: Collection[str], wanted: str | None, noun: str) -> str:
    if wanted in names or (not wanted and len(names) == 1):
        return wanted or next(iter(names))
    what = f"The load could be for several {noun}s."
    if wanted:
        what = f"The load cannot be for the {noun} {describe(wanted)}."
    advice = f"Give --{noun} one of: {', '.join(sorted(names)[:12])}."
    raise TemplateError(Problem(f"which-{noun}", what, advice))


def replay_load(
    path: str, group: Group, load: RecordedLoad, progress: Callable[[float], None]
) -> LoadReport:
    (target,) = group.targets
    found = replay(group, {target.name: load.rows}, load.start or UNDATED_START, progress)
    assumed = [f"a boot time of {group.boot_seconds:g} s for every member"]
    if group.schedules and not load.start:
        assumed.append("a Monday's 00:00 UTC at 0 seconds, since the load has no dates")
    if load.skipped:
        assumed.append(f"a straight line across the rows that have no load ({load.skipped:,})")
    seconds, sizes = load.rows[-1][0] - load.rows[0][0], [it.members for it in found.minutes]
    fixed = clamp(members_for(max(it for _, it in load.rows), target), group.min, group.max)
    summary = Summary(
        path,
        target.name,
        target.per_member,
        group.boot_seconds,
        seconds,
        found.member_hours,
        found.load_lost,
        found.seconds_short,
        found.resizes,
        min(sizes),
        max(sizes),
        fixed,
        fixed * seconds / 3600,
    )
    return LoadReport(summary, found.minutes, assumed)
