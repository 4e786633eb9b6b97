"""Software deployments: offer a config to a server's agent, then wait for its report."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from orchestrator.language.problems import Unacceptable
from orchestrator.language.template import Definition, check_name
from orchestrator.language.values import (
    UNKNOWN,
    is_known,
    is_unknown,
    opened,
    reveal,
    same,
    scrub,
    secret,
    select,
    taint,
)

from ..base import Instance, Phase, Properties, Seen, Site, Target
from ..configs import COMPONENT, UNGROUPED, find_config
from ..contract.protocols import DerivesProperties
from ..nesting import Blueprint, GroupSpec, Nest, NestedType, Rolling, gather, rolling_fields
from ..schema import List, Map, String
from ..waits import Waiter
from ..webhooks import WEBHOOK_KEY, SignalReceiver, endpoint, new_key

_ACTIONS = ("CREATE", "UPDATE", "DELETE", "SUSPEND", "RESUME")
_TRANSPORTS = ("CFN_SIGNAL", "TEMP_URL_SIGNAL", "HEAT_SIGNAL", "ZAQAR_SIGNAL", "NO_SIGNAL")
_FORCING = "replace_on_change"
_SHARED = {
    "config": String("The config's id.", in_place=True),
    "input_values": Map("Values for the config's inputs.", in_place=True),
    "actions": List(
        "When to deploy.", of=String(choices=_ACTIONS), default=list(_ACTIONS[:2]), in_place=True
    ),
    "name": String("Agents apply deployments in the order of their names.", in_place=True),
    "signal_transport": String(
        "With any but NO_SIGNAL, the agent reports to a secret address.",
        default="CFN_SIGNAL",
        choices=_TRANSPORTS,
    ),
}
_STRUCTURED = {
    "input_key": String("A map of this one key stands for an input.", default="get_input"),
    "input_values_validate": String(
        "STRICT fails if such an input is missing.", default="LAX", choices=("LAX", "STRICT")
    ),
}


class SoftwareDeployment(Waiter, SignalReceiver, DerivesProperties):
    """Applies a config to a server. The config's outputs are attributes too."""

    name = "OS::Heat::SoftwareDeployment"
    has_outputs = True
    properties = {**_SHARED, "server": String("The server's id.", required=True)}
    attributes = {
        "deploy_stdout": "What the config printed.",
        "deploy_stderr": "What it printed as errors.",
        "deploy_status_code": "Its exit status.",
    }
    portable = {"outputs": "outputs"}

    def derive(self, properties: Properties, site: Site) -> Properties:
        config_id, values = properties.get("config"), properties.get("input_values", {})
        if not is_known(config_id) or is_unknown(values):
            return {_FORCING: UNKNOWN}
        inputs = (find_config(config_id, site) or {}).get("inputs", [])
        named = ((reveal(it["name"]), it) for it in inputs if reveal(it.get(_FORCING)))
        return {_FORCING: {name: values.get(name, it.get("default")) for name, it in named}}

    def requires_replace(
        self, old: Properties, new: Properties, changed: Collection[str]
    ) -> set[str]:
        before, after = old.get(_FORCING, {}), new.get(_FORCING, {})
        differs = not is_known(after) or any(
            not same(value, before.get(name, value)) for name, value in after.items()
        )
        return super().requires_replace(old, new, changed) | ({_FORCING} if differs else set())

    def attribute_names(self, me: Instance) -> Collection[str]:
        config = find_config(me.properties.get("config"), me.site) or {}
        return [*self.attributes, *(it["name"] for it in reveal(config.get("outputs", [])))]

    def attribute(self, me: Instance, name: str, path: Sequence[Any]) -> Any:
        is_certain = is_known(me.properties.get("config"))
        return super().attribute(me, name, path) if is_certain else UNKNOWN

    def read(self, me: Instance, name: str) -> Any:
        return select(me.attributes, ["offer"] if name == "show" else ["outputs", name])

    def create(self, target: Target) -> Seen:
        key = new_key(target.random)
        seen = super().create(replace(target, attributes=reveal(key)))
        return replace(seen, attributes={**key, **(seen.attributes or {})})

    def progress(self, target: Target) -> Seen:
        given, known, run = target.properties, target.attributes, target.started_at.isoformat()
        if target.action not in _actions(target):
            return Seen()
        waiting = Seen(Phase.BUSY, detail=f"Waiting for the agent on server {given['server']}")
        if known.get("run") == run:
            if (failure := known["failure"]) is None:
                return waiting
            return Seen(Phase.FAILED, detail=failure) if failure else Seen()
        if target.action == known.get("action") == "DELETE" and known["failure"] is None:
            # An earlier delete got no answer. A silent server must not block deletion for ever.
            return Seen()
        try:
            offer = secret(self._offer(target))
        except Unacceptable as fault:
            return Seen() if target.action == "DELETE" else Seen(Phase.FAILED, detail=str(fault))
        is_silent = given["signal_transport"] == "NO_SIGNAL"
        offered = {"run": run, "action": target.action, "failure": "" if is_silent else None}
        return replace(Seen() if is_silent else waiting, attributes={**offered, "offer": offer})

    def handle_signal(self, target: Target, report: dict[str, Any]) -> Seen:
        if target.attributes.get("failure", "") is not None:
            return Seen(detail="the deployment is not waiting for a report")
        config = find_config(target.properties.get("config"), target.site) or {}
        declared = [it for it in reveal(config.get("outputs", [])) if it["name"] in report]
        outputs = {name: report.get(name) for name in self.attributes}
        outputs |= {it["name"]: report[it["name"]] for it in declared}
        faults = [f"{it['name']}: {report[it['name']]}" for it in declared if it["error_output"]]
        if str(code := report.get("deploy_status_code") or 0) != "0":
            faults.insert(0, f"Deployment exited with non-zero status code: {code}")
        failure = f"Deployment to server failed: {', '.join(faults)}" if faults else ""
        heard = {
            "failure": scrub(failure, config),
            "outputs": {**target.attributes.get("outputs", {}), **outputs},
        }
        outcome = "failed" if faults else "succeeded"
        return Seen(
            detail=f"Signal: deployment {target.row_id} {outcome}", attributes=taint(heard, config)
        )

    def fill(self, content: Any, values: dict[str, Any], given: Properties) -> Any:
        return content or ""

    def _offer(self, target: Target) -> Properties:
        """The config with its inputs' values, in the form that Heat's agents read."""
        given, me = target.properties, target.site.find(target.row_id)
        assert me is not None
        config = reveal(find_config(given["config"], target.site)) if given.get("config") else {}
        if config is None:
            raise Unacceptable("'config' names no software config of this project.")
        values = given.get("input_values", {}) | {
            "deploy_server_id": given["server"],
            "deploy_action": target.action,
            "deploy_stack_id": me.stack_path,
            "deploy_resource_name": me.name,
            "deploy_signal_transport": given["signal_transport"],
        }
        if given["signal_transport"] != "NO_SIGNAL":
            address = f"{endpoint(target.site, target.row_id)}/{target.attributes[WEBHOOK_KEY]}"
            values |= {"deploy_signal_id": address, "deploy_signal_verb": "POST"}
        declared = {it["name"]: it for it in config.get("inputs", [])}
        values = {name: it.get("default") for name, it in declared.items()} | values
        return {
            "id": f"{target.row_id}-{target.started_at:%Y%m%d%H%M%S%f}",
            "name": given.get("name") or config.get("name") or target.name,
            "group": config.get("group", UNGROUPED),
            "config": self.fill(config.get("config"), values, given),
            "options": config.get("options", {}),
            "outputs": config.get("outputs", []),
            "inputs": [
                {"name": name, "type": "String", **declared.get(name, {}), "value": value}
                for name, value in values.items()
            ],
        }


