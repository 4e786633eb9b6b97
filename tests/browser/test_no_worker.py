import sqlite3
from contextlib import closing
from pathlib import Path

from playwright.sync_api import expect

from tests.support.served import eventually


def test_an_open_page_says_when_no_worker_is_alive_and_when_one_is_back(page, served):
    def is_told_after_a_long_silence():
        path = Path(served.environment["HEARTH_DATA_DIR"], "hearth.sqlite3")
        with closing(sqlite3.connect(path, timeout=30)) as database, database:
            database.execute("UPDATE orchestrator_worker SET seen_at = '2020-01-01 00:00:00'")
        return notice.is_visible()

    notice = page.get_by_text("No worker is running.")
    expect(notice).to_be_hidden()

    eventually(is_told_after_a_long_silence)
    (worker,) = served.children
    worker.kill()  # the next one reports at once

    expect(notice).to_be_hidden()
