from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from ..models import ChangeSet
from .base import ProjectRowsAdmin


@admin.register(ChangeSet)
class ChangeSetAdmin(ProjectRowsAdmin):
    rule = "A plan is approved, rejected and applied on its own page. No one can edit one."
    list_display = ("created_at", "summary", "project", "state", "author", "reviewer")
    list_filter = ("state", "intent", "destroys")
    search_fields = ("id", "name", "summary", "state", "author", "reviewer")
    fields = (*list_display, "id", "destroys", "reviewed_at", "comment")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).defer("content", "payload", "plan")
