"""What the commands that take a template share: their options, reading files, showing problems."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import click

from orchestrator.fetching import Web, hosts_from_environment
from orchestrator.language.bundle import Bundle, Source, check_file_size
from orchestrator.language.document import decode
from orchestrator.language.limits import Limits
from orchestrator.language.problems import Problem, Problems, TemplateError

_FILE = click.Path(exists=True, dir_okay=False)


class DiskAndWeb(Web):
    """Fetches local paths as well as URLs. On the command line the files are the user's own."""

    def __init__(self, limits: Limits) -> None:
        super().__init__(hosts_from_environment(), limits)
        self._limits = limits

    def fetch(self, key: str) -> bytes | None:
        path = key.removeprefix("file://")
        return self.read(path) if os.path.isfile(path) else super().fetch(key)  # noqa: PTH113 - never raises

    def read(self, path: str) -> bytes:
        try:
            with Path(path).open("rb") as file:
                content = file.read(self._limits.file_bytes + 1)
        except OSError as error:
            what, advice = f"This file cannot be read: {error.strerror}.", "Check its permissions."
            raise TemplateError(Problem("missing-file", what, advice, path)) from None
        check_file_size(path, len(content), self._limits)
        return content


def _pairs(context: click.Context, option: click.Parameter, given: list[str]) -> dict[str, str]:
    if not all("=" in pair for pair in given):
        raise click.BadParameter("Write it as KEY=VALUE.")
    return {key: value for key, _, value in (pair.partition("=") for pair in given)}


_OPTIONS = (
    click.argument("template", type=_FILE),
    click.option(
        "-e",
        "--environment",
        "environments",
        type=_FILE,
        multiple=True,
        help="An environment. Repeat it for more; later ones win.",
    ),
    click.option(
        "-P",
        "--parameter",
        "parameters",
        metavar="KEY=VALUE",
        multiple=True,
        callback=_pairs,
        help="A parameter's value. Repeat it for more.",
    ),
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the outcome as JSON.")


def takes_a_template(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def read_bundle(template: str, environments: Sequence[str], parameters: dict[str, str]) -> Bundle:
    """Read the template and environments; other files are read on demand.

    Raises `TemplateError`.
    """
    limits, files, unreadable = Limits.from_environment(), {}, Problems()
    outside = DiskAndWeb(limits)
    for path in (template, *environments):
        with unreadable.gathered():
            files[path] = decode(path, outside.read(path))
    unreadable.raise_any()
    return Bundle(Source(template, files, list(environments), parameters), limits, outside)


def show_problems(problems: Iterable[Problem]) -> None:
    """Print the errors last, since a terminal shows the end of a long output."""
    for problem in sorted(problems, key=lambda it: it.is_error):
        _show_problem(problem)


def _show_problem(problem: Problem) -> None:
    place = f"{problem.file}:{problem.line}" if problem.line else problem.file
    severity = click.style(f"{problem.severity}:", "red" if problem.is_error else "yellow")
    heading = click.style(f"{place}: ", bold=True) if place else ""
    click.echo(f"{heading}{severity} {problem.what}")
    details = [
        problem.source and f"| {problem.source}",
        problem.path and f"in {problem.path}",
        problem.advice,
    ]
    click.echo("".join(f"    {detail}\n" for detail in details if detail))
