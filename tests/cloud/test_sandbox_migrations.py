"""A sandbox database of the first release keeps its settings, stubs and attachments."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from tests.serve.test_old_data import unpack

MANAGE = Path(__file__).parents[2] / "manage.py"
AS_AFTER_A_REHEARSAL = """
    UPDATE sandbox_tenant SET is_obliging = TRUE;
    UPDATE sandbox_network SET origin = 'invented' WHERE name = 'public';
    INSERT INTO sandbox_record (tenant_id, uuid, name, kind, fields)
    SELECT id, 'theirs', 'theirs', 'address_scope', '{}' FROM sandbox_tenant;
    INSERT INTO sandbox_record (tenant_id, uuid, name, kind, fields)
    SELECT tenant_id, 'disk', '', 'volume',
        json_object('holders', json_array(json_object('id', 'disk', 'server_id', uuid)))
    FROM sandbox_server ORDER BY id LIMIT 1;
"""
READ = """
from datetime import UTC, datetime
from orchestrator.sandbox import dispatch, models, services
from orchestrator.sandbox.cinder.attachments import held
tenant = models.Tenant.objects.first()
asked = datetime.now(UTC), "GET", "/v2.0/address-scopes/theirs", "", None
_, reply = dispatch.answer(services.SERVICES["network"], tenant.id, *asked)
is_stub = tenant.networks.get(name="public").origin == models.Origin.STUB
print(tenant.is_permissive, is_stub, reply["address_scope"]["name"])
print(held(server := models.Server.objects.first())[server.uuid][0]["id"])
"""


def test_stubs_and_the_permissive_setting_survive(tmp_path):
    unpack(data := tmp_path / "data")
    with closing(sqlite3.connect(data / "sandbox.sqlite3")) as database:
        database.executescript(AS_AFTER_A_REHEARSAL)
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("DJANGO_", "HEARTH_"))}

    def manage(*arguments):
        command, env = [sys.executable, MANAGE, *arguments], inherited | {"HEARTH_DATA_DIR": data}
        return subprocess.check_output(command, env=env, text=True)

    manage("migrate", "sandbox", "--database", "sandbox")

    assert manage("shell", "-v", "0", "-c", READ).split() == ["True", "True", "theirs", "disk"]
