"""The paths that Neutron serves only with an extension."""

import re

_ALIASES = {
    r"/[\w-]+/[^/]+/tags": "standard-attr-tag",
    r"/routers/[^/]+/(add|remove)_extraroutes": "extraroute-atomic",
    r"/routers/[^/]+/l3-agents|/agents/[^/]+/l3-routers.*": "l3_agent_scheduler",
    r"/networks/[^/]+/dhcp-agents|/agents/[^/]+/dhcp-networks.*": "dhcp_agent_scheduler",
    r"/floatingips/[^/]+/port_forwardings(/.*)?": "floating-ip-port-forwarding",
    r"/(routers|floatingips)(/.*)?": "router",
    r"/security-group(s|-rules)(/.*)?": "security-group",
    r"/qos/policies/[^/]+/minimum_packet_rate_rules(/.*)?": "qos-pps-minimum",
    r"/qos/.*": "qos",
    r"/segments(/.*)?": "segment",
    r"/trunks(/.*)?": "trunk",
    r"/rbac-policies(/.*)?": "rbac-policies",
    r"/vpn/.*": "vpnaas",
    r"/address-scopes(/.*)?": "address-scope",
    r"/auto-allocated-topology/.*": "auto-allocated-topology",
}
"""Extension aliases by path pattern. The first match wins."""


def extension_for(path: str) -> str:
    """The alias of the extension that serves this path, or "" for Neutron's core API."""
    path = "/" + path.lstrip("/")
    return next((alias for it, alias in _ALIASES.items() if re.fullmatch(it, path)), "")
