"""Metric sources against a real Prometheus, and the operator's commands that store them."""

import subprocess

import pytest
from django.utils import timezone

from orchestrator.autoscaling.sources import NoData, open_source, single_value
from orchestrator.commands.metric_sources import store
from orchestrator.models import Project
from tests.support.served import HEARTH, PATIENCE, Served, User, free_port


@pytest.fixture
def query(db, prometheus):
    store(project := Project.objects.create(name="demo"), "prom", f"{prometheus.url}/graph")
    return lambda promql: open_source(project.id, "prom").query(None, promql, timezone.now())


def test_a_query_follows_what_prometheus_scrapes(prometheus, query):
    prometheus.set("jobs_waiting", 30, instance="a")
    prometheus.set("jobs_waiting", 12.5, instance="b")

    assert {it.labels["instance"]: it.value for it in query("jobs_waiting")} == {"a": 30, "b": 12.5}
    assert single_value(query("sum(jobs_waiting) + 1")) == 43.5
    assert single_value(query("scalar(max(jobs_waiting))")) == 30
    with pytest.raises(NoData, match=r"gives several series.*sum\(\)"):
        single_value(query("jobs_waiting"))

    prometheus.remove("jobs_waiting")
    with pytest.raises(NoData, match="matches no series"):
        single_value(query("sum(jobs_waiting)"))


def test_an_unusable_query_is_explained_and_not_quoted(query):
    for promql, told in {
        "0/0": "gives NaN",
        "1/0": "gives infinity",
        "vector(-3)": "gives less than 0",
        "sesame[5m]": "range of samples",
        '"sesame"': "a string",
        "sum(up) sesame": "line 1, column 9",
        'label_replace(vector(1), "a", "", "b", "(sesame")': "refused the query",
    }.items():
        with pytest.raises(NoData, match=told) as failure:
            single_value(query(promql))
        assert "sesame" not in str(failure.value)


def test_an_operator_stores_sources_before_and_while_hearth_runs(prometheus, tmp_path):
    def hearth(*words, **options):
        options |= {"env": server.environment, "timeout": PATIENCE}
        return subprocess.run([HEARTH, *words], capture_output=True, text=True, **options)

    server = Served(tmp_path)
    added = hearth("metrics", "add", "prom", prometheus.url.replace("//", "//ada:sesame@"))
    assert (added.returncode, added.stderr) == (0, "")
    assert added.stdout == "Stored the metric source 'prom' of the project 'demo'.\n"

    # The source survives a new key, and a restore into another directory.
    assert hearth("rotate-key").returncode == 0
    assert hearth("backup", tmp_path / "backup.zip").returncode == 0
    server.environment["HEARTH_DATA_DIR"] = str(tmp_path / "restored")
    assert hearth("restore", tmp_path / "backup.zip").returncode == 0

    server.start()
    try:
        closed = f"http://127.0.0.1:{free_port()}"
        down = hearth("metrics", "add", "down", closed, "--token-file", "-", input="sesame\n")
        assert (down.returncode, "Warning: " in down.stderr) == (0, True)
        user = User(server)
        assert "answers queries" in user.post(f"{user.project}metrics/prom/test/").text
        assert "connection refused" in user.post(f"{user.project}metrics/down/test/").text
    finally:
        server.stop()

    assert [it.split() for it in hearth("metrics", "list").stdout.splitlines()[1:]] == [
        ["demo", "down", closed, "Bearer"],
        ["demo", "prom", prometheus.url, "Basic"],
    ]
