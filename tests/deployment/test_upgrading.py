"""An upgrade of a busy cluster, and a restore of its backup, by the manual's steps."""

import os
import sys

import psycopg
import pytest

from tests.support.cluster import Cluster
from tests.support.programs import need, run
from tests.support.remote import SERVERS, Remote
from tests.support.served import eventually
from tests.support.servers import Postgres, Redis

from .manual import CHECKOUT, code_block

EARLIER = "26e6b18ef41c71fc696606420ab144158acbe14d"
ROLLING = """
heat_template_version: 2021-04-16
parameters:
  release: {type: string, default: old}
resources:
  group:
    type: OS::Heat::AutoScalingGroup
    properties:
      min_size: 2
      max_size: 3
      rolling_updates: {min_in_service: 1, max_batch_size: 1}
      resource:
        type: OS::Nova::Server
        properties: {image: cirros, flavor: m1.tiny, user_data: {get_param: release}}
"""
ON_RECORD = """
    SELECT physical_id FROM orchestrator_resource
    WHERE type_name = 'OS::Nova::Server' AND deleted_at IS NULL
"""


@pytest.fixture
def cluster(tmp_path):
    with Postgres() as postgres, Redis() as redis, Cluster(tmp_path, postgres, redis) as cluster:
        yield cluster


@pytest.fixture
def earlier_version(tmp_path):
    """A folder to put on PYTHONPATH. This version's libraries serve it too."""
    has_commit = os.system(f"git -C '{CHECKOUT}' cat-file -e {EARLIER}") == 0
    need(has_commit, "the project's history: git fetch --unshallow")
    run("git", "archive", f"--output={tmp_path}/earlier.tar", EARLIER, folder=CHECKOUT)
    install = (
        "-m pip install --no-deps --no-build-isolation --no-index --no-compile --target earlier"
    )
    run(sys.executable, *install.split(), "./earlier.tar", folder=tmp_path)
    return str(tmp_path / "earlier")


def shell(cluster, commands, folder):
    path = f"{cluster.postgres.programs}:{os.environ['PATH']}"
    run("sh", "-ec", commands, folder=folder, PATH=path, HEARTH_DATABASE_URL=cluster.postgres.url)


def build_servers_in(cluster, seconds):
    """Set how long the sandbox takes to build a server, those that it is building included."""
    cluster.postgres.ask(f"UPDATE sandbox.sandbox_tenant SET build_seconds = {seconds} RETURNING 1")
    due = f"due_at = now() + interval '{seconds} s' WHERE due_at IS NOT NULL"
    cluster.postgres.ask(f"UPDATE sandbox.sandbox_server SET {due} RETURNING 1")


def on_record(cluster):
    return {server for (server,) in cluster.postgres.ask(ON_RECORD)}


def test_stacks_that_are_creating_rolling_and_scaling_finish_after_an_upgrade(
    cluster, earlier_version, tmp_path
):
    cluster.settings["PYTHONPATH"] = earlier_version
    cluster.start(webs=1, workers=1)
    assert not cluster.postgres.ask("SELECT 1 FROM django_migrations WHERE name LIKE '0011_rev%'")
    api = Remote(cluster.webs[0].url)
    api.servers()  # the project's cloud is set up on first use
    build_servers_in(cluster, 0)
    rolling, scaling = api.start("rolling", ROLLING), api.start("scaling", SERVERS)
    api.settled()
    before, webhook = api.servers(), api.output(scaling, "alarm_url").removeprefix(api.url)

    build_servers_in(cluster, 3600)
    api.start("creating", SERVERS, size=3)
    api.ask("PATCH", rolling, {"parameters": {"release": "new"}})
    api.ask("POST", webhook)
    eventually(lambda: list(api.servers().values()).count("BUILD") == 3 + 1 + 1)
    building = api.servers().keys() - before.keys()
    shell(cluster, code_block("operating.md", "pg_dump"), tmp_path)
    cluster.stop()
    assert [process.process.returncode for process in cluster.processes] == [0, 0]

    build_servers_in(cluster, 0)
    for process in cluster.processes:
        process.environment["PYTHONPATH"] = str(CHECKOUT)
    cluster.run_all()
    cluster.finish_commands()

    assert api.settled() == {  # with the token of the earlier version
        "creating": "CREATE_COMPLETE",
        "rolling": "UPDATE_COMPLETE",
        "scaling": "CREATE_COMPLETE",
    }
    servers = api.servers()
    assert servers == dict.fromkeys(on_record(cluster), "ACTIVE")
    assert (len(servers), len(servers.keys() & before.keys())) == (3 + 2 + 2, 1)
    assert building <= servers.keys()
    api.ask("POST", webhook)
    eventually(lambda: api.output(scaling, "size") == 3)


def test_a_restore_finds_what_was_deleted_since_and_leaves_alone_what_was_made(cluster, tmp_path):
    server, postgres = cluster.new_process(), cluster.postgres
    server.start()
    api = Remote(server.url)
    api.servers()
    build_servers_in(cluster, 0)
    grown, shrunk = api.start("grown", SERVERS), api.start("shrunk", SERVERS, size=2)
    api.settled()
    before = api.servers()
    shell(cluster, code_block("operating.md", "pg_dump"), tmp_path)

    api.resize(grown, 2)
    api.resize(shrunk, 1)
    api.start("later", SERVERS)
    api.settled()
    made_since = api.servers().keys() - before.keys()
    server.stop()

    shell(cluster, 'pg_dump --schema=sandbox --file=cloud.sql "$HEARTH_DATABASE_URL"', tmp_path)
    with psycopg.connect(postgres.url, autocommit=True) as connection:
        connection.execute("CREATE DATABASE restored")
    postgres.url = postgres.url.removesuffix("postgres") + "restored"
    shell(cluster, code_block("operating.md", "pg_restore"), tmp_path)
    # A real cloud does not go back in time with the database, so the sandbox must not either.
    keep_cloud = "psql -v ON_ERROR_STOP=1 -c 'DROP SCHEMA sandbox CASCADE' -f cloud.sql"
    shell(cluster, f'{keep_cloud} "$HEARTH_DATABASE_URL"', tmp_path)
    server.environment["HEARTH_DATABASE_URL"] = postgres.url
    server.start()

    for stack in (grown, shrunk):
        api.ask("POST", f"{stack}/actions", {"check": None})
    assert api.settled() == {"grown": "CHECK_COMPLETE", "shrunk": "CHECK_FAILED"}
    api.resize(shrunk, 2)
    assert api.settled()["shrunk"] == "UPDATE_COMPLETE"
    assert len(on_record(cluster)) == 1 + 2
    assert api.servers().keys() == on_record(cluster) | made_since

    for stack in (grown, shrunk):
        api.ask("DELETE", stack)
    cluster.finish_commands()
    assert api.servers().keys() == made_since
    assert len(made_since) == 2
