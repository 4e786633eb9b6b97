"""The production engine, database and cloud driver, on a simulated clock, queue and thread pool."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import takewhile
from pathlib import Path
from random import Random
from textwrap import dedent

from django.conf import settings

from dashboard.forms.examples import examples
from orchestrator import commands
from orchestrator.autoscaling.scheduler import Evaluator
from orchestrator.cloud.client import LAG, Cloud
from orchestrator.drift import schedule
from orchestrator.engine.apply.objects.orphans import delete_orphans
from orchestrator.engine.apply.operations.targets import make_target
from orchestrator.engine.apply.runner import Runner
from orchestrator.engine.state.loading import load_graph, read
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.engine.state.store import Store
from orchestrator.language.bundle import Source
from orchestrator.language.values import reveal
from orchestrator.models import ChangeSet, Event, Project, Resource, Stack
from orchestrator.notifications import delivery
from orchestrator.rehearsal.simulation import Simulation
from orchestrator.runtime.production import build_runtime
from orchestrator.runtime.requests import RUNTIME_KEY

from .cloud import ByHand, CloudView
from .promises import Promises

LONGEST_WAIT = timedelta(hours=3)


class WorkerDied(BaseException):
    """No `except Exception` can catch it, just as none can catch kill -9."""


def example(name):
    return (Path(settings.HEARTH_EXAMPLES) / name).read_text()


def hot(body, version="2021-04-16"):
    return f"heat_template_version: {version}\n{dedent(body)}"


def source_of(template, files=None, environment=None, **parameters):
    """`template` is a template's text, or the name of an example."""
    text = template
    if template.endswith(".yaml"):
        text, files = (
            example(template),
            examples()[Path(template).stem].source.files | (files or {}),
        )
    environments = {"env.yaml": dedent(environment)} if environment else {}
    every_file = {"main.yaml": text, **(files or {}), **environments}
    return Source("main.yaml", every_file, list(environments), parameters)


class World(Simulation):
    def __init__(self, monkeypatch, seed=0):
        self.project = Project.objects.create(id=f"{seed:032}", name="demo")
        self.cloud = CloudView(self, monkeypatch)
        runtime = replace(
            build_runtime(), public_url="http://testserver", call_timeout=timedelta(seconds=20)
        )
        super().__init__(runtime, datetime(2030, 1, 1, tzinfo=UTC), Random(seed))
        self.names = {
            "image": "cirros",
            "flavor": "m1.tiny",
            "other_flavor": "m1.small",
            "network": "private",
            "external_network": "public",
        }
        self.commits, self._after_commit = 0, {}
        self.promises, self.evaluator = Promises(self), Evaluator(self.runtime)
        commit = Store.commit

        def commit_and_check(store, batch, *changing):
            commit(store, batch, *changing)
            self.commits += 1
            self.promises.after_commit(store.root.id)
            if action := self._after_commit.pop(self.commits, None):
                action()

        monkeypatch.setattr(Store, "commit", commit_and_check)

    def add_runtime_to_request(self, environ, **_):
        """Does for Django's test client what `build_application` does in a web process."""
        environ[RUNTIME_KEY] = self.runtime

    @property
    def api(self):
        return Cloud(lambda: ByHand(self.runtime.connect(self.project.id, self.project.cloud)))

    def target(self, row):
        """A `Target`, for calling a resource type's methods directly, without the engine."""
        record = ResourceRecord(**next(read(Resource.objects.filter(id=row.id), ResourceRecord)))
        graph = load_graph(row.root, self.runtime)
        return make_target(record, row.name, graph, self.api, self.runtime)

    def eventually(self, check):
        """Advance time until `check` is true. For changes that a test makes in the cloud itself."""
        for _ in range(240):
            if result := check():
                return result
            self.wait(0.5)
        raise AssertionError("it never happened")

    def start(self, template, name="shop", timeout_minutes=60, rollback=False, **inputs):
        source = source_of(template, **inputs)
        stack = commands.create_stack(
            self.runtime,
            self.project,
            name,
            source,
            by="test",
            timeout_minutes=timeout_minutes,
            rollback=rollback,
        )
        return StackView(self, stack.id, template, inputs)

    def create(self, template, **inputs):
        stack = self.start(template, **inputs)
        self.settle()
        return stack

    def after_commits(self, count, action):
        """Do something just after the engine's `count`th commit from now."""
        self._after_commit[self.commits + count] = action

    @property
    def has_pending_actions(self):
        return bool(self._after_commit)

    def forget_pending_actions(self):
        self._after_commit.clear()

    def forget_provenance(self):
        """Leave the rows as the first release stored them."""
        Resource.objects.update(provenance={})
        self.restart_worker()

    def scan_due_stacks(self):
        """Run every drift scan that is due, on this thread."""
        schedule.sweep(self.runtime, lambda work, *arguments, lane: work(*arguments))

    def send_notices(self):
        """Send every notice that is due, on this thread."""
        delivery.sweep(self.runtime, lambda work, *arguments, lane: work(*arguments))

    def run_for(self, seconds):
        """Let time pass, with the autoscaler evaluating each group that is due."""
        end = self.time + timedelta(seconds=seconds)
        while self.time < end:
            self.evaluator.sweep(lambda work, claim, lane: work(claim))
            self.wait(min(self.runtime.scale_interval, end - self.time).total_seconds())

    def run_worker(self, seconds):
        """Let time pass, with the listings and scans that a worker starts each second."""
        for _ in range(seconds):
            self.runner.parking.refresh(lambda work, listing, lane: work(listing))
            self.scan_due_stacks()
            self.wait(1)

    def run_until(self, check, seconds=900):
        """Run, a second at a time, until `check` is true."""
        for _ in range(seconds):
            if result := check():
                return result
            self.run_for(1)
        raise AssertionError("it never happened")

    def kill_worker(self):
        raise WorkerDied

    def restart_worker(self):
        self.pool.waiting.clear()
        self.runner, self.queue = Runner(self.runtime), []
        self.evaluator = Evaluator(self.runtime)

    def wait(self, seconds):
        end = self.time + timedelta(seconds=seconds)
        for due in takewhile(lambda due: due <= end, self.pending()):
            self.take_turn(due)
        self.pass_time(end)
        delete_orphans(self.runtime)

    def settle(self):
        give_up = self.time + LONGEST_WAIT
        for due in self.pending():
            assert self.time < give_up, "an operation never ended"
            self.take_turn(due)
        self.promises.at_rest()

    def take_turn(self, due):
        try:
            super().take_turn(due)
        except WorkerDied:
            self.restart_worker()


