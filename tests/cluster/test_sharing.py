import json
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from threading import Barrier
from urllib.parse import urlsplit

from tests.support.remote import STRINGS
from tests.support.served import PATIENCE, eventually

LEASED = "SELECT 1 FROM orchestrator_control WHERE lease_until IS NOT NULL"


def wake_ups(cluster):
    """The arguments of the messages that wait in Redis for a worker."""
    messages = map(json.loads, cluster.redis.ask("LRANGE hearth 0 -1"))
    return [message["headers"]["argsrepr"] for message in messages]


def test_a_hundred_signals_at_once_leave_a_hundred_outcomes_and_a_size_that_matches(cluster):
    api, other, together = cluster.api, copy(cluster.api), Barrier(100)
    other.url = cluster.webs[1].url
    stack = api.start("shop", STRINGS)
    api.settled()
    webhook = urlsplit(api.output(stack, "alarm_url")).path

    def signal(client):
        together.wait(PATIENCE)
        client.ask("POST", webhook)

    with ThreadPoolExecutor(100) as pool:
        list(pool.map(signal, [api, other] * 50))
    cluster.finish_commands()

    events = api.ask("GET", f"{stack}/events?resource_action=SIGNAL&sort_dir=asc")["events"]
    outcomes = [event["resource_status_reason"] for event in events]
    applied = [it for it in outcomes if not it.startswith("Declined")]
    assert len(outcomes) == 100
    assert applied
    assert applied == [f"Applied: from {n} to {n + 1}" for n in range(1, len(applied) + 1)]
    assert api.output(stack, "size") == 1 + len(applied)
    assert api.show(stack)["health"] == {"complete": 1 + len(applied) + 1}  # and the policy


def test_a_huge_stack_lets_small_ones_by_and_sigterm_hands_it_back(cluster):
    api, (first, second) = cluster.api, cluster.workers
    second.stop()
    huge = api.start("huge", STRINGS, size=15_000)
    eventually(lambda: api.show(huge)["health"].get("complete"))

    small = [api.start(f"small{number}", STRINGS) for number in range(5)]
    eventually(lambda: all(api.show(it)["stack_status"] == "CREATE_COMPLETE" for it in small))
    first.stop()

    assert first.process.returncode == 0
    assert api.show(huge)["stack_status"] == "CREATE_IN_PROGRESS"
    assert cluster.postgres.ask(LEASED) == []
    assert huge.rpartition("/")[2] in str(wake_ups(cluster))
    so_far = api.show(huge)["health"]["complete"]
    cluster.run(second)
    eventually(lambda: api.show(huge)["health"]["complete"] > so_far)
