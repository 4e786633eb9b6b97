"""What the user has asked of a stack: the commands, and the text of their revisions."""

import json
from functools import cached_property

from orchestrator.models import Command, Revision
from tests.support.rows import select

from .definitions import Text

APPLYING, SCALING = ("create", "update", "cancel"), ("signal", "resize", "heal")


class Asked:
    def __init__(self, root_id, tree, known_texts):
        self._root_id, self._tree, self._known_texts = root_id, tree, known_texts
        columns = "id kind revision resource_id progress outcome summary arguments accepted_at"
        commands = select(
            Command, f"{columns} ended_at scaling", "root_id = %s ORDER BY id", root_id
        )
        self.accepted = [it for it in commands if it.outcome != "declined"]
        self.open = [it for it in self.accepted if it.progress != "done"]

    @cached_property
    def settled(self):
        """The last create or update that was carried out in full."""
        done = (it for it in reversed(self.accepted) if it.outcome == "complete")
        return next((it for it in done if it.kind in ("create", "update")), None)

    @cached_property
    def recent(self):
        return [it for it in self.accepted if not self.settled or it.id > self.settled.id]

    @cached_property
    def texts(self):
        """The last revision that was applied in full, and all that came after it."""
        first, known = self.settled.revision if self.settled else 0, self._known_texts
        condition = "root_id = %s AND number >= %s ORDER BY number"
        ids = [it.id for it in select(Revision, "id", condition, self._root_id, first)]
        for each in set(ids) - known.keys():
            known[each] = Text(Revision.objects.get(id=each).source)
        return [known[it] for it in ids]

    def definitions(self, row):
        return [it.definition(self._tree.path(row)) for it in self.texts]

    def is_protected(self, member, by=None):
        """`by` leaves out the commands that were accepted later than that."""
        rows = {it.id for it in self._tree.rows.values() if it.name == member.name}
        told = [it for it in self.accepted if it.kind == "protect" and it.resource_id in rows]
        told = [it for it in told if by is None or it.accepted_at <= by]
        return bool(told) and arguments(told[-1])["enabled"]

    @cached_property
    def marks(self):
        latest = {it.resource_id: it for it in self.accepted if it.kind == "mark"}
        return {key for key, it in latest.items() if not it.summary.endswith(" healthy")}


def arguments(command):
    return json.loads(command.arguments or "{}")


def rolls_back(command):
    return arguments(command).get("rollback")
