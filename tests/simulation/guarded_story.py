"""The same user, in a stack where resources are protected and a second person must approve.

The story keeps its own record of both, so its checks rest on none of Hearth's.
"""

from functools import partial

from orchestrator import commands
from orchestrator.datatypes.change_sets import Approval
from orchestrator.models import Command, Resource

from .story import BY, Story

REVIEWER = "a simulated reviewer"
NEED_APPROVAL = {
    Approval.NONE: (),
    Approval.DESTRUCTIVE: ("delete", "prune"),
    Approval.ALL: ("delete", "prune", "update", "suspend", "resume"),
}


class GuardedStory(Story):
    length = (5, 9)

    def __init__(self, world, seed):
        super().__init__(world, seed)
        self._level, self._is_protected, self._approved = Approval.NONE, False, set()

    def _create(self):
        super()._create()
        self._level = self._pick(list(Approval))
        self._say(f"requires approval for {self._level.label}")
        commands.require_in_stack(self._world.runtime, self._stack, self._level, by=BY)
        if self._random.random() < 0.7:
            self._world.await_end(100)

    def _weights(self):
        weights = super()._weights()
        guarded = self._world.promises.protected
        return weights | {
            self._protect: 25 * bool(self._is_idle and self._rows) // (1 + 2 * len(guarded)),
            self._unprotect: 2 * bool(guarded),
            self._protect_stack: 1,
            self._delete: 3,
        }

    def _anything(self):
        return partial(self._checked, super()._anything())

    def _checked(self, act):
        """Act, and see that each command that it left needed no approval or had one."""
        last = Command.objects.latest("id").id
        try:
            self._with_review(act)
        finally:
            for it in Command.objects.filter(id__gt=last).exclude(id__in=self._approved):
                assert it.kind not in NEED_APPROVAL[self._level], f"no one approved the {it.kind}"
            deletes = Command.objects.filter(id__gt=last, kind__in=("delete", "prune"))
            assert not (self._is_protected and deletes), "a protected stack is being deleted"

    def _with_review(self, act, verdicts=("approve", "approve", "approve", "reject", "ignore")):
        """Return whether the request went through only after an approval."""
        runtime = self._world.runtime
        try:
            act()
        except commands.NeedsApproval as held:
            plan, verdict = held.change_set, self._pick(verdicts)
            self._say(f"asks to {plan}, and the reviewer chooses to {verdict}")
            if verdict != "ignore":
                getattr(commands, verdict)(runtime, plan, by=REVIEWER)
            self._world.wait(self._pick([0, 0.5]))
            try:
                commands.apply_change_set(runtime, plan, by=BY)
            except commands.NeedsApproval:
                raise commands.Refused("It is still not approved.") from None
            assert verdict == "approve", f"the plan was applied after '{verdict}'"
            self._approved.add(Command.objects.latest("id").id)
            return True
        return False

    def _apply_plan(self, change_set, plan):
        had_review = self._with_review(partial(super()._apply_plan, change_set, plan))
        assert had_review or not (self._level and plan.destroyed_objects), "it destroys unapproved"

    def _protect(self):
        self._say(f"protects {(row := self._pick(self._rows))}")
        commands.protect_resource(self._world.runtime, row, True, by=BY)
        row.refresh_from_db()
        if row.stage == "created":
            self._world.promises.protected[row.id] = row.physical_id

    def _unprotect(self):
        self._lift(self._pick(sorted(self._world.promises.protected)))

    def _lift(self, row_id, **review):
        self._say(f"unprotects {(row := Resource.objects.get(id=row_id))}")
        lift = partial(commands.protect_resource, self._world.runtime, row, False, by=BY)
        assert self._with_review(lift, **review) == bool(self._level)
        self._world.promises.protected.pop(row_id, None)

    def _protect_stack(self):
        self._say("protects the stack")
        commands.protect_stack(self._world.runtime, self._stack, True, by=BY)
        self._is_protected = True

    def _wind_down(self):
        super()._wind_down()
        runtime, stack, yes = self._world.runtime, self._stack, {"verdicts": ["approve"]}
        if not stack.deleted_at:
            self._with_review(lambda: commands.protect_stack(runtime, stack, False, by=BY), **yes)
            for row in Resource.objects.filter(deleted_at=None, protection=1).order_by("id"):
                self._lift(row.id, **yes)
            relax = partial(commands.require_in_stack, runtime, stack, Approval.NONE, by=BY)
            self._with_review(relax, **yes)
        self._level = Approval.NONE
