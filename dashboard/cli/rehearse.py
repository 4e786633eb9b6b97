import json
import math
import os
import sys
from contextlib import redirect_stdout
from dataclasses import asdict, replace
from datetime import tzinfo
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import click
from click.core import ParameterSource

from dashboard.processes.progress import progress, progress_bar
from orchestrator.engine.plan.validation import review
from orchestrator.language.bundle import Bundle, Source
from orchestrator.language.problems import TemplateError
from orchestrator.language.values import masked, reveal
from orchestrator.rehearsal.values import with_assumed_values

from .skeleton import skeleton_environment
from .startup import load_django
from .templates import json_option, read_bundle, show_problems, takes_a_template

if TYPE_CHECKING:
    from orchestrator.rehearsal.load import LoadReport
    from orchestrator.rehearsal.run import Report

_NEED_A_LOAD = ("boot_seconds", "group", "target", "column", "decimal_mark", "date_order", "zone")


def _time_zone(context: click.Context, option: click.Parameter, name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise click.BadParameter("Give a zone's IANA name, such as Europe/Oslo.") from None


def _finite(context: click.Context, option: click.Parameter, value: float) -> float:
    if math.isnan(value):
        raise click.BadParameter("Give a number.")
    return value


@click.command()
@takes_a_template
@json_option
@click.option(
    "--skeleton",
    is_flag=True,
    help="Only print an environment to fill in, with the parameters that have no value.",
)
@click.option("--assume-values", is_flag=True, help="Make up values for parameters that have none.")
@click.option("--dual-stack", is_flag=True, help="Give the sandbox's networks IPv6 subnets too.")
@click.option(
    "--load",
    type=click.Path(exists=True, dir_okay=False),
    help="A CSV file of times and total load, to replay through the autoscaler.",
)
@click.option(
    "--boot-seconds",
    type=click.FloatRange(0, 86400),
    default=120,
    show_default=True,
    metavar="N",
    callback=_finite,
    help="How long a new member takes until it serves.",
)
@click.option("--group", metavar="PATH", help="The group to replay, if several have a target.")
@click.option("--target", metavar="PATH", help="The load's target, if the group has several.")
@click.option("--column", metavar="NAME", help="The load's column, if there are several.")
@click.option("--decimal-mark", type=click.Choice([".", ","]), help="If the numbers are ambiguous.")
@click.option(
    "--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="If the dates are ambiguous."
)
@click.option(
    "--timezone",
    "zone",
    default="UTC",
    show_default=True,
    metavar="NAME",
    callback=_time_zone,
    help="The zone of the file's times that name none.",
)
def rehearse(
    template: str,
    environments: tuple[str, ...],
    parameters: dict[str, str],
    as_json: bool,
    skeleton: bool,
    assume_values: bool,
    dual_stack: bool,
    load: str | None,
    boot_seconds: float,
    group: str | None,
    target: str | None,
    **notation: Any,
) -> None:
    """Create, update and delete a stack in a throwaway sandbox.

    Needs no server and no cloud: the sandbox makes up the images, networks and answers that the
    template expects. With --load, also shows how a group would have followed that load. Exits
    with 1 if a step fails.
    """
    if skeleton:
        if as_json or load:
            raise click.UsageError("--skeleton cannot be used with --json or --load.")
        return _print_skeleton(template, environments, parameters)
    if not load:
        _refuse_load_options(click.get_current_context())
    replayed = None
    with TemporaryDirectory(prefix="hearth-rehearsal-") as directory:
        with progress("Setting up a sandbox"):
            _set_up(directory)
        from orchestrator.rehearsal.blame import blame_values, only_the_sandbox_failed  # noqa: PLC0415
        from orchestrator.rehearsal.load import choose_target, replay_load  # noqa: PLC0415
        from orchestrator.rehearsal.load_file import Notation, read_load  # noqa: PLC0415
        from orchestrator.rehearsal.run import Report, rehearse  # noqa: PLC0415
        from orchestrator.runtime.production import build_runtime  # noqa: PLC0415

        report, values = Report(), dict[str, Any]()
        try:
            with progress("Reading the files") as tell:
                recorded = read_load(load, Notation(**notation)) if load else None
                bundle = read_bundle(template, environments, parameters)
                if assume_values:
                    bundle, values = with_assumed_values(bundle)
                report = rehearse(build_runtime(), _gathered(bundle), tell, dual_stack=dual_stack)
            if recorded and not any(problem.is_error for problem in report.problems):
                path, sizing = choose_target(report.groups, group, target)
                with progress_bar("Replaying the load") as show:
                    sizing = replace(sizing, boot_seconds=boot_seconds)
                    replayed = replay_load(path, sizing, recorded, show)
                report.assumed += replayed.assumed
        except TemplateError as error:
            report.problems += error.problems
    report.assumed += (f"the value {json.dumps(it)} of '{name}'" for name, it in values.items())
    report.problems = [blame_values(it, values) for it in report.problems]
    has_failed = any(problem.is_error for problem in report.problems)
    if as_json:
        click.echo(json.dumps(_as_json(report, replayed)))
    else:
        _show(report, replayed)
        count = len(report.resources)
        done = f"was created with {count:,} resource{'s' * (count != 1)}, updated and deleted"
        failed = "failed its rehearsal"
        if only_the_sandbox_failed(report.problems):
            failed = "could not be rehearsed to the end. No fault was found in it so far"
        click.echo(f"{template} {failed if has_failed else done}.")
    raise SystemExit(int(has_failed))


def _print_skeleton(
    template: str, environments: tuple[str, ...], parameters: dict[str, str]
) -> None:
    try:
        click.echo(skeleton_environment(read_bundle(template, environments, parameters)))
    except TemplateError as error:
        with redirect_stdout(sys.stderr):  # the output is usually sent to a file
            show_problems(error.problems)
        raise SystemExit(1) from None


def _refuse_load_options(context: click.Context) -> None:
    for option in (it for it in context.command.params if it.name in _NEED_A_LOAD):
        if context.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE:
            raise click.UsageError(f"{option.opts[0]} needs --load.")


def _set_up(directory: str) -> None:
    from django.core.management import call_command  # noqa: PLC0415

    os.environ.update(HEARTH_DATA_DIR=directory, HEARTH_DATABASE_URL="", HEARTH_REDIS_URL="")
    os.environ["DJANGO_SETTINGS_MODULE"] = "dashboard.site.rehearsal_settings"
    load_django()
    from dashboard.processes.startup import tune_garbage_collector  # noqa: PLC0415

    tune_garbage_collector()
    for alias in ("default", "sandbox"):
        call_command("migrate", database=alias, run_syncdb=True, verbosity=0, skip_checks=True)


def _gathered(bundle: Bundle) -> Source:
    """The source with every file that it refers to read in, since the engine opens no files."""
    parameters = bundle.source.parameters
    found = review(bundle)
    if any(problem.is_error for problem in found):
        raise TemplateError(*found)
    return replace(bundle.source, parameters=parameters)


def _as_json(report: "Report", replayed: "LoadReport | None") -> dict[str, Any]:
    plain = asdict(replace(report, outputs=reveal(report.outputs), groups={}))
    del plain["groups"]
    if replayed:
        minutes = [
            {"seconds": _short(it.seconds), "load": _short(it.load)}
            | {"members": it.members, "ready": it.ready}
            for it in replayed.minutes
        ]
        plain |= {"summary": asdict(replayed.summary), "replay": minutes}
    return plain


def _short(number: float) -> float:
    """Drop the error of interpolation, and the fraction of a whole number."""
    number = float(f"{number:.12g}")
    return int(number) if number.is_integer() else number


def _summarised(replayed: "LoadReport") -> list[str]:
    it = replayed.summary
    fixed = f"{it.fixed_member_hours:,.1f} for a fixed group of {it.fixed_size:,}"
    capacity = f"ready members carry at {it.per_member:g} each"
    return [
        f"Member-hours: {it.member_hours:,.1f}, against {fixed}",
        f"Load lost: {it.load_lost:.2%} was above what the {capacity}",
        f"Short of members: {it.seconds_short / 60:,.0f} of {it.seconds / 60:,.0f} minutes",
        f"Members: {it.fewest_members:,} to {it.most_members:,}, with {it.resizes:,} resizes",
    ]


def _show(report: "Report", replayed: "LoadReport | None") -> None:
    show_problems(it for it in report.problems if not it.is_error)
    outputs = masked(report.outputs).items()
    sections = {
        "Assumed that there is": report.assumed,
        "Outputs": [f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in outputs],
    }
    if replayed:
        sections[f"Replay of {replayed.summary.group}"] = _summarised(replayed)
    for title, lines in sections.items():
        if lines:
            click.echo("\n    ".join([click.style(f"{title}:", bold=True), *lines]) + "\n")
    show_problems(it for it in report.problems if it.is_error)
    if any(it.code == "missing-parameter" for it in report.problems):
        click.echo(
            "Run this again with --assume-values, or with --skeleton for a file to fill in.\n"
        )
