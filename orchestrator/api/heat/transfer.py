"""Export, abandon and adopt: moving a stack without touching its cloud objects."""

from dataclasses import replace
from functools import partial

from django.conf import settings

from orchestrator import commands
from orchestrator.datatypes.status import Role
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.loading import load_graph
from orchestrator.engine.state.records import ResourceRecord, StackRecord
from orchestrator.json_bodies import Shape, check_shape
from orchestrator.language.bundle import Bundle, Source
from orchestrator.language.document import Document
from orchestrator.language.hiding import keeping_hidden
from orchestrator.language.values import reveal, select
from orchestrator.models import Stack

from .calls import Call, Json
from .contents import child_template, group_template
from .errors import not_supported
from .sources import TEMPLATE, amended, bundle_of, sent_files, source_from, whole_environment

_ENTRY: dict[str, Shape] = {
    "name?": (str, None),
    "action?": (str, None),
    "status?": (str, None),
    "metadata?": (dict, None),
    "resource_id?": (str, None),
    "resource_data?": (dict, None),
    "resources?": (dict, None),
}
_EXPORT: Shape = {
    "id?": (str, None),
    "tags?": ([str], None),
    "template": (dict, str),
    "template_file?": str,
    "hidden_parameters?": [str],
    "environment?": (dict, None),
    "files?": ({str: (str, dict)}, None),
    "resources": dict,
}


def export(call: Call, name: str, stack_id: str) -> Json:
    stack = call.stack(name, stack_id)
    call.require_member("export a stack")
    return _exported(stack, load_graph(stack.root, call.runtime))


def abandon(call: Call, name: str, stack_id: str) -> Json:
    stack = call.stack(name, stack_id)
    return commands.abandon_stack(call.runtime, stack, partial(_exported, stack), by=call.author)


def adoption(body: Json) -> tuple[Source, Json]:
    """Parse `adopt_stack_data` into its source, amended by the request, and the checked export."""
    data = body["adopt_stack_data"]
    if isinstance(data, str):
        data = Document("adopt_stack_data", data, settings.HEARTH_LIMITS).data
    check_shape(data, _EXPORT, "adopt_stack_data")
    data = {**data, "resources": _resources_of(data, "adopt_stack_data")}
    exported = {key: data.get(key) for key in ("template", "environment", "files")}
    source = source_from(exported, data.get("template_file", TEMPLATE))
    source = replace(source, hidden=data.get("hidden_parameters", []))
    adopted = amended(source, {**body, "template": None, "template_url": None})
    return keeping_hidden(adopted, source, limits=settings.HEARTH_LIMITS), data


def _resources_of(stack: Json, where: str) -> Json:
    """Validate an export's resources and keep only the keys that we read.

    Heat repeats every file in each nested stack.
    """
    entries, kept = stack.get("resources") or {}, {}
    # Heat exports resources in any order. Only a group's template lists its members oldest first.
    written = select(stack, ["template", "resources"])
    for name in dict.fromkeys([*(written if isinstance(written, dict) else ()), *entries]):
        if name in entries:
            check_shape(entry := entries[name], _ENTRY, at := f"{where}.resources.{name}")
            kept[name] = {key: it for key, it in entry.items() if f"{key}?" in _ENTRY}
            if "resources" in entry:
                kept[name]["resources"] = _resources_of(entry, at)
            if not commands.STACK_NAME.fullmatch(entry.get("name") or ""):
                kept[name].pop("name", None)  # an adopted nested stack would take this invalid name
    return kept


def exported_source(source: Source) -> Json:
    return {
        "template": bundle_of(source).document(source.template).data,
        "template_file": source.template,
        **({"hidden_parameters": source.hidden} if source.hidden else {}),
        "environment": whole_environment(source),
        "files": sent_files(source),
    }


def _exported(stack: Stack, graph: Graph) -> Json:
    if stack.parent_id:
        raise not_supported(f"'{stack.name}' is a nested stack. Name '{stack.root.name}'.")
    others = (it for it in graph.resources.values() if it.role != Role.CURRENT and it.is_in_cloud)
    tree, source = _Tree(stack, graph), stack.effective_revision().source
    return {
        **tree.stack(graph.root),
        **exported_source(source),
        "project_id": stack.project_id,
        "stack_user_project_id": None,
        "tags": [tag.name for tag in stack.tags.all()],
        "leftovers": [tree.resource(it) for it in others if it.physical_id],
    }


class _Tree:
    """Describes the stacks and resources of one root stack, as an export has them."""

    def __init__(self, root: Stack, graph: Graph) -> None:
        self._root, self._graph = root, graph
        self._bundles: dict[int, Bundle] = {}

    def stack(self, stack: StackRecord) -> Json:
        return {
            "name": stack.name,
            "id": stack.id,
            "action": stack.action,
            "status": stack.state,
            "resources": {row.name: self.resource(row) for row in self._made(stack)},
        }

    def resource(self, row: ResourceRecord) -> Json:
        portable, stored = row.type.portable.items(), row.attributes
        entry = {
            "name": row.name,
            "type": row.type_name,
            "resource_id": row.physical_id,
            "action": row.action,
            "status": row.state,
            "metadata": reveal(row.metadata),
            "resource_data": {key: reveal(stored[it]) for it, key in portable if it in stored},
        }
        if nested := self._graph.nested(row):
            entry |= self.stack(nested) | {"template": self._template(row, nested)}
        return entry

    def _template(self, owner: ResourceRecord, stack: StackRecord) -> Json:
        if not stack.has_template:
            return dict(reveal(group_template(self._made(stack))))
        if stack.revision not in self._bundles:
            applied = self._root.revisions.filter(number=stack.revision).first()
            source = (applied or self._root.effective_revision()).source
            self._bundles[stack.revision] = bundle_of(source)
        return child_template(self._bundles[stack.revision], stack.file, owner)

    def _made(self, stack: StackRecord) -> list[ResourceRecord]:
        rows = (it for it in self._graph.rows(stack) if it.role == Role.CURRENT and it.physical_id)
        return sorted(rows, key=lambda row: row.position)
