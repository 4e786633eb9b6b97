"""A value for each optional property that changes in place, to be set and then removed."""

from orchestrator.resources.aodh.alarm import Alarm
from orchestrator.resources.neutron import Trunk
from orchestrator.resources.octavia import L7Policy

STATES = ("alarm", "ok", "insufficient_data")
NAME = {"name": "renamed"}
LABELS = {**NAME, "description": "For the shop"}
OFF = {"admin_state_up": False}
INGRESS = {"direction": "ingress"}
TAGS = {"tags": ["a"]}
SPECS = {"value_specs": {"description": "Back end"}}
DNS = {"dns_name": "www", "dns_domain": "shop.example."}
ALARM = {
    "description": "For the shop",
    "enabled": False,
    "repeat_actions": False,
    "severity": "critical",
    **{f"{it}_actions": ["http://127.0.0.1:9/"] for it in STATES},
    **{f"{it}_queues": ["news"] for it in STATES},
    "comparison_operator": "gt",
    "evaluation_periods": 3,
    "granularity": 600,
    "event_type": "compute.instance.*",
}
NETWORK = {**NAME, **OFF, **TAGS, "port_security_enabled": False}
PAIRS = {"allowed_address_pairs": [{"ip_address": "192.0.2.7"}]}
GATEWAY = {"external_gateway_info": {"network": {"get_param": "external_network"}}}
UNIQUE = {"name": {"get_param": "OS::stack_id"}}
IN_KEYSTONE = {**LABELS, **UNIQUE}
DISABLED = {"enabled": False}
READER = {"roles": [{"role": "reader", "domain": "default"}]}
AMI_PART = {"get_param": "image"}

