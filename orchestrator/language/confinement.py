"""Runs users' yaql and regular expressions in a child process, which the kernel bounds.

Either can be made to run for ever or to fill the memory, and neither can be stopped in a thread.
"""

import json
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Any

from .effort import spend_effort
from .limits import Limits
from .problems import TooBig, Unacceptable

_PROGRAM = Path(__file__).with_name("confined.py")


class _Child:
    """The child process. It starts on first use, restarts if it was killed, and exits with us."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[str] | None = None
        self._lock = Lock()

    def ask(self, question: str) -> tuple[str, int | None]:
        """Send one request. Returns (answer, None), or ("", exit status) if the child died."""
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                self._process = subprocess.Popen(
                    [sys.executable, "-P", _PROGRAM],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,  # a traceback may quote a secret
                    text=True,
                    start_new_session=True,  # Ctrl-C must not fail a stack
                )
            assert self._process.stdin
            assert self._process.stdout
            with suppress(BrokenPipeError):
                print(question, file=self._process.stdin, flush=True)
            answer = self._process.stdout.readline()
            return (answer, None) if answer.endswith("\n") else ("", self._process.wait())


_child = _Child()


def run_confined(job: str, *arguments: Any, limits: Limits) -> Any:
    """Call a function of `confined.py` with plain JSON."""
    seconds = limits.expression_seconds
    line, ending = _child.ask(json.dumps([job, arguments, seconds, limits.request_bytes]))
    if ending == -signal.SIGPROF:
        raise TooBig(f"This expression runs for more than {seconds} s.", "expression_seconds")
    if not line:
        raise Unacceptable("This expression crashed its interpreter.", "Simplify it.")
    spent, (outcome, value) = json.loads(line)
    spend_effort(seconds=spent)
    if outcome == "too-big":
        what = "This expression needs more memory, or gives a larger result, than is allowed."
        raise Unacceptable(what, "Give it less data.", code="too-big")
    if outcome != "value":
        raise Unacceptable(f"This expression fails: {value.rstrip('.')}.", "Check it and its data.")
    return value
