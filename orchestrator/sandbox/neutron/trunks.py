"""A trunk's subports, and its hold on its ports. Trunks themselves are a declared collection."""

from orchestrator.json_bodies import BadBody, Shape, check_shape

from ..models import Port, Record
from ..rest import Behaviour, Json, Refusal, Request, find_record
from .api import declared, invalid, service
from .ports import PORTS

_SUB_PORTS: Shape = [{"port_id": str, "segmentation_type": str, "segmentation_id": int}]


def _ports_of(trunk: Record) -> list[str]:
    """The parent port and the subports. A stub has none."""
    fields = [trunk.fields, *trunk.fields.get("sub_ports", ())]
    return [it["port_id"] for it in fields if "port_id" in it]


def _check(trunk: Record, before: Json) -> None:
    sub_ports = trunk.fields["sub_ports"] = trunk.fields["sub_ports"] or []
    try:
        check_shape(sub_ports, _SUB_PORTS)
    except BadBody as fault:
        raise invalid("sub_ports", str(fault).rstrip(".")) from None
    others = declared(trunk.tenant, "trunk").exclude(id=trunk.id)
    own, taken = _ports_of(trunk), [port for it in others for port in _ports_of(it)]
    for uuid in own:
        PORTS.find(trunk.tenant, uuid)
        if uuid in taken or own.count(uuid) > 1:
            raise Refusal(409, f"Port {uuid} is in use by another trunk.", "TrunkPortInUse")
    if len({it["segmentation_id"] for it in sub_ports}) < len(sub_ports):
        what = f"segmentation_type vlan and segmentation_id already in use on trunk {trunk.uuid}."
        raise Refusal(409, what, "DuplicateSubPort")


def _check_enabled(trunk: Record) -> None:
    if trunk.fields.get("admin_state_up") is False:
        raise Refusal(409, f"Trunk {trunk.uuid} is currently disabled.", "TrunkDisabled")


service.behaviours["/trunks"] = Behaviour(_check, on_delete=_check_enabled)


def _change_sub_ports(request: Request, uuid: str, *, is_added: bool) -> Json:
    trunk = find_record(request.tenant, "network:trunk", uuid, "Trunk {} could not be found.")
    _check_enabled(trunk)
    held, sent = trunk.fields.get("sub_ports", []), request.body["sub_ports"]
    gone = set() if is_added else {it["port_id"] for it in sent}
    if absent := gone - {it["port_id"] for it in held}:
        raise Refusal(404, f"SubPort {min(absent)} on trunk {uuid} could not be found.")
    kept = [it for it in held if it["port_id"] not in gone]
    trunk.fields["sub_ports"] = kept + sent if is_added else kept
    _check(trunk, trunk.fields)
    trunk.save()
    return dict(trunk.fields)


@service.route("PUT", "/trunks/{}/add_subports", body={"sub_ports": _SUB_PORTS})
def add_sub_ports(request: Request, uuid: str) -> Json:
    return _change_sub_ports(request, uuid, is_added=True)


@service.route("PUT", "/trunks/{}/remove_subports", body={"sub_ports": [{"port_id": str}]})
def remove_sub_ports(request: Request, uuid: str) -> Json:
    return _change_sub_ports(request, uuid, is_added=False)


@PORTS.deletes
def _check_not_trunked(port: Port) -> None:
    for trunk in declared(port.tenant, "trunk"):
        if port.uuid in _ports_of(trunk):
            role = "parent port" if port.uuid == trunk.fields["port_id"] else "subport"
            what = f"Port {port.uuid} is currently a {role} for trunk {trunk.uuid}."
            raise Refusal(409, what, "PortInUseAsTrunkParent")
