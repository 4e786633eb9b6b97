from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from django.contrib import admin
from django.contrib.auth import get_permission_codename
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.db.models.constants import LOOKUP_SEP
from django.http import HttpRequest, HttpResponse

from ..commands import Refused
from ..models import Project
from ..models.locking import writing_alone


class BaseAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """Offers only its listed filters, and says why when it refuses."""

    rule = ""
    """Why someone who has Django's permission may still be refused."""

    def check_delete(self, request: HttpRequest, rows: list[Any]) -> None:
        """Raise `Refused` if these rows must stay."""

    def lookup_allowed(self, lookup: str, value: Any, request: Any = None) -> bool:
        """Allow only the filters in `list_filter`.

        By default a URL may filter on any column, which could reveal a hidden one bit by bit.
        """
        offered = (it[0] if isinstance(it, tuple) else it for it in self.get_list_filter(request))
        is_offered = any(f"{lookup}{LOOKUP_SEP}".startswith(f"{it}{LOOKUP_SEP}") for it in offered)
        return is_offered and super().lookup_allowed(lookup, value, request)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Return any refusal as the protected objects, which our templates show as sentences."""
        rows = list(objs)
        if not all(self.has_delete_permission(request, it) for it in rows):
            raise PermissionDenied
        try:
            self.check_delete(request, rows)
        except Refused as refusal:
            return [], {}, set(), [str(refusal)]
        return self.describe_delete(request, rows)

    def describe_delete(self, request: HttpRequest, rows: list[Any]) -> Any:
        return super().get_deleted_objects(rows, request)

    def changelist_view(self, request: HttpRequest, *args: Any, **options: Any) -> HttpResponse:
        is_delete = request.POST.get("action") == "delete_selected"
        with self.guarded(request, "delete" if is_delete else "view", writes=is_delete):
            return super().changelist_view(request, *args, **options)

    def add_view(self, request: HttpRequest, *args: Any, **options: Any) -> HttpResponse:
        with self.guarded(request, "add"):
            return super().add_view(request, *args, **options)

    def change_view(self, request: HttpRequest, *args: Any, **options: Any) -> HttpResponse:
        with self.guarded(request, "change" if request.method == "POST" else "view"):
            return super().change_view(request, *args, **options)

    def delete_view(self, request: HttpRequest, *args: Any, **options: Any) -> HttpResponse:
        with self.guarded(request, "delete"):
            return super().delete_view(request, *args, **options)

    @contextmanager
    def guarded(self, request: HttpRequest, action: str, *, writes: bool = True) -> Iterator[None]:
        """Give a view's `PermissionDenied` its reason, and let one form write at a time.

        Otherwise two superusers could each pass the check for the last one, and demote the other.
        """
        try:
            with writing_alone() if writes and request.method == "POST" else nullcontext():
                yield
        except PermissionDenied:
            codename = get_permission_codename(action, self.opts)
            if self.rule and request.user.has_perm(f"{self.opts.app_label}.{codename}"):
                raise PermissionDenied(self.rule) from None
            lacking = f"You lack the permission 'Can {action} {self.opts.verbose_name}'."
            raise PermissionDenied(f"{lacking} {self.rule}".strip()) from None


class ProjectRowsAdmin(BaseAdmin):
    """Rows that belong to a project. Staff see their own projects', and cannot add or edit any."""

    project_lookup = "project"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        projects = Project.objects.readable_by(request.user)
        return self.in_projects(super().get_queryset(request), projects)

    def in_projects(self, rows: QuerySet[Any], projects: QuerySet[Project]) -> QuerySet[Any]:
        return rows.filter(**{f"{self.project_lookup}__in": projects})

    def may_delete(self, request: HttpRequest, row: Any) -> bool:
        """Whether the caller's role allows it. `row` is None to ask about the model as a whole."""
        return False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.may_delete(request, obj) and super().has_delete_permission(request, obj)


def is_member(request: HttpRequest, project_id: str) -> bool:
    return Project.objects.changeable_by(request.user).filter(id=project_id).exists()


def is_owner(request: HttpRequest, project_id: str) -> bool:
    return Project.objects.managed_by(request.user).filter(id=project_id).exists()
