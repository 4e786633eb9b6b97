"""A project's software configs, whether a stack or the API made them. Any stack may use any."""

import re
from dataclasses import replace
from functools import lru_cache

from django.db.models import QuerySet

from orchestrator.datatypes.status import Action
from orchestrator.engine.runtime import Runtime
from orchestrator.models import Project, Resource, SoftwareConfig
from orchestrator.resources.base import Instance, Site
from orchestrator.resources.configs import Config
from orchestrator.resources.heat import configs
from orchestrator.resources.heat.deployments import SoftwareDeployment
from orchestrator.resources.registry import implementation, names_of

from .graph import physical_name

_ID = re.compile("[0-9a-f-]{36}")


def site_of(project: Project, runtime: Runtime, root_id: str = "", finds: type = Config) -> Site:
    """Build the `Site` for a project, which finds configs outside the root stack `root_id`.

    That stack's own configs come from its graph, which is newer. Deleted configs are found too,
    because an id that is not found would be treated as the config's text.
    """
    site = Site(project.id, runtime.public_url, region=project.region)

    @lru_cache(maxsize=256)  # a config never changes
    def find(config_id: str) -> Instance | None:
        loose = project.configs.filter(id=config_id)
        held = _ever_made(project, finds).filter(id=config_id).exclude(root_id=root_id)
        found = loose.first() or held.first()
        return as_instance(found, site) if found else None

    def in_other_stacks(base: type) -> list[tuple[Instance, bool]]:
        rows = _ever_made(project, base).filter(deleted_at=None).exclude(root_id=root_id)
        return [(as_instance(it, site), it.action != Action.DELETE) for it in rows.order_by("id")]

    return replace(
        site,
        find=lambda text: find(text) if _ID.fullmatch(text) else None,
        in_other_stacks=in_other_stacks,
    )


def loose_configs(project: Project) -> QuerySet[SoftwareConfig]:
    return project.configs.filter(deleted_at=None)


def configs_in_stacks(project: Project) -> QuerySet[Resource]:
    return _ever_made(project, Config).filter(deleted_at=None)


def deployments_in_stacks(project: Project) -> QuerySet[Resource]:
    return _ever_made(project, SoftwareDeployment).filter(deleted_at=None)


def _ever_made(project: Project, base: type) -> QuerySet[Resource]:
    rows = Resource.objects.filter(root__project=project, implementation__in=names_of(base))
    return rows.exclude(physical_id="").select_related("stack")


def as_instance(row: Resource | SoftwareConfig, site: Site) -> Instance:
    if isinstance(row, SoftwareConfig):
        kind, name, attributes = implementation(configs.SoftwareConfig.name), row.name, {}
    else:
        kind, attributes = implementation(row.implementation), row.attributes
        name = physical_name(row.stack.name, row.name, row.id)
    return Instance(kind, row.id, row.id, name, row.properties, attributes, site)
