"""Admin for users' application credentials, and for the checks of projects' cloud credentials."""

from django.contrib import admin
from django.http import HttpRequest

from ..models import ApplicationCredential, CredentialCheck
from .base import ProjectRowsAdmin, is_member


@admin.register(ApplicationCredential)
class CredentialAdmin(ProjectRowsAdmin):
    rule = (
        "Users create their own credentials, on a project's API access page."
        " A member of the project may revoke one here."
    )
    list_display = (
        *("name", "user", "project", "read_only", "plan_only"),
        *("created_at", "last_used_at", "expires_at"),
    )
    list_filter = (
        ("project", admin.RelatedOnlyFieldListFilter),
        "read_only",
        "plan_only",
        "last_used_at",
    )
    list_select_related = ("user", "project")
    search_fields = ("name", "id", "user__username")
    fields = ("id", *list_display)

    def may_delete(self, request: HttpRequest, row: ApplicationCredential | None) -> bool:
        return row is None or is_member(request, row.project_id)


@admin.register(CredentialCheck)
class CredentialCheckAdmin(ProjectRowsAdmin):
    rule = "Hearth writes these. To check or replace a project's credentials, use the Clouds page."
    list_display = fields = ("project", "state", "message", "since", "checked_at", "expires_at")
    list_filter = ("state",)
    list_select_related = ("project",)
    search_fields = ("project__name", "state", "message")
