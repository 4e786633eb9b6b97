"""Parses and delivers a signal's body, for both webhooks and the authenticated API."""

import json
from typing import Any

from django.http import HttpRequest

from orchestrator import commands
from orchestrator.cloud.errors import brief, printable
from orchestrator.engine.runtime import Runtime
from orchestrator.language.values import select
from orchestrator.models import Resource
from orchestrator.resources.registry import names_of
from orchestrator.resources.webhooks import SignalReceiver

LONGEST_REPORT = 1024 * 1024
LONGEST_ALARM_NAME = 100
_ALARM_NAMES = (["alarm_name"], ["commonLabels", "alertname"], ["ruleName"])


def read_report(request: HttpRequest) -> dict[str, Any]:
    """Parse a signal's body.

    As in Heat, one that is not a JSON object counts as empty, since scripts send all sorts.
    """
    if len(body := request.read(LONGEST_REPORT + 1)) > LONGEST_REPORT:
        raise commands.Refused(f"A signal may be up to {LONGEST_REPORT:,} bytes long.")
    if not (text := body.decode(errors="replace").strip()).startswith("{"):
        return {}
    try:
        report = json.loads(text, strict=False)
        # Reject NaN and lone surrogates, which `json.loads` accepts.
        json.dumps(report, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        raise commands.Refused("The body starts like JSON, but is not.") from None
    return dict(report)


def deliver(runtime: Runtime, resource: Resource, report: dict[str, Any], author: str) -> None:
    if resource.implementation in names_of(SignalReceiver):
        commands.report_to_resource(runtime, resource, report, by=author)
    else:
        commands.signal_resource(
            runtime,
            resource,
            by=author,
            is_firing=not _is_resolved_alert(report),
            alarm=_alarm_name(report),
        )


def _is_resolved_alert(report: dict[str, Any]) -> bool:
    """Whether this is Alertmanager's or Grafana's "resolved" call, which goes to the same URL.

    Aodh sends one only if a user has configured it, so Aodh's calls always count as firing.
    """
    is_from_old_grafana = "ruleId" in report and report.get("state") == "ok"
    return is_from_old_grafana or ("alerts" in report and report.get("status") == "resolved")


def _alarm_name(report: dict[str, Any]) -> str:
    """Return the name that Aodh, Alertmanager or Grafana gives its alarm, or ""."""
    names = (select(report, path) for path in _ALARM_NAMES)
    name = next((it for it in names if isinstance(it, str)), "")
    return printable(brief(name, LONGEST_ALARM_NAME))
