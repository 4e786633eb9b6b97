"""Admin for who is in a project. It keeps the rules of the Members page."""

from collections import defaultdict
from typing import Any

from django.contrib import admin
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.forms import BaseInlineFormSet
from django.http import HttpRequest

from ..commands import Refused, memberships
from ..commands.accounts import is_local
from ..models import Invitation, Membership, Project
from .base import ProjectRowsAdmin, is_owner

OWNER = Membership.Role.OWNER


def visible_users(request: HttpRequest) -> QuerySet[User]:
    """The users that the caller may see.

    Keystone's users are left out, so that they can be given no password, staff status or role here.
    """
    users = User.objects.filter(in_cloud=None)
    if request.user.is_superuser:
        return users
    colleagues = Membership.objects.filter(project__in=Project.objects.readable_by(request.user))
    newcomers = Q(is_staff=False, is_superuser=False) & ~Q(pk__in=Membership.objects.values("user"))
    return users.filter(Q(pk=request.user.pk) | Q(pk__in=colleagues.values("user")) | newcomers)


class MembershipFormSet(BaseInlineFormSet):  # type: ignore[type-arg]
    request: HttpRequest

    def clean(self) -> None:
        super().clean()
        try:
            self._check([it for it in self.forms if it.has_changed()])
        except Refused as refusal:
            raise ValidationError(str(refusal)) from None

    def _check(self, forms: list[Any]) -> None:
        leaving, with_new_owner = defaultdict[Project, list[int]](list), set[str]()
        for form in forms:
            is_deleted = form.cleaned_data.get("DELETE")
            if form.errors and not is_deleted:
                return  # it is shown with its own errors, and nothing is saved
            old = Membership.objects.filter(pk=form.instance.pk).first()
            new = None if is_deleted else form.instance
            if new and not is_local(new.user):
                raise Refused(memberships.FROM_PROVIDER.format(new.user))
            if OWNER in (it.role for it in (old, new) if it) and not self._may_choose_owners():
                raise Refused("Only an owner of this project can add, change or remove an owner.")
            if old and old.role == OWNER:
                leaving[old.project].append(old.user_id)
            if new and new.role == OWNER and new.user.is_active:
                with_new_owner.add(new.project.id)
        for project, user_ids in leaving.items():
            if project.id not in with_new_owner:
                memberships.keep_an_owner(project, user_ids)

    def _may_choose_owners(self) -> bool:
        """Only superusers see these forms on a user's page, so others are on a project's."""
        return self.request.user.is_superuser or is_owner(self.request, self.instance.pk)


class MembershipInline(admin.TabularInline):  # type: ignore[type-arg]
    model = Membership
    formset = MembershipFormSet
    extra = 0
    autocomplete_fields = ("user", "project")

    def get_formset(self, request: HttpRequest, obj: Any = None, **options: Any) -> Any:
        formset: Any = super().get_formset(request, obj, **options)  # a new class for each request
        formset.request = request
        return formset

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "user":
            kwargs["queryset"] = visible_users(request)
        return super().formfield_for_foreignkey(db_field, request, **kwargs)


@admin.register(Invitation)
class InvitationAdmin(ProjectRowsAdmin):
    rule = "A project's owners invite people on its Members page, and may withdraw that here too."
    list_display = fields = ("label", "project", "role", "invited_by", "expires_at")
    list_filter = (("project", admin.RelatedOnlyFieldListFilter), "role")
    list_select_related = ("project", "invited_by")
    search_fields = ("label", "invited_by__username")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        managed = Project.objects.managed_by(request.user)
        return super().get_queryset(request).filter(project__in=managed)

    def may_delete(self, request: HttpRequest, row: Invitation | None) -> bool:
        return row is None or is_owner(request, row.project_id)

    def delete_model(self, request: HttpRequest, obj: Invitation) -> None:
        memberships.withdraw(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Invitation]) -> None:
        for invitation in queryset:
            memberships.withdraw(invitation)
