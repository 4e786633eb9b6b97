import json
from dataclasses import asdict

import click

from orchestrator.engine.plan.validation import review
from orchestrator.language.problems import TemplateError

from .templates import json_option, read_bundle, show_problems, takes_a_template


@click.command()
@takes_a_template
@json_option
@click.option("--strict", is_flag=True, help="Exit with 1 for a warning too.")
def validate(
    template: str,
    environments: tuple[str, ...],
    parameters: dict[str, str],
    as_json: bool,
    strict: bool,
) -> None:
    """Check a template and the files that it names.

    Needs no server and no cloud. Exits with 1 if the template has an error.
    """
    try:
        found = review(read_bundle(template, environments, parameters))
    except TemplateError as error:
        found = list(error.problems)
    errors = sum(problem.is_error for problem in found)
    if as_json:
        click.echo(json.dumps({"valid": not errors, "problems": list(map(asdict, found))}))
    else:
        show_problems(found)
        click.echo(_verdict(template, errors, warnings=len(found) - errors))
    raise SystemExit(1 if errors or (strict and found) else 0)


def _verdict(template: str, errors: int, warnings: int) -> str:
    counts = [
        f"{n} {noun}{'s' * (n > 1)}" for n, noun in ((errors, "error"), (warnings, "warning")) if n
    ]
    if errors:
        return f"{template} has {' and '.join(counts)}."
    return f"{template} is valid{f', with {counts[0]}' if counts else ''}."
