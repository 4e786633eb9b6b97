"""The check of the Live promise notices a fault in the browser's reducer."""

import pytest

from tests.support import page_state
from tests.support.promises import Promises

TEMPLATE = """
heat_template_version: 2021-04-16
resources: {%s: {type: OS::Heat::None}}
"""


def test_a_reducer_that_keeps_deleted_resources_breaks_the_promise(world, monkeypatch):
    faulty = page_state.REDUCER.replace("of message.removed", "of []")
    monkeypatch.setattr(page_state, "REDUCER", faulty)
    monkeypatch.setattr(world.promises, "attention", 1)
    stack = world.create(TEMPLATE % "old")

    with pytest.raises(AssertionError):
        stack.update(TEMPLATE % "new")

    world.promises = Promises(world)  # closes the faulty page, so that the stack can be deleted
