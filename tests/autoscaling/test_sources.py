"""How sources are stored and called, and what a user is told when one misbehaves.

tests/clients/test_prometheus.py has the same against a real Prometheus.
"""

import time
from base64 import b64decode
from datetime import timedelta
from itertools import repeat

import pytest

from orchestrator.autoscaling import sources
from orchestrator.autoscaling.sources import NoData, Series, open_source, single_value
from orchestrator.commands.metric_sources import BadSource, store
from orchestrator.models import Project
from orchestrator.resources.queries import CLOUD_SOURCE
from orchestrator.sandbox.services import SERVICES
from tests.support.http_stub import answering, self_signed, vector
from tests.support.served import free_port


@pytest.fixture
def ask(world):
    def ask(url, **options):
        store(world.project, "prom", url, **options)
        return open_source(world.project.id, "prom").query(world.api, "secret_load", world.time)

    return ask


def test_credentials_go_only_to_the_stored_address_on_one_connection(world, ask, monkeypatch):
    with answering(lambda _: (200, vector("7.5", world.time))) as stub:
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{free_port()}")
        monkeypatch.setenv("no_proxy", "")
        with_password = stub.url.replace("//", "//ada:p%2Fé@ss@")

        assert ask(f" {with_password}/prom/api/v1/query/ ") == [Series({}, 7.5)]
        assert ask(f"{stub.url}/prom", token="t0ken\n") == [Series({}, 7.5)]

    first, second = stub.requests
    assert first.path.startswith("/prom/api/v1/query?query=secret_load")
    assert b64decode(first.headers["Authorization"].split()[1]).decode() == "ada:p/é@ss"
    assert (second.headers["Authorization"], second.of) == ("Bearer t0ken", first.of)


def test_a_private_ca_is_trusted_only_once_it_is_stored(world, ask, tmp_path):
    context, pem = self_signed(tmp_path)
    with answering(lambda _: (200, vector(at=world.time)), context) as stub:
        with pytest.raises(NoData, match="certificate that Hearth cannot verify"):
            ask(stub.url)
        assert single_value(ask(stub.url, ca=pem)) == 1


def dripping():
    while True:
        time.sleep(0.01)
        yield b" "


@pytest.mark.parametrize(
    ("respond", "told"),
    [
        (lambda now: (200, vector(at=now - timedelta(seconds=121))), "more than 2 minutes old"),
        (lambda now: (200, vector("many", now)), "did not answer as Prometheus does"),
        (lambda now: (200, {"data": {"resultType": "vector", "result": [{}]}}), "as Prometheus"),
        (lambda now: (200, [1]), "as Prometheus"),
        (lambda now: (200, iter([b"<html>"])), "as Prometheus"),
        (lambda now: (404, {}), "as Prometheus"),
        (lambda now: (302, {}, {"Location": "/login"}), "redirect"),
        (lambda now: (401, {}), "refused Hearth's credentials"),
        (lambda now: (422, {"error": "bad secret_load"}), "refused the query"),
        (lambda now: (503, {}), "failing or overloaded"),
        (lambda now: (200, repeat(b" " * 2**20)), "more than 4 MiB"),
    ],
)
def test_a_bad_answer_is_explained_without_the_address_or_the_query(world, ask, respond, told):
    with (
        answering(lambda _: respond(world.time)) as stub,
        pytest.raises(NoData, match=told) as failure,
    ):
        ask(stub.url)

    assert len(stub.requests) == 1
    assert [it for it in ("127.0.0.1", "secret_load") if it in str(failure.value)] == []


def test_a_source_that_drips_or_is_down_gives_no_data(ask, monkeypatch):
    monkeypatch.setattr(sources, "SECONDS", 0.2)
    with answering(lambda _: (200, dripping())) as stub, pytest.raises(NoData, match="within"):
        ask(stub.url)
    with pytest.raises(NoData, match=r"'prom' could not be reached: connection refused\.$"):
        ask(f"http://127.0.0.1:{free_port()}")


def test_a_project_reaches_only_its_own_sources_and_never_an_address(world):
    url = f"http://ada:sesame@127.0.0.1:{free_port()}"
    store(Project.objects.create(name="other"), "theirs", url)

    with pytest.raises(NoData, match="no metric source 'theirs'"):
        open_source(world.project.id, "theirs")
    for name in (url, "a\0b"):
        with pytest.raises(NoData, match="no metric source of that name"):
            open_source(world.project.id, name)


def test_the_clouds_service_may_be_missing_or_failing(world, monkeypatch):
    def query():
        return open_source(world.project.id, CLOUD_SOURCE).query(
            world.api, "sandbox_connections", world.time
        )

    with monkeypatch.context() as patch:
        patch.delitem(SERVICES, CLOUD_SOURCE)
        with pytest.raises(NoData, match="catalog has no metric-storage service"):
            query()
    for effect, told in ((503, "failing"), (403, "refused"), (world.cloud.time_out, "reached")):
        world.cloud.fail("/query", effect)
        with pytest.raises(NoData, match=told):
            query()

    assert single_value(query()) == 0


@pytest.mark.parametrize(
    ("field", "given"),
    [
        *(("name", it) for it in (CLOUD_SOURCE, "", "..", "a/b", "a" * 65)),
        ("url", "127.0.0.1:9090"),
        ("url", "ftp://127.0.0.1"),
        ("url", "http://"),
        ("url", "http://127.0.0.1:sesame"),
        ("url", "http://127.0.0.1/?token=sesame"),
        ("url", "http://127.0.0.1:12/sesame@127.0.0.1"),
        ("url", "http://127.0.0.1/\udcff"),
        ("token", "Bearer sesame"),
        ("ca", "sesame"),
    ],
)
def test_bad_input_is_refused_and_not_quoted(world, field, given):
    with pytest.raises(BadSource) as refusal:
        store(world.project, **{"name": "prom", "url": "https://127.0.0.1", field: given})

    assert (refusal.value.field, "sesame" in str(refusal.value)) == (field, False)
    assert not world.project.metric_sources.exists()
