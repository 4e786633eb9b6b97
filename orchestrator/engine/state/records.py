"""In-memory copies of a stack's rows. Each field is a column of the corresponding model."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from orchestrator.datatypes.conditions import Condition
from orchestrator.datatypes.events import AnyDetail, FailedInside
from orchestrator.datatypes.groups import GroupState, MemberState
from orchestrator.datatypes.observed import CloudStatus, Observed, Waiver, drift_in
from orchestrator.datatypes.rows import Sizing, Wait
from orchestrator.datatypes.stages import Stage
from orchestrator.datatypes.status import Action, Deletion, Role, State
from orchestrator.language.values import MASK, is_secret, reveal, taint
from orchestrator.resources.base import CloudType, Properties, ResourceType
from orchestrator.resources.contract.protocols import DeletesLeftovers, DeletesOthers
from orchestrator.resources.nesting import NestedType
from orchestrator.resources.registry import implementation

from .provenance import Checkpoint, Provenance

_PLAIN_GROUP, _PLAIN_MEMBER = GroupState(), MemberState()
_EXISTING = frozenset([Stage.CREATING, Stage.PARTIAL, Stage.CREATED, Stage.RELEASED])
_UNFINISHED = frozenset([Stage.PLANNED, Stage.CREATING, Stage.PARTIAL, Stage.CREATE_FAILED])
_RELEASED = frozenset([Stage.RELEASED, Stage.DELETING, Stage.DELETE_FAILED])


@dataclass(eq=False, slots=True)
class StackRecord:
    id: str
    name: str
    created_at: datetime
    parent_id: str | None = None
    owner_id: str = ""
    """The resource that holds a nested stack."""
    action: str = Action.INIT
    state: str = State.COMPLETE
    reason: str = ""
    failure: FailedInside | None = None
    """The data behind `reason`, if one of its resources made it fail."""
    command: int = 0
    revision: int = 0
    good_revision: int = 0
    """For a root stack, the last revision that was applied in full."""
    file: str = ""
    """The file that defines its resources."""
    has_template: bool = True
    """False for the stack that holds a group's members."""
    is_hot: bool = True
    """False for a template in CloudFormation's format."""
    description: str = ""
    parameters: dict[str, Any] = field(default_factory=dict)
    json_parameters: list[str] = field(default_factory=list)
    """The names of parameters of type json, which the API formats differently."""
    outputs: dict[str, Any] = field(default_factory=dict)
    outputs_are_stale: bool = False
    """A resource received a report while other work ran. Outputs are refreshed when that ends."""
    health: dict[str, int] = field(default_factory=dict)
    """How many resources, at any depth, have each status."""
    conditions: list[Condition] = field(default_factory=list)
    """Only a root stack has any."""
    unresolved_conditions: list[Condition] = field(default_factory=list)
    """Those that an operation hides until its outcome is known, as a retry hides `failed`."""
    scan_problem: str = ""
    """For a root stack, why the last drift scan could not read the cloud."""
    is_rollback_requested: bool = False
    """For a root stack, whether its last rollback came from a cancel, and not from a failure."""
    started_at: datetime | None = None
    finished_at: datetime | None = None
    deleted_at: datetime | None = None


@dataclass(eq=False, slots=True)
class ResourceRecord:
    """One physical object. A replacement is another record of the same name."""

    id: str
    stack_id: str
    name: str
    type_name: str
    implementation: str
    position: int
    role: str = Role.CURRENT
    stage: str = Stage.PLANNED
    """How far its object has come. `action` and `state` only tell of the last operation."""
    action: str = Action.INIT
    state: str = State.COMPLETE
    reason: str = ""
    command: int = 0
    """The command that last acted on it."""
    revision: int = 0
    physical_id: str = ""
    secret_id: Any = None
    """The physical id, marked secret, if it reveals a secret.

    `physical_id` is then stored masked.
    """
    properties: Properties = field(default_factory=dict)
    unapplied: list[str] = field(default_factory=list)
    """The properties that an unfinished update may not have applied."""
    attributes: dict[str, Any] = field(default_factory=dict)
    """For a nested resource, this holds `Blueprint.memory`."""
    provenance: Provenance = field(default_factory=Provenance)
    metadata: dict[str, Any] = field(default_factory=dict)
    update_policy: dict[str, Any] = field(default_factory=dict)
    deletion_policy: str = Deletion.DELETE
    protection: int = 0
    """The flags of `Protection`."""
    external: bool = False
    uses: list[str] = field(default_factory=list)
    former_uses: list[str] = field(default_factory=list)
    """The rows that it used before an update, kept until that update has cleaned up."""
    needs: list[str] = field(default_factory=list)
    """The names of its dependencies in its stack.

    Unlike `uses`, they are known before it starts.
    """
    batch: int = 0
    """Its batch number, if the last change to its group was a rollout."""
    wait: Wait | None = None
    is_secondary_failure: bool = False
    """Whether it failed only because of another failure or a cancel."""
    sent_at: datetime | None = None
    """When a create request was sent, if its answer has not been recorded."""
    suspended: bool = False
    """Whether its stack wants it suspended."""
    tainted: bool = False
    """Whether it is marked unhealthy, so that the next update replaces it."""
    observed: Observed | None = None
    ignored: tuple[Waiver, ...] | None = None
    """The properties that no drift scan compares, in it or in any resource inside it."""
    hooks: dict[str, int] = field(default_factory=dict)
    """Its hooks, each with the id of the last command that paused at it."""
    paused_at: str = ""
    sizing: Sizing | None = None
    group_state: GroupState | None = None
    member_state: MemberState | None = None
    drained_at: datetime | None = None
    """For an entry in a pool, when Hearth stopped its new connections, until it lets them in."""
    checkpoint: Checkpoint = field(default_factory=Checkpoint)
    """A group's state before the updates that followed the last good revision, for a rollback."""
    cooldown_until: datetime | None = None
    created_at: datetime | None = None
    started_at: datetime | None = None
    finished_at: datetime | None = None
    deleted_at: datetime | None = None

    def __post_init__(self) -> None:
        if self.secret_id:
            self.physical_id = reveal(self.secret_id)

    @property
    def shown_id(self) -> str:
        return MASK if self.secret_id else self.physical_id

    def set_physical_id(self, value: Any) -> None:
        """Set the id, as a secret if it repeats a secret property, as a key pair's name can."""
        if self.is_in_cloud:
            value = taint(value, [self.properties, self.secret_id])
        self.physical_id = reveal(value)
        self.secret_id = value if self.physical_id and is_secret(value) else None

    @property
    def type(self) -> ResourceType:
        return implementation(self.implementation)

    @property
    def is_nested(self) -> bool:
        return isinstance(self.type, NestedType)

    @property
    def is_in_cloud(self) -> bool:
        return isinstance(self.type, CloudType)

    @property
    def is_monitored(self) -> bool:
        return self.is_in_cloud and not self.external

    @property
    def ids_deleted_with_it(self) -> Collection[str]:
        """The objects that the cloud deletes along with this row's."""
        if not isinstance(self.type, DeletesOthers) or self.is_kept_in_cloud or self.is_gone:
            return ()
        return self.type.deleted_with_it(reveal(self.properties)) if self.physical_id else ()

    @property
    def may_be_adding_objects(self) -> bool:
        """Whether its update may create objects beside its own, such as a server's ports.

        If such a request goes unanswered, the object may appear even after the row's delete.
        """
        return isinstance(self.type, DeletesLeftovers) and self.action == Action.UPDATE

    @property
    def is_irreplaceable(self) -> bool:
        """Whether it holds data, or an address, that no replacement could bring back."""
        return self.type.is_irreplaceable(reveal(self.properties))

    @property
    def applied_properties(self) -> Properties:
        """Its properties, with the earlier value of any that an update has yet to apply."""
        before = self.provenance.get("before_update", {})
        return self.properties | {name: before[name] for name in self.unapplied if name in before}

    @property
    def is_retained(self) -> bool:
        return self.deletion_policy == Deletion.RETAIN

    @property
    def is_backed_up(self) -> bool:
        """Whether its deletion policy asks for a backup first."""
        return self.deletion_policy == Deletion.SNAPSHOT

    @property
    def is_kept_in_cloud(self) -> bool:
        """Whether its object outlives the row: it is external, or retained and fully created."""
        is_worth_keeping = self.is_retained and not self.was_never_finished
        return self.is_in_cloud and (self.external or is_worth_keeping)

    @property
    def as_group(self) -> GroupState:
        return self.group_state or _PLAIN_GROUP

    @property
    def as_member(self) -> MemberState:
        return self.member_state or _PLAIN_MEMBER

    # From its stage

    @property
    def is_unstarted(self) -> bool:
        return self.stage == Stage.PLANNED

    @property
    def exists(self) -> bool:
        """Whether its object was created or is being created, and no delete has started."""
        return self.stage in _EXISTING

    @property
    def was_never_finished(self) -> bool:
        """Whether its create never completed, so that nothing can depend on it."""
        return self.stage in _UNFINISHED

    @property
    def may_be_released(self) -> bool:
        """Whether it may lack its ports or address, so that it must be restored before use."""
        return self.stage in _RELEASED

    @property
    def survived_delete(self) -> bool:
        """Whether its delete failed, in which case the object may still be in use and healthy."""
        return self.stage == Stage.DELETE_FAILED and self.is_in_cloud and bool(self.physical_id)

    # From what the cloud last said

    @property
    def drift(self) -> Observed | None:
        """The last observation, if it differs from the definition. Only a repair corrects it."""
        return drift_in(self.observed)

    @property
    def drifted(self) -> list[str]:
        """The names of the differences that a repair corrects, such as "status" and "flavor"."""
        differences = self.observed.differences if self.observed else ()
        return [it.what for it in differences if it.is_repairable]

    @property
    def accepted(self) -> tuple[Waiver, ...]:
        return self.observed.accepted if self.observed else ()

    @property
    def differing(self) -> set[str]:
        """The names of all its differences, whether or not they are repairable or accepted."""
        differences = self.observed.differences if self.observed else ()
        return {it.what for it in differences} | {it.what for it in self.accepted}

    @property
    def is_gone(self) -> bool:
        return (drift := self.drift) is not None and drift.status is CloudStatus.ABSENT

    @property
    def is_broken(self) -> bool:
        """Whether the object was found missing or in error."""
        return (drift := self.drift) is not None and drift.status.is_broken

    @property
    def is_lost(self) -> bool:
        """Whether a repair would replace it: it is missing, or in error and replaceable.

        An object with data is kept, because an error state often passes and leaves the data intact.
        """
        return self.is_broken and (self.is_gone or not self.is_irreplaceable)

    @property
    def is_unseen(self) -> bool:
        """Whether it is created asynchronously, and has not yet been observed as finished."""
        is_slow = isinstance(self.type, CloudType) and not self.type.synchronous
        return is_slow and "show" not in self.attributes

    # From its last operation

    @property
    def is_busy(self) -> bool:
        return self.state == State.IN_PROGRESS

    @property
    def has_failed(self) -> bool:
        return self.state == State.FAILED

    @property
    def needs_reading(self) -> bool:
        """Whether its last action did not complete, so that only the cloud knows if it works."""
        is_unsettled = self.exists and self.state != State.COMPLETE
        return self.is_in_cloud and (is_unsettled or self.survived_delete)

    @property
    def may_be_lost(self) -> bool:
        """Whether an update that means to keep it may yet have to replace it."""
        return self.needs_reading or (self.is_busy and not self.is_nested)

    @property
    def is_settled(self) -> bool:
        """Whether its last action completed, and it is neither suspended nor marked unhealthy."""
        is_complete = self.exists and self.state == State.COMPLETE
        return is_complete and not (self.suspended or self.tainted)

    @property
    def is_in_service(self) -> bool:
        return self.is_settled and not self.is_lost


