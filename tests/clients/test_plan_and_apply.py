"""`hearth plan` and `hearth apply` as processes, against a real server."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.support.identity import downloads
from tests.support.programs import plain_environment
from tests.support.served import HEARTH, PATIENCE, User

MANUAL = Path(__file__).parents[2] / "docs" / "ci.md"


@pytest.fixture
def shell(folder):
    def shell(script, clouds="clouds.yaml"):
        settings = {
            "PATH": f"{HEARTH.parent}{os.pathsep}{os.environ['PATH']}",
            "OS_CLIENT_CONFIG_FILE": clouds,
            "OS_CLOUD": "hearth",
            "HEARTH_DATA_DIR": str(folder / "data"),
            "DJANGO_SETTINGS_MODULE": "none",  # so that starting Django fails
        }
        options = {"capture_output": True, "text": True, "timeout": 2 * PATIENCE, "cwd": folder}
        done = subprocess.run(["sh", "-ec", script], env=plain_environment() | settings, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        assert not (folder / "data").exists()
        return done.stdout

    return shell


def test_the_manuals_recipe_updates_a_stack_that_openstack_made(served, folder, openstack, shell):
    on_pull_request, on_merge = (
        it.replace("shop shop.yaml", "recipe examples/web_tier.yaml")
        for it in re.findall(r"(?s)```sh\n(.*?)```", MANUAL.read_text())
    )
    user = User(served)
    made = user.post(f"{user.project}api/", name="pull requests", plan_only="on")
    (folder / "plans.yaml").write_text(downloads(made)[0])
    (folder / "production.yaml").write_text("parameters: {size: 1}")
    openstack("stack create recipe -t examples/web_tier.yaml -e production.yaml")
    openstack.settled("recipe")

    for clouds in ("clouds.yaml", "plans.yaml"):
        shell(on_pull_request, clouds)
        assert "No changes." in (folder / "plan.md").read_text()

    (folder / "production.yaml").write_text("parameters: {size: 2}")
    shell(on_pull_request, "plans.yaml")
    assert "parameter size: 1 → 2" in (folder / "plan.md").read_text()
    assert "The update of recipe is complete" in shell(on_merge)
    assert "no resource to change" in shell(on_merge)