ON_ANY_CLOUD = {
    "AWS::EC2::Instance": [{"Tags": [{"Key": "team", "Value": "web"}]}],
    "AWS::S3::Bucket": [
        {"AccessControl": "PublicRead", "WebsiteConfiguration": {"IndexDocument": "index.html"}},
        {"Tags": [{"Key": "tier", "Value": "gold"}]},
    ],
    "OS::Aodh::EventAlarm": [{"query": [{"field": "traits.state", "op": "eq", "value": "error"}]}],
    "OS::Cinder::EncryptedVolumeType": [
        {"cipher": "aes-cbc-essiv", "key_size": 128, "control_location": "back-end"}
    ],
    "OS::Cinder::Quota": [
        {"snapshots": 0, "gigabytes": 7, "backups": -1, "backup_gigabytes": 9, "volumes": 4}
    ],
    "OS::Cinder::Volume": [{**LABELS, "metadata": {"tier": 1, "team": "web"}, "read_only": True}],
    "OS::Cinder::VolumeType": [
        {"description": "Fast", "metadata": {}, "projects": [{"get_resource": "project"}]},
        {"is_public": True},
    ],
    "OS::Designate::RecordSet": [{"ttl": 60, "description": "For the shop"}],
    "OS::Designate::Zone": [{"ttl": 60, "description": "For the shop"}],
    "OS::Glance::WebImage": [
        {**TAGS, "protected": True, "active": False, "extra_properties": {"team": "web"}},
        {"architecture": "x86_64", "os_distro": "debian", "os_version": "13"},
        {"kernel_id": AMI_PART, "ramdisk_id": AMI_PART, "visibility": "shared", "members": ["b"]},
    ],
    "OS::Keystone::Domain": [{**IN_KEYSTONE, **DISABLED}],
    "OS::Keystone::Endpoint": [{**NAME, **DISABLED, "region": {"get_resource": "region"}}],
    "OS::Keystone::Group": [{**IN_KEYSTONE, **READER}],
    "OS::Keystone::GroupRoleAssignment": [READER],
    "OS::Keystone::Project": [{**IN_KEYSTONE, **DISABLED, **TAGS}],
    "OS::Keystone::Region": [
        {**DISABLED, "description": "Oslo", "parent_region": {"get_resource": "parent"}}
    ],
    "OS::Keystone::Role": [UNIQUE],
    "OS::Keystone::Service": [{**LABELS, **DISABLED}],
    "OS::Keystone::User": [
        {**IN_KEYSTONE, **DISABLED, **READER, "email": "ada@shop.example"},
        {"default_project": {"get_resource": "project"}, "groups": [{"get_resource": "group"}]},
    ],
    "OS::Keystone::UserRoleAssignment": [{"roles": []}],
    "OS::Manila::SecurityService": [
        {**LABELS, "server": "ldap", "dns_ip": "192.0.2.53", "domain": "shop", "user": "manila"}
    ],
    "OS::Manila::Share": [{**LABELS, "metadata": {"tier": 1}, "access_rules": []}],
    "OS::Manila::ShareNetwork": [
        {**LABELS, "security_services": [{"get_resource": "ldap"}]},
        {"neutron_network": {"get_param": "network"}, "neutron_subnet": {"get_param": "subnet"}},
    ],
    "OS::Manila::ShareType": [{"extra_specs": {"snapshot_support": False}}],
    "OS::Magnum::Cluster": [{"node_count": 3}],
    "OS::Neutron::FloatingIP": [{"port_id": {"get_resource": "port"}}],
    "OS::Neutron::ExtraRouteSet": [{"routes": []}],
    "OS::Neutron::FloatingIPPortForward": [{"internal_port_number": 80}],
    "OS::Neutron::IKEPolicy": [
        {**LABELS, "auth_algorithm": "sha512", "encryption_algorithm": "aes-256", "pfs": "group14"},
        {"ike_version": "v2", "lifetime": {"value": 60}},
    ],
    "OS::Neutron::IPsecPolicy": [LABELS],
    "OS::Neutron::IPsecSiteConnection": [{**LABELS, **OFF}],
    "OS::Neutron::Net": [{**NETWORK, "value_specs": {"mtu": 1300}}],
    "OS::Neutron::Port": [
        {**NAME, **OFF, **TAGS, **SPECS, **PAIRS, "device_id": "a", "device_owner": "shop"},
        {"binding:vnic_type": "direct", "security_groups": []},
        {"port_security_enabled": False},
    ],
    "OS::Neutron::ProviderNet": [NETWORK, {"router_external": True}],
    "OS::Neutron::QoSBandwidthLimitRule": [{**INGRESS, "max_burst_kbps": 800}],
    "OS::Neutron::QoSMinimumBandwidthRule": [INGRESS],
    "OS::Neutron::QoSMinimumPacketRateRule": [INGRESS],
    "OS::Neutron::QoSPolicy": [{**LABELS, "shared": True}],
    "OS::Neutron::Quota": [
        dict.fromkeys(("network", "subnet", "subnetpool", "port", "router", "floatingip"), 7)
        | dict.fromkeys(("security_group", "security_group_rule", "rbac_policy"), 7)
    ],
    "OS::Neutron::Router": [{**NAME, **OFF, **TAGS, **SPECS, **GATEWAY}],
    "OS::Neutron::SecurityGroup": [{**LABELS, "rules": [{"protocol": "icmp"}]}],
    "OS::Neutron::Segment": [LABELS],
    "OS::Neutron::Subnet": [
        {**NAME, **TAGS, **SPECS, "gateway_ip": "10.71.0.254", "enable_dhcp": False},
        {
            "allocation_pools": [{"start": "10.71.0.10", "end": "10.71.0.20"}],
            "dns_nameservers": ["10.71.0.53"],
            "host_routes": [{"destination": "192.0.2.0/24", "nexthop": "10.71.0.2"}],
        },
    ],
    "OS::Neutron::SubnetPool": [
        {**NAME, **TAGS, "address_scope": {"get_resource": "scope"}, "default_quota": 512},
        {"min_prefixlen": 20, "default_prefixlen": 24, "max_prefixlen": 28},
    ],
    "OS::Neutron::Trunk": [{**LABELS, **OFF, **Trunk.example_change}],
    "OS::Nova::Flavor": [{"extra_specs": {}, "tenants": [{"get_resource": "project"}]}],
    "OS::Nova::HostAggregate": [{"availability_zone": "north", "metadata": {}}],
    "OS::Nova::Quota": [
        dict.fromkeys(("instances", "cores", "ram", "key_pairs", "metadata_items"), 7)
        | dict.fromkeys(("server_groups", "server_group_members", "injected_files"), 7)
        | dict.fromkeys(("injected_file_content_bytes", "injected_file_path_bytes"), -1)
    ],
    "OS::Nova::Server": [{**NAME, **TAGS, "metadata": {"team": "web"}}],
    "OS::Octavia::AvailabilityZone": [{"description": "For the shop", "enabled": False}],
    "OS::Octavia::AvailabilityZoneProfile": [NAME],
    "OS::Octavia::Flavor": [{**LABELS, "enabled": False}],
    "OS::Octavia::FlavorProfile": [NAME],
    "OS::Octavia::HealthMonitor": [
        {**OFF, "http_method": "HEAD", "url_path": "/healthz", "expected_codes": "204"}
    ],
    "OS::Octavia::L7Policy": [{**LABELS, **OFF, **L7Policy.example_change}],
    "OS::Octavia::L7Rule": [{**OFF, "invert": True, "type": "HEADER", "key": "X-Team"}],
    "OS::Octavia::Listener": [
        {**LABELS, **OFF, "connection_limit": 100, "allowed_cidrs": ["192.0.2.0/24"]}
    ],
    "OS::Octavia::LoadBalancer": [{**LABELS, **OFF}],
    "OS::Octavia::Pool": [
        {**LABELS, **OFF, "session_persistence": {"type": "SOURCE_IP"}, "tls_enabled": True}
    ],
    "OS::Octavia::PoolMember": [{**OFF, **TAGS, "weight": 5}],
    "OS::Octavia::Quota": [
        dict.fromkeys(("loadbalancer", "listener", "pool", "member", "healthmonitor"), 7)
    ],
    "OS::Swift::Container": [
        {"X-Container-Read": ".r:*", "X-Container-Write": "a:b", "X-Container-Meta": {"Size": 2}}
    ],
    "OS::Trove::Instance": [NAME],
}
"""By type: sets of properties, one for each update."""

