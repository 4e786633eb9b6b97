"""A stack as Heat leaves it: objects that bear no token, and an export shaped as Heat 27's."""

import json
from uuid import uuid4

import yaml

from .world import hot

MEMBER = hot("""
    parameters: {pool: {type: string}, greeting: {type: string}, subnet: {type: string}}
    resources:
      server:
        type: OS::Nova::Server
        properties:
          name: {get_param: "OS::stack_name"}
          image: cirros
          flavor: m1.tiny
          networks: [{subnet: {get_param: subnet}}]
          metadata: {pool: {get_param: pool}, greeting: {get_param: greeting}}
    outputs: {server: {value: {get_resource: server}}}
""")
SHOP = hot("""
    parameters:
      greeting: {type: string, default: hello}
      image: {type: string, default: cirros}
      flavor: {type: string, default: m1.tiny}
      cidr: {type: string, default: 10.9.0.0/24}
      size: {type: number, default: 1}
      ssh: {type: number}
    resources:
      net: {type: OS::Neutron::Net}
      subnet:
        type: OS::Neutron::Subnet
        properties: {network: {get_resource: net}, cidr: {get_param: cidr}}
      router: {type: OS::Neutron::Router, properties: {external_gateway_info: {network: public}}}
      interface:
        type: OS::Neutron::RouterInterface
        properties: {router: {get_resource: router}, subnet: {get_resource: subnet}}
      firewall:
        type: OS::Neutron::SecurityGroup
        properties:
          description: The shop's
          rules:
            - {protocol: tcp, port_range_min: {get_param: ssh}, port_range_max: {get_param: ssh}}
      ping:
        type: OS::Neutron::SecurityGroupRule
        properties: {security_group: {get_resource: firewall}, protocol: icmp}
      port: {type: OS::Neutron::Port, properties: {network: {get_resource: net}}}
      db:
        type: OS::Nova::Server
        properties:
          image: {get_param: image}
          flavor: {get_param: flavor}
          networks: [{port: {get_resource: port}}]
      ip: {type: OS::Neutron::FloatingIP, properties: {floating_network: public}}
      association:
        type: OS::Neutron::FloatingIPAssociation
        properties: {floatingip_id: {get_resource: ip}, port_id: {get_resource: port}}
      disk: {type: OS::Cinder::Volume, properties: {size: {get_param: size}}}
      attachment:
        type: OS::Cinder::VolumeAttachment
        properties: {instance_uuid: {get_resource: db}, volume_id: {get_resource: disk}}
      password: {type: OS::Heat::RandomString}
      handle: {type: OS::Heat::WaitConditionHandle}
      ready:
        type: OS::Heat::WaitCondition
        properties: {handle: {get_resource: handle}, timeout: 60}
      web:
        type: OS::Heat::AutoScalingGroup
        properties:
          min_size: 1
          max_size: 3
          resource:
            type: Shop::Member
            properties:
              pool: {get_param: "OS::stack_id"}
              greeting: {get_param: greeting}
              subnet: {get_resource: subnet}
      grow:
        type: OS::Heat::ScalingPolicy
        properties:
          auto_scaling_group_id: {get_resource: web}
          adjustment_type: change_in_capacity
          scaling_adjustment: 1
      busy:
        type: OS::Aodh::PrometheusAlarm
        properties: {query: load, threshold: 4, alarm_actions: [{get_attr: [grow, alarm_url]}]}
    outputs:
      password: {value: {get_attr: [password, value]}}
      ready: {value: {get_attr: [ready, data]}}
      web: {value: {get_attr: [web, outputs_list, server]}}
      alarm_url: {value: {get_attr: [grow, alarm_url]}}
""")
_MEMBER_URL = "file:///home/ada/member.yaml"
_DONE = {"action": "CREATE", "status": "COMPLETE"}


