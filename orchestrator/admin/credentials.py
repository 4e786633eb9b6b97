"""Admin for application credentials. Users create their own in the dashboard, never here."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from ..models import ApplicationCredential, Project
from .base import FilteredAdmin, is_member


@admin.register(ApplicationCredential)
class CredentialAdmin(FilteredAdmin):
    """Staff see the credentials of their projects, and may revoke them where they are members."""

    list_display = (
        "name",
        "user",
        "project",
        "read_only",
        "created_at",
        "last_used_at",
        "expires_at",
    )
    list_filter = (("project", admin.RelatedOnlyFieldListFilter), "read_only", "last_used_at")
    list_select_related = ("user", "project")
    search_fields = ("name", "id", "user__username")
    fields = ("id", *list_display)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        projects = Project.objects.readable_by(request.user)
        return super().get_queryset(request).filter(project__in=projects)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(
        self, request: HttpRequest, obj: ApplicationCredential | None = None
    ) -> bool:
        if obj and not is_member(request, obj.project_id):
            return False
        return super().has_delete_permission(request, obj)
