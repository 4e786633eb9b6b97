"""A resource and its surroundings, as a template and other types can read them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from orchestrator.language.values import UNKNOWN

if TYPE_CHECKING:
    from ..base import ResourceType

Properties = dict[str, Any]


@dataclass(frozen=True)
class Site:
    """The context of a stack: its project and region, and lookups of other resources."""

    project_id: str
    public_url: str
    find: Callable[[Any], "Instance | None"] = lambda row_id: None
    """Finds a resource of the same root stack, or any software config of the project, by row id."""
    region: Any = ""
    """The project's region, or empty. In `derive` it is the stack's own, which may be unknown."""
    attributes_of: Callable[[str], Mapping[str, Any]] = lambda physical_id: {}
    """Returns the stored attributes of a cloud object, if it belongs to the same root stack."""
    named: Callable[[str, str], "Instance | None"] = lambda stack_id, name: None
    """Finds a resource of the same root stack by its stack's id and its name."""
    is_being_deleted: Callable[[str], bool] = lambda physical_id: False
    """Whether the running operation has set out to delete this object."""
    properties_of: Callable[[str], Mapping[str, Any]] = lambda physical_id: {}
    """Returns the properties of an object of the same root stack, unless retained or external."""
    is_scaling_group: Callable[[str], bool] = lambda physical_id: False
    """Whether this is the id of a scaling group in the same root stack."""
    others_with: Callable[[str, str], Sequence[tuple["Instance", bool]]] = lambda row_id, name: ()
    """Given a row id and an attribute's name, returns the other resources of the same root stack
    and region that have stored it, each with whether its delete has yet to begin.
    """
    in_other_stacks: Callable[[type], Sequence[tuple["Instance", bool]]] = lambda base: ()
    """Like `others_with`, for the types with this base in the project's other root stacks."""


@dataclass(frozen=True)
class Instance:
    """What a template can read of a resource. Its values may be secret or, in a plan, unknown."""

    type: "ResourceType"
    id: Any
    physical_id: Any
    physical_name: Any
    properties: Properties
    attributes: Any
    site: Site
    children: Callable[[], Mapping[str, "Instance"] | None] = field(default=dict)
    """The working resources of its nested stack; None where a plan cannot tell."""
    memory: Mapping[str, Any] = field(default_factory=dict)
    """What a nested type stored in `Blueprint.memory` the last time."""
    name: str = ""
    stack_path: str = ""
    """Its name in the template, and its stack's "name/id"."""
    is_extrapolated: bool = False
    """In a plan, true for a group member that was not planned itself but copied from a sample.

    It has the sample's attribute names, and its values count as unknown.
    """

    @property
    def reference(self) -> Any:
        return UNKNOWN if self.is_extrapolated else self.type.reference(self)

    def attribute(self, name: str, path: Sequence[Any] = ()) -> Any:
        value = self.type.attribute(self, name, path)
        return UNKNOWN if self.is_extrapolated else value
