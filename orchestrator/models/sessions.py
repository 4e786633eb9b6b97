"""Finds a user's sessions. Django's table has no column for the user, so each row is decoded."""

from django.contrib.auth import HASH_SESSION_KEY, SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.utils import timezone


def sessions_of(user: User) -> list[Session]:
    """The sessions that are still valid: neither expired, nor from before a change of password."""
    valid = {SESSION_KEY: str(user.pk), HASH_SESSION_KEY: user.get_session_auth_hash()}
    unexpired = Session.objects.filter(expire_date__gt=timezone.now())
    return [it for it in unexpired.iterator() if valid.items() <= it.get_decoded().items()]
