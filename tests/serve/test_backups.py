import re
import shutil
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count, takewhile
from pathlib import Path
from threading import Event
from zipfile import ZipFile

import pytest
from click.testing import CliRunner

from dashboard.cli import hearth
from dashboard.processes.embedded.backups import DATABASES, LABEL
from tests.support.served import eventually


def run(directory, *words, **variables):
    variables = {"HEARTH_DATA_DIR": str(directory), "HEARTH_DATABASE_URL": None, **variables}
    variables.setdefault("HEARTH_SECRET_KEY", None)
    return CliRunner().invoke(hearth, list(map(str, words)), env=variables, catch_exceptions=False)


def refusal(directory, *words, **variables):
    before = contents(directory)
    result = run(directory, *words, **variables)
    assert (result.exit_code, contents(directory)) == (1, before)
    (line,) = result.output.splitlines()
    return line


def contents(directory):
    return {it.name: it.is_file() and it.read_bytes() for it in Path(directory).glob("*")}


@pytest.fixture
def data(first_started, tmp_path):
    return shutil.copytree(first_started, tmp_path / "stopped")


@pytest.fixture
def backup(data, tmp_path):
    file = tmp_path / "backup.zip"
    assert run(data, "backup", file).exit_code == 0
    return file


def test_the_data_is_private_and_a_backup_says_if_it_lacks_the_key(data, tmp_path):
    assert {stat.S_IMODE((data / it).stat().st_mode) for it in DATABASES} == {0o600}
    assert "Keep that too" not in run(data, "backup", tmp_path / "whole.zip").output
    with_a_key = run(data, "backup", tmp_path / "b.zip", HEARTH_SECRET_KEY="x" * 50)
    assert "Keep that too" in with_a_key.output


def test_a_stack_that_was_being_created_finishes_after_a_restore(served, user, tmp_path):
    data, file = Path(served.environment["HEARTH_DATA_DIR"]), tmp_path / "backup.zip"
    user.servers()  # the first look makes the project's sandbox
    with closing(sqlite3.connect(data / "sandbox.sqlite3", timeout=30)) as sandbox, sandbox:
        sandbox.execute("UPDATE sandbox_tenant SET build_seconds = 8")
    page = user.run_example("web_tier")
    eventually(lambda: "BUILD" in user.servers())

    assert run(data, "backup", file).exit_code == 0

    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert "Stop it first" in run(data, "restore", file, "--replace").output
    (request_id,) = re.findall(r"request=(\S+) stack=\S+ Command 1 \(create\) acc", served.output)
    served.stop()
    served.environment["HEARTH_DATA_DIR"] = str(elsewhere := tmp_path / "elsewhere")
    assert run(elsewhere, "restore", file).exit_code == 0
    with closing(sqlite3.connect(elsewhere / "hearth.sqlite3")) as restored:
        assert restored.execute("SELECT progress FROM orchestrator_command").fetchall() == [
            ("running",)
        ]
    served.start()
    assert user.settled(page)["stack"]["state"] == "COMPLETE"  # with the session from before
    assert user.servers() == ["ACTIVE"] * 3
    assert "/signal" in user.post(f"{page}reveal/", output="scale_out_url").json()["value"]
    ended = f"request={request_id} stack={page.split('/')[2]}: Command 1 (create) ended"
    eventually(lambda: ended in served.output)


def test_both_databases_are_copied_as_they_were_at_one_instant(data, tmp_path):
    def version(directory, name, new=None):
        with closing(sqlite3.connect(directory / name, timeout=30)) as database:
            database.execute("PRAGMA synchronous=OFF")
            return database.execute(f"PRAGMA user_version{f'={new}' if new else ''}").fetchone()

    def write_to_each_in_turn():
        for number in takewhile(lambda _: not done.wait(0.001), count(1)):
            for name in DATABASES:
                version(data, name, number)

    done, file, restored = Event(), tmp_path / "backup.zip", tmp_path / "restored"
    with ThreadPoolExecutor() as threads:
        writer = threads.submit(write_to_each_in_turn)
        try:
            eventually(lambda: version(data, DATABASES[1]) > (0,))
            assert run(data, "backup", file).exit_code == 0
        finally:
            done.set()
        writer.result()

    assert run(restored, "restore", file).exit_code == 0
    (first,), (second,) = (version(restored, name) for name in DATABASES)
    assert first - second in (0, 1)


def test_nothing_is_overwritten_by_accident(data, backup):
    (data / "secret_key").write_text("a newer key")
    (data / "hearth.sqlite3-wal").write_text("of the newer database")

    assert "Name a new file" in run(data, "backup", backup).output
    assert "--replace" in refusal(data, "restore", backup)
    assert run(data, "restore", backup, "--replace").exit_code == 0

    (aside,) = data.glob("replaced-*")
    assert (aside / "secret_key").read_text() == "a newer key"
    assert not (data / "hearth.sqlite3-wal").exists()
    with ZipFile(backup) as archive:
        assert {name: archive.read(name) for name in archive.namelist()}.items() <= contents(
            data
        ).items()


def test_a_bad_file_is_refused_and_the_data_stays_as_it_was(data, backup, tmp_path):
    def repacked(label=LABEL, **changes):
        with ZipFile(backup) as old, ZipFile(bad, "w") as new:
            new.comment = label
            for name in old.namelist():
                if (content := changes.get(name.partition(".")[0], old.read(name))) is not None:
                    new.writestr(name, content)
        return bad.read_bytes()

    bad, whole = tmp_path / "bad.zip", backup.read_bytes()
    with closing(sqlite3.connect(data / "hearth.sqlite3")) as database, database:
        database.execute("UPDATE django_migrations SET name = '9999' WHERE app = 'dashboard'")
    newer = (data / "hearth.sqlite3").read_bytes()
    cases = [
        *(
            (it, "damaged")
            for it in (b"", b"text", whole[:-40], whole[:900] + b"???" + whole[903:])
        ),
        (repacked(label=b""), "is not from `hearth backup`"),
        (repacked(sandbox=None), "damaged"),
        (repacked(hearth=b""), "damaged"),
        (repacked(hearth=newer[: len(newer) // 2]), "damaged"),
        (repacked(secret_key=None), "holds no secret key"),
        (repacked(hearth=newer), "newer Hearth"),
    ]

    for content, cause in cases:
        bad.write_bytes(content)
        assert cause in refusal(data, "restore", bad, "--replace")


def test_a_restore_that_was_cut_short_must_be_repeated(data, backup, tmp_path, monkeypatch):
    def rename(path, target):
        if path.name == "sandbox.sqlite3":
            raise KeyboardInterrupt
        return path.replace(target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "rename", rename)
        assert run(data, "restore", backup, "--replace").exit_code == 1

    assert "cut short" in refusal(data, "backup", tmp_path / "second.zip")
    assert run(data, "restore", backup, "--replace").exit_code == 0
    assert run(data, "backup", tmp_path / "second.zip").exit_code == 0


def test_data_that_is_elsewhere_is_not_taken_for_empty(data, backup, tmp_path):
    postgres, file = {"HEARTH_DATABASE_URL": "postgresql:///hearth"}, tmp_path / "new.zip"

    assert "Check HEARTH_DATA_DIR" in refusal(tmp_path / "typo", "backup", file)
    assert "pg_dump" in refusal(data, "backup", file, **postgres)
    assert "pg_restore" in refusal(data, "restore", backup, **postgres)
    assert not file.exists()
