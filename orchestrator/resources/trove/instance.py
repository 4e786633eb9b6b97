from collections.abc import Mapping
from typing import Any

from orchestrator.cloud.client import Json
from orchestrator.cloud.errors import CloudError
from orchestrator.language.problems import Unacceptable
from orchestrator.language.values import is_known

from ..base import Phase, Properties, Seen, Target, adding
from ..contract.protocols import Prepares
from ..rest import AsyncRestType, InText
from ..schema import Integer, List, Map, String, unsupported
from . import contents

_NETWORK = {"network": String(refers_to="network"), **unsupported("port fixed_ip")}
_LAST_RESIZE = "last_resize"


class Instance(AsyncRestType, Prepares):
    """A database server."""

    name = "OS::Trove::Instance"
    service, service_name = "database", "Trove"
    path, envelope = "/instances", "instance"
    marker = InText("name")
    states = {
        **dict.fromkeys(("ACTIVE", "HEALTHY", "RESTART_REQUIRED"), Phase.READY),
        **dict.fromkeys(("ERROR", "FAILED"), Phase.FAILED),
    }
    other_states = Phase.BUSY
    properties = {
        "name": String("Its name; Hearth's token is appended.", in_place=True),
        "flavor": String(
            "One of Trove's flavors.", required=True, in_place=True, refers_to="database_flavor"
        ),
        "size": Integer(
            "Of its volume, in GiB.",
            required=True,
            min=1,
            max=150,
            in_place=True,
            only_grows=True,
            shown_as=["volume", "size"],
        ),
        "datastore_type": String("Such as mysql.", shown_as=["datastore", "type"]),
        "datastore_version": String("The version of that.", shown_as=["datastore", "version"]),
        "databases": List(
            "Its databases. One that is taken out of the list is dropped.",
            of=Map(fields=contents.DATABASE),
            default=[],
            in_place=True,
            erases=True,
            is_set=True,
        ),
        "users": List("Its users.", of=Map(fields=contents.USER), default=[], in_place=True),
        "networks": List("The network to put it on.", of=Map(fields=_NETWORK), default=[]),
        "availability_zone": String("Its zone."),
        "restore_point": String("The id of a backup to start from."),
        **unsupported("replica_of replica_count"),
    }
    attributes = {"hostname": "Its name in DNS, or else its address.", "href": "Its URL in Trove."}
    why_unwatched = dict.fromkeys(
        ("databases", "users"), "Reading it would query the database server at every scan."
    )
    holds_data = "database server"
    awaits = ("addresses",)
    example = """
        it:
          type: OS::Trove::Instance
          properties:
            flavor: {get_param: flavor}
            size: 1
            networks: [{network: {get_param: network}}]
            databases: [{name: shop}]
            users: [{name: clerk, password: change_me, databases: [shop]}]
    """
    example_change = {"name": "db", "size": 2, "databases": [{"name": "shop"}, {"name": "blog"}]}

    def validate(self, properties: Properties) -> None:
        version = properties.get("datastore_version")
        if version and is_known(version) and not properties.get("datastore_type"):
            what = "'datastore_version' means nothing without 'datastore_type'."
            raise Unacceptable(what, "Add the type.", at="datastore_version")
        if is_known(networks := properties["networks"]) and not all(
            "network" in it for it in networks
        ):
            raise Unacceptable("An item of 'networks' names no network.", "Add one.", at="networks")
        if is_known(databases := properties["databases"]) and isinstance(properties["users"], list):
            names = {it["name"] for it in databases}
            used = [it["databases"] for it in properties["users"] if isinstance(it, dict)]
            if not all(each and names.issuperset(each) for each in used if is_known(each)):
                what = "Each user needs a database, and only those in 'databases' can be given."
                raise Unacceptable(what, "Compare the two lists.", at="users")

    def prepare(self, target: Target) -> Mapping[str, Any]:
        return contents.named(target)

    def adopt(self, target: Target, data: Mapping[str, Any]) -> Seen | None:
        return adding(super().adopt(target, data), **self.prepare(target))

    def create(self, target: Target) -> Seen:
        wanted, cloud = target.properties, target.cloud
        networks = filter(None, (it["network"] for it in wanted["networks"]))
        datastore = {key: wanted.get(f"datastore_{key}") for key in ("type", "version")}
        instance = {
            "name": self.stamped(target),
            "flavorRef": _flavor_id(target),
            "volume": {"size": wanted["size"]},
            "datastore": _without_blanks(datastore),
            "databases": list(contents.databases(target).values()),
            "users": list(contents.users(target).values()),
            "nics": [{"net-id": cloud.id_of("network", it)} for it in networks],
            "availability_zone": wanted.get("availability_zone"),
            "restorePoint": _without_blanks({"backupRef": wanted.get("restore_point")}),
        }
        return Seen(Phase.BUSY, self.post(target, _without_blanks(instance))["id"], "Building")

    def update(self, target: Target) -> Seen | None:
        if (instance := self.get(target)) is None:
            return None
        if (seen := self.seen(instance, target)).phase is not Phase.READY:
            return seen
        with self.changing(target):
            if change := _next_resize(target, instance):
                return _resize(target, change)
            if "name" in target.changed:
                self.put(target, {"name": self.stamped(target)})
            contents.apply(target)
        return adding(self.observe(target), **contents.named(target))

    def reason_to_wait(self, refusal: CloudError, target: Target) -> str:
        """Trove answers 422 while an instance is busy."""
        return str(refusal) if target.id and refusal.status == 422 else ""

    def describe(self, shown: Json, phase: Phase) -> str:
        fault = shown.get("fault", {}).get("message", "") if phase is Phase.FAILED else ""
        return f"{super().describe(shown, phase)} {fault}".strip()

    def read_back(self, shown: Json, target: Target) -> Properties:
        """Leave out the datastore, which cannot change, and which a template may give by id."""
        found = super().read_back(shown, target) | {"flavor": str(shown["flavor"]["id"])}
        return {name: it for name, it in found.items() if not name.startswith("datastore_")}

    def more_attributes(self, target: Target, shown: Json) -> Json:
        hostname = shown.get("hostname") or next(iter(shown.get("ip", ())), None)
        links = {it["rel"]: it["href"] for it in shown["links"]}
        return {"hostname": hostname, "href": links.get("self")}


