from functools import partial
from typing import Any

from django.urls import URLPattern, re_path
from django.urls.converters import UUIDConverter

from . import (
    change_sets,
    changes,
    configs,
    contents,
    deployments,
    drift,
    events,
    groups,
    imports,
    plans,
    resource_types,
    resources,
    service,
    snapshots,
    stacks,
    template_versions,
    transfer,
    validation,
)
from .calls import View, endpoint

_STACK = f"stacks/(?P<name>[^/]+)/(?P<stack_id>{UUIDConverter.regex})"
_RESOURCE = f"{_STACK}/resources/(?P<resource>[^/]+)"
_SNAPSHOT = f"{_STACK}/snapshots/(?P<snapshot_id>[^/]+)"
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")


def _route(pattern: str, **views: View) -> URLPattern:
    return re_path(f"^v1/(?P<project_id>[^/]+)/{pattern}/?$", endpoint(**views))


def _lookups(**named: Any) -> dict[str, View]:
    return dict.fromkeys(_METHODS, partial(stacks.lookup, **named))


urlpatterns = [
    re_path("^v1/?$", service.versions),
    _route("stacks", GET=stacks.index, POST=changes.create),
    _route("stacks/preview", **_lookups(reference="preview") | {"POST": plans.preview_create}),
    _route("stacks/detail", **_lookups(reference="detail") | {"GET": stacks.detail}),
    _route(
        _STACK, GET=stacks.show, PUT=changes.update, PATCH=changes.update, DELETE=changes.delete
    ),
    _route(f"{_STACK}/preview", PUT=plans.preview_update, PATCH=plans.preview_update),
    _route(f"{_STACK}/actions", POST=changes.act),
    _route(f"{_STACK}/template", GET=contents.template),
    _route(f"{_STACK}/environment", GET=contents.environment),
    _route(f"{_STACK}/files", GET=contents.files),
    _route(f"{_STACK}/outputs", GET=stacks.list_outputs),
    _route(f"{_STACK}/outputs/(?P<key>.+?)", GET=stacks.show_output),
    _route(f"{_STACK}/drift", GET=drift.show, POST=drift.scan),
    _route(f"{_STACK}/export", GET=transfer.export),
    _route(f"{_STACK}/abandon", DELETE=transfer.abandon),
    _route(f"{_STACK}/snapshots", GET=snapshots.index, POST=snapshots.create),
    _route(_SNAPSHOT, GET=snapshots.show, DELETE=snapshots.delete),
    _route(f"{_SNAPSHOT}/restore", POST=snapshots.restore),
    _route(f"{_STACK}/events", GET=events.index),
    _route(f"{_STACK}/resources", GET=resources.index),
    _route(_RESOURCE, GET=resources.show, PATCH=resources.mark),
    _route(f"{_RESOURCE}/metadata", GET=resources.metadata),
    _route(f"{_RESOURCE}/signal", POST=resources.signal),
    _route(f"{_RESOURCE}/actions", POST=groups.act),
    _route(f"{_RESOURCE}/events", GET=events.index),
    _route(f"{_RESOURCE}/events/(?P<event_id>[^/]+)", GET=events.show),
    _route(f"{_STACK}/.+"),
    # An ARN is what `get_resource` gives for a child template.
    _route(
        "stacks/(?:arn:openstack:heat::[^/]*/[^/]+/)?(?P<reference>[^/]+)(?P<rest>/.+?)??",
        **_lookups(),
    ),
    _route("import", GET=imports.template),
    _route("plans", POST=change_sets.create),
    _route("plans/(?P<plan_id>[^/]+)", GET=change_sets.show),
    _route("plans/(?P<plan_id>[^/]+)/apply", POST=change_sets.apply),
    _route("validate", POST=validation.validate),
    _route("resource_types", GET=resource_types.index),
    _route("resource_types/(?P<type_name>[^/]+)", GET=resource_types.show),
    _route("resource_types/(?P<type_name>[^/]+)/template", GET=resource_types.template),
    _route("template_versions", GET=template_versions.index),
    _route("template_versions/(?P<version>[^/]+)/functions", GET=template_versions.functions),
    _route("software_configs", GET=configs.index, POST=configs.create),
    _route("software_configs/(?P<config_id>[^/]+)", GET=configs.show, DELETE=configs.delete),
    _route("software_deployments", GET=deployments.index, POST=deployments.create),
    _route("software_deployments/metadata/(?P<server_id>[^/]+)", GET=deployments.metadata),
    _route(
        "software_deployments/(?P<deployment_id>[^/]+)",
        GET=deployments.show,
        PUT=deployments.update,
        DELETE=deployments.delete,
    ),
    _route("build_info", GET=service.build_info),
    _route("services", GET=service.services),
    re_path("^v1/(?P<project_id>[^/]+)", endpoint()),
]
