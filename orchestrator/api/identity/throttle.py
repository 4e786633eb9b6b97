"""Slows the guessing of passwords, wherever they are typed and whoever checks them.

Failures count against the address that they came from, so a stranger elsewhere locks no one out.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from ipaddress import IPv6Address, ip_address, ip_network
from unicodedata import normalize

from django.conf import settings
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from orchestrator.models import FailedSignIn
from orchestrator.models.locking import writing_alone

from .errors import Throttled

WINDOW = timedelta(minutes=5)
MOST_FOR_ONE_NAME = 10
MOST_FOR_ALL_NAMES = 100


@contextmanager
def throttled(request: HttpRequest, name: str, *, failure: type[Exception]) -> Iterator[None]:
    """Around the check of a password, which raises `failure` if it is wrong. May raise `Throttled`.

    The limit is checked again afterwards. Guesses that were sent all at once thus learn no more
    than if they had come in turn, and yet a right password costs no write and no lock.
    """
    address, account = _address(request), _account(name)
    _refuse_if_spent(address, account)
    try:
        yield
    except failure:
        with writing_alone():
            _refuse_if_spent(address, account)
            FailedSignIn.objects.filter(time__lte=timezone.now() - WINDOW).delete()
            FailedSignIn.objects.create(address=address, account=account, time=timezone.now())
        raise
    _refuse_if_spent(address, account)


def _refuse_if_spent(address: str, account: str) -> None:
    since = timezone.now() - WINDOW
    recent = FailedSignIn.objects.filter(address=address, time__gt=since).order_by("-time")
    failures = list(recent[:MOST_FOR_ALL_NAMES])
    own = [it for it in failures if it.account == account]
    if blocking := own[MOST_FOR_ONE_NAME - 1 :][:1] or failures[MOST_FOR_ALL_NAMES - 1 :]:
        raise Throttled(math.ceil((blocking[0].time - since).total_seconds()))


def _account(name: str) -> str:
    """Keystone ignores case, so a change of case must not buy more guesses."""
    folded = normalize("NFKC", name).casefold().strip()
    return salted_hmac("hearth.sign-in", ascii(folded), algorithm="sha256").hexdigest()


def _address(request: HttpRequest) -> str:
    """Each of our proxies appends the address that it saw. The client may have written the rest."""
    forwarded = request.headers.get("X-Forwarded-For", "").split(",")
    hops = [*filter(None, forwarded), request.META.get("REMOTE_ADDR", "")]
    try:
        address = ip_address(hops[-1 - settings.HEARTH_PROXIES :][0].strip())
    except ValueError:
        return "unknown"
    if isinstance(address, IPv6Address):  # one subscriber has a whole /64
        return str(address.ipv4_mapped or ip_network((int(address), 64), strict=False))
    return str(address)
