"""Facts about a resource's history that later plans need, and its properties do not show."""

from typing import Any, TypedDict


class StableDefinition(TypedDict):
    """The last definition of its members that a group rolled out in full."""

    revision: int
    file: str
    properties: dict[str, Any]
    """Those of the group's properties that define a member."""
    uses: list[str]


class Provenance(TypedDict, total=False):
    made_in: int
    """The revision under which its create or adoption began."""
    obsolete_in: int
    """The good revision that no longer needed it, and whose cleanup was to delete it."""
    referents: list[list[str]]
    """For each object that a property names: its kind, the name, and the id that the name had."""
    written_down: list[str]
    """Properties that were added later, with the value that the cloud had chosen by itself."""
    smallest: dict[str, int]
    """For each property that can only grow, the least value that a template has given it."""
    replaces: list[str]
    """The ids of the broken or missing objects that this one was made to replace."""
    changed_by: dict[str, int]
    """For each property that was changed in place, the id of the last command that did so."""
    before_update: dict[str, Any]
    """For each property in the row's `unapplied`, the last value that was applied in full."""
    is_unclaimed: bool
    """It was external, and has yet to get the stack's tokens."""
    stable: StableDefinition
    refreshed_by: int
    """The last command that read its attributes again because another object had changed."""
    restored_from: str
    """The id of the snapshot's backup that it was made from."""
    final_backup: str
    """The backup that its last delete began, until an update puts it back in use."""
    unused: bool
    """Its create had not finished when its delete began, so it has no data to back up."""


class Checkpoint(TypedDict, total=False):
    """A group as it was at a good revision. No template could restore its size and members."""

    revision: int
    sizing: dict[str, Any] | None
    memory: dict[str, Any]
    members: list[str]
