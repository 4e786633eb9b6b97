"""A simulated user who sends random commands at random times, then recovers or deletes
the stack.
"""

from contextlib import suppress
from random import Random

from orchestrator import commands
from orchestrator.datatypes.change_sets import Terms
from orchestrator.language.problems import TemplateError
from orchestrator.models import Command, Resource, Stack

from .designs import Design
from .faults import FAILING

BY = "a simulated user"


class Story:
    design_class = Design
    length = (2, 5)

    def __init__(self, world, seed, name="shop"):
        self._world, self._name, self._random = world, name, Random(f"story {seed}")
        self._design = self.design_class(Random(f"design {seed}"))
        self._pick, self._read_at = self._random.choice, None

    def tell(self):
        self._begin()
        for _ in range(self._random.randint(*self.length)):
            self._pause()
            if self._stack.action == "DELETE" and self._random.random() < 0.7:
                break
            self._act()
        self._pause()
        self._wind_down()
        if not self._stack.deleted_at and self._random.random() < 0.5:
            self._recover()
        self._delete()
        self._world.settle()
        self._world.promises.at_the_end()

    def _begin(self):
        self._world.cloud.set(build_seconds=self._pick([0.4, 0.4, 0.4, 2]))
        if self._random.random() < 0.25:
            self._restrict_the_cloud()
            self._design.edit()
        self._create()

    def _act(self):
        try:
            self._anything()()
        except commands.Refused as refusal:
            self._say(f"is refused: {refusal}")

    def _wind_down(self):
        self._clear_hooks()
        self._world.settle()

    @property
    def _stack(self):
        if self._read_at != self._world.commits:
            self._read_at, self._row = self._world.commits, Stack.objects.get(id=self._id)
        return self._row

    @property
    def _resources(self):
        return Resource.objects.filter(root_id=self._id, deleted_at=None)

    @property
    def _nested(self):
        return Stack.objects.filter(root_id=self._id, deleted_at=None).exclude(parent=None)

    @property
    def _is_idle(self):
        return not Command.objects.filter(root_id=self._id).exclude(progress="done").exists()

    def _say(self, what):
        self._world.note(f"USER of {self._name} {what}")

    def _pause(self):
        if seconds := self._pick([0, 0.02, 0.1, 0.3, 0.6, 1.2, 3, None, None, None, None, None]):
            self._world.wait(seconds)
        elif seconds is None:
            self._world.await_end(100)

    def _anything(self):
        weights = self._weights()
        return self._random.choices(list(weights), weights.values())[0]

    def _weights(self):
        stack = self._stack
        rows = self._resources.order_by("position", "id")
        self._rows = list(rows.only("name", "implementation", "physical_id", "sizing", "paused_at"))
        is_busy, is_suspended = stack.state == "IN_PROGRESS", stack.action == "SUSPEND"
        return {
            self._edit: 8,
            self._signal: 6 * bool(self._having("ScalingPolicy")),
            self._resize: 3 * any(row.sizing for row in self._rows),
            self._report: 2 * bool(self._having("WaitConditionHandle")),
            self._clear_hooks: 10 * any(row.paused_at for row in self._rows),
            self._cancel: 6 * is_busy,
            self._suspend: 2,
            self._resume: 20 * is_suspended,
            self._check: 1,
            self._mark: 2 * bool(self._rows and not is_busy),
            self._prune: self._nested.exists(),
            self._delete: 0.5,
            self._restrict_the_cloud: 2 * bool(self._having("Server") or self._having("Instance")),
        }

    def _having(self, ending):
        return [it for it in self._rows if it.implementation.endswith(ending) and it.physical_id]

    def _source(self):
        source = self._design.source()
        for name, text in source.files.items():
            self._say(f"writes {name}: {text}")
        return source

    def _terms(self):
        return {"timeout_minutes": 2, "rollback": self._random.random() < 0.3}

    def _create(self):
        source, terms = self._source(), self._terms()
        self._say(f"creates with {source.parameters} {terms}")
        self._id = commands.create_stack(
            self._world.runtime, self._world.project, self._name, source, by=BY, **terms
        ).id

    def _edit(self):
        self._design.edit()
        self._update(**self._terms(), keep_sizes=self._random.random() < 0.3)

    def _update(self, **terms):
        try:
            self._plan_and_apply(**terms)
        except TemplateError as error:
            # The only valid error: a design does not know a group's members, so it may name a wrong
            # one.
            if {it.code for it in error.problems if it.is_error} != {"unknown-member"}:
                raise
            self._say(f"is refused: {error}")
            self._design.drop_removal_policies()
            self._plan_and_apply(**terms)

    def _plan_and_apply(self, timeout_minutes, **terms):
        stack, source = self._stack, self._source()
        self._say(f"updates with {source.parameters} {terms}")
        was_idle = self._is_idle
        plan = commands.preview_update(self._world.runtime, stack, source, **terms)
        for it in plan.changes:
            self._say(f"reads: {'will' if it.certain else 'may'} {it.verb} {it.path} {it.because}")
        runtime = self._world.runtime
        change_set = commands.propose(runtime, stack, plan, by=BY, terms=Terms(timeout_minutes))
        self._world.wait(self._pick([0, 0, 0, 0.5]))  # the stack may change while the plan is read
        self._apply_plan(change_set, plan)
        self._world.promises.approved(stack.id, plan, was_idle=was_idle)

    def _apply_plan(self, change_set, plan):
        commands.apply_change_set(self._world.runtime, change_set, by=BY)

    def _signal(self):
        for _ in range(self._pick([1, 1, 2, 3])):
            self._say(f"signals {(policy := self._pick(self._having('ScalingPolicy')))}")
            commands.signal_resource(
                self._world.runtime, policy, by=BY, is_firing=self._random.random() < 0.95
            )

    def _resize(self):
        group = self._pick([row for row in self._rows if row.sizing])
        self._say(f"resizes {group} to {(size := self._pick([0, 1, 2, 3]))}")
        commands.resize_group(self._world.runtime, group, size, by=BY)

    def _report(self):
        self._say(f"reports to {(handle := self._pick(self._having('WaitConditionHandle')))}")
        commands.report_to_resource(self._world.runtime, handle, {}, by=BY)

    def _clear_hooks(self):
        for row in self._resources.exclude(paused_at="").order_by("id"):
            self._say(f"clears {row.paused_at} of {row}")
            commands.clear_hook(self._world.runtime, row, row.paused_at, by=BY)

    def _cancel(self):
        self._say(f"cancels, rollback {(rollback := self._pick([True, False]))}")
        commands.cancel_stack(self._world.runtime, self._stack, rollback=rollback, by=BY)

    def _suspend(self):
        self._say("suspends")
        commands.suspend_stack(self._world.runtime, self._stack, by=BY)

    def _resume(self):
        self._say("resumes")
        commands.resume_stack(self._world.runtime, self._stack, by=BY)

    def _check(self):
        self._say("checks")
        commands.check_stack(self._world.runtime, self._stack, by=BY)

    def _mark(self):
        self._say(f"marks {(row := self._pick(self._rows))}")
        commands.mark_resource(self._world.runtime, row, by=BY)

    def _prune(self):
        nested = self._nested.order_by("id")
        self._say(f"deletes the nested {(stack := self._pick(list(nested)))}")
        commands.delete_stack(self._world.runtime, stack, by=BY)

    def _delete(self):
        self._say("deletes")
        commands.delete_stack(self._world.runtime, self._stack, by=BY)

    def _restrict_the_cloud(self):
        switches = {
            "builds_fail": self._pick([True, False]),
            "max_instances": self._pick([1, 2, 9]),
        }
        self._say(f"finds the cloud with {switches}")
        self._world.cloud.set(**switches)

    def _recover(self):
        """Whatever happened, one update brings the stack back, even as workers go on dying."""
        world = self._world
        world.faults.end(FAILING)
        world.cloud.make_room()
        if world.promises.expects_orphans:
            world.wait_for_orphan_cleanup()
        with suppress(commands.Refused):
            self._resume()
        world.settle()
        self._design.mend()
        self._update(timeout_minutes=60)
        world.settle()

        stack, rows = self._stack, self._resources
        assert stack.status == "UPDATE_COMPLETE", f"no update brings it back: {stack.reason}"
        assert set(stack.health) <= {"complete"}, f"it is complete with {stack.health}"
        assert not rows.exclude(role="current"), "the update left old resources behind"
        changes = commands.preview_update(self._world.runtime, stack, self._design.source()).changes
        assert not changes, f"the update left work undone: {changes}"
