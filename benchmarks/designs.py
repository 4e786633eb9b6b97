"""The templates that the benchmarks run, and what each must produce."""

import json
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field

from .api import Api, Json, Stack, expect

LABEL = {"get_param": "label"}
RANDOM_STRING = {"type": "OS::Heat::RandomString"}
SERVER = {"type": "OS::Nova::Server", "properties": {"image": "cirros", "flavor": "m1.tiny"}}


@dataclass(frozen=True)
class Design:
    """Its parameter `label` changes one resource, and shows in its output."""

    resources: Json
    output: object
    wanted: Callable[[str], object]
    """The output, for a label."""
    size: int
    depth: int = 0
    files: dict[str, str] = field(default_factory=dict)

    def body(self, label: str = "first") -> Json:
        template = _template({"label": "string"}, self.resources, self.output)
        return {"template": template, "files": self.files, "parameters": {"label": label}}

    def check(self, api: Api, stack: Stack, label: str = "first") -> list[str]:
        """Returns the physical ids, which no update of ours may change."""
        (output,) = api.get(stack.path)["stack"]["outputs"]
        expect("output", output["output_value"], self.wanted(label))
        found = api.get(f"{stack.path}/resources", nested_depth=self.depth)["resources"]
        complete = [it for it in found if it["resource_status"].endswith("_COMPLETE")]
        expect(
            "numbers of resources, and of complete ones",
            [len(found), len(complete)],
            [self.size] * 2,
        )
        return sorted(it["physical_resource_id"] or "" for it in found)


def new_stacks(count: int) -> list[Stack]:
    return [Stack(f"benchmark-{secrets.token_hex(6)}") for _ in range(count)]


def chain(size: int) -> Design:
    """Each resource reads the one before it."""
    resources = {"r0": _value("0")}
    for n in range(1, size):
        resources[f"r{n}"] = _value(_joined(_read(f"r{n - 1}"), LABEL if n == size - 1 else str(n)))
    start = ".".join(map(str, range(size - 1)))
    return Design(resources, _read(f"r{size - 1}"), lambda label: f"{start}.{label}", size)


def independent(size: int) -> Design:
    names = [f"r{n}" for n in range(size)]
    values = names[::3]
    resources = {name: _value(name) for name in values} | {"r0": _value(LABEL)}
    resources |= dict.fromkeys(names[1::3], RANDOM_STRING)
    resources |= {name: _own("None", note=name) for name in names[2::3]}
    return Design(resources, list(map(_read, values)), lambda label: [label, *values[1:]], size)


def nested(members: int) -> Design:
    """A group of child templates with five resources each."""
    index = {"get_param": "index"}
    parts = {
        "name": _value(index),
        "alias": _value(_joined(_read("name"), "alias")),
        "secret": RANDOM_STRING,
        "nothing": _own("None", note=index),
        "label": _value({"get_param": ["labels", index]}),
    }
    text = _joined(_read("alias"), _read("label"))
    child = _template({"index": "string", "labels": "json"}, parts, text)
    labels = {str(n): "same" if n else LABEL for n in range(members)}
    member = {"type": "member.yaml", "properties": {"index": "%index%", "labels": labels}}
    return Design(
        {"group": _own("ResourceGroup", count=members, resource_def=member)},
        _read("group", "result"),
        lambda label: [f"{n}.alias.{'same' if n else label}" for n in range(members)],
        size=1 + members * (1 + len(parts)),
        depth=2,
        files={"member.yaml": json.dumps(child)},
    )


def readers(members: int) -> Design:
    """Each member of one group joins the list of another group's values to its own name."""
    address = _value("10.0.0.%index%")
    peers = {"get_param": "peers"}
    child = _template(
        {"name": "string", "peers": "comma_delimited_list"},
        {"config": _value(_joined({"get_param": "name"}, {"list_join": [" ", peers]}))},
        _read("config"),
    )
    client = {"type": "client.yaml", "properties": {"name": "c%index%", "peers": _read("servers")}}
    everyone = " ".join(f"10.0.0.{n}" for n in range(members))
    return Design(
        {
            "servers": _own("ResourceGroup", count=members, resource_def=address),
            "clients": _own("ResourceGroup", count=members, resource_def=client),
        },
        _read("clients", "resource.0.result"),
        lambda _: f"c0.{everyone}",
        size=2 + 3 * members,
        depth=2,
        files={"client.yaml": json.dumps(child)},
    )


def scaling_group(members: int) -> Design:
    """Its policy `grow` adds one."""
    bounds = {"min_size": 0, "max_size": 2 * members + 100, "desired_capacity": members}
    step = {"adjustment_type": "change_in_capacity", "scaling_adjustment": 1}
    resources = {
        "group": _own("AutoScalingGroup", resource=RANDOM_STRING, **bounds),
        "grow": _own("ScalingPolicy", auto_scaling_group_id={"get_resource": "group"}, **step),
    }
    return Design(resources, _read("group", "current_size"), lambda _: members, members + 2, 1)


def one_server() -> Design:
    return Design({"server": SERVER}, LABEL, lambda label: label, 1)


def with_file(text: str) -> Design:
    resources = {"script": _own("None", text={"get_file": "script.sh"}), "label": _value(LABEL)}
    return Design(resources, _read("label"), lambda label: label, 2, files={"script.sh": text})


def network() -> Design:
    return Design({"net": {"type": "OS::Neutron::Net"}}, LABEL, lambda label: label, 1)


def network_of(servers: int, image: str, flavor: str) -> Design:
    subnet = {"network": {"get_resource": "net"}, "cidr": "10.77.0.0/24"}
    machine = {
        "image": image,
        "flavor": flavor,
        "networks": [{"subnet": {"get_resource": "subnet"}}],
    }
    resources: Json = {
        "net": {"type": "OS::Neutron::Net"},
        "subnet": {"type": "OS::Neutron::Subnet", "properties": subnet},
        **{f"server{n}": SERVER | {"properties": machine} for n in range(servers)},
    }
    return Design(resources, LABEL, lambda label: label, len(resources))


def _template(parameters: dict[str, str], resources: Json, output: object) -> Json:
    return {
        "heat_template_version": "2018-08-31",
        "parameters": {name: {"type": kind} for name, kind in parameters.items()},
        "resources": resources,
        "outputs": {"result": {"value": output}},
    }


def _own(kind: str, **properties: object) -> Json:
    return {"type": f"OS::Heat::{kind}", "properties": properties}


def _value(content: object) -> Json:
    return _own("Value", value=content)


def _read(name: str, attribute: str = "value") -> Json:
    return {"get_attr": [name, attribute]}


def _joined(*parts: object) -> Json:
    return {"list_join": [".", list(parts)]}