def make_shop(world):
    """Create the stack's objects and return its export. Its group has members "old" and "new"."""
    cloud, stack_id = world.api, str(uuid4())
    ids = _network(cloud)
    ids["db"] = _server(cloud, "shop-db-k55265ouir5n", ids["port"], tags=["backed-up"])
    volume = {"size": 1, "name": "shop-disk-7j5to55ndau5", "metadata": {"owner": "ada"}}
    ids["disk"] = cloud.volume.post("/volumes", {"volume": volume})["volume"]["id"]
    rule = {"query": "load", "threshold": 4}
    alarm = {"name": "shop-busy", "type": "prometheus", "prometheus_rule": rule}
    alarm["alarm_actions"] = ["https://heat.example.com/v1/signal/grow"]
    ids["busy"] = cloud.alarming.post("/alarms", alarm)["alarm_id"]
    members = {name: _member(cloud, name, ids, stack_id) for name in ("new", "old")}
    world.wait(10)
    attachment = {"volumeAttachment": {"volumeId": ids["disk"]}}
    cloud.compute.post(f"/servers/{ids['db']}/os-volume_attachments", attachment)
    world.wait(10)

    ids |= {"attachment": ids["disk"], "association": "42", "ready": None}
    ids |= {"password": "shop-password-gclkvkciwwg2", "handle": uuid4().hex, "grow": uuid4().hex}
    template = _parsed(SHOP)
    entries = {it: _entry(it, template["resources"][it]["type"], ids[it]) for it in sorted(ids)}
    entries["password"]["resource_data"] = {"value": "open-sesame"}
    entries["handle"]["metadata"] = {"db": {"status": "SUCCESS", "data": "up", "reason": "Done"}}
    oldest_first = {"resources": {it: {"type": "Shop::Member"} for it in ("old", "new")}}
    entries["web"] = _stack("shop-web-v2ri2gkl556f", oldest_first, members)
    return _stack("shop", template, entries, ssh="22") | {"id": stack_id, "tags": ["prod"]}


def _network(cloud):
    def make(noun, **fields):
        return _neutron(cloud, noun, **fields)

    public = cloud.id_of("network", "public")
    net = make("network", name="shop-net-eqqyobcmxhzf")
    subnet = make("subnet", network_id=net, cidr="10.9.0.0/24", ip_version=4)
    router = make("router", external_gateway_info={"network_id": public})
    cloud.network.put(f"/routers/{router}/add_router_interface", {"subnet_id": subnet})
    firewall = make("security_group", name="shop-firewall", description="The shop's")
    inwards = {"security_group_id": firewall, "direction": "ingress"}
    make("security_group_rule", **inwards, protocol="tcp", port_range_min=22, port_range_max=22)
    port = make("port", network_id=net)
    return {
        "net": net,
        "subnet": subnet,
        "router": router,
        "interface": f"{router}:subnet_id={subnet}",
        "firewall": firewall,
        "ping": make("security_group_rule", **inwards, protocol="icmp"),
        "port": port,
        "ip": make("floatingip", floating_network_id=public, port_id=port),
    }


def _member(cloud, key, ids, stack_id):
    name = f"shop-web-v2ri2gkl556f-{key}-sdjlxft4nv75"
    port = _neutron(cloud, "port", network_id=ids["net"], fixed_ips=[{"subnet_id": ids["subnet"]}])
    server = _server(cloud, name, port, metadata={"pool": stack_id, "greeting": "hello"})
    entry = _entry("server", "OS::Nova::Server", server)
    entry["resource_data"] = {"internal_ports": json.dumps([{"id": port}])}
    return _stack(name, _parsed(MEMBER), {"server": entry})


def _neutron(cloud, noun, **fields):
    return cloud.network.post(f"/{noun.replace('_', '-')}s", {noun: fields})[noun]["id"]


def _server(cloud, name, port, **fields):
    image, flavor = cloud.id_of("image", "cirros"), cloud.id_of("flavor", "m1.tiny")
    server = {"name": name, "imageRef": image, "flavorRef": flavor, "networks": [{"port": port}]}
    return cloud.compute.post("/servers", {"server": server | fields})["server"]["id"]


def _parsed(text):
    return yaml.safe_load(text) | {"heat_template_version": "2021-04-16"}


def _entry(name, kind, resource_id):
    entry = {"name": name, "type": kind, "resource_id": resource_id}
    return {**entry, **_DONE, "metadata": {}, "resource_data": {}}


def _stack(name, template, resources, **parameters):
    return {
        "name": name,
        "id": str(uuid4()),
        **_DONE,
        "environment": {
            "resource_registry": {"resources": {}, "Shop::Member": _MEMBER_URL},
            "parameters": parameters,
            "parameter_defaults": {},
            "event_sinks": [],
        },
        "files": {_MEMBER_URL: json.dumps(_parsed(MEMBER))},
        "template": template,
        "resources": resources,
        "project_id": uuid4().hex,
        "stack_user_project_id": uuid4().hex,
        "tags": [],
    }
