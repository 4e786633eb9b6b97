"""Every route of a URL configuration, with an address that names things which exist."""

import re
from dataclasses import dataclass
from typing import Any

from django.urls import URLResolver
from django.utils.regex_helper import normalize


@dataclass
class Route:
    shape: str
    """Such as /stacks/{stack_id}/events/."""
    view: Any

    def path(self, parts):
        return self.shape.format_map(parts)


def routes(patterns, prefix="/"):
    for it in patterns:
        longest, _ = normalize(it.pattern.regex.pattern)[-1]
        shape = prefix + re.sub(r"%\((\w+)\)s", r"{\1}", longest)
        if isinstance(it, URLResolver):
            yield from routes(it.url_patterns, shape)
        else:
            yield Route(shape, it.callback)


def parts_of(heat, shop):
    """Values for the API's URL parameters, given a stack with the policy `grow` and the output
    `keys`.
    """
    config = heat.ask("POST", "/software_configs", {"config": "sesame"})["software_config"]["id"]
    body = {"config_id": config, "server_id": "web-1", "input_values": {"key": "sesame"}}
    deployment = heat.ask("POST", "/software_deployments", body)["software_deployment"]
    snapshot = heat.ask("POST", f"{shop}/snapshots", {})
    heat.settle()
    return {
        "snapshot_id": snapshot["id"],
        "project_id": heat.prefix.removeprefix("/v1/"),
        "name": "shop",
        "reference": "shop",
        "stack_id": heat.show(shop)["id"],
        "rest": "",
        "resource": "grow",
        "key": "keys",
        "type_name": "OS::Heat::Value",
        "config_id": config,
        "event_id": heat.events(shop, resource_name="grow")[0]["id"],
        "deployment_id": deployment["id"],
        "version": "heat_template_version.rocky",
        "server_id": "web-1",
    }
