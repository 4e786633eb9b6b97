from collections.abc import Collection, Mapping
from functools import partial
from typing import Any

from orchestrator.cloud.client import Cloud, Json
from orchestrator.language.values import lift, select

from ..base import Instance, Properties, Target, may_set
from ..contract.protocols import AltersOthers, ReadsProperties
from ..differences import NOT_IN_CLOUD
from ..neutron.base import ports_among
from ..neutron.values import filled
from ..schema import Boolean, Ignored, List, Map, String, unsupported
from . import actual, boot, disks, drift, nics
from .addresses import Directory
from .consoles import console_urls
from .guest import GUEST_KEY, TRANSPORTS, agent_settings
from .machine import Machine

_FORMATS = ("HEAT_CFNTOOLS", "RAW", "SOFTWARE_CONFIG")


def _policy(*choices: str) -> String:
    return String("What a change does.", default=choices[0], choices=choices, in_place=True)


class _Hints(Map):
    def canonical(self, value: Any) -> Any:
        return filled(value)


class Server(Machine, AltersOthers, ReadsProperties):
    """A virtual machine."""

    name = "OS::Nova::Server"
    properties = {
        "name": String("Its name.", in_place=True),
        "image": String(
            "The image's name or id.",
            in_place=True,
            erases=True,
            refers_to="image",
            shown_as=["image", "id"],
        ),
        "flavor": String(
            "The flavor's name or id.", required=True, in_place=True, refers_to="flavor"
        ),
        "networks": List(
            "Its interfaces; Nova chooses if left out.", of=nics.NIC, in_place=True, computed=True
        ),
        **disks.PROPERTIES,
        "key_name": String("The key pair to install.", refers_to="keypair"),
        "admin_pass": String("The administrator's password.", in_place=True),
        "admin_user": Ignored("As in Heat, the image decides which user gets the key."),
        "availability_zone": boot.ZONE,
        "security_groups": boot.SECURITY_GROUPS,
        "scheduler_hints": _Hints("Hints for Nova's scheduler, such as 'group'."),
        "metadata": Map("Keys and values for the guest.", in_place=True),
        "tags": List("Its tags.", of=String(), in_place=True, is_set=True),
        "config_drive": Boolean("Whether to attach a config drive.", implied=False),
        "diskConfig": String(
            "How to partition the disk.", choices=("AUTO", "MANUAL"), implied="MANUAL"
        ),
        "personality": Map("Files for the guest, by path.", successor="user_data"),
        "user_data": String("Passed to the guest: text, or a config's id.", in_place=True),
        "user_data_format": String("How it is wrapped.", default=_FORMATS[0], choices=_FORMATS),
        "software_config_transport": String(
            "With any of them, the guest's agent polls a secret address.",
            default=TRANSPORTS[0],
            choices=TRANSPORTS,
            in_place=True,
        ),
        "flavor_update_policy": _policy("RESIZE", "REPLACE"),
        "image_update_policy": _policy("REBUILD", "REPLACE", "REBUILD_PRESERVE_EPHEMERAL"),
        "user_data_update_policy": _policy("REPLACE", "IGNORE", "REBUILD"),
        **unsupported("deployment_swift_data reservation_id"),
    }
    attributes = {
        "name": "Its name.",
        "networks": "Its addresses, by each network's name and id.",
        "addresses": "The same in detail, each with its port, subnets and network.",
        "first_address": "One of its addresses.",
        "accessIPv4": "The IPv4 address that was set for reaching it.",
        "accessIPv6": "The IPv6 address that was set for reaching it.",
        "instance_name": "The hypervisor's name for it, where the cloud tells.",
        "tags": "Its tags.",
        "console_urls": "For each kind of console, an address at which a member opens it.",
        "os_collect_config": "With SOFTWARE_CONFIG: the settings of the guest's agent.",
    }
    made_from = ("image", "flavor", "key_name", "scheduler_hints")
    repairs_in_place = ("flavor", "security_groups")  # whatever `flavor_update_policy` says
    why_unwatched = {
        "user_data": "Nova shows it only to administrators.",
        "admin_pass": "A password cannot be read back.",
        "security_groups": "None of its ports filters traffic.",
        **dict.fromkeys(
            (it for it in properties if it.endswith(("_policy", "_format", "_transport"))),
            NOT_IN_CLOUD,
        ),
    }
    old_attributes = {"first_address": "networks"}
    example = """
        it:
          type: OS::Nova::Server
          properties:
            image: {get_param: image}
            flavor: {get_param: flavor}
            networks: [{network: {get_param: network}}]
    """
    example_change = {"metadata": {"role": "web"}}

    def validate(self, properties: Properties) -> None:
        entries = properties.get("networks", [])
        for entry in entries if isinstance(entries, list) else ():
            if isinstance(entry, dict):
                nics.validate(entry, properties)
        disks.validate(properties)

    def requires_replace(
        self, old: Properties, new: Properties, changed: Collection[str]
    ) -> set[str]:
        names = ("flavor", "image", "user_data")
        forcing = {it for it in names if may_set(new, f"{it}_update_policy", "REPLACE")}
        # A rebuild needs an image, and cannot carry both files and user data.
        if not new.get("image"):
            forcing.add("image")
        if not new.get("image") or new.get("personality"):
            forcing |= self.erases_data(new) & {"user_data"}
        return super().requires_replace(old, new, changed) | forcing.intersection(changed)

    def erases_data(self, new: Properties) -> set[str]:
        rebuilds = may_set(new, "user_data_update_policy", "REBUILD")
        return super().erases_data(new) | ({"user_data"} if rebuilds else set())

    def expected_properties(self, target: Target) -> Properties:
        return drift.expected_properties(super().expected_properties(target))

    def actual_properties(self, shown: Mapping[str, Any], cloud: Cloud) -> Properties:
        return actual.properties_of(shown, cloud)

    def altered_ids(self, target: Target) -> Collection[str]:
        ports = ports_among(target.attributes.get("addresses", {}))
        return [*ports, *disks.volumes(target.properties)]

    def describe(self, servers: list[Json], cloud: Cloud) -> list[dict[str, Any]]:
        directory = Directory(servers, cloud)
        return [
            {
                **{key: server.get(key) for key in ("name", "tags", "accessIPv4", "accessIPv6")},
                **directory.attributes(server),
                "instance_name": server.get("OS-EXT-SRV-ATTR:instance_name"),
            }
            for server in servers
        ]

    def read(self, me: Instance, name: str) -> Any:
        if name == "console_urls":
            return console_urls(me)
        if name != "os_collect_config":
            return super().read(me, name)
        key = select(me.attributes, [GUEST_KEY])
        return {} if key is None else lift(partial(agent_settings, me.site), me.id, key)
