"""Security groups and their rules."""

import re

from ..models import SecurityGroup, SecurityRule, Tenant
from ..rest import Json, Refusal
from .api import TEXT_OR_NULL, Collection, invalid
from .subnets import parse_block

DEFAULT_GROUP = "default"
ETHERTYPES = ("IPv4", "IPv6")
_RULE_QUOTA = 100
_PORTS = ("port_range_min", "port_range_max")
_WITH_PORTS = {"tcp": 6, "udp": 17, "dccp": 33, "sctp": 132, "udplite": 136}
_ICMP = {"icmp": 1, "icmpv6": 58, "ipv6-icmp": 58}
_TUNNELS = {"ipip": 4, "ipv6-encap": 41, "gre": 47, "esp": 50, "ah": 51}
_HEADERS = {"hopopt": 0, "ipv6-route": 43, "ipv6-frag": 44, "ipv6-nonxt": 59, "ipv6-opts": 60}
_OTHERS = {"ip": 0, "igmp": 2, "egp": 8, "rsvp": 46, "ospf": 89, "vrrp": 112, "pgm": 113}
_NUMBERS = {str(number): number for number in range(256)}
_PROTOCOLS = _WITH_PORTS | _ICMP | _TUNNELS | _HEADERS | _OTHERS | _NUMBERS


def _rule(rule: SecurityRule) -> Json:
    remote = rule.remote_group and rule.remote_group.uuid
    return {"security_group_id": rule.group.uuid, "remote_group_id": remote}


RULES = Collection(
    "security_group_rule",
    SecurityRule.objects.select_related("group", "remote_group"),
    _rule,
    lambda tenant: _RULE_QUOTA,
    options={
        "direction": "ingress",
        "ethertype": "IPv4",
        **dict.fromkeys(("protocol", "remote_ip_prefix", *_PORTS)),
    },
    fixed={
        "security_group_id": str,
        **dict.fromkeys(("remote_group_id?", "remote_ip_prefix?"), TEXT_OR_NULL),
        **dict.fromkeys(("protocol?", "port_range_min?", "port_range_max?"), (int, str, None)),
    },
)
GROUPS = Collection(
    "security_group",
    SecurityGroup.objects.prefetch_related("rules__remote_group"),
    lambda group: {"security_group_rules": [RULES.show(rule) for rule in group.rules.all()]},
    lambda tenant: tenant.max_security_groups,
    options={"stateful": True},
)


@GROUPS.creates
def _make_group(tenant: Tenant, fields: Json) -> SecurityGroup:
    group = GROUPS.add(tenant, fields)
    _check_name(group, fields)
    allow_all(group, "egress")
    return group


def allow_all(group: SecurityGroup, direction: str, remote: SecurityGroup | None = None) -> None:
    for ethertype in ETHERTYPES:
        fields = {"direction": direction, "ethertype": ethertype}
        RULES.add(group.tenant, fields, group=group, remote_group=remote)


@GROUPS.updates
def _check_name(group: SecurityGroup, fields: Json) -> None:
    if fields.get("name") == DEFAULT_GROUP:
        message = "Default security group already exists."
        raise Refusal(409, message, "SecurityGroupDefaultAlreadyExists")


@GROUPS.deletes
def _check_unused(group: SecurityGroup) -> None:
    if group.name == DEFAULT_GROUP:
        message = "Insufficient rights for removing default security group."
        raise Refusal(409, message, "SecurityGroupCannotRemoveDefault")
    in_use = group.tenant.ports.values_list("options", flat=True)
    if any(group.uuid in options.get("security_groups", ()) for options in in_use):
        raise Refusal(409, f"Security Group {group.uuid} in use.", "SecurityGroupInUse")


