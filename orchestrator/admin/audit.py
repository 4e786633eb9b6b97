"""Admin for the audit log's records. Commands, its other half, are in `stacks`."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from ..models import AuditRecord
from .base import ProjectRowsAdmin


@admin.register(AuditRecord)
class AuditRecordAdmin(ProjectRowsAdmin):
    rule = "No one can edit the audit log. Its records expire with HEARTH_KEEP_COMMANDS_DAYS."
    list_display = ("time", "what", "project_name", "author", "via")
    list_filter = ("topic", "time", "via")
    search_fields = ("change", "author", "project_name", "stack_name", "request_id")
    fields = (*list_display, "topic", "stack_name", "credential", "request_id")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return AuditRecord.objects.readable_by(request.user).order_by("-id")

    def what(self, row: AuditRecord) -> str:
        return str(row)
