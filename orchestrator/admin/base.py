from typing import Any

from django.contrib import admin
from django.db.models.constants import LOOKUP_SEP
from django.http import HttpRequest

from ..models import Project


class FilteredAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    def lookup_allowed(self, lookup: str, value: Any, request: Any = None) -> bool:
        """Allow only the filters in `list_filter`.

        By default a URL may filter on any column, which could reveal a hidden one bit by bit.
        """
        offered = (it[0] if isinstance(it, tuple) else it for it in self.get_list_filter(request))
        is_offered = any(f"{lookup}{LOOKUP_SEP}".startswith(f"{it}{LOOKUP_SEP}") for it in offered)
        return is_offered and super().lookup_allowed(lookup, value, request)


def is_member(request: HttpRequest, project_id: str) -> bool:
    return Project.objects.changeable_by(request.user).filter(id=project_id).exists()
