"""Previews of a create and of an update. Both are the planner's plan, in Heat's shape."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from orchestrator import commands
from orchestrator.commands.admission import DEFAULT_TIMEOUT_MINUTES
from orchestrator.commands.quota_check import check_quota
from orchestrator.datatypes.change_sets import Verb
from orchestrator.datatypes.events import PATH_SEPARATOR
from orchestrator.datatypes.status import Action, State
from orchestrator.engine.eval.scope import pseudo_parameters
from orchestrator.engine.plan.explanations import Explanation
from orchestrator.engine.plan.parameter_changes import parameter_changes
from orchestrator.engine.plan.planner import NEW_MEMBER
from orchestrator.engine.plan.plans import Change, Plan, Planned
from orchestrator.engine.state.records import ResourceRecord, StackRecord
from orchestrator.language.coercion import JSON
from orchestrator.language.values import masked
from orchestrator.models import Stack
from orchestrator.resources.nesting import Blueprint

from .calls import Call, Json, link, timestamp
from .changes import CREATE, read_update, terms
from .inputs import flag
from .sources import body_with_files, source_from
from .stacks import NO_DESCRIPTION, as_text

_NO_ID = "None"
_HEADINGS = {
    Verb.ADD: "added",
    Verb.DELETE: "deleted",
    Verb.REPLACE: "replaced",
    Verb.KEEP: "unchanged",
    Verb.CHANGE: "updated",
}


@dataclass(frozen=True)
class _Home:
    """The stack, existing or planned, that a previewed resource belongs to."""

    project_id: str
    name: str
    id: str = _NO_ID
    parent_resource: str = ""
    is_exact: bool = True
    """False inside a group member that was not planned itself: another member, with other values,
    represented it.
    """
    stacks: Mapping[str, StackRecord] = field(default_factory=dict)
    """The existing stacks, by id."""

    def inside(self, name: str, planned: Planned) -> "_Home":
        if (row := planned.decision.kept) and (stack := self.stacks.get(row.physical_id)):
            return _Home(self.project_id, stack.name, stack.id, name, stacks=self.stacks)
        return _Home(self.project_id, f"{self.name}-{name}", _NO_ID, name, self.is_exact)


def preview_create(call: Call) -> Json:
    body = body_with_files(call, CREATE)
    name, given = body["stack_name"], terms(body)
    plan = commands.preview_create(call.runtime, call.project, name, source_from(body))
    assert plan.root is not None
    assert plan.root.template is not None
    template = plan.root.template
    parameters = pseudo_parameters(call.project.id, name, _NO_ID, is_hot=template.dialect.is_hot)
    for key, value in plan.root.parameters.items():
        parameters[key] = as_text(value, is_json=template.parameters[key].kind is JSON)
    stack = {
        "id": _NO_ID,
        "links": [link(call.url("stacks", name, _NO_ID))],
        "stack_name": name,
        "creation_time": timestamp(call.runtime.now()),
        **dict.fromkeys(("updated_time", "deletion_time", "parent", "stack_user_project_id")),
        **dict.fromkeys(
            ("description", "template_description"), template.description or NO_DESCRIPTION
        ),
        **{key: [] for key in ("capabilities", "notification_topics", "outputs")},
        "parameters": parameters,
        "disable_rollback": not given["rollback"],
        "timeout_mins": given.get("timeout_minutes", DEFAULT_TIMEOUT_MINUTES),
        "stack_owner": call.author,
        "tags": given["tags"],
        "resources": _tree(plan.outline, plan.root, _Home(call.project.id, name)),
    }
    return {"stack": stack, **_remarks(call, plan)}


def preview_update(call: Call, name: str, stack_id: str) -> Json:
    stack = call.stack(name, stack_id)
    source, given = read_update(call, stack)
    options = {name: given[name] for name in ("keep_sizes", "rollback", "converge", "back_up")}
    plan = commands.preview_update(call.runtime, stack, source, **options)
    assert plan.root is not None
    home, show_nested = (
        _Home(stack.project_id, stack.name, stack.id, stacks=plan.graph.stacks),
        flag(call.query, "show_nested"),
    )
    listed = {it.resource_id: it for it in plan.changes if it.verb is not Verb.DELETE}
    changes: dict[str, list[Json]] = {heading: [] for heading in _HEADINGS.values()}
    outlined = _flat(plan.outline, plan.root, home, listed, Explanation(plan, call.runtime.limits))
    for verb, entry in (*outlined, *_others(plan, stack)):
        # Destructive changes are always listed, even in nested stacks without `show_nested`.
        destroys = verb in (Verb.REPLACE, Verb.DELETE) or entry["erases"]
        if show_nested or destroys or "parent_resource" not in entry:
            changes[_HEADINGS[verb]].append(entry)
    parameters = list(map(asdict, parameter_changes(plan, call.runtime.limits)))
    return {
        "resource_changes": changes,
        "parameter_changes": parameters,
        **_remarks(call, plan),
    }


def _remarks(call: Call, plan: Plan) -> Json:
    return {
        "sizes": list(map(asdict, plan.sizes)),
        "problems": list(map(asdict, plan.problems)),
        "quota": asdict(check_quota(call.runtime, call.project, plan)),
    }


def _each(
    outline: Sequence[Planned], blueprint: Blueprint, home: _Home
) -> Iterator[tuple[Planned, Json, _Home]]:
    """Yield each resource of one stack, with its preview entry and the home of its children."""
    users: dict[str, list[str]] = {}
    for planned in outline:
        for needed in planned.needs:
            users.setdefault(needed, []).extend(planned.names)
    for planned in outline:
        desired = planned.desired
        declared = {name: None for name, it in desired.type.properties.items() if it.takes_effect}
        values = {
            "properties": declared | masked(desired.properties),
            "metadata": masked(desired.metadata),
        }
        for key in planned.names:
            name = NEW_MEMBER if key.startswith("/") else key
            is_exact = home.is_exact and blueprint.definitions[key] is desired.definition
            entry = _entry(name, desired.definition.type, home, planned.decision.row)
            entry |= values if is_exact else dict.fromkeys(values)
            entry["required_by"] = users.get(key, [])
            entry["attributes"] = dict.fromkeys(desired.type.attributes)
            yield planned, entry, replace(home, is_exact=is_exact).inside(name, planned)


def _tree(outline: Sequence[Planned], blueprint: Blueprint, home: _Home) -> list[Any]:
    """The entries as nested lists.

    As in Heat, a nested stack appears as the list of its resources.
    """
    return [
        _tree(planned.inside, planned.blueprint, inner) if planned.blueprint else entry
        for planned, entry, inner in _each(outline, blueprint, home)
    ]


def _flat(
    outline: Sequence[Planned],
    blueprint: Blueprint,
    home: _Home,
    listed: Mapping[str, Change],
    explanation: Explanation,
) -> Iterator[tuple[Verb, Json]]:
    for planned, entry, inner in _each(outline, blueprint, home):
        decision = planned.decision
        change = listed.get(decision.row.id) if decision.row else None
        entry |= {"because": decision.because, "certain": decision.certain}
        entry |= {key: getattr(change, key, False) for key in ("erases", "retains")}
        if change:
            cause = explanation.cause(planned)
            entry["differences"] = list(map(asdict, explanation.differences(planned)))
            entry["follows_from"] = cause and cause.path
        is_visited = planned.blueprint and decision.verb is Verb.KEEP
        yield Verb.CHANGE if is_visited else decision.verb, entry
        if planned.blueprint:
            yield from _flat(planned.inside, planned.blueprint, inner, listed, explanation)


def _others(plan: Plan, stack: Stack) -> Iterator[tuple[Verb, Json]]:
    """The changes that the plan's outline lacks: deletions, and uncertain additions."""
    graph = plan.graph
    for change in filter(_is_outside_the_outline, plan.changes):
        if (row := graph.resources.get(change.resource_id)) and row.action == Action.INIT:
            continue  # it was never created
        *holders, name = change.path.split(PATH_SEPARATOR)
        home = _Home(
            stack.project_id, "-".join([stack.name, *holders]), _NO_ID, "".join(holders[-1:])
        )
        if row:
            name = row.name
            home = replace(home, name=graph.stacks[row.stack_id].name, id=row.stack_id)
        entry = _entry(name, change.type_name, home, row)
        entry |= {"because": change.because, "certain": change.certain}
        entry |= {"erases": False, "retains": change.retains}
        yield from [(change.verb, entry)] * change.copies


def _is_outside_the_outline(change: Change) -> bool:
    return change.verb is Verb.DELETE or (change.verb is Verb.ADD and not change.certain)


def _entry(name: str, type_name: str, home: _Home, row: ResourceRecord | None) -> Json:
    stack = {"tenant": home.project_id, "stack_name": home.name, "stack_id": home.id, "path": ""}
    return {
        "resource_name": name,
        "resource_type": type_name,
        "physical_resource_id": row.shown_id if row else "",
        "resource_action": row.action if row else Action.INIT,
        "resource_status": row.state if row else State.COMPLETE,
        "resource_status_reason": row.reason if row else "",
        "creation_time": timestamp(row.created_at if row else None),
        "updated_time": timestamp(row.started_at if row else None),
        "resource_identity": {**stack, "path": f"/resources/{name}"},
        "stack_identity": stack,
        "stack_name": home.name,
        "description": "",
        **({"parent_resource": home.parent_resource} if home.parent_resource else {}),
    }
