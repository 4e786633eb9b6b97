"""Admin for metric sources. It shows only their names."""

from django.contrib import admin
from django.http import HttpRequest

from ..models import MetricSource
from .base import ProjectRowsAdmin


@admin.register(MetricSource)
class MetricSourceAdmin(ProjectRowsAdmin):
    rule = "A superuser stores sources on a project's Integrations page, and may remove them here."
    list_display = fields = ("name", "project", "stored_at")
    list_filter = (("project", admin.RelatedOnlyFieldListFilter),)
    list_select_related = ("project",)
    search_fields = ("name",)

    def may_delete(self, request: HttpRequest, row: MetricSource | None) -> bool:
        return request.user.is_superuser
