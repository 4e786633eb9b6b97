"""Helpers to read a stack's drift as its page shows it, and to run drift scans."""

from dashboard.live import feed

from .world import hot

MIXED = hot("""
    resources:
      net: {type: OS::Neutron::Net}
      subnet:
        type: OS::Neutron::Subnet
        properties: {network: {get_resource: net}, cidr: 10.9.0.0/24}
      port:
        type: OS::Neutron::Port
        depends_on: subnet
        properties: {network: {get_resource: net}}
      server:
        type: OS::Nova::Server
        properties: {image: cirros, flavor: "1", networks: [{port: {get_resource: port}}]}
      disk: {type: OS::Cinder::Volume, properties: {size: 1}}
      attached:
        type: OS::Cinder::VolumeAttachment
        properties: {instance_uuid: {get_resource: server}, volume_id: {get_resource: disk}}
""")


def page_of(stack):
    return feed.changes(stack.id, None, feed.sequence(stack.id))


def monitor_of(stack):
    return page_of(stack)["stack"]["watch"]


def drift_of(stack):
    rows = page_of(stack)["resources"]
    at_rest = (it for it in rows if it["condition"] != "failed")
    assert all(bool(it["drift"]) == (it["condition"] == "drifted") for it in at_rest)
    return {it["name"]: it["drift"]["summary"] for it in rows if it["drift"]}


def differences_of(stack):
    """Scan, and return the expected and the actual value for each "resource.what"."""
    stack.scan()
    assert monitor_of(stack)["problem"] == ""
    return {
        f"{row['name']}.{it['what']}": (it["expected"], it["actual"])
        for row in page_of(stack)["resources"]
        for it in (row["drift"] or {}).get("differences", ())
    }


def server_ids(world):
    return {server.uuid for server in world.cloud.servers}


def let_time_pass(world, seconds, step=5):
    for _ in range(seconds // step):
        world.wait(step)
        world.scan_due_stacks()
