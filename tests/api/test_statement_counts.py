"""The SQL statements that each common request costs. Change a figure only on purpose."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.heat import MEMBER, SHOP
from tests.support.world import hot

TRANSACTION_CONTROL = ("BEGIN", "COMMIT", "SAVEPOINT", "RELEASE")
STATEMENTS = {  # each includes two for the token: its user, and their role in the project
    "create": 19,
    "update": 23,
    "signal": 12,
    "list stacks": 4,
    "find by name": 3,
    "show": 4,
    "list resources": 5,
    "list events": 6,
    "delete": 12,
}


def test_no_request_runs_more_statements_than_it_did(heat, world):
    counts = {}

    def send(name, method, path, body=None, **query):
        with CaptureQueriesContext(connection) as seen:
            response = heat.send(method, path, body, **query)
        assert response.status_code < 400, response.content
        counts[name] = sum(not it["sql"].startswith(TRANSACTION_CONTROL) for it in seen)
        world.settle()
        return response

    body = {"template": hot(SHOP), "files": {"member.yaml": MEMBER}}
    stack = send("create", "POST", "/stacks", {"stack_name": "shop", **body})["Location"]
    send("update", "PUT", stack, body)
    send("signal", "POST", f"{stack}/resources/grow/signal")
    send("list stacks", "GET", "/stacks")
    send("find by name", "GET", "/stacks/shop")
    send("show", "GET", stack)
    send("list resources", "GET", f"{stack}/resources", nested_depth=3)
    send("list events", "GET", f"{stack}/events", nested_depth=3)
    send("delete", "DELETE", stack)

    assert {name: it for name, it in counts.items() if it > STATEMENTS[name]} == {}
