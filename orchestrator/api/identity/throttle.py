"""Rate-limits failed password sign-ins, for the API and the dashboard, local or Keystone.

Failures count per client address, so an attacker elsewhere cannot lock a user out.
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
    """Wrap a password check that raises `failure` for a wrong password. May raise `Throttled`.

    The limit is checked again afterwards, so parallel guesses learn no more than sequential ones,
    while a correct password needs no write and no lock.
    """
    address, account = client_address(request), _account(name)
    _refuse_if_over_limit(address, account)
    try:
        yield
    except failure:
        with writing_alone():
            _refuse_if_over_limit(address, account)
            FailedSignIn.objects.filter(time__lte=timezone.now() - WINDOW).delete()
            FailedSignIn.objects.create(address=address, account=account, time=timezone.now())
        raise
    _refuse_if_over_limit(address, account)


def forget_failures(name: str) -> None:
    FailedSignIn.objects.filter(account=_account(name)).delete()


def _refuse_if_over_limit(address: str, account: str) -> None:
    since = timezone.now() - WINDOW
    recent = FailedSignIn.objects.filter(address=address, time__gt=since).order_by("-time")
    failures = list(recent[:MOST_FOR_ALL_NAMES])
    own = [it for it in failures if it.account == account]
    if blocking := own[MOST_FOR_ONE_NAME - 1 :][:1] or failures[MOST_FOR_ALL_NAMES - 1 :]:
        raise Throttled(math.ceil((blocking[0].time - since).total_seconds()))


def _account(name: str) -> str:
    """A hash of the normalised user name.

    Keystone ignores case, so changing case must not allow more guesses.
    """
    folded = normalize("NFKC", name).casefold().strip()
    return salted_hmac("hearth.sign-in", ascii(folded), algorithm="sha256").hexdigest()


def client_address(request: HttpRequest) -> str:
    """The client's IP address.

    Each of our proxies appends one to X-Forwarded-For; earlier entries may be forged.
    """
    forwarded = request.headers.get("X-Forwarded-For", "").split(",")
    hops = [*filter(None, forwarded), request.META.get("REMOTE_ADDR", "")]
    try:
        address = ip_address(hops[-1 - settings.HEARTH_PROXIES :][0].strip())
    except ValueError:
        return "unknown"
    if isinstance(address, IPv6Address):  # one subscriber has a whole /64
        return str(address.ipv4_mapped or ip_network((int(address), 64), strict=False))
    return str(address)
