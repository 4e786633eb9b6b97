"""python -m tests.simulation 0-9999"""

import multiprocessing
import os
import re
import sys
import time
import warnings
from collections import Counter, defaultdict
from contextlib import ExitStack
from functools import partial

import click
import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.simulation.settings"
django.setup()

from .faults import RATES  # noqa: E402
from .patching import REMOVALS  # noqa: E402
from .seeds import prepared, run_seed  # noqa: E402

PROGRESS_EVERY = 100


def _seeds(text):
    found = re.fullmatch(r"(\d+)(?:-(\d+))?", text)
    if not (found and (seeds := range(int(found[1]), int(found[2] or found[1]) + 1))):
        raise ValueError("Give a seed or a rising range, such as 17 or 0-299.")
    return seeds


@click.command()
@click.argument("ranges", nargs=-1, required=True, type=_seeds)
@click.option("--jobs", type=click.IntRange(1), default=os.cpu_count(), help="How many processes.")
@click.option("--trace", is_flag=True, help="Print all that happens.")
@click.option("--exit-first", is_flag=True, help="Stop at the first seed that fails.")
@click.option("--without", type=click.Choice(REMOVALS), help="Take a safeguard out of the engine.")
def main(ranges, jobs, trace, exit_first, without):
    """Run seeds, such as 17 or 0-299, and check the six promises."""
    seeds, failed, totals = [seed for each in ranges for seed in each], [], defaultdict(Counter)
    totals["Faults met"].update(dict.fromkeys(RATES, 0))
    started = time.monotonic()
    warnings.filterwarnings("ignore", "coroutine .* was never awaited")  # its worker has died
    prepared()
    with ExitStack() as stack:
        each = map
        if min(jobs, len(seeds)) > 1:
            each = stack.enter_context(multiprocessing.get_context("fork").Pool(jobs)).imap
        for run in each(partial(run_seed, without=without), seeds):
            totals["Checked"]["seeds"] += 1
            for title, counts in run.counts.items():
                totals[title].update(counts)
            if trace or (run.failure and not failed):
                click.echo("\n".join([f"Seed {run.seed}:", *run.trace, run.traceback]))
            if run.failure:
                failed.append(run.seed)
                click.echo(f"Seed {run.seed} FAILED: {run.failure}")
                if exit_first:
                    break
            if (done := totals["Checked"]["seeds"]) % PROGRESS_EVERY == 0:
                click.echo(f"{done:,} of {len(seeds):,} seeds, {len(failed)} failed", err=True)
    for title, counts in sorted(totals.items()):
        click.echo("\n".join([f"{title}:", *(f"{counts[it]:10,} {it}" for it in sorted(counts))]))
    click.echo(f"It took {time.monotonic() - started:.0f} s.", err=True)
    if failed:
        command = f"python -m tests.simulation --trace{f' --without {without}' if without else ''}"
        click.echo(f"{len(failed)} failed. To replay: {command} {' '.join(map(str, failed))}")
        sys.exit(1)
    click.echo("No seed failed.")


main()
