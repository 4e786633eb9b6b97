"""Admin for projects, users and groups. Staff can never extend their own privileges here."""

from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, User
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from ..models import Membership, Project
from .base import FilteredAdmin, is_member

_RANK = ("is_staff", "is_superuser", "groups", "user_permissions")

admin.site.unregister([User, Group])


def _visible_users(request: HttpRequest) -> QuerySet[User]:
    """The users that the caller may see.

    Keystone's users are left out, so that they can be given no password, staff status or role here.
    """
    users = User.objects.filter(in_cloud=None)
    if request.user.is_superuser:
        return users
    colleagues = Membership.objects.filter(project__in=Project.objects.readable_by(request.user))
    newcomers = Q(is_staff=False, is_superuser=False) & ~Q(pk__in=Membership.objects.values("user"))
    return users.filter(Q(pk=request.user.pk) | Q(pk__in=colleagues.values("user")) | newcomers)


class MembershipInline(admin.TabularInline):  # type: ignore[type-arg]
    model = Membership
    extra = 0
    autocomplete_fields = ("user", "project")


class ProjectMembersInline(MembershipInline):
    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "user":
            kwargs["queryset"] = _visible_users(request)
        return super().formfield_for_foreignkey(db_field, request, **kwargs)


@admin.register(Project)
class ProjectAdmin(FilteredAdmin):
    """Admin for projects.

    Django allows inline edits of memberships only to someone who may change the project.
    """

    list_display = ("name", "id", "kind_of_cloud")
    list_filter = (("memberships__user", admin.RelatedOnlyFieldListFilter),)
    search_fields = ("name", "id")
    inlines = (ProjectMembersInline,)

    @admin.display(description="cloud")
    def kind_of_cloud(self, project: Project) -> str:
        if project.is_served:
            return "OpenStack (Keystone mode)"
        return "Sandbox (simulated)" if project.is_simulated else f"OpenStack: {project.tenant}"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Project]:
        readable = Project.objects.readable_by(request.user)
        return super().get_queryset(request).filter(id__in=readable.values("id"))

    def get_inlines(self, request: HttpRequest, obj: Project | None) -> Any:
        return () if obj and obj.is_served else self.inlines

    def has_change_permission(self, request: HttpRequest, obj: Project | None = None) -> bool:
        is_own = obj is None or is_member(request, obj.id)
        return is_own and super().has_change_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Project | None = None) -> bool:
        is_own = obj is None or is_member(request, obj.id)
        return is_own and super().has_delete_permission(request, obj)


class ReadableProjectFilter(admin.RelatedFieldListFilter):
    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> list[Any]:
        return list(Project.objects.readable_by(request.user).values_list("id", "name"))


@admin.register(User)
class UserAdmin(FilteredAdmin, auth_admin.UserAdmin):  # type: ignore[type-arg]
    list_filter = (
        *("is_active", "is_staff", "is_superuser"),
        ("memberships__project", ReadableProjectFilter),
    )
    inlines = (MembershipInline,)

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).filter(pk__in=_visible_users(request))

    def get_inlines(self, request: HttpRequest, obj: User | None) -> Any:
        """Show memberships to superusers only. Other staff edit them on each project's page."""
        return self.inlines if request.user.is_superuser else ()

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> Any:
        return () if request.user.is_superuser else _RANK

    def has_change_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return _may_manage(request, obj) and super().has_change_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return _may_manage(request, obj) and super().has_delete_permission(request, obj)


def _may_manage(request: HttpRequest, user: User | None) -> bool:
    """Whether the caller may edit this user.

    Setting a password allows impersonation, so the caller must already have every privilege that
    the user has.
    """
    if user is None or request.user.is_superuser or user == request.user:
        return True
    elsewhere = user.memberships.exclude(project__in=Project.objects.changeable_by(request.user))
    return not (user.is_staff or user.is_superuser or elsewhere.exists())


@admin.register(Group)
class GroupAdmin(auth_admin.GroupAdmin):
    """A group grants permissions, so only a superuser may edit one."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser

    def has_change_permission(self, request: HttpRequest, obj: Group | None = None) -> bool:
        return request.user.is_superuser

    has_delete_permission = has_change_permission
