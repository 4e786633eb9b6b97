"""Checks the six promises of docs/reliability.md, in every test that runs the engine."""

import json
from collections import Counter, defaultdict
from random import Random

from django.db.models import F, Q

from orchestrator import commands
from orchestrator.datatypes.status import condition
from orchestrator.models import Command, Control, Event, Project, Resource, Stack
from orchestrator.resources.base import CloudType
from orchestrator.resources.registry import implementation

from .destruction import DestructionCheck
from .page_state import Page
from .rows import select

SERVER_STATUSES = {
    "CREATE_COMPLETE": "ACTIVE",
    "UPDATE_COMPLETE": "ACTIVE",
    "RESUME_COMPLETE": "ACTIVE",
    "SUSPEND_COMPLETE": "SUSPENDED",
}


class Broken(BaseException):
    """Raised inside the engine's turn, which must not take it for a fault of its own."""


class Promises:
    attention = 0.1
    """The chance that an open page is notified of a commit."""

    def __init__(self, world):
        self._world, self._pages, self._may_destroy = world, {}, {}
        self._chance = Random(0)
        self._destruction = DestructionCheck(world)

    def approved(self, root_id, plan):
        command = Command.objects.filter(root_id=root_id).latest("id").id
        standing = Resource.objects.filter(root_id=root_id, deleted_at=None).exclude(action="INIT")
        was_empty = any(it.before == 0 for it in plan.sizes)
        if was_empty or any(it.is_rollout for it in plan.changes):  # it covers later members too
            standing = standing.filter(id__in=list(plan.graph.resources))
        self._may_destroy[command] = set(standing.values_list("id", flat=True)) - plan.destroys

    def before_request(self, service, method, path, body, project):
        try:
            self._destruction.judge(service, method, path, body, project)
        except Exception as error:  # or the engine would take it for a failed request
            raise Broken(f"at {method} {path}") from error

    def after_commit(self, root_id):
        try:
            self._the_commit_is_true(root_id)
        except AssertionError as error:
            raise Broken(f"after commit {self._world.commits}") from error
        if self._chance.random() < self.attention:
            self._pages.setdefault(root_id, Page(root_id)).catch_up()

    def at_rest(self):
        self._nothing_is_stuck()
        self._the_record_is_true()
        self._every_signal_was_answered()
        self._nothing_unplanned_was_destroyed()
        for root_id, page in self._pages.items():
            assert page.state() == Page(root_id).state()

    def at_the_end(self):
        """Whatever a test left behind can be deleted, down to the last object."""
        self._clear_cloud_faults()
        self._lift_safeguards()
        for stack in Stack.objects.filter(parent=None):
            commands.delete_stack(self._world.runtime, stack, by="test")
        self._world.settle()
        self._world.wait(3600)
        self._world.wait(60)
        assert not Stack.objects.filter(deleted_at=None).exists()
        assert not Resource.objects.filter(deleted_at=None).exists()
        self._nothing_is_left_in_the_cloud()

    def _lift_safeguards(self):
        Project.objects.exclude(approval=0).update(approval=0)
        Stack.objects.exclude(approval=0, is_protected=False).update(approval=0, is_protected=False)
        if Resource.objects.exclude(protection=0).update(protection=0):
            Control.objects.update(fence=F("fence") + 1)  # so that no worker keeps its copy

    def _clear_cloud_faults(self):
        self._world.cloud.heal()
        if self._world.cloud.is_used:
            self._world.cloud.set(build_seconds=2)

    def _nothing_is_left_in_the_cloud(self):
        assert self._objects_of_ours() == {}
        if not Resource.objects.filter(external=True).exists():
            assert self._world.cloud.marked == []

    def _no_row_has_an_object(self):
        for row in Resource.objects.filter(external=False).exclude(physical_id=""):
            if isinstance(kind := implementation(row.implementation), CloudType):
                assert kind.observe(self._world.target(row)) is None, f"{row.name} has leaked"

    def _objects_of_ours(self):
        left_alone = set(
            Resource.objects.filter(external=True).values_list("physical_id", flat=True)
        )
        return {key: it for key, it in self._world.cloud.objects.items() if key not in left_alone}

    def _the_commit_is_true(self, root_id):
        """A group, its nested stack and its members agree."""
        live = ("root_id = %s AND deleted_at IS NULL", root_id)
        stacks = {it.id: it for it in select(Stack, "id name action state health", *live)}
        rows = defaultdict(list)
        columns = "stack_id physical_id action state implementation observed tainted"
        for row in select(Resource, columns, *live):
            rows[row.stack_id].append(row[1:])

        def count(stack):
            health = Counter()
            for physical_id, action, state, kind, observed, is_marked in rows[stack.id]:
                is_nested = hasattr(implementation(kind), "blueprint")
                if is_nested and (nested := stacks.get(physical_id)):
                    assert (nested.action, nested.state) == (action, state), f"{nested} disagrees"
                    health += count(nested) + Counter(failed=int(is_marked))
                elif not is_nested:
                    health[condition(action, state, "differences" in (observed or ""))] += 1
            assert json.loads(stack.health) == health, f"{stack} holds {health}"
            return health

        if root_id in stacks:
            count(stacks[root_id])

    def _nothing_is_stuck(self):
        for model in (Stack, Resource):
            assert not list(model.objects.filter(state="IN_PROGRESS", deleted_at=None))
        assert not list(Command.objects.exclude(progress="done"))
        assert not list(Control.objects.exclude(lease_until=None))

    def _the_record_is_true(self):
        in_cloud = self._objects_of_ours()
        live = Resource.objects.filter(deleted_at=None)
        rows = [row for row in live if isinstance(implementation(row.implementation), CloudType)]
        if not any(row.sent_at for row in rows):
            assert in_cloud.keys() <= {row.physical_id for row in rows}, "an object has leaked"
        for row in rows:
            status = getattr(in_cloud.get(row.physical_id), "status", None)
            is_known_to_differ = row.drift or (row.observed and row.observed.accepted)
            if status and row.status in SERVER_STATUSES and not is_known_to_differ:
                assert status == SERVER_STATUSES[row.status]
            if row.status == "CREATE_FAILED" and not row.reason.startswith(
                ("Timed out", "Cancelled")
            ):
                assert status != "ACTIVE", f"a working server is shown as failed: {row.reason}"

    def _every_signal_was_answered(self):
        answers = Event.objects.filter(
            Q(action="SIGNAL") | Q(detail__code__in=["declined", "signal_refused"])
        )
        declined = Command.objects.filter(outcome="declined").exclude(kind="signal")
        signals = Command.objects.filter(kind__in=["signal", "report"])
        assert answers.count() == signals.count() + declined.count()

    def _nothing_unplanned_was_destroyed(self):
        for command, safe in self._may_destroy.items():
            destroyed = Resource.objects.filter(command=command, action="DELETE")
            if Command.objects.get(id=command).rollback_to is not None:
                # For a rollback, a plan lists what a nested stack holds but not the stack.
                destroyed = destroyed.exclude(physical_id__in=Stack.objects.values("id"))
                broken = Event.objects.filter(detail__code="drift_found").values("resource_id")
                destroyed = destroyed.exclude(id__in=broken)
            named = Resource.objects.filter(member_state__is_named=True)
            destroyed = destroyed.exclude(
                Q(id__in=named) | Q(stack__owner_id__in=named.values("id"))
            )
            assert not [row for row in destroyed if row.id in safe]
        self._may_destroy.clear()
