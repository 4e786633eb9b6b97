"""Django admin. Staff can see and do no more here than their roles in projects allow."""

from django.contrib import admin

from . import accounts, autoscalers, credentials, metric_sources, stacks

__all__ = ["accounts", "autoscalers", "credentials", "metric_sources", "stacks"]

admin.site.site_header = admin.site.site_title = "Hearth admin"
