import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

import click

_CLEAR_LINE = "\r\x1b[K"
_TICK_SECONDS = 0.25


@contextmanager
def progress(step: str) -> Iterator[Callable[[str], None]]:
    """On a terminal, one line that says what is going on and for how long. Yields its setter."""
    began, ended = time.monotonic(), Event()

    def draw() -> None:
        click.echo(f"{_CLEAR_LINE}{step} ({time.monotonic() - began:.0f} s)", nl=False, err=True)

    def keep_drawing() -> None:
        while not ended.wait(_TICK_SECONDS):
            draw()

    def move_on(next_step: str) -> None:
        nonlocal step
        step = next_step

    if not sys.stderr.isatty():
        yield move_on
        return
    draw()
    (ticker := Thread(target=keep_drawing, daemon=True)).start()
    try:
        yield move_on
    finally:
        ended.set()
        ticker.join()
        click.echo(_CLEAR_LINE, nl=False, err=True)
