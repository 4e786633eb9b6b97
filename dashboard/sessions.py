"""Notes where each sign-in came from, so that users can recognise their sessions and end them."""

from dataclasses import dataclass, field
from datetime import datetime
from hashlib import sha256
from typing import Any

from django.contrib.auth.models import User
from django.contrib.auth.signals import user_logged_in
from django.contrib.sessions.models import Session
from django.dispatch import receiver
from django.http import HttpRequest
from django.utils import timezone

from orchestrator.api.identity.throttle import client_address
from orchestrator.datatypes.audit import SessionsEnded
from orchestrator.models.locking import writing
from orchestrator.models.sessions import sessions_of
from orchestrator.ops.audit_log import record

# The first match counts: Edge also claims to be Chrome, and Android to be Linux.
_BROWSERS = {"Edg": "Edge", "Firefox": "Firefox", "Chrome": "Chrome", "Safari": "Safari"}
_SYSTEMS = {
    "Android": "Android",
    "iPhone": "iPhone",
    "iPad": "iPad",
    "Windows": "Windows",
    "Mac OS": "macOS",
    "CrOS": "ChromeOS",
    "Linux": "Linux",
}


@dataclass(frozen=True)
class SignIn:
    session: Session = field(repr=False)
    is_current: bool
    browser: str
    address: str
    began_at: datetime | None

    @property
    def id(self) -> str:
        """Names the session on a page. Its key would let a reader of that page use it."""
        return sha256(self.session.session_key.encode()).hexdigest()[:20]


def sign_ins(user: User, current_key: str | None) -> list[SignIn]:
    """The user's sessions: the current one, and then the newest first."""
    found = []
    for session in sessions_of(user):
        origin = session.get_decoded().get("origin", {})
        began_at = datetime.fromisoformat(origin["time"]) if origin else None
        is_current = session.session_key == current_key
        browser, address = origin.get("browser", ""), origin.get("address", "")
        found.append(SignIn(session, is_current, browser, address, began_at))
    return sorted(found, key=lambda it: (it.is_current, it.session.expire_date), reverse=True)


def end(user: User, chosen: list[SignIn]) -> int:
    with writing():
        count, _ = Session.objects.filter(pk__in=[it.session.pk for it in chosen]).delete()
        if count:
            record(SessionsEnded(user.username, count), user)
    return count


@receiver(user_logged_in)
def _note_origin(request: HttpRequest, **_: Any) -> None:
    agent = request.headers.get("User-Agent", "")
    names = (next((it[key] for key in it if key in agent), "") for it in (_BROWSERS, _SYSTEMS))
    request.session["origin"] = {
        "time": timezone.now().isoformat(),
        "address": client_address(request),
        "browser": " on ".join(filter(None, names)),
    }