@RULES.creates
def _make_rule(tenant: Tenant, fields: Json) -> SecurityRule:
    group = GROUPS.find(tenant, fields["security_group_id"])
    remote = GROUPS.find(tenant, it) if (it := fields.get("remote_group_id")) else None
    fields = RULES.options | fields
    for name, choices in (("direction", ("ingress", "egress")), ("ethertype", ETHERTYPES)):
        if fields[name] not in choices:
            raise invalid(name, f"{fields[name]} is not in valid_values")
    fields |= _traffic(fields) | {"remote_ip_prefix": _prefix(fields)}
    if remote and fields["remote_ip_prefix"]:
        message = "Only remote_ip_prefix or remote_group_id may be provided."
        raise Refusal(400, message, "SecurityGroupMultipleRemoteEntites")
    for other in group.rules.filter(remote_group=remote):
        if _meaning(RULES.options | other.options) == _meaning(fields):
            message = f"Security group rule already exists. Rule id is {other.uuid}."
            raise Refusal(409, message, "SecurityGroupRuleExists")
    return RULES.add(tenant, fields, group=group, remote_group=remote)


RULES.deletes(lambda rule: None)


def _meaning(rule: Json) -> Json:
    prefix = rule["remote_ip_prefix"] or "/0"
    return {name: rule[name] for name in RULES.options} | {
        "protocol": _PROTOCOLS.get(rule["protocol"]),
        "remote_ip_prefix": None if prefix.endswith("/0") else prefix,
    }


def _prefix(rule: Json) -> str | None:
    if not (written := rule["remote_ip_prefix"]):
        return None
    block = parse_block(written, "remote_ip_prefix")
    if f"IPv{block.version}" != rule["ethertype"]:
        message = f"Conflicting value ethertype {rule['ethertype']} for CIDR {written}"
        raise Refusal(400, message, "SecurityGroupRuleParameterConflict")
    return f"{written.partition('/')[0]}/{block.prefixlen}"


def _traffic(rule: Json) -> Json:
    """The protocol and the ports, as Neutron keeps them."""
    low, high = (_port(rule[name]) for name in _PORTS)
    protocol = None if rule["protocol"] in (None, "any") else str(rule["protocol"]).lower()
    if protocol is not None and protocol not in _PROTOCOLS:
        message = f"Security group rule protocol {protocol} not supported."
        raise Refusal(400, message, "SecurityGroupRuleInvalidProtocol")
    number = _PROTOCOLS.get(protocol or "")
    if number in _ICMP.values() and rule["ethertype"] == "IPv6":
        protocol = "ipv6-icmp"
    if (low, high) == (1, 65535) and protocol:
        low = high = None
    if (low, high) != (None, None):
        _check_ports(number, low, high)
    return {"protocol": protocol, "port_range_min": low, "port_range_max": high}


def _port(written: int | str | None) -> int | None:
    if written is None:
        return None
    if not re.fullmatch("[0-9]{1,5}", str(written)) or int(written) > 65535:
        raise Refusal(400, f"Invalid value for port {written}", "SecurityGroupInvalidPortValue")
    return int(written)


def _check_ports(protocol: int | None, low: int | None, high: int | None) -> None:
    if protocol is None:
        message = "Must also specify protocol if port range is given."
        raise Refusal(400, message, "SecurityGroupProtocolRequiredWithPorts")
    if protocol in _ICMP.values():
        if low is None:
            message = f"ICMP code (port-range-max) {high} is provided but ICMP type"
            raise Refusal(
                400, f"{message} (port-range-min) is missing.", "SecurityGroupMissingIcmpType"
            )
        if max(low, high or 0) > 255:
            message = "Invalid value for ICMP type or code. It must be 0 to 255."
            raise Refusal(400, message, "SecurityGroupInvalidIcmpValue")
    elif protocol not in _WITH_PORTS.values():
        message = f"Ports cannot be specified for protocol {protocol}."
        raise Refusal(400, message, "SecurityGroupInvalidProtocolForPort")
    elif 0 in (low, high):
        raise Refusal(400, "Invalid value for port 0", "SecurityGroupInvalidPortValue")
    elif low is None or high is None or low > high:
        message = "For TCP/UDP protocols, port_range_min must be <= port_range_max"
        raise Refusal(400, message, "SecurityGroupInvalidPortRange")
