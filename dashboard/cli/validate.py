import json
import os
from dataclasses import asdict
from pathlib import Path

import click

from orchestrator.engine import validation
from orchestrator.language.bundle import Source, check_file_size
from orchestrator.language.document import decode
from orchestrator.language.limits import Limits
from orchestrator.language.problems import Problem, TemplateError

_FILE = click.Path(exists=True, dir_okay=False)


class LocalFiles(dict[str, str]):
    """The user's own files, each read when a template first asks for it."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits

    def __contains__(self, path: object) -> bool:
        if isinstance(path, str) and not super().__contains__(path) and os.path.isfile(path):  # noqa: PTH113 - never raises
            self.read(path)
        return super().__contains__(path)

    def read(self, path: str) -> None:
        try:
            with Path(path).open("rb") as file:
                content = file.read(self._limits.file_bytes + 1)
        except OSError as error:
            what, advice = f"This file cannot be read: {error.strerror}.", "Check its permissions."
            raise TemplateError(Problem("missing-file", what, advice, path)) from None
        check_file_size(path, len(content), self._limits)
        self[path] = decode(path, content)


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
def validate(
    template: str, environments: tuple[str, ...], parameters: dict[str, str], as_json: bool
) -> None:
    """Check a template and the files that it names. Needs no server and no cloud."""
    limits = Limits.from_environment()
    files, problems = LocalFiles(limits), list[Problem]()
    try:
        for path in (template, *environments):
            files.read(path)
        validation.validate(Source(template, files, list(environments), parameters), limits)
    except TemplateError as error:
        problems += error.problems
    if as_json:
        click.echo(json.dumps({"valid": not problems, "problems": list(map(asdict, problems))}))
    else:
        click.echo("\n".join(map(str, problems)) or f"{template} is valid.")
    raise SystemExit(1 if problems else 0)
