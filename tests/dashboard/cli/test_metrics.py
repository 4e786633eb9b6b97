import pytest
from click.testing import CliRunner

from dashboard.cli import hearth
from dashboard.processes import databases
from orchestrator.models import MetricSource, Project
from tests.support.http_stub import answering, vector


@pytest.fixture
def metrics(world, monkeypatch):
    monkeypatch.setattr(databases, "prepare", lambda: None)  # the test's database is ready
    return lambda *words: CliRunner().invoke(hearth, ["metrics", *words], catch_exceptions=False)


def test_the_project_must_be_named_once_there_are_several(metrics):
    with answering(lambda _: (200, vector())) as stub:
        assert "Stored" in metrics("add", "prom", stub.url).output
        lab = Project.objects.create(name="lab")

        assert "Set --project to one of: demo, lab." in metrics("add", "prom", stub.url).output
        assert "no project 'x'" in metrics("add", "prom", stub.url, "--project", "x").output
        assert "Stored" in metrics("add", "prom", stub.url, "--project", lab.id).output
        assert "Replaced" in metrics("add", "prom", stub.url, "--project", "lab").output

    assert "demo" not in metrics("list", "--project", "lab").output
    assert "only: prom" in metrics("remove", "porm", "--project", "demo").output
    assert metrics("remove", "prom", "--project", "demo").exit_code == 0
    assert MetricSource.objects.get().project == lab
