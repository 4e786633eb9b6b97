"""Admin for metric sources. An operator stores them on their own page, never here."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from ..models import MetricSource, Project
from .base import FilteredAdmin


@admin.register(MetricSource)
class MetricSourceAdmin(FilteredAdmin):
    """Staff see the names of their projects' sources. Only a superuser may remove one."""

    list_display = fields = ("name", "project", "stored_at")
    list_filter = (("project", admin.RelatedOnlyFieldListFilter),)
    list_select_related = ("project",)
    search_fields = ("name",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        projects = Project.objects.readable_by(request.user)
        return super().get_queryset(request).filter(project__in=projects)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser
