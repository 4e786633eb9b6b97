"""The present state of stacks. `orchestrator.engine.state.records` says what the columns mean."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from itertools import count, repeat

from django.db import models, transaction
from django.db.models import Case, Q, QuerySet, Subquery, When
from django.db.models.functions import Coalesce

from orchestrator.datatypes.change_sets import Approval
from orchestrator.datatypes.conditions import Condition
from orchestrator.datatypes.events import FailedInside
from orchestrator.datatypes.groups import GroupState, MemberState
from orchestrator.datatypes.observed import Observed, Waiver, drift_in
from orchestrator.datatypes.rows import Sizing, Wait
from orchestrator.datatypes.stages import Stage
from orchestrator.datatypes.status import Action, Deletion, Kind, Progress, Protection, Role, State
from orchestrator.language.values import reveal

from .condition_queries import HAS_CONDITIONS
from .fields import SealedJSONField, TypedJSONField
from .history import APPLYING, Command, Event, Revision
from .locking import writing
from .projects import Project
from .statements import Prepared, update_row, write_rows

LONGEST_TAG, MOST_TAGS = 80, 100
_IS_DELETED = Q(deleted_at__isnull=False)
_OF_AN_EVENT = (
    *("time", "stack_id", "resource_id", "name", "path", "physical_id"),
    *("action", "state", "reason", "detail", "sizing", "command", "former_properties"),
)


class Tracked(models.Model):
    """What stacks and resources have in common: the status of their last action."""

    id = models.CharField(primary_key=True, max_length=36)
    name = models.CharField(max_length=255)
    action = models.CharField(max_length=16, default=Action.INIT.value)
    state = models.CharField(max_length=16, default=State.COMPLETE.value)
    reason = models.TextField(default="")
    command = models.BigIntegerField(default=0)
    revision = models.PositiveIntegerField(default=0)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    deleted_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name

    @property
    def status(self) -> str:
        return f"{self.action}_{self.state}"


class Stack(Tracked):
    project = models.ForeignKey(Project, models.PROTECT, related_name="stacks")
    root = models.ForeignKey("self", models.CASCADE, related_name="+")
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")
    owner_id = models.CharField(max_length=36, default="")
    created_at = models.DateTimeField()
    failure = TypedJSONField(FailedInside, null=True)
    good_revision = models.PositiveIntegerField(default=0)
    file = models.TextField(default="")
    has_template = models.BooleanField(default=True)
    is_hot = models.BooleanField(default=True)
    description = models.TextField(default="")
    parameters = SealedJSONField(default=dict)
    json_parameters = models.JSONField(default=list)
    outputs = SealedJSONField(default=dict)
    outputs_are_stale = models.BooleanField(default=False)
    health = models.JSONField(default=dict)
    conditions = TypedJSONField(list[Condition], default=list)
    unresolved_conditions = TypedJSONField(list[Condition], default=list)
    scan_problem = models.TextField(default="")
    is_rollback_requested = models.BooleanField(default=False)
    is_protected = models.BooleanField(db_default=False)
    """For a root stack, whether it refuses to be deleted or abandoned."""
    approval = models.PositiveSmallIntegerField(db_default=Approval.NONE.value)
    """For a root stack, which of its changes need approval. Its project may ask for more."""

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=["project", "name"],
                condition=Q(parent=None, deleted_at=None),
                name="one_live_root_per_name",
            ),
        )
        indexes = (
            models.Index(fields=["root"], condition=Q(has_template=False), name="groups_of_a_root"),
            models.Index(fields=["project", "name"], name="stacks_by_name"),
            models.Index(  # SQLite counts from an index alone only if it has every column named
                fields=["project", "parent", "deleted_at", "name"],
                condition=Q(parent=None, deleted_at=None),
                name="live_roots",
            ),
            models.Index(fields=["deleted_at"], condition=_IS_DELETED, name="deleted_stacks"),
            models.Index(fields=["project"], condition=HAS_CONDITIONS, name="troubled_stacks"),
            models.Index(
                fields=["project", "finished_at"], condition=Q(state="FAILED"), name="failed_stacks"
            ),
        )

    def latest_revision(self) -> Revision:
        """Return the newest revision. Its source is loaded and decrypted only on access."""
        return latest_revision.one(self.root_id)

    def effective_revision(self) -> Revision:
        """Return the latest revision, or the earlier one that a rollback restored or will
        restore.
        """
        about_to = Q(kind=Kind.CANCEL, arguments__rollback=True) & ~Q(progress=Progress.DONE)
        commands = Command.objects.filter(APPLYING | about_to, root_id=self.root_id)
        target = Case(
            When(about_to, then="root__good_revision"), default=Coalesce("rollback_to", "revision")
        )
        applied = commands.order_by("-id").values(number=target)[:1]
        found = Revision.objects.filter(root_id=self.root_id, number=Subquery(applied)).first()
        return found or self.latest_revision()

    def event(self, time: datetime, state: str, reason: str) -> Event:
        """Build an event for a root stack's own action. `Control.publish` saves it."""
        about = {"stack_id": self.id, "physical_id": self.id, "name": self.name}
        status = {"action": self.action, "state": state, "reason": reason}
        return Event(root=self, time=time, command=self.command, **about, **status)