@dataclass(eq=False, slots=True)
class BackupRecord:
    """A backup of one object. It has all that its delete needs, since it outlives the object."""

    id: str
    snapshot_id: str
    """Empty for a backup that was made before a delete, which Hearth leaves in the cloud."""
    resource_id: str
    path: str
    implementation: str
    region: str
    source_id: str
    """The object's id in the cloud."""
    created_at: datetime
    physical_id: str = ""
    sent_at: datetime | None = None
    """When the last request was sent that may have made it."""
    state: str = State.IN_PROGRESS
    reason: str = ""
    is_deleted: bool = False
    """Whether the next commit deletes its row."""

    @property
    def type(self) -> ResourceType:
        return implementation(self.implementation)


@dataclass(frozen=True, slots=True)
class EventRecord:
    time: datetime
    stack_id: str
    resource_id: str
    """Empty for an event of the stack itself."""
    name: str
    path: str
    physical_id: str
    action: str
    state: str
    reason: str
    detail: AnyDetail | None = None
    sizing: Sizing | None = None
    """For a group, its `sizing` at the time of the event."""
    command: int = 0
    """The id of the command that caused it, or 0 if none did, as in a drift scan."""
    former_properties: Properties | None = None
    """The resource's properties at its previous event, if they have changed since."""
