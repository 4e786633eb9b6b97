"""A stack's template, files and environment. Members only, since any file may hold a password."""

from collections.abc import Iterable

from orchestrator.datatypes.status import Role
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.language.bundle import Bundle, Source
from orchestrator.language.document import Document
from orchestrator.language.values import masked
from orchestrator.language.versions import HOT, IN_A_GROUP
from orchestrator.models import Resource, Revision, Stack
from orchestrator.resources.nesting import NestedType
from orchestrator.resources.registry import implementation

from .calls import Call, Json
from .sources import bundle_of, sent_files, whole_environment, without_hidden_values


def template(call: Call, name: str, stack_id: str) -> Json:
    stack, source = _open(call, name, stack_id)
    bundle = bundle_of(source)
    if stack.parent_id is None:
        return dict(bundle.document(source.template).data)
    if stack.has_template:
        return child_template(bundle, stack.file, Resource.objects.get(id=stack.owner_id))
    rows = stack.resources.filter(deleted_at=None, role=Role.CURRENT).order_by("position")
    return dict(masked(group_template(rows)))


def child_template(bundle: Bundle, file: str, owner: Resource | ResourceRecord) -> Json:
    kind = implementation(owner.implementation)
    assert isinstance(kind, NestedType)
    if text := kind.inline_template(owner.properties):
        return dict(Document(file, text, bundle.limits).data or {})
    return dict(bundle.document(file).data or {}) if file in bundle.files else {}


def group_template(members: Iterable[Resource | ResourceRecord]) -> Json:
    """The template that Heat would generate for a group. It may hold secrets."""
    resources = {it.name: {"type": it.type_name, "properties": it.properties} for it in members}
    return {HOT: IN_A_GROUP, "resources": resources}


def files(call: Call, name: str, stack_id: str) -> Json:
    return sent_files(_open(call, name, stack_id)[1])


def environment(call: Call, name: str, stack_id: str) -> Json:
    stack, source = _open(call, name, stack_id)
    shown = whole_environment(source)
    if stack.parent_id:
        shown["parameters"] = masked(stack.parameters)
    return without_hidden_values(shown, source)


def _open(call: Call, name: str, stack_id: str) -> tuple[Stack, Source]:
    """Return the stack and the source to show for it.

    A root stack shows the revision last requested or rolled back to. A nested stack shows the one
    last applied to it.
    """
    stack = call.stack(name, stack_id, or_deleted=True)
    call.require_member("read a stack's files")
    revisions = Revision.objects.filter(root_id=stack.root_id)
    applied = revisions.filter(number=stack.revision).first() if stack.parent_id else None
    return stack, (applied or stack.effective_revision()).source
