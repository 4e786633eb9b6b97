"""What the operations on one root stack share while a worker has it in memory."""

from collections.abc import Callable
from dataclasses import dataclass, field

from orchestrator.cloud.client import Connection
from orchestrator.language.bundle import Bundle

from .graph import Graph
from .journal import Journal
from .loop import Loop
from .quota import Gate
from .runtime import Runtime


@dataclass
class Workspace:
    runtime: Runtime
    graph: Graph
    bundle: Callable[[int], Bundle]
    """From a revision's number."""
    connect: Callable[[], Connection]
    journal: Journal = field(init=False)
    loop: Loop = field(init=False)
    gates: dict[str, Gate] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.journal = Journal(self.graph, self.runtime)
        self.loop = Loop(self.runtime)

    def drop_routines(self) -> None:
        """Whatever they had begun is in the graph, where the next operation finds it."""
        self.loop.close()
        self.loop, self.gates = Loop(self.runtime), {}
