"""One evaluation of one group: read its metrics, decide, and ask for any change.

It holds no lease. A change is an ordinary command, which a worker carries out.
"""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from django.db.models import QuerySet
from msgspec.structs import replace

from orchestrator.datatypes.autoscaler import Attempts, AutoscalerMemory
from orchestrator.datatypes.commands import Assess, Autoscale, Outcome, Replace
from orchestrator.datatypes.conditions import Code
from orchestrator.datatypes.groups import Assessment, Finding
from orchestrator.datatypes.status import Kind, Progress
from orchestrator.language.values import is_secret
from orchestrator.models import Command
from orchestrator.models.statements import Prepared

from .readings import Readings
from .replacing import Verdict, judge
from .sizing import Choice, choose_size
from .snapshot import GroupSnapshot

FIRST_PAUSE, LONGEST_PAUSE = 30, 960
"""The seconds before a failed attempt is repeated. The pause doubles with each failure."""
_EXPLAINED = ("per_member", "average", "scale_in_after", "min_size", "max_size")
"""The rules' properties that an explanation quotes."""
READING_LASTS = timedelta(minutes=1)


@dataclass(frozen=True)
class Request:
    kind: Kind
    summary: str
    arguments: Assess | Autoscale | Replace


@dataclass
class Evaluation:
    memory: AutoscalerMemory
    requests: list[Request] = field(default_factory=list)


def evaluate(
    group: GroupSnapshot, memory: AutoscalerMemory, readings: Readings, now: datetime
) -> Evaluation:
    choice = choose_size(group.sizing, memory.sizing, readings.loads, now, readings.bases)
    verdict = _judge(group, memory, readings, now)
    if any(is_secret(it.get(name)) for it in group.rule_properties for name in _EXPLAINED):
        choice = dataclasses.replace(choice, because="its rules have hidden values")
    is_whole = not (group.has_unbuilt or group.needs_cleanup) and choice.size <= group.sizing.size
    is_well = all(readings.health.values()) and not (verdict.replace or memory.replacements.cause)
    memory = AutoscalerMemory(
        choice.memory,
        verdict.down_since,
        _with_outcome(memory.resizes, has_helped=is_whole),
        _with_outcome(memory.replacements, has_helped=is_well),
        choice.because if group.sizing.targets or choice.window else "",
        tuple(name for name, works in readings.health.items() if works),
    )
    findings = list(_findings(group, readings, choice, verdict))
    if memory.resizes.cause and group.sizing.size < min(memory.resizes.size, choice.size):
        findings.append(Finding(Code.SHORT, f"It could not grow: {memory.resizes.cause}"))
    assessment = Assessment(
        choice.window,
        tuple(findings),
        down=tuple(sorted(verdict.down_since)),
        starting=tuple(sorted(verdict.starting)),
    )
    evaluation = Evaluation(memory, assessing(group, assessment))
    if verdict.is_mostly_down and choice.size < group.sizing.size:
        return evaluation  # the load may be low only because of the outage
    if request := _resize(group, memory.resizes, choice, now) or _replacement(
        group, memory.replacements, verdict, now
    ):
        evaluation.requests.append(request)
    return evaluation


def assessing(group: GroupSnapshot, assessment: Assessment) -> list[Request]:
    """Return the request that records an assessment, unless the group has it already."""
    request = Request(Kind.ASSESS, f"assess {group.path}", Assess(assessment))
    return [] if assessment == group.assessment else [request]


def after_asking(memory: AutoscalerMemory, command: Command, now: datetime) -> AutoscalerMemory:
    sent = {"command": command.id, "last_at": now.timestamp()}
    if isinstance(command.arguments, Autoscale):
        last, size = memory.resizes, command.arguments.size
        is_repeat = not last.cause and size == command.arguments.before
        again = replace(last, **sent, size=size, in_a_row=last.in_a_row + is_repeat)
        return replace(memory, resizes=again)
    if isinstance(command.arguments, Replace):
        last, members = memory.replacements, command.arguments.members
        is_repeat = not last.cause and not set(members).isdisjoint(last.members)
        again = replace(last, **sent, members=members, in_a_row=last.in_a_row + is_repeat)
        return replace(memory, replacements=again)
    return memory


