"""Templates for the tests that run on any cloud."""

from textwrap import dedent

import yaml

SERVER = """
    vm:
      type: OS::Nova::Server
      properties:
        image: {get_param: image}
        flavor: {get_param: flavor}
        networks: [{network: {get_param: network}}]
"""
PORT = """
    port: {type: OS::Neutron::Port, properties: {network: {get_param: network}}}
"""


def template(world, resources, outputs=None, **changes):
    """Build a template from the YAML of its `resources`.

    `changes` overrides properties, by resource.
    """
    written = yaml.safe_load(dedent(resources))
    for name, properties in changes.items():
        written[name]["properties"] = written[name].get("properties", {}) | properties
    subnet = world.api.find("network", world.names["network"])["subnet_ids"][0]
    names = {**world.names, "subnet": subnet}
    whole = {
        "heat_template_version": "2021-04-16",
        "parameters": {key: {"type": "string", "default": name} for key, name in names.items()},
        "resources": written,
        "outputs": {name: {"value": value} for name, value in (outputs or {}).items()},
    }
    return yaml.safe_dump(whole, sort_keys=False)
