from collections.abc import Callable, Collection, Iterable
from ipaddress import ip_network
from typing import Any

from orchestrator.cloud.client import Json
from orchestrator.cloud.errors import NotFound
from orchestrator.datatypes.status import Action
from orchestrator.language.document import Location
from orchestrator.language.problems import Unacceptable
from orchestrator.language.values import describe, is_known, reveal

from ..base import Claim, Phase, Properties, Seen, Target, adding
from ..contract.protocols import AltersOthers, DeletesBeforeReplace
from ..schema import Boolean, Integer, List, Map, String
from .base import NeutronType, UsedByPorts, bears_token, list_ports, unmarked
from .values import NAME, Formatted, exclusive, filled

_ICMP = {"icmp": 1, "icmpv6": 58, "ipv6-icmp": 58}
_WITH_PORTS = {"tcp": 6, "udp": 17, "dccp": 33, "sctp": 132, "udplite": 136}
_TUNNELS = {"ipip": 4, "ipv6-encap": 41, "gre": 47, "esp": 50, "ah": 51}
_HEADERS = {"ipv6-route": 43, "ipv6-frag": 44, "ipv6-nonxt": 59, "ipv6-opts": 60}
_OTHERS = {"igmp": 2, "egp": 8, "rsvp": 46, "ospf": 89, "vrrp": 112, "pgm": 113}
_NUMBERS = {str(number): number for number in range(256)}
_PROTOCOLS = _ICMP | _WITH_PORTS | _TUNNELS | _HEADERS | _OTHERS | _NUMBERS
_PROTOCOL_NAMES = {number: name for name, number in reversed(_PROTOCOLS.items())}
_USUAL_RULES = "usual_rules"
"""The attribute that holds the rules which the group has without the template's asking."""
_ALL_EGRESS = [{"direction": "egress", "ethertype": it} for it in ("IPv4", "IPv6")]


class _Protocol(String):
    def check(self, value: Any, subject: str, where: Location) -> Any:
        value = super().check(value, subject, where)
        if is_known(value) and reveal(value).lower() not in ("", "any", *_PROTOCOLS):
            advice = "Give a name such as tcp, udp or icmp, or a number up to 255."
            raise where.error("bad-value", f"{subject} cannot be {describe(value)}.", advice)
        return value

    def canonical(self, value: Any) -> Any:
        return str(_PROTOCOLS.get(value.lower(), "any"))


_RULE = {
    "description": String("What it is for."),
    "direction": String("Which way.", choices=("ingress", "egress"), default="ingress"),
    "ethertype": String("The IP version.", choices=("IPv4", "IPv6"), default="IPv4"),
    "port_range_min": Integer("The first port, or the ICMP type.", min=0, max=65535),
    "port_range_max": Integer("The last port, or the ICMP code.", min=0, max=65535),
    "remote_ip_prefix": Formatted("The addresses at the other end.", format="ip_or_cidr"),
}
_OWN_RULE = {
    **_RULE,
    "protocol": _Protocol("A protocol's name or number."),
    "remote_mode": String(
        "Which property names the other end.",
        choices=("remote_ip_prefix", "remote_group_id"),
        default="remote_ip_prefix",
    ),
    "remote_group_id": String(
        "The group at the other end. By default, this one.", refers_to="security_group"
    ),
}


