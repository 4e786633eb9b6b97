"""What an https HEARTH_PUBLIC_URL turns on."""

import os
import runpy
import subprocess
import sys
from pathlib import Path

from django.test import Client

from ..support.identity import PASSWORD, add_user

PUBLIC = "https://hearth.test"
MANAGE = Path(__file__).parents[2] / "manage.py"


def security_settings():
    found = runpy.run_path(str(MANAGE.with_name("dashboard") / "site" / "security.py"))
    return {name: it for name, it in found.items() if name.isupper()}


def manage(data, *arguments):
    given = {"HEARTH_DATA_DIR": str(data), "HEARTH_PUBLIC_URL": PUBLIC}
    given["DJANGO_SETTINGS_MODULE"] = "dashboard.site.settings"
    command = [sys.executable, MANAGE, *arguments]
    done = subprocess.run(command, env=os.environ | given, capture_output=True, text=True)
    return done.stdout + done.stderr


def test_djangos_deployment_checks_find_nothing(tmp_path):
    said = manage(tmp_path, "check", "--deploy")

    assert said == "System check identified no issues (0 silenced).\n"


def test_no_request_searches_the_disk_for_a_static_file(tmp_path):
    probe = "from whitenoise.middleware import WhiteNoiseMiddleware as M; print(M().autorefresh)"

    assert manage(tmp_path, "shell", "--no-imports", "-c", probe) == "False\n"


def test_people_are_kept_to_https_and_health_checks_are_not(world, settings, monkeypatch):
    monkeypatch.setenv("HEARTH_PUBLIC_URL", PUBLIC)
    for name, value in security_settings().items():
        setattr(settings, name, value)
    add_user(world.project)
    headers = {"Host": "testserver", "X-Forwarded-Proto": "https", "Origin": "https://testserver"}
    browser = Client(headers=headers, enforce_csrf_checks=True)

    token = browser.get("/accounts/login/").cookies["csrftoken"].value
    fields = {"username": "ada", "password": PASSWORD, "csrfmiddlewaretoken": token}
    answer = browser.post("/accounts/login/", fields)

    assert [answer.cookies[it]["secure"] for it in ("sessionid", "csrftoken")] == [True, True]
    assert "max-age" in answer["Strict-Transport-Security"]
    plain = Client(headers={"X-Forwarded-Proto": "http"})
    assert plain.get("/accounts/login/").url == f"{PUBLIC}/accounts/login/"
    assert plain.get("/healthz").status_code == 200
    assert Client().get("/accounts/login/").status_code == 200  # from a proxy that does not say