class StackView:
    """A stack as its user sees it and acts on it. Reads are always fresh."""

    def __init__(self, world, stack_id, template, inputs):
        self.world, self.id, self._template, self._inputs = world, stack_id, template, inputs

    @property
    def row(self):
        return Stack.objects.get(id=self.id)

    @property
    def status(self):
        return self.row.status

    @property
    def reason(self):
        return self.row.reason

    @property
    def outputs(self):
        return {name: reveal(output["value"]) for name, output in self.row.outputs.items()}

    def __getitem__(self, path):
        stack_id = self.id
        for name in path.split("/"):
            row = Resource.objects.get(
                stack_id=stack_id, name=name, role="current", deleted_at=None
            )
            stack_id = row.physical_id
        return row

    def members(self, path):
        rows = Resource.objects.filter(stack_id=self[path].physical_id, deleted_at=None)
        return list(rows.order_by("position"))

    def events(self, **match):
        return list(Event.objects.filter(root_id=self.id, **match).order_by("number"))

    def signal_outcomes(self):
        refused = "Cannot signal"  # as in Heat, that event has the policy's own status
        return [it.reason for it in self.events() if it.action == "SIGNAL" or refused in it.reason]

    def plan(self, template=None, keep_sizes=False, rollback=False, repair=False, **inputs):
        source = source_of(template or self._template, **self._inputs | inputs)
        terms = {"keep_sizes": keep_sizes, "rollback": rollback, "repair": repair}
        return commands.preview_update(self.world.runtime, self.row, source, **terms)

    def start_update(self, template=None, keep_sizes=False, rollback=False, repair=False, **inputs):
        plan = self.plan(template, keep_sizes, rollback, repair, **inputs)
        self._template, self._inputs = template or self._template, self._inputs | inputs
        self.apply(self.propose(plan))
        self.world.promises.approved(self.id, plan)

    def propose(self, plan):
        return commands.propose(self.world.runtime, self.row, plan, by="test").id

    def apply(self, change_set):
        commands.apply_change_set(
            self.world.runtime, ChangeSet.objects.get(id=change_set), by="test"
        )

    def update(self, template=None, **options):
        self.start_update(template, **options)
        self.world.settle()

    def repair(self):
        self.update(keep_sizes=True, repair=True)

    def signal(self, policy):
        commands.signal_resource(self.world.runtime, self[policy], by="test")

    def resize(self, group, size):
        commands.resize_group(self.world.runtime, self[group], size, by="test")

    def cancel(self, rollback=False):
        commands.cancel_stack(self.world.runtime, self.row, rollback=rollback, by="test")

    def check(self):
        commands.check_stack(self.world.runtime, self.row, by="test")
        self.world.settle()

    def scan(self):
        commands.scan_stack(self.world.runtime, self.row, by="test")
        self.world.wait(LAG.total_seconds())
        self.world.scan_due_stacks()

    def mark(self, path, **terms):
        commands.mark_resource(self.world.runtime, self[path], by="test", **terms)

    def clear_hook(self, path):
        commands.clear_hook(self.world.runtime, self[path], self[path].paused_at, by="test")

    def snapshot(self, name=""):
        return commands.take_snapshot(self.world.runtime, self.row, name, by="test")

    def restore(self, snapshot, **options):
        commands.restore_snapshot(self.world.runtime, snapshot, by="test", **options)

    def delete_snapshot(self, snapshot):
        commands.delete_snapshot(self.world.runtime, snapshot, by="test")

    def suspend(self):
        commands.suspend_stack(self.world.runtime, self.row, by="test")

    def resume(self):
        commands.resume_stack(self.world.runtime, self.row, by="test")

    def delete(self):
        commands.delete_stack(self.world.runtime, self.row, by="test")