class SecurityGroup(UsedByPorts):
    """The traffic that ports may send and receive."""

    name = "OS::Neutron::SecurityGroup"
    path, envelope = "/security-groups", "security_group"
    findable_as = "security_group"
    properties = {
        "name": NAME,
        "description": String("What it is for; Hearth's token is appended.", in_place=True),
        "stateful": Boolean("Whether replies need no rule.", in_place=True),
        "rules": List(
            "What it lets through. With no egress rule, everything may leave.",
            of=Map(fields=_OWN_RULE),
            default=[],
            in_place=True,
            after_create=True,
        ),
    }
    unset = {"description": "", "stateful": True}
    unsent = ("rules",)
    example = """
        it:
          type: OS::Neutron::SecurityGroup
          properties: {description: Ping, rules: [{protocol: icmp}]}
    """
    example_change = {"description": "Its own", "rules": [{"remote_mode": "remote_group_id"}]}

    def validate(self, properties: Properties) -> None:
        if properties.get("name") == "default":
            what = "Only the project's own security group can be named 'default'."
            raise Unacceptable(what, "Choose another name.", at="name")

    def update(self, target: Target) -> Seen | None:
        if "rules" not in target.changed or not (group := self.get(target)):
            return super().update(target)
        _set_rules(target, group["security_group_rules"])
        usual = [it for it in _usual_rules(target) if it.startswith("ingress")]
        usual = [*usual * _keeps_usual_rules(target), *map(_sentence, _ALL_EGRESS)]
        return adding(super().update(target), **{_USUAL_RULES: usual})

    def create(self, target: Target) -> Seen:
        made = self.post(target, self.fields_to_create(target))
        usual = list(map(_sentence, made["security_group_rules"]))
        return Seen(Phase.BUSY, made["id"], attributes={_USUAL_RULES: usual})

    def expected_properties(self, target: Target) -> Properties:
        expected = super().expected_properties(target)
        try:
            return expected | {"rules": _expected_rules(target)}
        except NotFound:  # a remote group was renamed, so its rules cannot be recognised
            return {name: it for name, it in expected.items() if name != "rules"}

    def read_back(self, shown: Json, target: Target) -> Properties:
        """Leave out the rules of other resources, and those that the cloud gives every group."""
        expected = self.expected_properties(target).get("rules", ())
        usual = _usual_rules(target)

        def counts(rule: Json) -> bool:
            is_usual = rule["direction"] == "ingress" and _sentence(rule) in usual
            return _sentence(rule) in expected or not (is_usual or _is_anothers(rule, target))

        rules = list(map(_sentence, filter(counts, shown["security_group_rules"])))
        return super().read_back(shown, target) | {"rules": rules}

    def more_attributes(self, target: Target, shown: Json) -> Json:
        rules = list(map(unmarked, shown["security_group_rules"]))
        usual = _usual_rules(target, shown if target.action == Action.CREATE else None)
        return {"show": shown | {"security_group_rules": rules}, _USUAL_RULES: usual}

    def blocking_ports(self, target: Target) -> Iterable[Json]:
        return [it for it in list_ports(target) if target.id in it.get("security_groups", ())]


class SecurityGroupRule(NeutronType, AltersOthers, DeletesBeforeReplace):
    """One more rule for a security group."""

    name = "OS::Neutron::SecurityGroupRule"
    path, envelope = "/security-group-rules", "security_group_rule"
    properties = {
        "security_group": String(
            "A security group's name or id.", required=True, refers_to="security_group"
        ),
        **_RULE,
        "protocol": _Protocol("A protocol's name or number.", default="tcp"),
        "remote_group": String(
            "The name or id of the group at the other end.", refers_to="security_group"
        ),
    }
    example = """
        group: {type: OS::Neutron::SecurityGroup}
        it:
          type: OS::Neutron::SecurityGroupRule
          properties: {security_group: {get_resource: group}, protocol: icmp}
    """

    def validate(self, properties: Properties) -> None:
        exclusive(properties, "remote_group", "remote_ip_prefix")
        low, high = properties.get("port_range_min", 0), properties.get("port_range_max", 65535)
        protocol = properties["protocol"]
        if is_known(low, high, protocol) and protocol in _WITH_PORTS and low > high:
            what = "'port_range_min' is above 'port_range_max'."
            raise Unacceptable(what, "Swap them.", at="port_range_min")

    def claims(self, properties: Properties) -> Iterable[Claim]:
        if is_known(properties):
            meaning = _meaning(properties | {"remote_group_id": properties.get("remote_group")})
            yield Claim("rule", (properties.get("security_group"), str(meaning)))

    def delete_before_replace(self, old: Properties, new: Properties) -> bool:
        """Whether the two rules are the same, since a group cannot have duplicates."""
        is_same = all(filled(old).get(it) == filled(new).get(it) for it in self.references)
        return is_same and _meaning(old) == _meaning(new)

    def expected_properties(self, target: Target) -> Properties:
        """Neutron rewrites some spellings, such as the ports 1 to 65535, which is no difference."""
        expected, shown = super().expected_properties(target), target.attributes.get("show")
        if shown and _meaning(filled(expected)) != _meaning(shown | {"remote_group_id": None}):
            return expected
        return {name: expected[name] for name in self.references}

    def restamp(self, target: Target) -> None:
        """Do nothing: Neutron's rules are immutable, so an adopted one cannot get a token."""

    def altered_ids(self, target: Target) -> Collection[str]:
        return [shown["security_group_id"]] if (shown := target.attributes.get("show")) else []


