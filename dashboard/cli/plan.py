import json
import re
from collections.abc import Sequence
from dataclasses import asdict
from http import HTTPStatus
from typing import NoReturn

import click
import msgspec

from dashboard.processes.progress import progress
from orchestrator.datatypes.change_sets import LONGEST_COMMIT_MESSAGE, Commit
from orchestrator.engine.plan.validation import review
from orchestrator.language.problems import TemplateError

from .git import commit_of
from .plan_output import as_markdown, as_text, problem_line
from .remote import Client, Failure, Json, Refusal, RemoteCommand, echo, printable, signs_in
from .templates import read_bundle, takes_a_template

HAS_CHANGES, DESTROYS = 3, 4


def _commit_id(context: click.Context, option: click.Parameter, given: str | None) -> str | None:
    if given and not re.fullmatch("[0-9a-f]{4,64}", given):
        raise click.BadParameter("Give a commit's id, as `git rev-parse HEAD` prints it.")
    return given


@click.command(cls=RemoteCommand)
@click.argument("stack")
@takes_a_template
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "markdown", "json"]),
    default="text",
    show_default=True,
    help="Markdown is for a comment on a pull request.",
)
@click.option(
    "--detailed-exitcode",
    is_flag=True,
    help="Exit with 0 for no change, 3 for changes, and 4 if anything may be destroyed.",
)
@click.option("--tags", metavar="A,B", help="The stack's tags. [default: as they are]")
@click.option(
    "--timeout",
    type=click.IntRange(min=1),
    metavar="MINUTES",
    help="How long the update may take. [default: as it is, or 60]",
)
@click.option(
    "--rollback/--no-rollback",
    default=None,
    help="Whether to roll back after a failure. [default: as it is, or no]",
)
@click.option("--keep-sizes", is_flag=True, help="Keep the sizes that scaling groups have now.")
@click.option("--back-up", is_flag=True, help="Back up each volume before it is destroyed.")
@click.option("--repair", is_flag=True, help="Read every object first, and mend its drift too.")
@click.option(
    "--commit", metavar="ID", callback=_commit_id, help="The git commit. [default: ask git]"
)
@click.option("-m", "--message", help="What the revision is for. [default: the commit's subject]")
@signs_in
def plan(
    client: Client,
    stack: str,
    template: str,
    environments: tuple[str, ...],
    parameters: dict[str, str],
    style: str,
    detailed_exitcode: bool,
    tags: str | None,
    timeout: int | None,
    rollback: bool | None,
    keep_sizes: bool,
    back_up: bool,
    repair: bool,
    commit: str | None,
    message: str | None,
) -> None:
    """Show and store the plan to create or update STACK.

    Changes nothing. `hearth apply` carries the plan out. A parameter that is not given goes back
    to its default, except that a hidden one keeps its value. Any error exits with 1.
    """
    files = _gather(template, environments, parameters)
    origin = Commit(commit) if commit else commit_of(template, files)
    if message:
        origin = msgspec.structs.replace(
            origin or Commit(), message=message[:LONGEST_COMMIT_MESSAGE]
        )
    request = {
        "stack_name": stack,
        "template_file": template,
        "files": files,
        "environment_files": environments,
        "parameters": parameters,
        "tags": tags,
        "timeout_mins": timeout,
        "disable_rollback": None if rollback is None else not rollback,
        "keep_sizes": keep_sizes,
        "back_up": back_up,
        "converge": repair,
        "commit": origin and msgspec.structs.asdict(origin),
    }
    made = _send(client, request)
    if style == "json":
        click.echo(json.dumps(made, indent=2))
    elif style == "markdown":
        click.echo(as_markdown(made))
    else:
        echo(as_text(made, client.cloud))
    if detailed_exitcode and made["has_changes"]:
        raise SystemExit(DESTROYS if made["destroys"] else HAS_CHANGES)


def _gather(
    template: str, environments: Sequence[str], parameters: dict[str, str]
) -> dict[str, str]:
    """Read every file that the template needs. The server judges them, since it has the types."""
    try:
        bundle = read_bundle(template, environments, parameters)
    except TemplateError as error:
        _refuse([asdict(it) for it in error.problems])
    found = (it for it in review(bundle) if it.is_error)
    if unreadable := [it for it in found if it.file and it.file not in bundle.files]:
        _refuse([asdict(it) for it in unreadable])
    return bundle.source.files | bundle.source.fetched


def _send(client: Client, request: Json) -> Json:
    client.sign_in()  # it may ask for a password
    try:
        with progress("Planning"):
            made: Json = client.post("plans", request)["plan"]
    except Refusal as refusal:
        if problems := refusal.error.get("problems"):
            _refuse(problems)
        if refusal.status == HTTPStatus.NOT_FOUND:
            raise Failure("That server cannot store plans. Is it a current Hearth?") from None
        raise
    return made


def _refuse(problems: list[Json]) -> NoReturn:
    """Print each error on a line of its own."""
    *others, last = (problem_line(it) for it in problems if it["severity"] == "error")
    for line in others:
        click.echo(f"Error: {printable(line)}", err=True)
    raise Failure(last)
