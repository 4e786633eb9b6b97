"""How the HEARTH_* environment variables are read."""

import re
import subprocess
import sys
import traceback
from pathlib import Path

import pytest
from django.core.exceptions import ImproperlyConfigured

from dashboard.site.environment import Environment, read_environment

ROOT = Path(__file__).parents[3]
BAD_VALUES = {
    "HEARTH_LOG_LEVEL": ["hunter2"],
    "HEARTH_METRICS_TOKEN": ["hunter2"],
    "HEARTH_SECRET_KEY": ["hunter2", "hunter2".center(60)],
    "HEARTH_NEW_SECRET_KEY": ["hunter2"],
    "HEARTH_REDIS_URL": ["redis://:hunter2", "redis://:hunter2@host/first", "amqp://hunter2"],
    "HEARTH_CALL_TIMEOUT": ["20s", "0", "nan"],
    "HEARTH_LOOK_SECONDS": ["-1", "1.5"],
    "HEARTH_KEEP_EVENTS_DAYS": ["0", "1w", "9" * 30],
    "HEARTH_PROXIES": ["nginx", "-1"],
    "HEARTH_PUBLIC_URL": ["hearth.test", "https:/x", "https://x:port"],
}


@pytest.mark.parametrize(
    ("variable", "value"), [(name, it) for name, values in BAD_VALUES.items() for it in values]
)
def test_a_bad_value_gets_one_line_that_names_the_variable_and_no_secret(
    monkeypatch, variable, value
):
    monkeypatch.setenv(variable, value)

    with pytest.raises(ImproperlyConfigured, match=rf"\A.*{variable} .+\Z") as refusal:
        read_environment()

    assert "hunter2" not in "".join(traceback.format_exception(refusal.value))


def test_an_empty_variable_has_its_default_but_an_empty_list_is_empty(monkeypatch):
    for field in Environment.model_fields.values():
        monkeypatch.setenv(field.alias, "")

    found = read_environment()

    assert (found.call_timeout, found.log_level, found.keep_drafts_days) == (20, "INFO", 7)
    assert found.hidden_tags == found.delegated_roles == []


def test_values_are_read_as_operators_write_them(monkeypatch):
    monkeypatch.setenv("HEARTH_ALLOWED_HOSTS", "a.test, [::2]")
    monkeypatch.setenv("HEARTH_LOG_LEVEL", "debug")
    monkeypatch.setenv("HEARTH_PUBLIC_URL", "https://hearth.test/")
    monkeypatch.setenv("HEARTH_SECRET_KEY", "k" * 50 + "\n")

    found = read_environment()

    assert found.allowed_hosts == ["a.test", "[::2]"]
    assert (found.log_level, found.public_url) == ("DEBUG", "https://hearth.test")
    assert found.secret_key == "k" * 50
    assert found.secret_key not in repr(found)


def test_the_manual_names_every_variable():
    manual = "".join(page.read_text() for page in ROOT.glob("docs/*.md"))

    variables = {field.alias for field in Environment.model_fields.values()}

    assert variables <= set(re.findall(r"HEARTH_\w+", manual))


def test_validate_does_not_wait_for_pydantic_to_load(tmp_path):
    (template := tmp_path / "a.yaml").write_text("heat_template_version: 2021-04-16")
    program = "from dashboard.cli import hearth; hearth()"
    command = [sys.executable, "-X", "importtime", "-c", program, "validate", template]

    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr

    assert "orchestrator.language" in imported
    assert "pydantic" not in imported
