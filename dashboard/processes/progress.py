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
    """Shows the current step and elapsed time on a terminal. Yields a function to set the step."""
    began, ended = time.monotonic(), Event()

    def draw() -> None:
        click.echo(f"{_CLEAR_LINE}{step} ({time.monotonic() - began:.0f} s)", nl=False, err=True)

    def keep_drawing() -> None:
        while not ended.wait(_TICK_SECONDS):
            draw()

    def set_step(next_step: str) -> None:
        nonlocal step
        step = next_step

    if not sys.stderr.isatty():
        yield set_step
        return
    draw()
    (ticker := Thread(target=keep_drawing, daemon=True)).start()
    try:
        yield set_step
    finally:
        ended.set()
        ticker.join()
        click.echo(_CLEAR_LINE, nl=False, err=True)


def clear_progress() -> None:
    """Make room for a line of output while `progress` runs. Its next tick draws it again."""
    if sys.stderr.isatty():
        click.echo(_CLEAR_LINE, nl=False, err=True)


@contextmanager
def progress_bar(step: str) -> Iterator[Callable[[float], None]]:
    """Shows a bar and the time left on a terminal. Yields a function to set the share done."""
    from rich.console import Console  # noqa: PLC0415 - most commands need not load it
    from rich.progress import Progress  # noqa: PLC0415

    if not sys.stderr.isatty():
        yield lambda share: None
        return
    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(step, total=1)
        yield lambda share: bar.update(task, completed=share)
