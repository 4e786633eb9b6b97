from ..quota_setting import PROJECT, QuotaSetting, limits


class Quota(QuotaSetting):
    """A project's quotas in Octavia."""

    name = "OS::Octavia::Quota"
    service, service_name = "load_balancer", "Octavia"
    path, envelope, defaults_path = "/lbaas/quotas", "quota", "default"
    other_fields = ("project_id", "load_balancer", "health_monitor")  # the last two are aliases
    properties = {
        "project": PROJECT,
        **limits(
            loadbalancer="load balancers",
            listener="listeners",
            pool="pools",
            member="members in all pools",
            healthmonitor="health monitors",
        ),
    }
    example = """
        project: {type: OS::Keystone::Project}
        it: {type: OS::Octavia::Quota, properties: {project: {get_resource: project}, pool: 0}}
    """
    example_change = {"pool": 3, "loadbalancer": 2}
