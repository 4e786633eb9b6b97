"""Admin for users and groups. Staff can never extend their own privileges here."""

from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth import forms as auth_forms
from django.contrib.auth.models import Group, User
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from ..commands import Refused, memberships
from ..commands.accounts import is_local, keep_a_superuser
from ..models import Membership, OidcIdentity, Project
from .base import BaseAdmin, ProjectRowsAdmin
from .memberships import MembershipInline, visible_users

_RANK = ("is_staff", "is_superuser", "groups", "user_permissions")

admin.site.unregister([User, Group])


class ReadableProjectFilter(admin.RelatedFieldListFilter):
    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> list[Any]:
        return list(Project.objects.readable_by(request.user).values_list("id", "name"))


class UserForm(auth_forms.UserChangeForm):  # type: ignore[type-arg]
    request: HttpRequest

    def clean(self) -> None:
        super().clean()
        lost = {it for it in self.changed_data if self.cleaned_data.get(it) is False}
        try:
            if "is_active" in lost:
                _allow_lockout(self.request, [self.instance])
            elif lost & {"is_staff", "is_superuser"}:
                keep_a_superuser(leaving=[self.instance.pk])
        except Refused as refusal:
            raise ValidationError(str(refusal)) from None


class PasswordForm(auth_forms.AdminPasswordChangeForm):  # type: ignore[type-arg]
    def clean(self) -> Any:
        given: Any = super().clean()
        user: Any = self.user
        try:
            if not is_local(user):
                raise Refused(f"{user} signs in through the provider, and can have no password.")
            if not given["set_usable_password"]:
                keep_a_superuser(leaving=[user.pk])
                _keep_owners([user])
        except Refused as refusal:  # Django's page shows only the errors of fields
            field = "usable_password" if "usable_password" in self.fields else "password1"
            self.add_error(field, str(refusal))
        return given


@admin.register(User)
class UserAdmin(BaseAdmin, auth_admin.UserAdmin):  # type: ignore[type-arg]
    rule = "Staff can edit only a user who is not staff, and has no role that they lack themselves."
    form, change_password_form = UserForm, PasswordForm
    list_filter = (
        *("is_active", "is_staff", "is_superuser"),
        ("memberships__project", ReadableProjectFilter),
    )
    inlines = (MembershipInline,)

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).filter(pk__in=visible_users(request))

    def get_inlines(self, request: HttpRequest, obj: User | None) -> Any:
        """Show memberships to superusers only. Other staff edit them on each project's page."""
        return self.inlines if request.user.is_superuser else ()

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> Any:
        fixed = () if obj is None or is_local(obj) else ("username",)
        return fixed if request.user.is_superuser else (*fixed, *_RANK)

    def get_form(self, request: HttpRequest, *args: Any, **options: Any) -> Any:
        form: Any = super().get_form(request, *args, **options)  # a new class for each request
        form.request = request
        return form

    def user_change_password(
        self, request: HttpRequest, *args: Any, **options: Any
    ) -> HttpResponse:
        with self.guarded(request, "change"):
            return super().user_change_password(request, *args, **options)

    def has_change_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return _may_manage(request, obj) and super().has_change_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return _may_manage(request, obj) and super().has_delete_permission(request, obj)

    def check_delete(self, request: HttpRequest, rows: list[User]) -> None:
        _allow_lockout(request, rows)

    def describe_delete(self, request: HttpRequest, rows: list[User]) -> Any:
        """An identity cannot be deleted alone, but it goes with its user."""
        listed, counts, lacking, protected = super().describe_delete(request, rows)
        return listed, counts, lacking - {OidcIdentity._meta.verbose_name}, protected


def _may_manage(request: HttpRequest, user: User | None) -> bool:
    """Whether the caller may edit this user.

    Setting a password allows impersonation, so the caller must already have every privilege that
    the user has.
    """
    if user is None or request.user.is_superuser or user == request.user:
        return True
    elsewhere = user.memberships.exclude(project__in=Project.objects.changeable_by(request.user))
    owned = user.memberships.filter(role=Membership.Role.OWNER)
    above = owned.exclude(project__in=Project.objects.managed_by(request.user))
    return not (user.is_staff or user.is_superuser or elsewhere.exists() or above.exists())


def _allow_lockout(request: HttpRequest, users: list[User]) -> None:
    """Raise `Refused` unless these users may lose all their access.

    A superuser may shut out another user who is a project's last owner, since that can be urgent.
    """
    keep_a_superuser(leaving=[it.pk for it in users])
    if not request.user.is_superuser or request.user in users:
        _keep_owners(users)


def _keep_owners(users: list[User]) -> None:
    for project in Project.objects.filter(memberships__user__in=users).distinct():
        memberships.keep_an_owner(project, leaving=[it.pk for it in users])


@admin.register(OidcIdentity)
class OidcIdentityAdmin(ProjectRowsAdmin):
    rule = "A first sign-in creates an identity. To end its access, deactivate its user."
    list_display = fields = ("user", "issuer", "subject", "groups")
    list_select_related = ("user",)
    search_fields = ("user__username", "subject")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        """Only superusers see these, since a user's groups say what they may do elsewhere."""
        rows = OidcIdentity.objects.order_by("user__username")
        return rows if request.user.is_superuser else rows.none()


@admin.register(Group)
class GroupAdmin(BaseAdmin, auth_admin.GroupAdmin):
    rule = "A group grants permissions, so only a superuser may edit one."

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser

    def has_change_permission(self, request: HttpRequest, obj: Group | None = None) -> bool:
        return request.user.is_superuser

    has_delete_permission = has_change_permission
