from ..quota_setting import PROJECT, QuotaSetting, limits


class Quota(QuotaSetting):
    """A project's quotas in Cinder."""

    name = "OS::Cinder::Quota"
    service, service_name = "block_storage", "Cinder"
    properties = {
        "project": PROJECT,
        **limits(
            volumes="volumes",
            snapshots="snapshots",
            gigabytes="GiB of volumes and snapshots",
            backups="backups",
            backup_gigabytes="GiB of backups",
        ),
    }
    example = """
        project: {type: OS::Keystone::Project}
        it: {type: OS::Cinder::Quota, properties: {project: {get_resource: project}, volumes: 2}}
    """
    example_change = {"volumes": 3, "gigabytes": -1}
