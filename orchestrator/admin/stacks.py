"""Admin for stacks, resources, events and commands.

Rows are read-only, and actions go through `commands`.
"""

import json
from collections.abc import Callable, Iterable
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet, Value
from django.db.models.functions import Concat
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.html import format_html

from .. import commands
from ..language.values import masked
from ..models import Command, Event, Resource, Stack
from ..resources.configs import Config
from ..resources.registry import implementation
from ..runtime.requests import runtime_of
from .base import ProjectRowsAdmin, is_member

_STATUS = "full_status"
"""A search field for a status as Heat writes it, such as CREATE_FAILED. Two columns hold it."""


class EngineAdmin(ProjectRowsAdmin):
    """Staff see the projects that they belong to, and act on those where they are members."""

    rule = "Only Hearth's engine writes these rows. To change or delete a stack, use an action."
    project_lookup = "root__project"
    show_full_result_count = False

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        rows = super().get_queryset(request)
        if _STATUS in self.search_fields:
            rows = rows.alias(**{_STATUS: Concat("action", Value("_"), "state")})
        return rows

    def has_command_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(f"orchestrator.change_{self.opts.model_name}")

    def send(self, request: HttpRequest, rows: Iterable[Any], command: Callable[..., None]) -> None:
        for row in rows:
            try:
                if not is_member(request, row.root.project_id):
                    raise commands.Refused("You can read its project, but not change it.")
                command(runtime_of(request), row, by=request.user.get_username())
            except commands.Refused as refusal:
                self.message_user(request, f"{row}: {refusal}", messages.ERROR)
            else:
                self.message_user(request, f"{row}: accepted.", messages.SUCCESS)

    def send_once_confirmed(
        self, request: HttpRequest, rows: Iterable[Any], command: Callable[..., None], question: str
    ) -> HttpResponse | None:
        if "confirmed" in request.POST:
            self.send(request, rows, command)
            return None
        context = self.admin_site.each_context(request) | {"title": question, "rows": rows}
        return TemplateResponse(request, "admin/confirm_command.html", context)


def _as_json(field: str) -> Any:
    @admin.display(description=field)
    def show(row: Stack | Resource) -> str:
        text = json.dumps(masked(getattr(row, field)), indent=2, ensure_ascii=False)
        return format_html("<pre>{}</pre>", text)

    return show


_TIMES = ("started_at", "finished_at", "deleted_at")
_DELETED = ("deleted_at", admin.EmptyFieldListFilter)


@admin.register(Stack)
class StackAdmin(EngineAdmin):
    list_display = ("name", "project", "status", "parent", "created_at", "deleted_at")
    list_filter = (
        ("project", admin.RelatedOnlyFieldListFilter),
        ("parent", admin.EmptyFieldListFilter),
        _DELETED,
        "action",
        "state",
    )
    list_select_related = ("project", "parent")
    search_fields = ("name", "id", _STATUS, "reason")
    ordering = ("-created_at",)
    fields = (
        *("name", "id", "project", "parent", "description", "revision"),
        *("status", "reason", "health", "created_at", *_TIMES),
        *("shown_parameters", "shown_outputs"),
    )
    actions = ("run_check", "cancel", "suspend", "resume", "delete")
    shown_parameters = staticmethod(_as_json("parameters"))
    shown_outputs = staticmethod(_as_json("outputs"))

    @admin.action(description="Check selected stacks", permissions=["command"])
    def run_check(self, request: HttpRequest, stacks: QuerySet[Stack]) -> None:
        self.send(request, stacks, commands.check_stack)

    @admin.action(description="Cancel what selected stacks are applying", permissions=["command"])
    def cancel(self, request: HttpRequest, stacks: QuerySet[Stack]) -> None:
        self.send(request, stacks, commands.cancel_stack)

    @admin.action(description="Suspend selected stacks", permissions=["command"])
    def suspend(self, request: HttpRequest, stacks: QuerySet[Stack]) -> None:
        self.send(request, stacks, commands.suspend_stack)

    @admin.action(description="Resume selected stacks", permissions=["command"])
    def resume(self, request: HttpRequest, stacks: QuerySet[Stack]) -> None:
        self.send(request, stacks, commands.resume_stack)

    @admin.action(description="Delete selected stacks", permissions=["command"])
    def delete(self, request: HttpRequest, stacks: QuerySet[Stack]) -> HttpResponse | None:
        question = "Delete these stacks, and all that they made in the cloud?"
        return self.send_once_confirmed(request, stacks, commands.delete_stack, question)


@admin.register(Resource)
class ResourceAdmin(EngineAdmin):
    list_display = ("name", "type_name", "status", "root", "deleted_at")
    list_filter = (
        ("root__project", admin.RelatedOnlyFieldListFilter),
        _DELETED,
        "action",
        "state",
        "type_name",
    )
    list_select_related = ("root",)
    search_fields = (
        "name",
        "physical_id",
        "root__name",
        "type_name",
        "implementation",
        _STATUS,
        "reason",
    )
    ordering = ("-root__created_at", "position")
    fields = (
        *("name", "type_name", "root", "stack", "physical_id", "role", "sizing"),
        *("status", "reason", *_TIMES, "shown_properties", "shown_attributes"),
    )
    actions = ("signal",)
    shown_properties = staticmethod(_as_json("properties"))
    shown_attributes = staticmethod(_as_json("attributes"))

    def get_fields(self, request: HttpRequest, obj: Resource | None = None) -> Any:
        """As in the dashboard, readers see no properties, nor a software config's attributes."""
        if obj is None or is_member(request, obj.root.project_id):
            return self.fields
        is_script = isinstance(implementation(obj.implementation), Config)
        withheld = ("shown_properties", "shown_attributes") if is_script else ("shown_properties",)
        return [name for name in self.fields if name not in withheld]

    @admin.action(description="Signal selected policies", permissions=["command"])
    def signal(self, request: HttpRequest, policies: QuerySet[Resource]) -> HttpResponse | None:
        question = "Signal these policies? One that shrinks its group destroys members."
        return self.send_once_confirmed(request, policies, commands.signal_resource, question)


@admin.register(Event)
class EventAdmin(EngineAdmin):
    list_display = ("time", "root", "path", "status", "reason")
    list_filter = (("root__project", admin.RelatedOnlyFieldListFilter), "time", "action", "state")
    list_select_related = ("root",)
    search_fields = ("root__name", "path", "physical_id", _STATUS, "reason")
    ordering = ("-id",)
    fields = ("time", "root", "number", "name", "path", "physical_id", "status", "reason")


@admin.register(Command)
class CommandAdmin(EngineAdmin):
    list_display = ("accepted_at", "root", "kind", "summary", "author", "via", "outcome", "cause")
    list_filter = (
        ("root__project", admin.RelatedOnlyFieldListFilter),
        "accepted_at",
        "via",
        "kind",
        "outcome",
    )
    list_select_related = ("root",)
    search_fields = (
        *("root__name", "kind", "summary", "author", "credential", "request_id"),
        *("progress", "outcome", "cause"),
    )
    ordering = ("-id",)
    fields = (*list_display, "credential", "request_id", "progress", "ended_at")
