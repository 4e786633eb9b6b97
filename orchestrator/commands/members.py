"""The commands that change a scaling group's size, or act on one of its members."""

from django.db.models import QuerySet

from orchestrator.datatypes.commands import Protect, Resize
from orchestrator.datatypes.status import Kind, Role
from orchestrator.engine.groups.sizing import scheduled_bounds
from orchestrator.engine.runtime import Runtime
from orchestrator.models import Autoscaler, Resource
from orchestrator.models.locking import writing

from .admission import accepting, path_of
from .preconditions import Refused, why_refused
from .protection import check_contents, check_size
from .service import mark_resource


class NoSuchMember(Refused):
    pass


def resize_group(runtime: Runtime, group: Resource, size: int, *, by: str) -> None:
    with accepting(runtime, group.root, by) as admission:
        _refresh(group)
        assert group.sizing is not None
        window = group.group_state.assessment.window if group.group_state else None
        low, high = scheduled_bounds(group.sizing, window)
        if not low <= size <= high:
            way = "a schedule is in force" if window else "or update the group's bounds"
            raise Refused(f"Give a size from {low} to {high}{':' if window else ','} {way}.")
        protected = _members(group).filter(member_state__is_protected=True).count()
        if size < protected:
            raise Refused(f"{protected} of the members are protected. Lift that, or remove them.")
        check_size(runtime, group, size)
        if size < (needed := min(_needed_by_targets(runtime, group), group.sizing.size, high)):
            raise Refused(
                f"Its target needs {needed:,} members for the present load, and would build them"
                " again at once. To keep it smaller, update its max_size or its target."
            )
        summary = f"resize {path_of(group.id)} to {size}"
        admission.accept(Kind.RESIZE, summary, resource_id=group.id, arguments=Resize(size))


def replace_member(runtime: Runtime, member: Resource, *, by: str) -> None:
    """Mark a member unhealthy and resize its group to the same size.

    That also replaces any other member that has failed.
    """
    with writing():
        check_contents(runtime, member.root, member.id)
        mark_resource(runtime, member, by=by, reason=f"To be replaced, as {by} asked")
        group = Resource.objects.filter(id=member.stack.owner_id).first()
        if not (group and group.sizing):
            raise Refused(f"'{member.name}' is in no scaling group. An update can replace it.")
        with accepting(runtime, group.root, by) as admission:
            summary = f"replace {member.name} in {path_of(group.id)}"
            arguments = Resize(group.sizing.size, replaces=member.name)
            admission.accept(Kind.RESIZE, summary, resource_id=group.id, arguments=arguments)


def remove_member(runtime: Runtime, group: Resource, name: str, *, by: str) -> None:
    """Remove a member, even a protected one. A group at its minimum gets a new one instead."""
    with accepting(runtime, group.root, by) as admission:
        check_contents(runtime, admission.stack, _member(group, name).id)
        assert group.sizing is not None
        summary = f"remove {name} from {path_of(group.id)}"
        arguments = Resize(group.sizing.size - 1, removes=name)
        admission.accept(Kind.RESIZE, summary, resource_id=group.id, arguments=arguments)


def protect_member(runtime: Runtime, group: Resource, name: str, enabled: bool, *, by: str) -> None:
    with accepting(runtime, group.root, by) as admission:
        member = _member(group, name)
        if refusal := why_refused(admission.stack, Kind.DELETE):
            raise Refused(refusal)
        if enabled and member.member_state and member.member_state.canary_of:
            raise Refused(f"'{name}' is a canary, which its update deletes in any case.")
        summary = f"{'protect' if enabled else 'stop protecting'} {path_of(member.id)}"
        admission.accept(Kind.PROTECT, summary, resource_id=member.id, arguments=Protect(enabled))


def _refresh(group: Resource) -> None:
    group.refresh_from_db(fields=["sizing", "group_state", "deleted_at"])
    if group.deleted_at or not group.sizing:
        raise Refused(f"'{group.name}' is not a scaling group.")


def _needed_by_targets(runtime: Runtime, group: Resource) -> int:
    """The largest size that a target chose from its latest reading. 0 without a recent one."""
    found = Autoscaler.objects.filter(id=group.physical_id).values_list("memory", flat=True).first()
    since = (runtime.now() - 3 * runtime.scale_interval).timestamp()
    latest = (it.recent[-1] for it in found.sizing.targets.values()) if found else ()
    return max((it.size for it in latest if it.load is not None and it.time >= since), default=0)


def _members(group: Resource) -> QuerySet[Resource]:
    return Resource.objects.filter(stack_id=group.physical_id, deleted_at=None, role=Role.CURRENT)


def _member(group: Resource, name: str) -> Resource:
    _refresh(group)
    if (member := _members(group).filter(name=name).first()) is None:
        if Resource.objects.filter(stack_id=group.physical_id, name=name, deleted_at=None).exists():
            raise Refused(f"The member '{name}' is being removed already.")
        raise NoSuchMember(f"'{group.name}' has no member '{name}'.")
    return member
