from ..quota_setting import PROJECT, QuotaSetting, limits
from ..schema import unsupported


class Quota(QuotaSetting):
    """A project's quotas in Nova."""

    name = "OS::Nova::Quota"
    service, service_name = "compute", "Nova"
    microversion = "2.56"  # the last that has the quotas for injected files
    force = {"force": True}
    properties = {
        "project": PROJECT,
        **limits(
            instances="servers",
            cores="virtual processors",
            ram="MiB of memory",
            key_pairs="key pairs of each user",
            metadata_items="metadata keys of a server",
            server_groups="server groups",
            server_group_members="servers in a group",
            injected_files="files in a server's `personality`",
            injected_file_content_bytes="bytes in such a file",
            injected_file_path_bytes="bytes in its path",
        ),
        **unsupported("fixed_ips floating_ips security_groups security_group_rules"),
    }
    example = """
        project: {type: OS::Keystone::Project}
        it: {type: OS::Nova::Quota, properties: {project: {get_resource: project}, instances: 0}}
    """
    example_change = {"instances": 3, "cores": -1}
