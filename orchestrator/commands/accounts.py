"""Rules for users' accounts: whose password Hearth keeps, and how access is kept or recovered."""

import secrets
from collections.abc import Collection

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError

from orchestrator.models.locking import writing_alone

from .preconditions import Refused


def is_local(user: User) -> bool:
    """Whether Hearth keeps their password and roles. Otherwise Keystone or a provider does."""
    return not (hasattr(user, "in_cloud") or hasattr(user, "oidc"))


def keep_a_superuser(leaving: Collection[int]) -> None:
    """Refuse if these users are all of the superusers who can sign in to the admin."""
    ranked = User.objects.filter(is_superuser=True, is_staff=True, is_active=True)
    able = [it for it in ranked if it.has_usable_password() or not is_local(it)]
    if able and all(it.pk in leaving for it in able):
        advice = "Make someone else a superuser with staff status first."
        raise Refused(f"{able[0]} is the last superuser who can sign in here. {advice}")


def reset_password(username: str, *, superuser: bool) -> str:
    """Give a user a new random password, and return it. Their sessions and tokens end.

    With `superuser`, the user also becomes an active superuser, and is created if need be.
    """
    with writing_alone():
        user = User.objects.filter(username=username).first()
        if user is None and not superuser:
            raise Refused(f"There is no user {username!r}. To create a superuser, add --superuser.")
        user = user or _new_user(username)
        if not is_local(user):
            source = "Keystone" if hasattr(user, "in_cloud") else "the sign-in provider"
            raise Refused(f"The password of {user} is kept by {source}. Reset it there.")
        if superuser:
            user.is_active = user.is_staff = user.is_superuser = True
        if not user.is_active:
            raise Refused(f"{user} is deactivated. Activate them in the admin first.")
        user.set_password(password := secrets.token_urlsafe(12))
        user.save()
    return password


def _new_user(username: str) -> User:
    user = User(username=username)
    try:
        user.clean_fields(exclude=["password"])
    except ValidationError:
        raise Refused("A user's name has 1 to 150 letters, digits and @ . + - _") from None
    return user
