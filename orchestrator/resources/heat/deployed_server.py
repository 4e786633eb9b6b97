from functools import partial
from typing import Any

from orchestrator.language.values import lift, secret, select

from ..base import Instance, ResourceType, Seen, Target
from ..nova.guest import GUEST_KEY, TRANSPORTS, agent_settings
from ..schema import Ignored, String, unsupported


class DeployedServer(ResourceType):
    """Stands for a machine that exists already, so that software can be deployed to it."""

    name = "OS::Heat::DeployedServer"
    properties = {
        "name": String("Its name.", in_place=True),
        "software_config_transport": String(
            "With any of them, its agent polls a secret address.",
            default=TRANSPORTS[0],
            choices=TRANSPORTS,
            in_place=True,
        ),
        "metadata": Ignored("Heat ignores it too.", in_place=True),
        **unsupported("deployment_swift_data"),
    }
    attributes = {
        "name": "Its name.",
        "os_collect_config": "The settings to give its agent, which hold a secret address.",
    }

    def create(self, target: Target) -> Seen:
        key = secret(target.random.randbytes(24).hex())
        return Seen(id=target.row_id, attributes={GUEST_KEY: key})

    def read(self, me: Instance, name: str) -> Any:
        if name != "os_collect_config":
            return me.properties.get("name") or me.physical_name if name == "name" else None
        key = select(me.attributes, [GUEST_KEY])
        return {} if key is None else lift(partial(agent_settings, me.site), me.id, key)
