"""Words a notice for people, and lays out its fields for a signed webhook."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from orchestrator.datatypes.conditions import Code
from orchestrator.datatypes.notices import NoticeType, Report
from orchestrator.models import Notice, Project

from .escaping import inert

Severity = Literal["info", "success", "warning", "failure"]

_STARTED_AND_ENDED = {
    Code.FAILED: ("has failed", "has recovered"),
    Code.SHORT: ("is short of members", "has all its members again"),
    Code.UNHEALTHY: ("is unhealthy", "is healthy again"),
    Code.WAITING: ("waits for a person", "no longer waits for a person"),
    Code.ROLLED_BACK: ("was rolled back", "is no longer rolled back"),
    Code.UNREACHABLE: ("has an unreachable cloud or metric", "reaches its cloud and metrics again"),
    Code.DRIFTED: ("has drifted", "no longer drifts"),
    Code.AT_MAXIMUM: ("is at its maximum", "is no longer held at its maximum"),
}
_FAILURES = (Code.FAILED, Code.SHORT, Code.UNHEALTHY)
_MILDEST_FIRST: Sequence[Severity] = ("success", "info", "warning", "failure")


@dataclass(frozen=True)
class Message:
    """All text in it that came from a user, a template or a cloud is inert."""

    id: str
    severity: Severity
    title: str
    details: Sequence[str]
    """The lines that may be cut if the service's messages are short."""
    footer: Sequence[str]
    document: dict[str, Any]
    """The body of a signed webhook."""

    def text(self, limit: int, separator: str = "\n") -> str:
        """Join the lines. If they exceed `limit` characters, the details are cut, not the link."""
        details, footer = separator.join(self.details), separator.join(self.footer)
        room = max(limit - len(footer) - len(separator), 1)
        if len(details) > room:
            details = f"{details[: room - 1]}…"
        return separator.join(filter(None, (details, footer)))


def compose(notice: Notice, project: Project, public_url: str) -> Message:
    report, link = notice.report, _link(notice.report, project, public_url)
    title = f"{inert(headline(notice))} (project {inert(project.name)})"
    footer = [link] if link else []
    if notice.folded and not report.parts:
        count = f"{notice.folded:,} earlier notice{'s were' if notice.folded > 1 else ' was'}"
        footer.insert(0, f"It keeps changing: {count} folded into this one.")
    data = {
        "project": {"id": project.id, "name": project.name},
        "title": title,
        "folded": notice.folded,
        **_fields(report, link),
    }
    if report.parts:
        data["notices"] = [
            {"type": it.type, "timestamp": it.time.isoformat()}
            | _fields(it, _link(it, project, public_url))
            for it in report.parts
        ]
    envelope = {"id": notice.public_id, "type": report.type, "timestamp": report.time.isoformat()}
    details = _details(report)
    return Message(
        notice.public_id, _severity(report), title, details, footer, envelope | {"data": data}
    )


def headline(notice: Notice) -> str:
    if notice.report.type is NoticeType.SUMMARY:
        return f"{notice.folded:,} notices were folded into one"
    if notice.report.type is NoticeType.TEST:
        return "A test from Hearth"
    return _sentence(notice.report)


def _sentence(report: Report) -> str:
    if report.condition:
        started, ended = _STARTED_AND_ENDED[report.condition]
        return f"Stack {report.stack} {started if report.type is NoticeType.STARTED else ended}"
    if report.type is NoticeType.DELETED:
        return f"Stack {report.stack} was deleted"
    return f"A plan for {report.stack} waits for approval"


def _details(report: Report) -> list[str]:
    """Each line starts with words of ours, since a line's start has a meaning in Markdown."""
    match report.type:
        case NoticeType.STARTED:
            return [f"Cause: {inert(report.cause)}"]
        case NoticeType.ENDED:
            return [f"The cause was: {inert(report.cause)}"]
        case NoticeType.PLAN_PENDING:
            return [f"Request: {inert(report.cause)}"]
        case NoticeType.DELETED:
            return ["It still had a condition. No more notices about it will follow."]
        case NoticeType.SUMMARY:
            return [f"{inert(_sentence(it))}." for it in report.parts]
        case NoticeType.TEST:
            return ["Notices about this project's stacks will arrive here."]


def _severity(report: Report) -> Severity:
    if report.parts:
        return max(map(_severity, report.parts), key=_MILDEST_FIRST.index)
    if report.type is NoticeType.STARTED:
        return "failure" if report.condition in _FAILURES else "warning"
    return "success" if report.type is NoticeType.ENDED else "info"


def _link(report: Report, project: Project, public_url: str) -> str:
    if report.type is NoticeType.TEST:  # a command on the server may not know the public address
        return ""
    if report.plan_id:
        return f"{public_url}/plans/{report.plan_id}/"
    if report.stack_id:
        return f"{public_url}/stacks/{report.stack_id}/"
    return f"{public_url}/projects/{project.id}/"


def _fields(report: Report, link: str) -> dict[str, Any]:
    return {
        "stack": {"id": report.stack_id or None, "name": report.stack} if report.stack else None,
        "condition": report.condition,
        "plan": report.plan_id or None,
        "cause": inert(report.cause) or None,
        "link": link or None,
    }
