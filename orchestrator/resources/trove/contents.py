"""Manages an instance's databases and users. Those that no template named are left alone."""

from urllib.parse import quote

from orchestrator.cloud.client import Json

from ..base import Target
from ..schema import List, Property, SecretString, String

NAMED = "named"
"""The attribute that stores which databases and users the template has named."""


DATABASE: dict[str, Property] = {
    "name": String(required=True),
    "character_set": String(default="utf8"),
    "collate": String(default="utf8_general_ci"),
}
USER: dict[str, Property] = {
    "name": String(required=True),
    "password": SecretString(required=True),
    "host": String("From where the user may connect.", default="%"),
    "databases": List(of=String(), required=True),
}


def databases(target: Target) -> dict[str, Json]:
    """The desired databases in Trove's format, keyed by their URL path segment."""
    wanted = target.properties["databases"]
    return {_quoted(it["name"]): {key: text for key, text in it.items() if text} for it in wanted}


def users(target: Target) -> dict[str, Json]:
    """The desired users in Trove's format, keyed by their URL path segment."""
    return {
        _account(it): it | {"host": it["host"] or "%", "databases": _by_name(it["databases"])}
        for it in target.properties["users"]
    }


def named(target: Target) -> Json:
    return {NAMED: {"databases": list(databases(target)), "users": list(users(target))}}


def apply(target: Target) -> None:
    if "databases" in target.changed:
        listed = target.cloud.database.list(_path(target, "databases"), "databases")
        present = {_quoted(it["name"]): it for it in listed}
        _add_and_remove(target, "databases", databases(target), present)
    if "users" in target.changed:
        trove, path, wanted = target.cloud.database, _path(target, "users"), users(target)
        present = {_account(it): it for it in trove.list(path, "users")}
        _add_and_remove(target, "users", wanted, present)
        for key in sorted(wanted.keys() & present.keys()):
            trove.put(path, {"users": [wanted[key]]})  # sets the password, which cannot be read
            has, needs = ({it["name"] for it in of[key]["databases"]} for of in (present, wanted))
            if needs - has:
                trove.put(f"{path}/{key}/databases", {"databases": _by_name(sorted(needs - has))})
            for name in sorted(has - needs):
                trove.delete(f"{path}/{key}/databases/{_quoted(name)}")


def _add_and_remove(target: Target, kind: str, wanted: Json, present: Json) -> None:
    if new := [it for key, it in wanted.items() if key not in present]:
        target.cloud.database.post(_path(target, kind), {kind: new})
    for key in target.attributes.get(NAMED, {}).get(kind, ()):
        if key in present and key not in wanted:
            target.cloud.database.delete(f"{_path(target, kind)}/{key}")


def _path(target: Target, kind: str) -> str:
    return f"/instances/{target.id}/{kind}"


def _account(user: Json) -> str:
    return _quoted(f"{user['name']}@{user.get('host') or '%'}")


def _quoted(name: str) -> str:
    return quote(name, safe="")


def _by_name(names: list[str]) -> list[Json]:
    return [{"name": name} for name in dict.fromkeys(names)]
