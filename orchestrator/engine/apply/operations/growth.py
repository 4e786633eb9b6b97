"""Tracks the commands that add members to a group while another command works on it.

Such a command touches only its own new members. The other one waits for it before it looks at the
group's members, and before it gives the group a final status.
"""

from collections import Counter
from collections.abc import Iterator

from orchestrator.engine.coroutines.loop import Promise


class Growth:
    def __init__(self) -> None:
        self._commands: dict[int, tuple[str, Promise[None]]] = {}
        self.started: Counter[str] = Counter()
        """How many have started, by the id of the stack that holds the group's members."""

    def add(self, command_id: int, stack_id: str, end: Promise[None]) -> None:
        self._commands = {key: it for key, it in self._commands.items() if not it[1].done}
        self._commands[command_id] = stack_id, end
        self.started[stack_id] += 1

    def stack_of(self, command_id: int) -> str:
        """Return the id of the stack that this command is adding to, or ""."""
        stack_id, end = self._commands.get(command_id, ("", None))
        return stack_id if end and not end.done else ""

    async def ended(self, stack_id: str | None, after: int = 0) -> None:
        """Wait until none runs in this stack, or in any with None. `after` skips older commands."""
        while end := next(self._running(stack_id, after), None):
            await end

    def _running(self, stack_id: str | None, after: int) -> Iterator[Promise[None]]:
        for command_id, (grown, end) in self._commands.items():
            if stack_id in (grown, None) and command_id > after and not end.done:
                yield end
