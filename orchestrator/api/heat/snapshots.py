"""A stack's snapshots."""

from collections.abc import Mapping, Sequence
from http import HTTPStatus

from django.http import HttpResponse

from orchestrator import commands
from orchestrator.datatypes.events import PATH_SEPARATOR
from orchestrator.datatypes.status import Action
from orchestrator.models import Snapshot, Stack

from .calls import Call, Json, timestamp
from .errors import not_found
from .inputs import flag
from .sources import without_hidden_values
from .transfer import exported_source


def index(call: Call, name: str, stack_id: str) -> Json:
    snapshots = call.stack(name, stack_id).snapshots.all()
    return {"snapshots": [_document(call, it) for it in snapshots]}


def create(call: Call, name: str, stack_id: str) -> Json:
    stack, title = call.stack(name, stack_id), call.body({"name?": (str, None)}).get("name")
    return _document(call, commands.take_snapshot(call.runtime, stack, title or "", by=call.author))


def show(call: Call, name: str, stack_id: str, snapshot_id: str) -> Json:
    return {"snapshot": _document(call, _find(call.stack(name, stack_id), snapshot_id))}


def restore(call: Call, name: str, stack_id: str, snapshot_id: str) -> HttpResponse:
    snapshot = _find(call.stack(name, stack_id), snapshot_id)
    back_up = flag(call.body({}), "back_up")
    commands.restore_snapshot(call.runtime, snapshot, by=call.author, back_up=back_up)
    return HttpResponse(status=HTTPStatus.ACCEPTED)


def delete(call: Call, name: str, stack_id: str, snapshot_id: str) -> HttpResponse:
    snapshot = _find(call.stack(name, stack_id), snapshot_id)
    commands.delete_snapshot(call.runtime, snapshot, by=call.author)
    return HttpResponse(status=HTTPStatus.NO_CONTENT)


def _find(stack: Stack, snapshot_id: str) -> Snapshot:
    if (snapshot := stack.snapshots.filter(id=snapshot_id).first()) is None:
        raise not_found("Snapshot", snapshot_id, f" for Stack ({stack.name})")
    return snapshot


def _document(call: Call, snapshot: Snapshot) -> Json:
    stack = snapshot.root
    backups = stack.backups.filter(snapshot_id=snapshot.id).exclude(physical_id="")
    data: Json = {
        "name": stack.name,
        "id": stack.id,
        "action": Action.SNAPSHOT,
        "status": snapshot.state,
        "project_id": stack.project_id,
        "resources": _with_backups(
            snapshot.resources, dict(backups.values_list("path", "physical_id"))
        ),
    }
    if call.caller.may_change:  # any file may hold a password
        source = stack.revisions.get(number=snapshot.revision).source
        data |= exported_source(source)
        data["environment"] = without_hidden_values(data["environment"], source)
    return {
        "id": snapshot.id,
        "name": snapshot.name or None,
        "action": snapshot.action,
        "status": snapshot.state,
        "status_reason": snapshot.reason or None,
        "creation_time": timestamp(snapshot.created_at),
        "data": data,
    }


def _with_backups(entries: Json, backups: Mapping[str, str], above: Sequence[str] = ()) -> Json:
    shown = {}
    for name, entry in entries.items():
        backup = backups.get(PATH_SEPARATOR.join(path := [*above, name]))
        shown[name] = entry | {"resource_data": {"backup_id": backup} if backup else {}}
        if "resources" in entry:
            shown[name]["resources"] = _with_backups(entry["resources"], backups, path)
    return shown
