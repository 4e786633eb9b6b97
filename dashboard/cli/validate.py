import json
import os
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import click

from orchestrator.engine.validation import review
from orchestrator.fetching import Web, hosts_from_environment
from orchestrator.language.bundle import Bundle, Source, check_file_size
from orchestrator.language.document import decode
from orchestrator.language.limits import Limits
from orchestrator.language.problems import Problem, Problems, TemplateError

_FILE = click.Path(exists=True, dir_okay=False)


class DiskAndWeb(Web):
    """Here the paths that a template names are the user's own, so they are read."""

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


@click.command()
@click.argument("template", type=_FILE)
@click.option(
    "-e", "--environment", "environments", type=_FILE, multiple=True, help="Later ones win."
)
@click.option(
    "-P", "--parameter", "parameters", metavar="KEY=VALUE", multiple=True, callback=_pairs
)
@click.option("--json", "as_json", is_flag=True, help="Print the problems as JSON.")
@click.option("--strict", is_flag=True, help="Exit with 1 for a warning too.")
def validate(
    template: str,
    environments: tuple[str, ...],
    parameters: dict[str, str],
    as_json: bool,
    strict: bool,
) -> None:
    """Check a template and the files that it names. Needs no server and no cloud."""
    found = _review(template, environments, parameters)
    errors = sum(problem.is_error for problem in found)
    if as_json:
        click.echo(json.dumps({"valid": not errors, "problems": list(map(asdict, found))}))
    else:
        for problem in found:
            _show(problem)
        click.echo(_verdict(template, errors, warnings=len(found) - errors))
    raise SystemExit(1 if errors or (strict and found) else 0)


def _review(
    template: str, environments: Sequence[str], parameters: dict[str, str]
) -> list[Problem]:
    limits, files, unreadable = Limits.from_environment(), {}, Problems()
    outside = DiskAndWeb(limits)
    try:
        for path in (template, *environments):
            with unreadable.gathered():
                files[path] = decode(path, outside.read(path))
        unreadable.raise_any()
        bundle = Bundle(Source(template, files, list(environments), parameters), limits, outside)
    except TemplateError as error:
        return list(error.problems)
    return review(bundle)


def _show(problem: Problem) -> None:
    place = f"{problem.file}:{problem.line}" if problem.line else problem.file
    severity = click.style(f"{problem.severity}:", "red" if problem.is_error else "yellow")
    click.echo(f"{click.style(f'{place}:', bold=True)} {severity} {problem.what}")
    details = [
        problem.source and f"| {problem.source}",
        problem.path and f"in {problem.path}",
        problem.advice,
    ]
    click.echo("".join(f"    {detail}\n" for detail in details if detail))


def _verdict(template: str, errors: int, warnings: int) -> str:
    counts = [
        f"{n} {noun}{'s' * (n > 1)}" for n, noun in ((errors, "error"), (warnings, "warning")) if n
    ]
    if errors:
        return f"{template} has {' and '.join(counts)}."
    return f"{template} is valid{f', with {counts[0]}' if counts else ''}."
