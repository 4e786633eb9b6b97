from django.contrib import admin

from ..models import Backup, Snapshot
from .base import ProjectRowsAdmin


@admin.register(Snapshot)
class SnapshotAdmin(ProjectRowsAdmin):
    rule = "A snapshot is taken, restored and deleted on its stack's page. No one can edit one."
    project_lookup = "root__project"
    list_display = ("created_at", "root", "name", "revision", "action", "state", "author")
    list_filter = ("state",)
    list_select_related = ("root",)
    search_fields = ("id", "name", "root__name", "state", "author")
    fields = (*list_display, "id", "reason")


@admin.register(Backup)
class BackupAdmin(ProjectRowsAdmin):
    rule = "A backup is deleted with its snapshot, or else in the cloud. No one can edit one."
    project_lookup = "root__project"
    list_display = ("created_at", "root", "path", "physical_id", "snapshot_id", "state")
    list_filter = ("state",)
    list_select_related = ("root",)
    search_fields = ("root__name", "path", "physical_id", "source_id", "snapshot_id", "state")
    fields = (*list_display, "source_id", "reason")
