"""The custom constraints that need no cloud. Each returns false, or raises, for a bad text."""

import json
import re
from collections.abc import Callable
from datetime import UTC, datetime
from ipaddress import ip_address, ip_network
from zoneinfo import ZoneInfo

LONGEST_DNS_NAME = 255
_DNS_LABEL = re.compile(r"(?!-)[a-z0-9-]{1,63}(?<!-)")
_MAC = re.compile(
    r"[0-9a-f]{1,2}([:-])([0-9a-f]{1,2}\1){4}[0-9a-f]{1,2}"
    r"|[0-9a-f]{1,4}([:.-])[0-9a-f]{1,4}\3[0-9a-f]{1,4}"
    r"|[0-9a-f]{5,6}[:-][0-9a-f]{5,6}"
    r"|[0-9a-f]{11,12}",
    re.IGNORECASE,
)


def _is_dns_name(text: str) -> bool:
    name = text.removesuffix(".")
    labels = name.split(".")
    has_numeric_top = text.endswith(".") and len(labels) > 1 and labels[-1].isdecimal()
    is_sound = len(name) <= LONGEST_DNS_NAME and all(map(_DNS_LABEL.fullmatch, labels))
    return not text or (is_sound and not has_numeric_top)


def _is_relative_dns_name(text: str) -> bool:
    return _is_dns_name(text) and not text.endswith(".") and len(text) <= LONGEST_DNS_NAME - 3


def _is_cidr(text: str) -> bool:
    return text.partition("/")[2].isdecimal() and bool(ip_network(text, strict=False))


def parse_time(text: str) -> datetime:
    from dateutil.parser import isoparse  # noqa: PLC0415 - rarely needed

    time = isoparse(text)
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def _is_cron(text: str) -> bool:
    from croniter import croniter  # noqa: PLC0415 - rarely needed

    return not text or bool(croniter.is_valid(text))


FORMATS: dict[str, tuple[str, Callable[[str], object]]] = {
    "ip_addr": ("an IP address", lambda it: "%" not in it and ip_address(it)),
    "net_cidr": ("a network, such as 10.0.0.0/24", _is_cidr),
    "ip_or_cidr": ("an IP address or a network", lambda it: ip_network(it, strict=False)),
    "mac_addr": ("a MAC address", _MAC.fullmatch),
    "dns_name": ("a DNS name in lower case", _is_dns_name),
    "rel_dns_name": ("a DNS name with no dot at the end", _is_relative_dns_name),
    "dns_domain": (
        "a DNS name with a dot at the end",
        lambda it: _is_dns_name(it) and it[-1:] in ".",
    ),
    "iso_8601": ("a time, such as 2030-01-31T12:00:00Z", parse_time),
    "expiration": ("a time still to come", lambda it: not it or parse_time(it) > datetime.now(UTC)),
    "cron_expression": ("a cron expression", _is_cron),
    "timezone": ("a time zone, such as Europe/Paris", lambda it: not it or ZoneInfo(it)),
    "json_string": ("JSON", lambda it: not it or [json.loads(it)]),
    "test_constr": ("a number", lambda it: [float(it)]),
}


def has_format(name: str, text: str) -> bool:
    try:
        return bool(FORMATS[name][1](text))
    except (ValueError, LookupError, OSError, OverflowError, RecursionError):
        return False
