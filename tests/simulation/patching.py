"""Patches for the product, including removals of safeguards to prove that the checks can fail."""

from orchestrator.engine.apply.objects.driver import Driver
from orchestrator.engine.apply.objects.inspection import record_scan
from orchestrator.engine.coroutines import loop
from orchestrator.engine.state.store import Store
from orchestrator.models import Command, Control
from tests.support.rows import select
from tests.support.sabotage import (
    patch_everywhere,
    remove_guard,
    see_changes_everywhere,
    shed_the_best_members,
)


def peek_before_reading_the_inbox(monkeypatch):
    """Check for commands with raw SQL first.

    Usually there are none, and asking the ORM takes a tenth of a seed's time.
    """
    commands = Store.commands

    def if_any(store, after):
        is_any = select(Command, "id", "id > %s AND progress != 'done'", after)
        return commands(store, after) if is_any else []

    monkeypatch.setattr(Store, "commands", if_any)


def _remove_fence(monkeypatch):
    monkeypatch.setattr(Store, "_fenced", lambda store: Control.locked(store.root.id))


def _remove_token_lookup(monkeypatch):
    async def assume_nothing_was_made(driver, row):
        row.sent_at = None

    monkeypatch.setattr(Driver, "find_by_token", assume_nothing_was_made)


def _remove_wait_for_siblings(monkeypatch):
    async def until_one_fails(promises):
        for promise in promises:
            if not await promise:
                return False
        return True

    patch_everywhere(monkeypatch, loop.all_succeed, until_one_fails)


def _remove_fresh_read(monkeypatch):
    async def trust_the_record(op, group):
        pass

    patch_everywhere(monkeypatch, record_scan, trust_the_record)


def _without_the_guard(fault):
    def remove_both(monkeypatch):
        remove_guard(monkeypatch)
        fault(monkeypatch)

    return remove_both


REMOVALS = {
    "comparison": _without_the_guard(see_changes_everywhere),
    "removal-order": _without_the_guard(shed_the_best_members),
    "fresh-read": _remove_fresh_read,
    "fence": _remove_fence,
    "token-lookup": _remove_token_lookup,
    "wait-for-siblings": _remove_wait_for_siblings,
}
