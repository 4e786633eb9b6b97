"""What a signal's body says, whether it came to a webhook or with a token."""

import json
from typing import Any

from django.http import HttpRequest

from orchestrator import commands
from orchestrator.models import Resource
from orchestrator.resources.registry import names_of
from orchestrator.resources.webhooks import Listener

LONGEST_REPORT = 1024 * 1024


def read_report(request: HttpRequest) -> dict[str, Any]:
    """As in Heat, a body that is no JSON object counts as empty: scripts send all sorts."""
    if len(body := request.read(LONGEST_REPORT + 1)) > LONGEST_REPORT:
        raise commands.Refused(f"A signal may be up to {LONGEST_REPORT:,} bytes long.")
    if not (text := body.decode(errors="replace").strip()).startswith("{"):
        return {}
    try:
        report = json.loads(text, strict=False)
        json.dumps(report, allow_nan=False, ensure_ascii=False).encode()  # Python reads too much
    except (ValueError, RecursionError):
        raise commands.Refused("The body starts like JSON, but is not.") from None
    return dict(report)


def deliver(resource: Resource, report: dict[str, Any], author: str) -> None:
    if resource.implementation in names_of(Listener):
        commands.report_to_resource(resource, report, by=author)
    else:
        commands.signal_resource(resource, by=author, is_firing=not _is_all_clear(report))


def _is_all_clear(report: dict[str, Any]) -> bool:
    """Alertmanager and Grafana call the same address again when an alert is over.

    Aodh does so only if a user has asked it to, and so is always obeyed.
    """
    is_from_old_grafana = "ruleId" in report and report.get("state") == "ok"
    return is_from_old_grafana or ("alerts" in report and report.get("status") == "resolved")
