"""Admin for notification targets and their notices. It never shows a URL."""

from django.contrib import admin
from django.http import HttpRequest

from ..models import Notice, NotificationTarget
from ..notifications.messages import headline
from .base import ProjectRowsAdmin


@admin.register(NotificationTarget)
class NotificationTargetAdmin(ProjectRowsAdmin):
    rule = "A superuser stores targets on a project's Notifications page, and may remove them here."
    list_display = fields = ("name", "project", "service", "stored_at")
    list_filter = (("project", admin.RelatedOnlyFieldListFilter),)
    list_select_related = ("project",)
    search_fields = ("name", "service")

    def may_delete(self, request: HttpRequest, row: NotificationTarget | None) -> bool:
        return request.user.is_superuser


@admin.register(Notice)
class NoticeAdmin(ProjectRowsAdmin):
    rule = "Hearth writes notices itself. A superuser may delete them."
    project_lookup = "target__project"
    list_display = ("time", "about", "target", "state", "attempts")
    list_filter = ("state",)
    list_select_related = ("target",)
    search_fields = ("public_id", "stack_id", "target__name", "state")
    fields = (*list_display, "public_id", "due_at", "sent_at", "folded", "error")

    def about(self, notice: Notice) -> str:
        return headline(notice)

    def may_delete(self, request: HttpRequest, row: Notice | None) -> bool:
        return request.user.is_superuser
