import json
import os
from dataclasses import asdict, replace
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from dashboard.processes.progress import progress
from orchestrator.engine.plan.validation import review
from orchestrator.language.bundle import Source
from orchestrator.language.problems import TemplateError
from orchestrator.language.values import masked, reveal

from .startup import load_django
from .templates import read_bundle, show_problem, takes_a_template

if TYPE_CHECKING:
    from orchestrator.rehearsal.run import Report


@click.command()
@takes_a_template
def rehearse(
    template: str, environments: tuple[str, ...], parameters: dict[str, str], as_json: bool
) -> None:
    """Create, update and delete a stack in a throwaway sandbox.

    Needs no server and no cloud: the sandbox makes up the images, networks and answers that the
    template expects. Exits with 1 if a step fails.
    """
    with (
        TemporaryDirectory(prefix="hearth-rehearsal-") as directory,
        progress("Setting up a sandbox") as tell,
    ):
        _set_up(directory)
        from orchestrator.rehearsal.run import Report, rehearse  # noqa: PLC0415
        from orchestrator.runtime.production import build_runtime  # noqa: PLC0415

        try:
            report = rehearse(build_runtime(), _gathered(template, environments, parameters), tell)
        except TemplateError as error:
            report = Report(problems=list(error.problems))
    has_failed = any(problem.is_error for problem in report.problems)
    if as_json:
        plain = replace(report, outputs=reveal(report.outputs))
        click.echo(json.dumps(asdict(plain)))
    else:
        _show(report)
        count = len(report.resources)
        done = f"was created with {count:,} resource{'s' * (count != 1)}, updated and deleted"
        click.echo(f"{template} {'failed its rehearsal' if has_failed else done}.")
    raise SystemExit(int(has_failed))


def _set_up(directory: str) -> None:
    from django.core.management import call_command  # noqa: PLC0415

    os.environ.update(HEARTH_DATA_DIR=directory, HEARTH_DATABASE_URL="", HEARTH_REDIS_URL="")
    os.environ["DJANGO_SETTINGS_MODULE"] = "dashboard.site.rehearsal_settings"
    load_django()
    for alias in ("default", "sandbox"):
        call_command("migrate", database=alias, run_syncdb=True, verbosity=0, skip_checks=True)


def _gathered(template: str, environments: tuple[str, ...], parameters: dict[str, str]) -> Source:
    """The source with every file that it refers to read in, since the engine opens no files."""
    bundle = read_bundle(template, environments, parameters)
    found = review(bundle)
    if any(problem.is_error for problem in found):
        raise TemplateError(*found)
    return replace(bundle.source, parameters=parameters)


def _show(report: "Report") -> None:
    for problem in report.problems:
        show_problem(problem)
    outputs = masked(report.outputs).items()
    sections = {
        "Assumed that there is": report.assumed,
        "Outputs": [f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in outputs],
    }
    for title, lines in sections.items():
        if lines:
            click.echo("\n    ".join([click.style(f"{title}:", bold=True), *lines]) + "\n")
