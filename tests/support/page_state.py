"""Runs the browser's reducer, static/js/stack-state.js, in QuickJS on the feed's messages."""

import json
from pathlib import Path

import quickjs

from dashboard.live import feed

REDUCER = (Path(__file__).parents[2] / "static/js/stack-state.js").read_text()
_DRIVER = """
const page = new StackState();
globalThis.receive = (line) => page.apply(JSON.parse(line));
globalThis.shown = () =>
  JSON.stringify({
    sequence: page.sequence,
    stack: page.stack,
    resources: Object.fromEntries(page.resources),
  });
"""


class Page:
    """An open page of one root stack. Its first message is a snapshot, and the rest are changes."""

    def __init__(self, root_id):
        self._root_id, self._sequence = root_id, None
        self._unread, self._javascript = [], None

    def catch_up(self):
        """Only queues the message: the engine's threads call this, and QuickJS needs one thread."""
        message = feed.changes(self._root_id, self._sequence, feed.sequence(self._root_id))
        self._sequence = message["sequence"]
        self._unread.append(json.dumps(message))

    def state(self):
        self.catch_up()
        if self._javascript is None:
            self._javascript = quickjs.Context()
            self._javascript.module(REDUCER + _DRIVER)
        while self._unread:
            self._javascript.get("receive")(self._unread.pop(0))
        return json.loads(self._javascript.eval("shown()"))