ON_A_PERMISSIVE_SANDBOX = {
    "OS::Cinder::Volume": [{"volume_type": "ssd"}],
    "OS::Glance::WebImage": [{"owner": "b"}],
    "OS::Neutron::FloatingIP": [DNS],
    "OS::Neutron::Net": [{"shared": True, "dns_domain": "shop.example.", "qos_policy": "slow"}],
    "OS::Neutron::Port": [{"dns_name": "www", "qos_policy": "slow"}],
    "OS::Neutron::ProviderNet": [{"shared": True, "dns_domain": "shop.example."}],
    "OS::Neutron::SecurityGroup": [{"stateful": False}],
    "OS::Neutron::SubnetPool": [{"is_default": True}],
    "OS::Neutron::VPNService": [{**LABELS, **OFF}],
    "OS::Magnum::ClusterTemplate": [{"public": True}],
    "OS::Manila::Share": [{"is_public": True}],
    "OS::Nova::HostAggregate": [{"hosts": ["compute-1"]}],
    "OS::Octavia::Listener": [{"default_tls_container_ref": "a", "sni_container_refs": ["b"]}],
}
"""These take an extension, an administrator, or an object that a cloud may not have."""

NOT_TRIED = {
    *("email", "image", "physical_network", "segmentation_id"),  # the cloud must have one
    *("availability_zone_hints", "segment"),  # Neutron refuses their removal by name
    *("admin_pass", "backup_id", "X-Account-Meta"),  # what they did cannot be undone
    *("domain", "password"),  # Keystone changes no domain, and shows no password
    *("master_count", "discovery_url", "create_timeout"),  # Magnum changes none of them
    *("flavor_update_policy", "image_update_policy", "user_data_update_policy"),  # Hearth's own
    *("replacement_policy", "software_config_transport", "PurgeOnDelete"),
    # The cloud picks another value each time, or `show` leaves them out.
    *("networks", "SubnetId", "NetworkInterfaces", "user_data", "databases", "users"),
    *("fixed_ips", "no_fixed_ips", "fixed_ip_address", "propagate_uplink_status"),
    *("dhcp_agent_ids", "l3_agent_id", "l3_agent_ids"),
    *("position", "redirect_pool", "provider_name"),  # they need a second policy, pool or driver
    *("primaries", "aggregation_method", "default_pool"),  # they go with another definition
}


def samples(kind, *tables):
    found = [it for table in tables for it in table.get(kind.name, ())]
    if isinstance(kind, Alarm):
        found.append({name: it for name, it in ALARM.items() if name in kind.properties})
    return found
