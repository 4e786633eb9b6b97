"""Short ways to write a template."""

import json

BOOT = {"image": "cirros", "flavor": "m1.tiny"}


def template(**resources):
    return json.dumps({"heat_template_version": "2021-04-16", "resources": resources})


def of(kind, depends_on=(), **properties):
    return {"type": f"OS::{kind}", "properties": properties, "depends_on": list(depends_on)}


def ref(name):
    return {"get_resource": name}


def server(**properties):
    return of("Nova::Server", **BOOT | properties)


def port(address, **more):
    return of("Neutron::Port", network="private", fixed_ips=[{"ip_address": address}], **more)


def failing(after):
    return of("Heat::TestResource", [after], fail=True)


def volume(**properties):
    return of("Cinder::Volume", **properties or {"size": 1})
