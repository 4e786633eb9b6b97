from ..quota_setting import PROJECT, QuotaSetting, limits


class Quota(QuotaSetting):
    """A project's quotas in Neutron."""

    name = "OS::Neutron::Quota"
    service, service_name = "network", "Neutron"
    path, envelope, defaults_path = "/quotas", "quota", "default"
    force = {"force": True}
    properties = {
        "project": PROJECT,
        **limits(
            network="networks",
            subnet="subnets",
            subnetpool="subnet pools",
            port="ports",
            router="routers",
            floatingip="floating IPs",
            security_group="security groups",
            security_group_rule="rules in all security groups",
            rbac_policy="RBAC policies",
        ),
    }
    example = """
        project: {type: OS::Keystone::Project}
        it: {type: OS::Neutron::Quota, properties: {project: {get_resource: project}, router: 0}}
    """
    example_change = {"router": 3, "port": -1}