def _judge(
    group: GroupSnapshot, memory: AutoscalerMemory, readings: Readings, now: datetime
) -> Verdict:
    if not group.health_rules:
        return Verdict({})
    return judge(
        group.members,
        readings.health,
        max(it.grace for it in group.health_rules),
        was_healthy=set(memory.healthy),
        down_since=memory.down_since,
        last_tried=memory.replacements.members,
        now=now.timestamp(),
    )


def _findings(
    group: GroupSnapshot, readings: Readings, choice: Choice, verdict: Verdict
) -> Iterator[Finding]:
    """The sentences hold no reading, since each change of one is an event."""
    yield from (Finding(Code.UNREACHABLE, it) for it in readings.problems)
    if choice.is_at_maximum:
        yield Finding(Code.AT_MAXIMUM, f"It needs more than its maximum of {group.sizing.max:,}.")
    if verdict.is_mostly_down:
        what = "Most of its members are down, so the cause is not in them and none is replaced."
        yield Finding(Code.UNHEALTHY, what)
    elif verdict.kept:
        why = "it is protected" if verdict.kept[0].is_protected else "that could lose data"
        yield Finding(Code.UNHEALTHY, f"{verdict.kept[0].name} is not replaced, because {why}.")
    elif verdict.down_since:
        first, *others = sorted(verdict.down_since)
        what = f"and {len(others):,} more fail their" if others else "fails its"
        yield Finding(Code.UNHEALTHY, f"{first} {what} health check.")


def _resize(group: GroupSnapshot, last: Attempts, choice: Choice, now: datetime) -> Request | None:
    before, size, because = group.sizing.size, choice.size, choice.because
    if size == before:
        if not (group.has_unbuilt or group.needs_cleanup):
            return None
        because = "an earlier command did not finish"
    has_failed_to_grow = group.has_unbuilt or before < last.size
    if (size == before or (size > before and has_failed_to_grow)) and not _may_try(last, now):
        return None
    arguments = Autoscale(before, size, because, now + READING_LASTS, choice.unscheduled)
    return Request(Kind.RESIZE, f"resize {group.path} to {size}", arguments)


def _replacement(
    group: GroupSnapshot, last: Attempts, verdict: Verdict, now: datetime
) -> Request | None:
    if not ((verdict.replace or last.cause) and _may_try(last, now)):
        return None
    if not verdict.replace:  # it has recovered
        arguments = Replace(last.members, (), "it has recovered", now + READING_LASTS, keeps=True)
        return Request(Kind.HEAL, f"keep {', '.join(last.members)} in {group.path}", arguments)
    first, names = verdict.replace[0], tuple(it.name for it in verdict.replace)
    because = "it is lost" if first.is_lost else "it fails its health check"
    dead = (it for it in verdict.replace if not (it.is_marked or it.is_lost))
    arguments = Replace(
        names,
        tuple(server for it in dead for server in it.servers),
        "it is marked unhealthy" if first.is_marked else because,
        now + READING_LASTS,
    )
    return Request(Kind.HEAL, f"replace {', '.join(names)} in {group.path}", arguments)


def _may_try(last: Attempts, now: datetime) -> bool:
    return now.timestamp() >= next_try(last)


def next_try(last: Attempts) -> float:
    """The Unix time from which the attempt may be repeated."""
    pause = (
        min(FIRST_PAUSE * 2 ** min(last.in_a_row - 1, 10), LONGEST_PAUSE) if last.in_a_row else 0
    )
    return last.last_at + pause


def _with_outcome(last: Attempts, *, has_helped: bool) -> Attempts:
    """Count the last command's outcome, once it has one. Start afresh once all is well."""
    if not last.command:
        return Attempts() if has_helped else last
    if (command := _command.first(last.command)) and command.progress != Progress.DONE:
        return last
    if command and command.outcome in (Outcome.FAILED, Outcome.DECLINED):
        failure = {"last_at": command.ended_at.timestamp(), "cause": command.cause}
        return replace(last, command=0, in_a_row=last.in_a_row + 1, **failure)
    return replace(last, command=0, cause="")


@Prepared
def _command(command_id: int) -> QuerySet[Any]:
    columns = ("progress", "outcome", "cause", "ended_at")
    return Command.objects.filter(id=command_id).values_list(*columns, named=True)
