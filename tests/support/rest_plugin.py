"""A plug-in whose types are only declared, for collections that the sandbox has no code for."""

from orchestrator.resources.base import Phase
from orchestrator.resources.rest import AsyncRestType, InText, RestType
from orchestrator.resources.schema import Boolean, Integer, String

MARKER = InText("description", filter="exact")
LABELS = {"name": String(in_place=True), "description": String(in_place=True)}
TAP = "{type: Plugin::TapService, properties: {router: router1}}"


class FirewallPolicy(RestType):
    name = "Plugin::FirewallPolicy"
    service, marker = "network", MARKER
    path, envelope = "/fwaas/firewall_policies", "firewall_policy"
    properties = {**LABELS, "audited": Boolean(default=False, in_place=True)}
    example = "it: {type: Plugin::FirewallPolicy}"
    example_change = {"description": "Strict", "audited": True}


class ConntrackHelper(RestType):
    name = "Plugin::ConntrackHelper"
    service, envelope, marker = "network", "conntrack_helper", MARKER
    path = "/routers/{router}/conntrack_helpers"
    properties = {
        "router": String(required=True, refers_to="router"),
        "protocol": String(choices=("tcp", "udp"), default="tcp"),
        "port": Integer(required=True),
        "helper": String(required=True, in_place=True),
    }
    unique = ("router", "port")
    example = """
        router: {type: OS::Neutron::Router}
        it:
          type: Plugin::ConntrackHelper
          properties: {router: {get_resource: router}, port: 21, helper: ftp}
    """
    example_change = {"helper": "tftp"}


class TapService(AsyncRestType):
    name = "Plugin::TapService"
    service, path, envelope, marker = "network", "/taas/tap_services", "tap_service", MARKER
    states = {"ACTIVE": Phase.READY, "ERROR": Phase.FAILED}
    other_states = Phase.BUSY
    findable_as = "tap_service"
    properties = {**LABELS, "router": String(required=True, refers_to="router")}
    attributes = {"status": "Its status."}
    example = f"it: {TAP}"
    example_change = {"name": "office"}


class TapFlow(RestType):
    name = "Plugin::TapFlow"
    service, path, envelope, marker = "network", "/taas/tap_flows", "tap_flow", MARKER
    properties = {**LABELS, "tap_service": String(required=True, refers_to="tap_service")}
    example = f"""
        tap: {TAP}
        it: {{type: Plugin::TapFlow, properties: {{tap_service: {{get_resource: tap}}}}}}
    """


TYPES = [FirewallPolicy, ConntrackHelper, TapService, TapFlow]
