import shutil
import subprocess
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

import requests
import yaml

from tests.support.programs import need, plain_environment
from tests.support.served import PATIENCE, eventually, free_port

ALARM_URL = "outputs: {alarm_url: {value: {get_attr: [grow, alarm_url]}}}\n"


@contextmanager
def alertmanager(folder, webhook):
    """Yields a way to tell it of an alert, as Prometheus does."""
    program = need(
        shutil.which("prometheus-alertmanager") or shutil.which("alertmanager"),
        "Alertmanager: sudo apt-get install prometheus-alertmanager",
    )
    config = {
        "route": {"receiver": "hearth", "group_wait": "0s", "group_interval": "1s"},
        "receivers": [{"name": "hearth", "webhook_configs": [{"url": webhook}]}],
    }
    (folder / "alertmanager.yml").write_text(yaml.safe_dump(config))
    address, session = f"127.0.0.1:{free_port()}", requests.Session()
    session.trust_env = False
    command = [
        program,
        "--config.file=alertmanager.yml",
        "--storage.path=alerts",
        f"--web.listen-address={address}",
        "--cluster.listen-address=",
    ]

    def is_ready():
        assert process.poll() is None
        with suppress(requests.ConnectionError):
            return session.get(f"http://{address}/-/ready", timeout=PATIENCE).ok

    def report(*, starts, ends):
        times = {"startsAt": starts.isoformat(), "endsAt": ends.isoformat()}
        alerts = [{"labels": {"alertname": "HighLoad"}, **times}]
        url = f"http://{address}/api/v2/alerts"
        session.post(url, json=alerts, timeout=PATIENCE).raise_for_status()

    with session, subprocess.Popen(command, cwd=folder, env=plain_environment()) as process:
        try:
            eventually(is_ready)
            yield report
        finally:
            process.terminate()


def test_an_alert_that_fires_and_then_resolves_scales_a_group_once(cloud, folder):
    """The policy has no cooldown and the group has room, so a second signal would show."""

    def signals():
        events = cloud.orchestration.stack_events(stack, "grow", sort_dir="asc")
        return [it.resource_status_reason for it in events if "SIGNAL" in it.resource_status]

    def group():
        return next(it for it in cloud.orchestration.resources(stack) if it.name == "group")

    template = folder / "examples/capacity.yaml"
    template.write_text(template.read_text() + ALARM_URL)
    stack = cloud.create_stack("watched", template_file=str(template), wait=True)
    began = datetime.now(UTC)

    with alertmanager(folder, stack.outputs[0]["output_value"]) as report:
        report(starts=began, ends=began + timedelta(hours=1))
        eventually(lambda: group().status == "UPDATE_COMPLETE")
        report(starts=began, ends=datetime.now(UTC))
        eventually(lambda: len(signals()) > 1)

    assert signals() == ["Applied: from 4 to 6", "Declined: the alarm is not firing"]
    members = cloud.orchestration.resources(group().physical_resource_id)
    assert [it.status for it in members] == ["CREATE_COMPLETE"] * 6
