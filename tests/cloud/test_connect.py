"""A project's credentials: reading, checking and replacing them, and what happens without."""

import socket
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
from click.testing import CliRunner
from django.contrib.auth.models import User
from django.db import connection

from dashboard.cli import hearth
from dashboard.processes import databases
from orchestrator.cloud.connection import SdkConnection
from orchestrator.cloud.entries import BadEntry, entry_from
from orchestrator.cloud.errors import TemporaryError
from orchestrator.commands import clouds
from orchestrator.models import Project

from ..support.http_stub import self_signed
from ..support.keystone import Keystone, clouds_yaml, with_credential, written
from ..support.world import hot

pytestmark = pytest.mark.needs("sandbox")

SERVER = hot("""
    resources:
      vm: {type: OS::Nova::Server, properties: {image: cirros, flavor: m1.tiny}}
""")


@pytest.fixture
def keystone(world, monkeypatch):
    return Keystone(world, monkeypatch)


@pytest.fixture
def bind(world, keystone):
    def bind(entry):
        world.project = keystone.connect(entry, world.project.name)

    return bind


@pytest.fixture
def add(keystone, tmp_path, monkeypatch):
    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(path := tmp_path / "clouds.yaml"))
    monkeypatch.setattr(databases, "prepare", lambda: None)
    User.objects.create_superuser("admin")

    def add(text, *arguments):
        path.write_text(text)
        return CliRunner().invoke(hearth, ["cloud", "add", *arguments], catch_exceptions=False)

    return add


def test_adding_a_cloud_makes_a_project_beside_the_sandbox_and_again_only_renews_it(add):
    assert "Made the project 'demo-cloud'" in add(clouds_yaml(demo=written()), "demo").output
    with connection.cursor() as cursor:
        assert "secret" not in str(cursor.execute("select * from orchestrator_project").fetchall())

    assert (
        "Replaced"
        in add(clouds_yaml(demo=with_credential("ci") | {"region_name": None}), "demo").output
    )

    sandbox, real = Project.objects.all()
    assert (sandbox.is_simulated, real.region) == (True, "North")
    assert real.cloud["auth"]["application_credential_id"] == "ci"
    assert real.memberships.get().user.username == "admin"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (clouds_yaml(it=written(password="hunter2")), "refused these credentials"),
        (clouds_yaml(it=written(region_name="South")), "'region_name' to one of: North"),
        (clouds_yaml(it=written(interface="internal")), "no service with the interface"),
        (clouds_yaml(it=written(cacert="/no/such.pem")), "/no/such.pem"),
        (clouds_yaml(it=written(auth_type="v3token")), "'auth_type' must be"),
        (clouds_yaml(other=written()), "has no 'it', only: other"),
        ("clouds:\n  it:\n    auth: {password: hunter2: x}", "Line 3"),
        ("clouds: [it]", "not laid out"),
    ],
)
def test_an_entry_that_cannot_work_is_refused_at_once(add, text, cause):
    result = add(text, "it")

    assert (result.exit_code, Project.objects.count()) == (1, 1)
    assert cause in result.output
    assert "hunter2" not in result.output


def test_a_project_with_stacks_cannot_be_moved(world, keystone, bind):
    keystone.regions.append("South")
    bind(written(region_name="North"))
    stack = world.create(SERVER)

    for elsewhere in (written(project="lab", region_name="North"), written(region_name="South")):
        with pytest.raises(BadEntry, match="has stacks elsewhere"):
            bind(elsewhere)

    stack.delete()
    world.settle()
    bind(written(project="lab", region_name="South"))
    assert world.project.region == "South"


def test_new_credentials_reach_an_operation_that_is_under_way(world, keystone, bind):
    bind(written())
    world.cloud.set(build_seconds=30)
    stack = world.start(SERVER)
    world.wait(5)
    del keystone.roles["ada"]
    world.wait(60)
    assert "refused this project's credentials" in stack["vm"].reason

    bind(with_credential("ci"))
    world.settle()

    assert (stack.status, len(world.cloud.servers)) == ("CREATE_COMPLETE", 1)


def test_a_deleted_credential_fails_the_resource_and_never_passes_for_a_deleted_server(
    world, keystone, bind
):
    bind(with_credential("ci"))
    standing = world.create(SERVER)
    keystone.credentials.clear()
    keystone.tokens.clear()

    failed = world.create(SERVER, name="late")
    standing.delete()
    world.settle()

    assert (failed.status, standing.status) == ("CREATE_FAILED", "DELETE_FAILED")
    assert failed.reason == standing.reason
    assert failed.reason.startswith("vm: The cloud refused this project's credentials")

    bind(written())
    for stack in (failed, standing):
        stack.delete()
    world.settle()
    assert (failed.status, standing.status, world.cloud.servers) == (*["DELETE_COMPLETE"] * 2, [])


def test_of_a_huge_error_both_ends_are_kept_and_delete_still_works(world):
    message = f"Invalid input for user_data. Value: {'x' * 100_000} is too long."
    world.cloud.fail("POST /compute/servers$", lambda: (400, {"badRequest": {"message": message}}))

    stack = world.create(SERVER)

    assert stack.reason.startswith("vm: Invalid input for user_data.")
    assert stack.reason.endswith("is too long.")
    assert max(len(event.reason) for event in stack.events()) <= 1000
    stack.delete()
    world.settle()
    assert stack.status == "DELETE_COMPLETE"


def at(url, **more):
    return {"auth": written()["auth"] | {"auth_url": url}, **more}


def test_a_cloud_that_never_answers_is_given_up_on(settings):
    settings.HEARTH_CALL_TIMEOUT = 0.1
    with socket.create_server(("127.0.0.1", 0)) as silent:
        entry = entry_from(at(f"http://127.0.0.1:{silent.getsockname()[1]}"))

        with pytest.raises(BadEntry, match=r"Could not reach .* timed out"):
            clouds.connect("real", entry, None)
        with pytest.raises(TemporaryError, match="timed out"):
            SdkConnection(entry, 0.1, {}).request("compute", "GET", "/servers")


@pytest.fixture
def private_https(tmp_path):
    """The address of a server that answers 501 to all, and its key and certificate."""
    context, pem = self_signed(tmp_path)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_error(501)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"https://127.0.0.1:{server.server_port}", pem
        server.shutdown()


def test_a_private_authority_is_trusted_from_its_stored_content(private_https):
    url, pem = private_https
    with pytest.raises(BadEntry, match=r"self.signed certificate"):
        clouds.connect("real", entry_from(at(url)), None)

    entry = entry_from(at(url), pem)

    assert "PRIVATE" not in entry["ca"]
    with pytest.raises(BadEntry, match="answered 501"):
        clouds.connect("real", entry, None)
    with pytest.raises(TemporaryError, match="501"):
        SdkConnection(entry, 5, {}).request("compute", "GET", "/servers")


def test_an_entry_of_the_same_name_for_another_tenant_moves_nothing(add):
    add(clouds_yaml(it=written()), "it")
    tenant = Project.objects.get(name="it").id_in_cloud

    refused = add(clouds_yaml(it=written(project="lab")), "it")

    assert (refused.exit_code, Project.objects.get(name="it").id_in_cloud) == (1, tenant)
    assert (
        "on the tenant 'Default/lab'"
        in add(clouds_yaml(it=written(project="lab")), "it", "--project", "new").output
    )
