"""Groups whose members are numbered."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import count, islice
from typing import Any

from orchestrator.language.coercion import require_visible_name
from orchestrator.language.document import Location
from orchestrator.language.effort import spend_effort
from orchestrator.language.problems import Unacceptable, suggest
from orchestrator.language.template import Definition, check_resource_count
from orchestrator.language.values import (
    UNKNOWN,
    describe,
    is_known,
    is_secret,
    leaves,
    reveal,
    select,
)

from ..base import Instance, Properties
from ..nesting import (
    Blueprint,
    GroupSpec,
    Nest,
    NestedType,
    Rolling,
    gather,
    member_type,
    reach_inside,
    rolling_fields,
    substituted,
)
from ..schema import Boolean, Integer, List, Map, String

SHORTEST_INDEX_VAR = 3


class NumberedGroup(NestedType):
    """Any attribute that the group lacks is gathered from its members, as a list."""

    is_group = True
    attributes = {
        "refs": "The members' references, in order.",
        "attributes": "An attribute of each member, by name.",
    }

    def attribute(self, me: Instance, name: str, path: Sequence[Any]) -> Any:
        if name.startswith("resource."):
            return reach_inside(me, name, path, lambda members, key: members[key])
        if name == "attributes":
            return gather(self._members(me), name, path, as_list=False)
        if name in self.attributes:
            return select(self.read(me, name), path if name == "refs" else ())
        return gather(self._members(me), name, [name, *path], as_list=True)

    def read(self, me: Instance, name: str) -> Any:
        if (members := self._members(me)) is None:
            return UNKNOWN
        refs = {key: each.reference for key, each in members.items()}
        return {"refs": list(refs.values()), "refs_map": refs}.get(name)

    @staticmethod
    def _members(me: Instance) -> Mapping[str, Instance] | None:
        members = me.children()
        spend_effort(len(members or ()))
        count = reveal(me.properties.get("count"))  # extras are a stopped rollout's spares
        names = sorted(members or (), key=int)[: count if isinstance(count, int) else None]
        return members and {name: members[name] for name in names}


class ResourceChain(NumberedGroup):
    """One resource of each listed type, all with the same properties."""

    name = "OS::Heat::ResourceChain"
    properties = {
        "resources": List("The types, in order.", of=String(), required=True, in_place=True),
        "concurrent": Boolean("If false, each waits for the one before.", default=False),
        "resource_properties": Map("Given to each."),
    }
    can_heal = False  # each link may build on the one before

    def blueprint(self, nest: Nest) -> Blueprint:
        given, where = nest.me.properties, nest.where
        types, is_concurrent = reveal(given["resources"]), reveal(given["concurrent"])
        with (where / "resources").blamed():
            require_visible_name(given["resources"], "A type")
        if not is_known(types):
            return Blueprint({}, where, is_known=False)
        check_resource_count(len(types), nest.where)
        links = {
            str(index): Definition(
                type_name,
                given.get("resource_properties"),
                where,
                depends_on=(str(index - 1),) if index and is_concurrent is not True else (),
                places={
                    "type": where / "resources" / index,
                    "properties": where / "resource_properties",
                },
            )
            for index, type_name in enumerate(types)
        }
        return Blueprint(links, where)


class ResourceGroup(NumberedGroup):
    """Copies of one resource, named 0, 1, 2 and so on."""

    name = "OS::Heat::ResourceGroup"
    member_properties = ("resource_def",)
    properties = {
        "count": Integer("How many members.", default=1, min=0, in_place=True),
        "index_var": String("Stands for the member's name in its properties.", default="%index%"),
        "resource_def": Map(
            "What each member is.",
            fields={"type": String(required=True), "properties": Map(), "metadata": Map()},
            required=True,
            in_place=True,
        ),
        "removal_policies": List(
            "Members to remove, by name or reference. Their names are not used again.",
            of=Map(fields={"resource_list": List(of=String(), default=[])}),
            default=[],
            in_place=True,
        ),
        "removal_policies_mode": String(
            "With 'update', a name that is no longer listed may be used again.",
            default="append",
            choices=("append", "update"),
            in_place=True,
        ),
    }
    update_policy = {
        "rolling_update": Map(fields=rolling_fields()),
        "batch_create": Map(fields=rolling_fields(with_minimum=False)),
    }
    attributes = {
        **NumberedGroup.attributes,
        "refs_map": "The members' references, by name.",
        "removed_rsrc_list": "The names that removal policies have taken.",
    }

    def validate(self, properties: Properties) -> None:
        marker = properties["index_var"]
        if is_known(marker) and len(marker) < SHORTEST_INDEX_VAR:
            advice = f"Give it {SHORTEST_INDEX_VAR} characters or more."
            raise Unacceptable("'index_var' is too short.", advice, at="index_var")

    def read(self, me: Instance, name: str) -> Any:
        if name != "removed_rsrc_list":
            return super().read(me, name)
        return UNKNOWN if me.children() is None else me.memory.get("removed", [])

    def memory_of(self, members: Collection[str]) -> dict[str, Any]:
        """Treat gaps in the member numbers as removed names, which an export does not list."""
        highest = max((int(it) for it in members if re.fullmatch("[0-9]{1,6}", it)), default=0)
        gaps = [name for name in map(str, range(highest)) if name not in members]
        return {"removed": gaps} if gaps else {}

    def blueprint(self, nest: Nest) -> Blueprint:
        given, where = nest.me.properties, nest.where / "resource_def"
        written, marker = given["resource_def"], reveal(given["index_var"])
        if not is_known(type_name := member_type(written, where), marker):
            return Blueprint({}, nest.where, is_known=False)
        properties, metadata = written.get("properties"), written.get("metadata")
        if isinstance(properties, dict):  # here, unlike elsewhere, null gives a child's default
            properties = {key: it for key, it in properties.items() if reveal(it) is not None}
        shared = Definition(type_name, properties, where, metadata=metadata)
        differ = bool(nest.bundle.environment.registry.resources) or any(
            not is_known(it) or marker in str(reveal(it)) for it in leaves(properties)
        )

        def member(name: str, zone: str = "") -> Definition:
            return replace(shared, adapt=partial(substituted, marker, name)) if differ else shared

        size = reveal(given["count"])
        if not is_known(size, given["removal_policies"], given["removal_policies_mode"]):
            return Blueprint({}, nest.where, member=member("0"), is_known=False)
        check_resource_count(size, nest.where)
        removals = _Removals(nest)
        removals.report_unmatched(staying=list(islice(removals.free_names(), size)))
        group = GroupSpec(
            size,
            names=removals.free_names,
            define=member,
            has_fixed_names=True,
            named_for_removal=removals.memory["removed"],
            rolling=Rolling.of(nest.update_policy.get("rolling_update")),
            first_batches=Rolling.of(nest.update_policy.get("batch_create")),
        )
        return Blueprint({}, nest.where, member=member("0"), group=group, memory=removals.memory)


class _Removals:
    """Resolves the entries of `removal_policies` to member names.

    Each match is remembered, because it cannot be repeated once the member is deleted.
    """

    def __init__(self, nest: Nest) -> None:
        self._nest, given, memory = nest, nest.me.properties, nest.me.memory
        self._unmatched: list[tuple[Any, Location, bool]] = []
        seen = {reveal(entry): name for entry, name in memory.get("matched", [])}
        # Retry unmatched entries in a later revision only, so that they cannot match a member that
        # this same update created.
        is_redrawn = memory.get("revision") == nest.revision
        known = {text: name for text, name in seen.items() if name or is_redrawn}
        earlier = memory.get("removed", [])
        names = {name: name for name in (*nest.members(), *earlier)}
        matched, references = [], None
        for entry, where in self._entries():
            if (text := reveal(entry)) not in known:
                references = self._references() if references is None else references
                # On create, any name may be reserved, except a secret one that is not a number: it
                # would show in `removed_rsrc_list`.
                is_first = not memory and (text.isdecimal() or not is_secret(entry))
                known[text] = text if is_first else names.get(text) or references.get(text)
                self._unmatched += [] if known[text] else [(entry, where, text not in seen)]
            matched.append([entry, known[text]])
        self._removed = {name for _, name in matched if name}
        if reveal(given["removal_policies_mode"]) == "append":
            self._removed.update(earlier)
        self.memory: dict[str, Any] = {
            "matched": matched,
            "removed": sorted(self._removed),
            "revision": nest.revision,
        }

    def free_names(self) -> Iterator[str]:
        return (name for name in map(str, count()) if name not in self._removed)

    def report_unmatched(self, staying: Sequence[str]) -> None:
        """Warn of entries that match no member, or fail if a new one would cost another member.

        Heat ignores such an entry, and shrinks the group by deleting a different member.
        """
        members = self._nest.members()
        unnamed = sorted(set(members) - set(staying) - self._removed, key=lambda it: (len(it), it))
        for entry, where, is_new in self._unmatched:
            what = f"The removal policy names {describe(entry)}, which is no member of this group."
            advice = suggest("", members)
            if unnamed and is_new:
                effect = f"Member {unnamed[-1]} would be deleted in its place."
                raise where.error("unknown-member", f"{what} {effect}", advice)
            where.warn("unknown-member", what, advice)

    def _entries(self) -> Iterator[tuple[Any, Location]]:
        for number, policy in enumerate(self._nest.me.properties["removal_policies"]):
            where = self._nest.where / "removal_policies" / number / "resource_list"
            yield from ((entry, where / at) for at, entry in enumerate(policy["resource_list"]))

    def _references(self) -> dict[str, str]:
        members = self._nest.present().items()
        return {str(reveal(it.reference)): name for name, it in members if it.physical_id}
