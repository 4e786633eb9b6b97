"""Admin for the autoscaler's schedule and samples. Both are read-only."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet

from ..models import Autoscaler, Project, Sample, Stack
from .stacks import EngineAdmin


@admin.register(Autoscaler)
class AutoscalerAdmin(EngineAdmin):
    list_display = ("id", "root", "due_at", "explanation")
    list_filter = (("root__project", admin.RelatedOnlyFieldListFilter),)
    list_select_related = ("root",)
    search_fields = ("id", "root__name")
    ordering = ("due_at",)
    fields = list_display

    def explanation(self, row: Autoscaler) -> str:
        return row.memory.explanation if row.memory else ""


@admin.register(Sample)
class SampleAdmin(EngineAdmin):
    list_display = ("time", "group_id", "load", "size", "ready")
    list_filter = ("time",)
    search_fields = ("=group_id",)
    ordering = ("-id",)
    fields = (*list_display, "keep_until")

    def in_projects(self, rows: QuerySet[Any], projects: QuerySet[Project]) -> QuerySet[Any]:
        return rows.filter(group_id__in=Stack.objects.filter(project__in=projects).values("id"))

    def load(self, row: Sample) -> str:
        return ", ".join(f"{name}: {value:g}" for name, value in row.loads.items())