def _set_rules(target: Target, present: list[Json]) -> None:
    """Make the group's rules match the template.

    Rules that match already, or that belong to other resources, are left alone.
    """
    missing = {_meaning(rule): rule for rule in _wanted_rules(target, target.cloud.id_of)}
    for rule in present:
        wanted = missing.get(meaning := _meaning(rule))
        is_right = wanted and wanted.get("description") in (None, rule.get("description"))
        # An operator can configure default rules for every new group.
        is_usual = target.action == Action.CREATE or _sentence(rule) in _usual_rules(target)
        is_clouds_own = is_usual and rule["direction"] == "ingress" and _keeps_usual_rules(target)
        if is_right or _is_anothers(rule, target) or (is_clouds_own and not wanted):
            missing.pop(meaning, None)
        else:
            target.cloud.network.delete(f"/security-group-rules/{rule['id']}")
    if added := [rule | {"security_group_id": target.id} for rule in missing.values()]:
        target.cloud.network.post("/security-group-rules", {"security_group_rules": added})


def _keeps_usual_rules(target: Target) -> bool:
    """As in Heat, new `rules` in the template replace the cloud's. A repair does not."""
    return target.action == Action.CREATE or "rules" not in target.redefined


def _is_anothers(rule: Json, target: Target) -> bool:
    """Whether the rule is a resource of its own. An adopted one has no token, but is on record."""
    return bears_token(rule) or bool(target.site.attributes_of(rule["id"]))


def _usual_rules(target: Target, new_group: Json | None = None) -> list[str]:
    """If none are on record, as after an upgrade or a crash, go by the group as it was read."""
    if _USUAL_RULES in target.attributes:
        return list(target.attributes[_USUAL_RULES])
    if not (group := target.attributes.get("show") or new_group):
        return list(map(_sentence, _ALL_EGRESS))
    return [_sentence(it) for it in group["security_group_rules"] if not _is_anothers(it, target)]


def _expected_rules(target: Target) -> list[str]:
    if not target.properties["rules"]:
        return [it for it in _usual_rules(target) if it.startswith("egress")]
    return list(dict.fromkeys(map(_sentence, _wanted_rules(target, target.id_of))))


def _wanted_rules(target: Target, id_of: Callable[[str, str], str]) -> list[Json]:
    rules = [_own_rule(target, it, id_of) for it in target.properties["rules"]]
    return rules if any(it["direction"] == "egress" for it in rules) else rules + _ALL_EGRESS


def _own_rule(target: Target, written: Properties, id_of: Callable[[str, str], str]) -> Json:
    rule = filled(written)
    remote = rule.pop("remote_group_id", None)
    if rule.pop("remote_mode") == "remote_group_id":
        rule.pop("remote_ip_prefix", None)
        rule["remote_group_id"] = id_of("security_group", remote) if remote else target.id
    return rule


def _sentence(rule: Json) -> str:
    """Such as "ingress IPv4 tcp 22 from anywhere". Rules that mean the same get the same."""
    direction, ethertype, number, (low, high), block, group = _meaning(rule)
    protocol = "any protocol" if number is None else _PROTOCOL_NAMES[number]
    ports = "-".join(str(it) for it in dict.fromkeys((low, high)) if it is not None)
    if number in _ICMP.values():
        ports = "" if low is None else f"type {low}" + ("" if high is None else f" code {high}")
    remote = f"the group {group}" if group else str(block or "anywhere")
    words = (
        direction,
        ethertype,
        protocol,
        ports,
        "from" if direction == "ingress" else "to",
        remote,
    )
    return " ".join(filter(None, words))


def _meaning(rule: Json) -> tuple[Any, ...]:
    """A key that is equal for rules that Neutron considers duplicates."""
    protocol = _PROTOCOLS.get((rule.get("protocol") or "").lower())
    if protocol in _ICMP.values() and rule["ethertype"] == "IPv6":
        protocol = _ICMP["ipv6-icmp"]
    ports = (rule.get("port_range_min"), rule.get("port_range_max"))
    block = ip_network(rule.get("remote_ip_prefix") or "::/0", strict=False)
    return (
        rule["direction"],
        rule["ethertype"],
        protocol,
        (None, None) if ports == (1, 65535) else ports,
        block if block.prefixlen else None,
        rule.get("remote_group_id"),
    )