def _without_blanks(fields: Json) -> Json:
    return {key: it for key, it in fields.items() if it}


def _flavor_id(target: Target) -> str:
    found = target.cloud.find("database_flavor", target.properties["flavor"])
    if found["id"] is not None:
        return str(found["id"])
    # Trove shows an id that is no number only as `str_id`, which openstacksdk drops.
    flavors = target.cloud.database.get("/flavors")["flavors"]
    return str({it["name"]: it["str_id"] for it in flavors}[found["name"]])


def _next_resize(target: Target, instance: Json) -> Json:
    if "flavor" in target.changed and (flavor := _flavor_id(target)) != instance["flavor"]["id"]:
        return {"flavorRef": flavor}
    if "size" in target.changed and target.properties["size"] != instance["volume"]["size"]:
        return {"volume": {"size": target.properties["size"]}}
    return {}


def _resize(target: Target, change: Json) -> Seen:
    """Request a resize.

    Being asked twice is an error: a failed one leaves the instance ACTIVE and unchanged.
    """
    attempt = {"action_began": target.started_at.isoformat(), **change}
    if target.attributes.get(_LAST_RESIZE) == attempt:
        raise CloudError("Trove accepted the resize, but left the instance as it was.")
    target.cloud.database.post(f"/instances/{target.id}/action", {"resize": change})
    return Seen(Phase.BUSY, detail="Resizing", attributes={_LAST_RESIZE: attempt})