class Tag(models.Model):
    stack = models.ForeignKey(Stack, models.CASCADE, related_name="tags", db_index=False)
    name = models.CharField(max_length=LONGEST_TAG)

    class Meta:
        ordering = ("id",)
        constraints = (models.UniqueConstraint(fields=["stack", "name"], name="one_tag_each"),)

    def __str__(self) -> str:
        return self.name


class Resource(Tracked):
    root = models.ForeignKey(Stack, models.CASCADE, related_name="+", db_index=False)
    stack = models.ForeignKey(Stack, models.CASCADE, related_name="resources")
    sequence = models.BigIntegerField()
    """The root's sequence number when this row last changed."""
    type_name = models.TextField("type")
    implementation = models.CharField(max_length=255)
    position = models.BigIntegerField()
    role = models.CharField(max_length=16, default=Role.CURRENT.value)
    stage = models.CharField(max_length=16, default=Stage.PLANNED.value)
    physical_id = models.TextField(default="")
    """Masked if it would reveal a secret. The real id is then in `secret_id`."""
    secret_id = SealedJSONField(null=True)
    properties = SealedJSONField(default=dict)
    unapplied = models.JSONField(default=list)
    attributes = SealedJSONField(default=dict)
    aliases = models.TextField(default="", editable=False)
    """Its name and addresses in the cloud, for the search, since `attributes` may be encrypted."""
    provenance = SealedJSONField(default=dict)
    metadata = SealedJSONField(default=dict)
    update_policy = SealedJSONField(default=dict)
    deletion_policy = models.CharField(max_length=16, default=Deletion.DELETE.value)
    protection = models.PositiveSmallIntegerField(default=0)
    external = models.BooleanField(default=False)
    uses = models.JSONField(default=list)
    former_uses = models.JSONField(default=list)
    needs = models.JSONField(default=list)
    batch = models.PositiveIntegerField(default=0)
    wait = TypedJSONField(Wait, null=True)
    is_secondary_failure = models.BooleanField(default=False)
    sent_at = models.DateTimeField(null=True)
    suspended = models.BooleanField(default=False)
    tainted = models.BooleanField(default=False)
    observed = TypedJSONField(Observed, null=True)
    ignored = TypedJSONField(tuple[Waiver, ...], null=True)
    hooks = models.JSONField(default=dict)
    paused_at = models.CharField(max_length=16, default="")
    sizing = TypedJSONField(Sizing, null=True)
    group_state = TypedJSONField(GroupState, null=True)
    member_state = TypedJSONField(MemberState, null=True)
    drained_at = models.DateTimeField(null=True)
    checkpoint = SealedJSONField(default=dict)
    cooldown_until = models.DateTimeField(null=True)
    created_at = models.DateTimeField(null=True)

    class Meta:
        indexes = (
            models.Index(fields=["root", "sequence"]),
            models.Index(fields=["deleted_at"], condition=_IS_DELETED, name="deleted_resources"),
        )

    @property
    def drift(self) -> Observed | None:
        return drift_in(self.observed)

    @property
    def is_protected_by_hand(self) -> bool:
        return bool(self.protection & Protection.BY_HAND)

    @property
    def is_restricted(self) -> bool:
        return bool(self.protection & Protection.BY_ENVIRONMENT)

    @property
    def id_in_cloud(self) -> str:
        return str(reveal(self.secret_id or self.physical_id))


