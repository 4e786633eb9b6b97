"""The page where a stack's snapshots are taken, restored and deleted."""

from collections import defaultdict

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from orchestrator import commands
from orchestrator.commands.preconditions import why_refused
from orchestrator.datatypes.status import Kind, State
from orchestrator.language.problems import TemplateError
from orchestrator.models import Stack
from orchestrator.runtime.requests import runtime_of

from .access import about, find_stack
from .confirmation import require_name


@never_cache
def page(request: HttpRequest, stack_id: str) -> HttpResponse:
    stack = find_stack(request, stack_id, to_change=request.method == "POST")
    if stack.parent_id:
        return redirect("snapshots", stack.root_id)
    if request.method == "POST":
        return _submit(request, stack)
    backups = defaultdict(list)
    for backup in stack.backups.order_by("path", "created_at"):
        backups[backup.snapshot_id].append(backup)
    snapshots = stack.snapshots.defer("resources").reverse()
    context = {
        "stack": stack,
        "snapshots": [(it, backups[it.id]) for it in snapshots],
        "kept": [it for it in backups[""] if it.physical_id],
        "is_busy": any(it.state == State.IN_PROGRESS for it in snapshots),
        "obstacle": why_refused(stack, Kind.SNAPSHOT),
    }
    return render(request, "dashboard/snapshots.html", about(request, stack.project) | context)


def _submit(request: HttpRequest, stack: Stack) -> HttpResponse:
    runtime, by, form = runtime_of(request), request.user.get_username(), request.POST
    if (action := form.get("action")) not in ("take", "restore", "delete"):
        raise BadRequest
    try:
        if action == "take":
            commands.take_snapshot(runtime, stack, form.get("name", "").strip(), by=by)
        elif (snapshot := stack.snapshots.filter(id=form.get("snapshot", "")).first()) is None:
            raise commands.Refused("That snapshot has been deleted.")
        elif action == "restore":
            plan = commands.preview_restore(runtime, snapshot, back_up="back_up" in form)
            return redirect(commands.propose(runtime, stack, plan, by=by, submits=True))
        else:
            require_name(request, stack)
            commands.delete_snapshot(runtime, snapshot, by=by)
    except commands.NeedsApproval as held:
        return redirect(held.change_set)
    except (commands.Refused, TemplateError) as refusal:
        messages.error(request, f"Nothing was done. {refusal}")
    return redirect(request.path)
