"""A plug-in's method that never returns, on the simulated clock."""

import sys
from datetime import timedelta
from importlib import import_module

import pytest

from orchestrator.concurrency.cpu_limits import enforce_cpu_limits
from orchestrator.concurrency.work_pool import WorkPool
from orchestrator.language.problems import TemplateError
from orchestrator.resources import plugins
from orchestrator.resources.registry import installed_types
from tests.support import faulty_plugin
from tests.support.drift import monitor_of
from tests.support.faulty_plugin import template


class Threads(WorkPool):
    """Real ones. Simulated time passes only once a call has hung."""

    def __init__(self, world, has_hung):
        super().__init__("test")
        self._world, self._has_hung = world, has_hung

    def submit(self, work, lane):
        self._has_hung.clear()
        return super().submit(work, lane)

    def wait(self, futures, seconds):
        while not any(it.done() for it in futures):
            enforce_cpu_limits()
            if self._has_hung.wait(0.001):
                self._world.time += timedelta(seconds=3)
                return


@pytest.fixture
def forget_types():
    """Request it before `world`, whose teardown would otherwise cache the plug-in's types again."""
    yield
    installed_types.cache_clear()


@pytest.fixture(autouse=True)
def plugin(forget_types, world, tmp_path, monkeypatch):
    faulty_plugin.install(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(plugins, "METHOD_SECONDS", 0.3)
    monkeypatch.setattr(plugins, "ACTION_SECONDS", 0.3)
    installed_types.cache_clear()
    module = import_module("faulty_plugin")
    world.runtime.pool = Threads(world, module.has_hung)
    yield
    module.released.set()
    world.promises.at_the_end()
    del sys.modules["faulty_plugin"]


@pytest.mark.parametrize(
    ("kind", "method"), [("Plain", "create"), ("InCloud", "create"), ("InCloud", "observe")]
)
def test_the_stack_times_out_and_can_then_be_deleted(world, kind, method):
    stack = world.create(template(kind, method), timeout_minutes=1)

    assert stack.status == "CREATE_FAILED"
    assert f"Timed out after 1 min. A call of Faulty::{kind} did not return." in stack.reason

    stack.delete()
    world.settle()
    assert stack.status == "DELETE_COMPLETE"


@pytest.mark.parametrize("kind", ["Plain", "InCloud"])
def test_a_delete_does_not_wait_for_the_creates_timeout(world, kind):
    stack, began = world.start(template(kind, "create")), world.time
    world.after_commits(2, stack.delete)
    world.settle()

    assert stack.status == "DELETE_COMPLETE"
    assert world.time - began < timedelta(minutes=2)


def test_a_delete_that_hangs_fails_at_the_timeout_and_keeps_the_resource_on_record(world):
    stack = world.create(template("InCloud", "delete"), timeout_minutes=1)
    stack.delete()
    world.settle()

    assert (stack.status, stack["it"].status) == ("DELETE_FAILED", "DELETE_FAILED")
    assert "did not return" in stack.reason


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "method"), [("Plain", "create"), ("InCloud", "create"), ("InCloud", "observe")]
)
def test_an_endless_loop_is_stopped_long_before_the_timeout(world, monkeypatch, kind, method):
    monkeypatch.setattr(plugins, "CPU_SECONDS", 0.1)
    stack = world.create(template(kind, f"a loop in {method}"))

    assert stack.status == "CREATE_FAILED"
    assert f"Faulty::{kind} hangs: its '{method}' computed for 0.1 s" in stack.reason
    assert world.time - stack.row.created_at < timedelta(minutes=1)

    stack.delete()
    world.settle()
    assert stack.status == "DELETE_COMPLETE"


def test_a_template_whose_validation_hangs_is_refused(world):
    with pytest.raises(TemplateError, match="Faulty::Plain hangs: its 'validate' did not return"):
        world.start(template("Plain", "validate"))


def test_an_attribute_that_hangs_is_an_error_of_its_output(world):
    stack = world.create(template("Plain", "read"))

    assert stack.status == "CREATE_COMPLETE"
    assert "its 'read' did not return" in stack.row.outputs["colour"]["error"]


def test_a_drift_scan_says_that_an_audit_hangs(world):
    stack = world.create(template("InCloud", "audit"))
    stack.scan()

    assert "its 'audit' did not return" in monitor_of(stack)["problem"]
