"""Trove's databases and users. An instance stores database names, and grants by "user@host"."""

from ..models import Record
from ..rest import Json, Refusal, Request
from .instances import DATABASES, USERS, account, find_ready, names, service


def _grants(instance: Record, user: str) -> list[str]:
    grants: list[str] | None = instance.fields["users"].get(user)
    if grants is None:
        raise Refusal(404, f"User {user} cannot be found on the instance.")
    return grants


def _remove(instance: Record, databases: list[str], name: str) -> None:
    if name not in databases:
        raise Refusal(404, f"Database {name} cannot be found on the instance.")
    databases.remove(name)
    instance.save()


@service.route("GET", "/instances/{}/databases")
def list_databases(request: Request, uuid: str) -> Json:
    return {"databases": [{"name": it} for it in find_ready(request, uuid).fields["databases"]]}


@service.route("POST", "/instances/{}/databases", 202, body={"databases": DATABASES})
def create_databases(request: Request, uuid: str) -> None:
    instance = find_ready(request, uuid)
    for name in names(request.body["databases"]):
        if name in instance.fields["databases"]:
            raise Refusal(400, f'A database with the name "{name}" already exists.')
        instance.fields["databases"].append(name)
    instance.save()


@service.route("DELETE", "/instances/{}/databases/{}", 202)
def delete_database(request: Request, uuid: str, name: str) -> None:
    instance = find_ready(request, uuid)
    _remove(instance, instance.fields["databases"], name)


@service.route("GET", "/instances/{}/users")
def list_users(request: Request, uuid: str) -> Json:
    users = []
    for user, grants in find_ready(request, uuid).fields["users"].items():
        name, _, host = user.rpartition("@")
        users.append({"name": name, "host": host, "databases": [{"name": it} for it in grants]})
    return {"users": users}


@service.route("POST", "/instances/{}/users", 202, body={"users": USERS})
def create_users(request: Request, uuid: str) -> None:
    instance = find_ready(request, uuid)
    for user in request.body["users"]:
        if account(user) in instance.fields["users"]:
            raise Refusal(400, f'A user with the name "{user["name"]}" already exists.')
        instance.fields["users"][account(user)] = names(user.get("databases", []))
    instance.save()


@service.route("PUT", "/instances/{}/users", 202, body={"users": USERS})
def change_passwords(request: Request, uuid: str) -> None:
    instance = find_ready(request, uuid)
    for user in request.body["users"]:
        _grants(instance, account(user))


@service.route("DELETE", "/instances/{}/users/{}", 202)
def delete_user(request: Request, uuid: str, user: str) -> None:
    _grants(instance := find_ready(request, uuid), user)
    del instance.fields["users"][user]
    instance.save()


@service.route("PUT", "/instances/{}/users/{}/databases", 202, body={"databases": DATABASES})
def grant(request: Request, uuid: str, user: str) -> None:
    grants = _grants(instance := find_ready(request, uuid), user)
    grants[:] = dict.fromkeys([*grants, *names(request.body["databases"])])
    instance.save()


@service.route("DELETE", "/instances/{}/users/{}/databases/{}", 202)
def revoke(request: Request, uuid: str, user: str, name: str) -> None:
    instance = find_ready(request, uuid)
    _remove(instance, _grants(instance, user), name)
