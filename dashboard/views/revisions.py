"""A stack's revision history, and the difference between any two revisions."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache

from dashboard.presenters.revisions import Comparison, commands_by_revision
from orchestrator.commands.preconditions import why_refused
from orchestrator.datatypes.status import Kind
from orchestrator.models import Revision

from .access import about, find_stack

REVISIONS_SHOWN = 20
_CONDITIONS = {
    "complete": "complete",
    "failed": "failed",
    "rolled back": "failed",
    "": "in_progress",
}


@never_cache
def page(request: HttpRequest, stack_id: str) -> HttpResponse:
    found = find_stack(request, stack_id)
    stack, latest = found.root, found.latest_revision()
    revisions = stack.revisions.defer("content").order_by("-number")
    listed = Paginator(revisions, REVISIONS_SHOWN).get_page(request.GET.get("page"))

    numbers = list(revisions.values_list("number", flat=True))

    def chosen(key: str, otherwise: int) -> Revision:
        given = request.GET.get(key, "")
        is_number = given.isdecimal() and len(given) < 10
        return get_object_or_404(stack.revisions, number=int(given) if is_number else otherwise)

    new = chosen("to", listed[0].number)
    old = chosen("from", next((it for it in numbers if it < new.number), 1))
    commands = commands_by_revision(stack, listed[-1])
    rows = []
    for revision in listed:
        command = commands.get(revision.number)
        rows.append((revision, command, command and _CONDITIONS.get(command.outcome, "pending")))
    context = about(request, found.project) | {
        "stack": stack,
        "page": listed,
        "rows": rows,
        "numbers": numbers,
        "pruned": latest.number - len(numbers),
        "standing": stack.effective_revision().number,
        "obstacle": why_refused(stack, Kind.UPDATE),
        "comparison": Comparison(old, new, latest) if latest.number > 1 else None,
    }
    return render(request, "dashboard/revisions.html", context)
