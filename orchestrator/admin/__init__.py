"""Django admin. Staff can see and do no more here than their roles in projects allow."""

from django.contrib import admin

from . import (
    accounts,
    audit,
    autoscalers,
    change_sets,
    credentials,
    memberships,
    metric_sources,
    notifications,
    projects,
    snapshots,
    stacks,
)

__all__ = [
    "accounts",
    "audit",
    "autoscalers",
    "change_sets",
    "credentials",
    "memberships",
    "metric_sources",
    "notifications",
    "projects",
    "snapshots",
    "stacks",
]

admin.site.site_header = admin.site.site_title = "Hearth admin"
