from typing import Any

from django.contrib import admin
from django.db.models import PositiveIntegerField, QuerySet
from django.http import HttpRequest

from ..commands import projects
from ..models import Project
from .base import BaseAdmin, is_member
from .memberships import MembershipInline


@admin.register(Project)
class ProjectAdmin(BaseAdmin):
    """Django allows inline edits of memberships only to someone who may change the project."""

    rule = "Only a member or an owner of a project can change or delete it."
    list_display = ("name", "id", "kind_of_cloud")
    list_filter = (("memberships__user", admin.RelatedOnlyFieldListFilter),)
    search_fields = ("name", "id", "name_in_cloud", "id_in_cloud")
    inlines = (MembershipInline,)
    formfield_overrides = {PositiveIntegerField: {"min_value": 1}}

    @admin.display(description="cloud")
    def kind_of_cloud(self, project: Project) -> str:
        if project.is_served:
            return "OpenStack (Keystone mode)"
        return "Sandbox (simulated)" if project.is_simulated else f"OpenStack: {project.tenant}"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Project]:
        readable = Project.objects.readable_by(request.user)
        return super().get_queryset(request).filter(id__in=readable.values("id"))

    def get_readonly_fields(self, request: HttpRequest, obj: Project | None = None) -> Any:
        """A project's own people must not be able to raise its limits."""
        return () if request.user.is_superuser else ("max_stacks", "max_commands_per_second")

    def get_inlines(self, request: HttpRequest, obj: Project | None) -> Any:
        return () if obj and obj.is_served else self.inlines

    def has_change_permission(self, request: HttpRequest, obj: Project | None = None) -> bool:
        is_own = obj is None or is_member(request, obj.id)
        return is_own and super().has_change_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Project | None = None) -> bool:
        is_own = obj is None or is_member(request, obj.id)
        return is_own and super().has_delete_permission(request, obj)

    def check_delete(self, request: HttpRequest, rows: list[Project]) -> None:
        for project in rows:
            projects.require_empty(project)

    def describe_delete(self, request: HttpRequest, rows: list[Project]) -> Any:
        """Count what goes with each project. Django would list every event of its old stacks."""
        listed: list[Any] = []
        for project in rows:
            parts: dict[str, Any] = {
                "Deleted stacks, with their history": project.stacks.filter(parent=None),
                "Memberships": project.memberships,
                "Application credentials": project.credentials,
                "Metric sources": project.metric_sources,
                "Notification targets": project.notification_targets,
                "Software configs": project.configs,
            }
            counts = {name: it.count() for name, it in parts.items()}
            listed += [str(project), [f"{name}: {it:,}" for name, it in counts.items() if it]]
        return listed, {self.opts.verbose_name_plural: len(rows)}, set(), []

    def delete_model(self, request: HttpRequest, obj: Project) -> None:
        projects.delete(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Project]) -> None:
        for project in queryset:
            projects.delete(project)
