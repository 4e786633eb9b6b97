"""A stack's drift: reading it, and asking for a scan. Heat has neither."""

from typing import Any

from django.conf import settings
from django.db.models import Q

from orchestrator import commands
from orchestrator.datatypes.observed import Mismatch, Waiver
from orchestrator.datatypes.status import Role
from orchestrator.models import DriftMonitor, Resource

from .calls import Call, Json, link, resource_url, timestamp
from .stacks import within


def show(call: Call, name: str, stack_id: str) -> Json:
    stack = call.stack(name, stack_id)
    monitor = DriftMonitor.objects.filter(root=stack.root_id).first() or DriftMonitor()
    remarkable = Q(observed__has_any_keys=["differences", "accepted"]) | Q(ignored__isnull=False)
    inside = within(stack.id, settings.HEARTH_LIMITS.nesting)
    rows = Resource.objects.filter(remarkable, stack__in=inside, role=Role.CURRENT, deleted_at=None)
    columns = ("name", "type_name", "physical_id", "stack_id", "stack__name", "observed", "ignored")
    listed = rows.order_by("position").values_list(*columns, named=True)
    return {
        "drift": {
            "scanned_at": timestamp(monitor.scanned_at),
            "is_scan_requested": monitor.is_requested,
            "problem": monitor.problem,
            "resources": [_resource(call, it) for it in listed],
            "unwatched": monitor.unwatched,
        }
    }


def scan(call: Call, name: str, stack_id: str) -> None:
    commands.scan_stack(call.runtime, call.stack(name, stack_id), by=call.author)


def _resource(call: Call, row: Any) -> Json:
    stack_url, seen = call.url("stacks", row.stack__name, row.stack_id), row.observed
    return {
        "resource_name": row.name,
        "resource_type": row.type_name,
        "physical_resource_id": row.physical_id,
        "links": [link(resource_url(stack_url, row.name)), link(stack_url, "stack")],
        "differences": list(map(_difference, seen.differences if seen else ())),
        "accepted": list(map(_waiver, seen.accepted if seen else ())),
        "ignored": list(map(_waiver, row.ignored or ())),
    }


def _difference(found: Mismatch) -> Json:
    values = {"expected": found.expected, "actual": found.actual}
    return {"name": found.what, **values, "is_repairable": found.is_repairable}


def _waiver(waiver: Waiver) -> Json:
    about = _difference(waiver.difference) if waiver.difference else {"name": waiver.what}
    return about | {"by": waiver.by, "at": timestamp(waiver.at)}
