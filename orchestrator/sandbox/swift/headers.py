"""The headers that an account or a container keeps."""

from collections.abc import Mapping

from ..rest import Refusal, Request

_ACLS = ("x-container-read", "x-container-write")
_REFERRERS = (".r", ".ref", ".referer", ".referrer")
_LONGEST_KEY, _LONGEST_VALUE, _MOST_ITEMS, _MOST_BYTES = 128, 256, 90, 4096


def merged(kept: Mapping[str, str], request: Request, kind: str) -> dict[str, str]:
    """Apply a request's headers to the stored ones. An empty value or X-Remove-* deletes one."""
    prefix, headers = f"x-{kind}-meta-", dict(kept)
    for given, value in request.headers.items():
        name = given.replace("x-remove-", "x-", 1)
        if name.startswith(prefix):
            headers[name] = value if name == given else ""
        elif kind == "container" and name in _ACLS:
            headers[name] = _acl(name, value) if name == given else ""
    headers = {name: value for name, value in headers.items() if value}
    _check({it[len(prefix) :]: headers[it] for it in headers if it.startswith(prefix)}, prefix)
    return headers


def visible(kept: Mapping[str, str], request: Request) -> dict[str, str]:
    return {
        name: value
        for name, value in kept.items()
        if request.may_change or not (name in _ACLS or "-meta-temp-url-key" in name)
    }


def _check(metadata: Mapping[str, str], prefix: str) -> None:
    for key, value in metadata.items():
        if not key:
            raise Refusal(400, "Metadata name cannot be empty")
        if len(key) > _LONGEST_KEY:
            raise Refusal(400, f"Metadata name too long: {prefix}{key}")
        if len(value) > _LONGEST_VALUE:
            raise Refusal(400, f"Metadata value longer than {_LONGEST_VALUE}: {prefix}{key}")
        if not _is_text(value):
            raise Refusal(400, "Metadata must be valid UTF-8")
    if len(metadata) > _MOST_ITEMS:
        raise Refusal(400, f"Too many metadata items; max {_MOST_ITEMS}")
    if sum(len(key + value) for key, value in metadata.items()) > _MOST_BYTES:
        raise Refusal(400, f"Total metadata too large; max {_MOST_BYTES}")


def _is_text(value: str) -> bool:
    try:
        return "\0" not in value.encode("latin-1").decode()
    except UnicodeError:
        return False


def _acl(name: str, value: str) -> str:
    entries = [it.strip() for it in value.split(",") if it.strip()]
    for entry in (it for it in entries if it.startswith(".") and ":" in it):
        designator, host = (it.strip() for it in entry.split(":", 1))
        if designator not in _REFERRERS:
            raise Refusal(400, f"Unknown designator {designator!r} in ACL: {entry!r}")
        if name.endswith("write"):
            raise Refusal(400, f"Referrers not allowed in write ACL: {entry!r}")
        if not host.strip("-."):
            raise Refusal(400, f"No host/domain value after referrer designation in ACL: {entry!r}")
    return ",".join(entries)