class Control(models.Model):
    """The row that every change to a root stack locks: its lease, its schedule and its counter."""

    root = models.OneToOneField(Stack, models.CASCADE, primary_key=True, related_name="control")
    fence = models.BigIntegerField(default=0)
    """The fencing number. It rises with each new lease, and a commit with an older one fails."""
    lease_until = models.DateTimeField(null=True)
    holder = models.CharField(max_length=36, default="")
    """The id of the worker that took the last lease."""
    in_flight = models.JSONField(default=dict)
    """What a request to the cloud may be changing: the ids of rows, backups and locks. Each has
    the time by which that request has ended, or None if the lease's holder may still send one."""
    due_at = models.DateTimeField(null=True, db_index=True)
    sequence = models.BigIntegerField(default=0)
    """Numbers events and changes, so that a page can ask for all that follow a number."""

    def __str__(self) -> str:
        return self.root_id

    @classmethod
    @contextmanager
    def locked(cls, root_id: str) -> Iterator["Control"]:
        with writing():
            yield (control := _locked_control.one(root_id))
            control.store()

    def store(self) -> None:
        names = ("fence", "lease_until", "holder", "in_flight", "due_at", "sequence")
        update_row(Control, {it: getattr(self, it) for it in names}, root_id=self.root_id)

    def publish(self, events: Sequence[object], notify: Callable[[], None]) -> None:
        """Store the events, advance `sequence`, and send a notification after the commit.

        An event is any object with the attributes of an `Event`.
        """
        numbers = count(self.sequence + 1)
        write_rows(Event, events, _OF_AN_EVENT, root_id=repeat(self.root_id), number=numbers)
        self.sequence += len(events) or 1
        transaction.on_commit(notify, robust=True)


class UnconfirmedCreate(models.Model):
    """A resource whose create request got no answer, and may still produce an orphan."""

    resource = models.OneToOneField(Resource, models.CASCADE, primary_key=True, related_name="+")
    due_at = models.DateTimeField(db_index=True)
    searches = models.PositiveSmallIntegerField(default=0)

    def __str__(self) -> str:
        return self.resource_id


@Prepared
def bare_stack(stack_id: str) -> QuerySet[Stack]:
    """Select a stack, deferring its parameters and outputs, which may list thousands of members."""
    return Stack.objects.filter(id=stack_id).defer("parameters", "outputs")


@Prepared
def latest_revision(root_id: str) -> QuerySet[Revision]:
    return Revision.objects.filter(root_id=root_id).defer("content").order_by("-number")[:1]


@Prepared
def _locked_control(root_id: str) -> QuerySet[Control]:
    return Control.objects.select_for_update().filter(root_id=root_id)


@Prepared
def sequence_of(root_id: str) -> QuerySet[Control, int]:
    return Control.objects.filter(root_id=root_id).values_list("sequence", flat=True)


@Prepared
def project_of(stack_id: str) -> QuerySet[Stack, str]:
    return Stack.objects.filter(id=stack_id).values_list("project_id", flat=True)
