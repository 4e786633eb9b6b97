"""A real Prometheus on loopback, which scrapes the values that a test sets.

Import the `prometheus` fixture into a conftest.py or a test module.
"""

import shutil
import subprocess
from contextlib import contextmanager, suppress

import pytest
import requests
import yaml
from prometheus_client import CollectorRegistry, start_http_server
from prometheus_client.core import Metric

from .programs import need, plain_environment
from .served import PATIENCE, eventually, free_port

_VERSION = "exporter_version"
"""A metric that counts the changes, so that a test can wait until the last one is scraped."""


class Prometheus:
    def __init__(self):
        self.url = f"http://127.0.0.1:{free_port()}"
        self._values, self._version = {}, 0

    def set(self, name, value, **labels):
        """Export a series, and return once queries see it. It may have its own `instance`."""
        self._publish(self._values | {(name, tuple(sorted(labels.items()))): value})

    def remove(self, name, **labels):
        """Stop exporting the series of this name that have these labels."""
        self._publish(
            {
                key: value
                for key, value in self._values.items()
                if key[0] != name or not labels.items() <= set(key[1])
            }
        )

    def query(self, promql):
        """The values that Prometheus itself gives. Empty while it starts."""
        with requests.Session() as session, suppress(requests.ConnectionError):
            session.trust_env = False
            url = f"{self.url}/api/v1/query"
            if answer := session.get(url, params={"query": promql}, timeout=PATIENCE):
                return [float(it["value"][1]) for it in answer.json()["data"]["result"]]
        return []

    def collect(self):
        version = self._version  # read first, so that it is never newer than the values
        metrics = {}
        for (name, labels), value in (self._values | {(_VERSION, ()): version}).items():
            metric = metrics.setdefault(name, Metric(name, "", "gauge"))
            metric.add_sample(name, dict(labels), value)
        return metrics.values()

    def _publish(self, values):
        self._values = values
        self._version += 1
        eventually(lambda: self.query(_VERSION) == [self._version])


@contextmanager
def running_prometheus(folder):
    program = need(shutil.which("prometheus"), "Prometheus: sudo apt-get install prometheus")
    server, registry = Prometheus(), CollectorRegistry()
    registry.register(server)
    exporter, _ = start_http_server(0, "127.0.0.1", registry)
    targets = [{"targets": [f"127.0.0.1:{exporter.server_port}"]}]
    config = {
        "global": {"scrape_interval": "1s"},
        "scrape_configs": [{"job_name": "test", "honor_labels": True, "static_configs": targets}],
    }
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    command = [
        program,
        "--config.file=prometheus.yml",
        "--storage.tsdb.path=samples",
        f"--web.listen-address={server.url.removeprefix('http://')}",
        "--log.level=error",
    ]

    def is_ready():
        assert process.poll() is None
        return server.query("vector(1)")

    with exporter, subprocess.Popen(command, cwd=folder, env=plain_environment()) as process:
        try:
            eventually(is_ready)
            yield server
        finally:
            process.terminate()
            exporter.shutdown()


@pytest.fixture(scope="session")
def prometheus(tmp_path_factory):
    """One server for all tests, since its first scrape takes 5 s. Give each test its own metric."""
    with running_prometheus(tmp_path_factory.mktemp("prometheus")) as server:
        yield server
