"""Signing in as `openstack` does, against a stub on loopback."""

import os

import click
import pytest
import yaml
from click.testing import CliRunner

from dashboard.cli.remote import signs_in
from tests.support.http_stub import answering, self_signed
from tests.support.served import free_port


@click.command()
@signs_in
def show(client):
    click.echo(client.get("stacks", limit=1))


@pytest.fixture(autouse=True)
def no_own_cloud(monkeypatch, tmp_path):
    for name in os.environ:
        if name.startswith("OS_") or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    (tmp_path / "clouds.yaml").write_text("clouds: {}")
    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(tmp_path / "clouds.yaml"))


def hearth_that(answers, sign_in=None, **options):
    def respond(request):
        if "/auth/tokens" not in request.path:
            return answers
        endpoint = {"interface": "public", "url": f"http://{request.headers['Host']}/v1/p"}
        catalog = [{"type": "orchestration", "endpoints": [endpoint]}]
        token = {"methods": [], "expires_at": "2999-01-01T00:00:00Z", "catalog": catalog}
        return sign_in or (201, {"token": token}, {"X-Subject-Token": "t"})

    return answering(respond, **options)


def run(url):
    settings = {
        "OS_AUTH_TYPE": "v3applicationcredential",
        "OS_AUTH_URL": f"{url}/identity/v3",
        "OS_APPLICATION_CREDENTIAL_ID": "id",
        "OS_APPLICATION_CREDENTIAL_SECRET": "hush",
    }
    return CliRunner().invoke(show, env=settings, catch_exceptions=False)


def error_of(result):
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert "hush" not in result.stderr
    return result.stderr


def test_it_signs_in_with_variables_or_with_an_entry_whose_password_is_in_one(tmp_path):
    with hearth_that((200, {"stacks": []})) as server:
        auth = {"auth_url": f"{server.url}/v3", "user_id": "1", "project_id": "p"}
        entry = {"auth_type": "v3password", "auth": auth}
        (tmp_path / "clouds.yaml").write_text(yaml.dump({"clouds": {"prod": entry}}))
        named = CliRunner().invoke(show, "--os-cloud prod", env={"OS_PASSWORD": "hush"})
        assert named.output == run(server.url).output == "{'stacks': []}\n"
    assert server.requests[-1].path == "/v1/p/stacks?limit=1"
    assert server.requests[-1].headers["X-Auth-Token"] == "t"


@pytest.mark.parametrize(
    ("answer", "sign_in", "expected"),
    [
        ((409, {"error": {"message": "Two\nlines\x1b[2J"}}), None, r"Error: Two lines\x1b[2J"),
        ((503, iter([b"<html>"])), None, "is unavailable (HTTP 503)"),
        ((200, iter([b"<html>"])), None, "does not answer as Hearth does"),
        (None, (401, {"error": {"message": "No."}}, {"Content-Type": "application/json"}), ": No."),
        (None, (201, {"token": {"methods": []}}, {"X-Subject-Token": "t"}), "Check OS_*"),
        (None, (200, []), "Check OS_*"),
    ],
)
def test_a_bad_answer_is_one_line(answer, sign_in, expected):
    with hearth_that(answer, sign_in) as server:
        assert expected in error_of(run(server.url))


def test_a_server_that_is_down_or_not_trusted_is_one_line(tmp_path):
    assert "Cannot reach http://127.0.0.1" in error_of(run(f"http://127.0.0.1:{free_port()}"))
    with hearth_that(None, tls=self_signed(tmp_path)[0]) as server:
        assert "OS_CACERT" in error_of(run(server.url))


def test_missing_or_broken_settings_are_one_line(tmp_path):
    assert "No cloud is named" in error_of(CliRunner().invoke(show))
    assert "prod was not found" in error_of(CliRunner().invoke(show, "--os-cloud prod"))
    assert "auth_url" in error_of(CliRunner().invoke(show, env={"OS_USERNAME": "ada"}))
    (tmp_path / "clouds.yaml").write_text("clouds: {prod: {auth: {password: 'hush}}}")
    assert "clouds.yaml" in error_of(CliRunner().invoke(show, "--os-cloud prod"))
