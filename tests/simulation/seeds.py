"""Runs one seed, on a copy of prepared databases."""

import gc
import logging
import traceback
from collections import Counter
from dataclasses import dataclass
from functools import cache

import pytest
from django.core.management import call_command
from django.db import OperationalError, connections

from orchestrator.models import Command, Project, Resource
from orchestrator.sandbox.tenants import open_tenant
from tests.support.promises import Broken

from .autoscaled_story import AutoscaledStory
from .drift_story import DriftStory
from .guarded_story import GuardedStory
from .patching import REMOVALS
from .shared_story import SharedStory
from .story import Story
from .world import PROJECTS, START, FaultyWorld

_FAULTS_BY_LOG_TEXT = {
    "went to another worker": "woke to find its lease gone",
    "a second object": "orphan deleted",
}


@dataclass
class Run:
    seed: int
    trace: list[str]
    counts: dict[str, Counter]
    failure: str = ""
    traceback: str = ""


class _Log(logging.Handler):
    def __init__(self, world):
        super().__init__()
        self._world = world

    def emit(self, record):
        self._world.note(f"LOG {record.getMessage()}")
        if record.exc_info and not isinstance(record.exc_info[1], OperationalError):
            raise Broken("in a worker's job") from record.exc_info[1]
        for words, fault in _FAULTS_BY_LOG_TEXT.items():
            if words in record.msg:
                self._world.faults.meet(fault)


@cache
def prepared():
    for alias in connections:
        call_command("migrate", database=alias, run_syncdb=True, verbosity=0)
    for number, project_id in enumerate(PROJECTS):
        Project.objects.create(id=project_id, name=f"project{number}")
        with open_tenant(project_id, START):
            pass
    gc.freeze()
    gc.set_threshold(20_000)  # the ORM creates many short-lived objects
    return {alias: connections[alias].connection.serialize() for alias in connections}


def _story_of(seed):
    if seed % 10 == 2:
        return GuardedStory
    if seed % 10 == 4:
        return SharedStory
    return DriftStory if seed % 4 == 1 else AutoscaledStory if seed % 20 == 7 else Story


def run_seed(seed, without=None):
    for alias, image in prepared().items():
        connections[alias].connection.deserialize(image)
    with pytest.MonkeyPatch.context() as monkeypatch:
        world = FaultyWorld(monkeypatch, seed)
        monkeypatch.setattr(logging.root, "handlers", [_Log(world)])
        if without:
            REMOVALS[without](monkeypatch)
        run = Run(seed, world.trace, {"Faults met": world.faults.met})
        try:
            _story_of(seed)(world.within(), seed).tell()
        except (Exception, Broken) as error:
            cause = (isinstance(error, Broken) and error.__cause__) or error
            run.failure = str(cause) or traceback.extract_tb(cause.__traceback__)[-1].line
            run.traceback = "".join(traceback.format_exception(error))
        world.clock.stop()
    ended = Command.objects.filter(progress="done").values_list("kind", "outcome")
    made = Resource.objects.exclude(physical_id="").values_list("implementation", flat=True)
    run.counts["Commands"] = Counter(f"{kind} {it}" for kind, it in ended)
    run.counts["Resources made"] = Counter(made)
    run.counts["Checked"] = Counter(commits=world.commits)
    return run
