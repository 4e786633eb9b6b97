"""The reasons for which one resource may be deleted, rebuilt, resized, stopped or started."""

from functools import cached_property

from .asked import APPLYING, SCALING, Asked, arguments, rolls_back
from .groups import Groups
from .tree import SCALING_GROUPS, Tree

STARTING = ("os-start", "resume", "unpause", "unshelve", "unrescue")
STOPPING = ("os-stop", "suspend", "pause", "shelve", "reboot")
_LABELS = {
    "OS::Nova::Server": ("name", "metadata", "tags"),
    "OS::Neutron::Port": ("name",),
    "OS::Cinder::Volume": ("name", "description", "metadata"),
}
"""Properties whose change is no reason to destroy anything."""
_RENEWING = (("CREATE", "IN_PROGRESS"), ("CHECK", "FAILED"))


class Case:
    """What the user has asked of one resource."""

    def __init__(self, check, cloud, root_id, row_id):
        self._check, self._cloud, self._row_id = check, cloud, row_id
        self._tree = Tree(root_id)
        self._asked = Asked(root_id, self._tree, check.texts)
        self._groups = Groups(cloud, self._tree, self._asked, check.groups)

    @property
    def _row(self):
        return self._tree.rows[self._row_id]

    @cached_property
    def _lineage(self):
        return self._tree.lineage(self._row)

    @cached_property
    def _path(self):
        return self._tree.path(self._row)

    def __str__(self):
        return f"{' > '.join(self._path)}, during {[it.kind for it in self._asked.open]}"

    def allows(self, verb):
        kinds = {it.kind for it in self._asked.open}
        if verb in (*STOPPING, *STARTING):
            if ("suspend" if verb in STOPPING else "resume") in kinds:
                return True
            if verb == "suspend" and self._is_being_suspended():
                return True
            if verb == "resume" and self._cloud.path in self._check.suspended:
                return bool(kinds)  # an update or a delete ends a suspension
        if "delete" in kinds or not self._has_served():
            return True
        around = {it.id for it in self._lineage}
        if any(it.kind == "prune" and it.resource_id in around for it in self._asked.accepted):
            return True
        is_applying = not kinds.isdisjoint(APPLYING)
        if not (is_applying or kinds.intersection(SCALING)):
            return False
        if is_applying and (
            (verb in ("resize", *STARTING) and self._is_repairing())
            or (verb == "resize" and self._is_as_adopted())
            or self._is_undoing_its_create()
            or (verb == "delete" and self._is_left_by_a_delete())
        ):
            return True
        if self._is_removed_by_name() or (
            "heal" in kinds and self._groups.is_in_dead_member(self._row)
        ):
            return True
        # Ask this first, while the member is whole: the answer is kept for its other parts.
        if verb == "delete" and any(map(self._groups.is_surplus, self._lineage)):
            return True
        is_updating = is_applying or self._is_replaced()  # scaling may finish an update's clean-up
        return (
            (is_updating and self._is_redefined())
            or self._is_named(self._path)
            or self._uses_something_new(within=() if is_updating else self._member_path())
            or (is_updating and verb == "delete" and self._groups.gives_way_to_a_spare(self._row))
        )

    def _member_path(self):
        """The path of the outermost group member that holds it, or else its own."""
        return self._tree.path(next(filter(self._tree.group_of, self._lineage), self._row))

    def _has_served(self):
        members = [it for it in self._lineage if self._tree.group_of(it)]
        return all(it.id in self._tree.ready_at for it in (self._row, *members))

    def _is_replaced(self):
        """Whether another resource has taken its name, or that of a stack around it."""
        return any(
            other.name == row.name and other != row and other.id in self._tree.ready_at
            for row in self._lineage
            for other in self._tree.contents[row.stack_id]
        )

    def _is_being_suspended(self):
        """Whether a suspend had begun on it. The command that supersedes one lets that finish."""
        last = [it for it in self._tree.events if it.resource_id == self._row_id][-1]
        was_asked = any(it.kind == "suspend" for it in self._asked.recent)
        return was_asked and (last.action, last.state) == ("SUSPEND", "IN_PROGRESS")

    def _is_removed_by_name(self):
        return any(arguments(it).get("removes") in self._path for it in self._asked.accepted)

    def _is_undoing_its_create(self):
        """A cancel lets the deletes finish that the rollback before it had begun."""
        is_cancel = self._asked.open[0].kind == "cancel"
        commands = self._asked.recent if is_cancel else self._asked.open
        return not self._asked.settled and any(map(rolls_back, commands))

    def _is_left_by_a_delete(self):
        """Whether a delete or a create's rollback failed, and an update has since replaced it."""
        asked = self._asked
        return self._is_replaced() and any(
            it.kind == "delete" or (rolls_back(it) and not asked.settled) for it in asked.recent
        )

    def _is_repairing(self):
        return any(arguments(it).get("repair") for it in self._asked.recent)

    def _is_as_adopted(self):
        """Whether it may differ from its template, as no update has followed its adoption."""
        is_adopted = any(it.action == "ADOPT" for it in self._tree.events)
        return is_adopted and not (self._asked.settled and self._asked.settled.kind == "update")

    def _is_redefined(self):
        definitions = self._asked.definitions(self._row)
        if None in definitions or any(it.is_renewed for it in definitions):
            return True
        # A scaling group keeps a rollout's spares, and deletes outdated members in their place.
        if not any(it.implementation in SCALING_GROUPS for it in self._lineage):
            definitions = [it.without(_LABELS.get(it.type, ())) for it in definitions]
        return any(it != definitions[0] for it in definitions)

    def _is_named(self, path):
        """Whether a mark or a restore covers this path. A rollback may delete the replacement."""
        if any(" > ".join(path) in arguments(it).get("backups", ()) for it in self._asked.recent):
            return True
        standing = (
            it for it in map(self._tree.rows.get, self._asked.marks) if it and not it.deleted_at
        )
        return any(path[: len(named)] == named for named in map(self._tree.path, standing))

    def _uses_something_new(self, within):
        """Whether something that it refers to was made anew, or is to be, or has new values."""
        used = {path for it in self._asked.definitions(self._row) if it for path in it.uses}
        used = {it for it in used if it[: len(within)] == within}
        since = self._asked.settled and self._asked.settled.ended_at
        events = self._tree.events
        events = events[[it.resource_id for it in events].index(self._row_id) :]
        news = {
            it.resource_id
            for it in events
            if (not since or it.time >= since)
            and (it.action in ("DELETE", "SIGNAL") or (it.action, it.state) in _RENEWING)
        }
        paths = [self._tree.path(self._tree.rows[it]) for it in news & self._tree.rows.keys()]
        return any(map(self._is_named, used)) or any(
            path[: len(it)] == it for it in used for path in paths
        )