def _actions(target: Target) -> Collection[str]:
    """The actions on which to deploy. A component names its own."""
    config = reveal(find_config(target.properties.get("config"), target.site)) or {}
    scripts = select(config, ["config", "configs"]) if config.get("group") == COMPONENT else None
    if not isinstance(scripts, list):
        return list(target.properties["actions"])
    return [action for it in scripts for action in select(it, ["actions"]) or ()]


class StructuredDeployment(SoftwareDeployment):
    """A deployment that fills its inputs into the config's data."""

    name = "OS::Heat::StructuredDeployment"
    properties = {**SoftwareDeployment.properties, **_STRUCTURED}

    def fill(self, content: Any, values: dict[str, Any], given: Properties) -> Any:
        def filled(part: Any) -> Any:
            if not isinstance(part, dict):
                return list(map(filled, part)) if isinstance(part, list) else part
            if len(part) > 1 or not isinstance(name := part.get(given["input_key"]), str):
                return {key: filled(item) for key, item in part.items()}
            if name not in values and given["input_values_validate"] == "STRICT":
                raise Unacceptable(f"The config reads the input '{name}', which has no value.")
            return values.get(name)

        return filled(content) or {}


class SoftwareDeploymentGroup(NestedType):
    """One deployment for each of several servers."""

    name = "OS::Heat::SoftwareDeploymentGroup"
    formerly = "OS::Heat::SoftwareDeployments"
    is_group = True
    member: ClassVar[type[SoftwareDeployment]] = SoftwareDeployment
    properties = {**_SHARED, "servers": Map("Their ids, by name.", required=True, in_place=True)}
    update_policy = dict.fromkeys(
        ("rolling_update", "batch_create"), Map(fields=rolling_fields(with_minimum=False))
    )
    attributes = {f"{name}s": f"{doc} By server." for name, doc in member.attributes.items()}

    def blueprint(self, nest: Nest) -> Blueprint:
        shared = dict(nest.me.properties)
        servers = opened(shared.pop("servers"))
        places = {"properties": nest.where}
        member = Definition(self.member.name, shared, nest.where, places=places)
        sample = replace(member, adapt=partial(_for_server, UNKNOWN))
        if is_unknown(servers):
            return Blueprint({}, nest.where, member=sample, is_known=False)
        for name in servers:
            check_name(name, nest.where / "servers" / name)
        group = GroupSpec(
            len(servers),
            names=lambda: iter(servers),
            define=lambda name, zone: replace(member, adapt=partial(_for_server, servers[name])),
            has_fixed_names=True,
            rolling=Rolling.of(nest.update_policy.get("rolling_update")),
            first_batches=Rolling.of(nest.update_policy.get("batch_create")),
        )
        return Blueprint({}, nest.where, member=sample, group=group)

    def read(self, me: Instance, name: str) -> Any:
        gathered = name.removesuffix("s") if name in self.attributes else name
        return gather(me.children(), name, [gathered], as_list=False)

    def attribute(self, me: Instance, name: str, path: Sequence[Any]) -> Any:
        return select(self.read(me, name), path)


def _for_server(server: Any, shared: Properties) -> Properties:
    return {**shared, "server": server}


class StructuredDeploymentGroup(SoftwareDeploymentGroup):
    """One structured deployment for each of several servers."""

    name = "OS::Heat::StructuredDeploymentGroup"
    formerly = "OS::Heat::StructuredDeployments"
    member = StructuredDeployment
    properties = {**SoftwareDeploymentGroup.properties, **_STRUCTURED}
