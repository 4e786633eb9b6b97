import fcntl
import shutil

import pytest
from django.core.signals import request_started

from dashboard.processes.startup import tune_garbage_collector
from orchestrator.sandbox.nova.server_faults import server_faults
from orchestrator.sandbox.tenants import open_tenant

pytest.register_assert_rewrite("tests.support", "tests.cloud.drift_checks")

from .support.real import RealWorld  # noqa: E402
from .support.remote_commands import Terminal  # noqa: E402
from .support.served import Served, User  # noqa: E402
from .support.world import World  # noqa: E402

REAL_ONLY = {"identity", "heartbeats"}
SLOW_FOLDERS = ("autoscaling", "cloud", "differential", "drift", "simulation")


@pytest.fixture
def world(request, transactional_db, monkeypatch, sole_use_of_dns):
    cloud = request.config.getoption("--cloud")
    world = RealWorld(monkeypatch, cloud) if cloud else World(monkeypatch)
    if not cloud and "admin" in needs_of(request.node):
        world.cloud.set(is_permissive=True)
    request_started.connect(world.add_runtime_to_request)
    yield world
    request_started.disconnect(world.add_runtime_to_request)
    world.promises.at_the_end()


@pytest.fixture
def sole_use_of_dns(request, shared_folder):
    """A zone's name is unique in a whole cloud, so tests that make zones there take turns."""
    with (shared_folder / "dns.lock").open("a") as lock:
        if request.config.getoption("--cloud") and "dns" in needs_of(request.node):
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@pytest.fixture(scope="session")
def shared_folder(request, tmp_path_factory):
    """The same folder for all the processes of a run."""
    folder = tmp_path_factory.getbasetemp()
    return folder.parent if hasattr(request.config, "workerinput") else folder


def pytest_collection_finish():
    tune_garbage_collector()


def needs_of(test):
    return {name for it in test.iter_markers("needs") for name in it.args}


def pytest_addoption(parser):
    parser.addoption(
        "--cloud", help="Run tests/cloud and tests/scenarios on this entry of clouds.yaml."
    )


@pytest.fixture
def new_server(tmp_path):
    """Not started, and with no data yet."""
    server = Served(tmp_path)
    yield server
    server.stop()


@pytest.fixture(scope="session")
def first_started(shared_folder):
    """The data of a first start, which is quicker to copy than to migrate."""
    server = Served(shared_folder)
    with (shared_folder / "first.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (shared_folder / "data").exists():
            server.start()
            server.stop()
    return server.environment["HEARTH_DATA_DIR"]


@pytest.fixture
def unstarted(new_server, first_started):
    shutil.copytree(first_started, new_server.environment["HEARTH_DATA_DIR"])
    return new_server


@pytest.fixture
def served(unstarted):
    unstarted.start()
    yield unstarted
    assert "Traceback" not in unstarted.output


@pytest.fixture
def terminal(world, monkeypatch, tmp_path):
    return Terminal(world, monkeypatch, tmp_path)


@pytest.fixture
def user(served):
    return User(served)


@pytest.hookimpl(tryfirst=True)  # before -m reads the markers
def pytest_collection_modifyitems(config, items):
    """A real cloud has no switches for faults, and may lack a service. The sandbox has no users."""
    cloud = config.getoption("--cloud")
    offered = RealWorld.services(cloud) if cloud else None

    def can_run(item):
        return needs_of(item) <= offered if cloud else not needs_of(item) & REAL_ONLY

    config.hook.pytest_deselected(items=[it for it in items if not can_run(it)])
    items[:] = filter(can_run, items)
    for item in items:
        if item.path.parent.name in SLOW_FOLDERS and not item.get_closest_marker("sample"):
            item.add_marker(pytest.mark.slow)
        if "admin" in needs_of(item):
            item.add_marker(pytest.mark.admin)
        if "world" in item.fixturenames:
            item.add_marker(pytest.mark.django_db(transaction=True, databases="__all__"))


@pytest.fixture
def inject_fault(world):
    """Does to a resource's server what the Sandbox page's buttons do."""

    def inject_fault(row, *verbs):
        for verb in verbs:
            with open_tenant(world.project.id, world.time) as tenant:
                server = tenant.servers.get(uuid=row.physical_id)
                server_faults(server)[verb](server, world.time)
            world.wait(1)

    return inject_fault
