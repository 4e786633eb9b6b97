"""How much load Hearth's autoscaler loses, beside Kubernetes' rule at the same cost.

Give CSV files of your own load, as for `hearth rehearse --load`, or none for generated load. Each
series is scaled so that its mean fills 10 members.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean, geometric_mean

import click

from orchestrator.autoscaling.replay import Minute, Series, replay
from orchestrator.autoscaling.sizing import Group
from orchestrator.language.problems import TemplateError
from orchestrator.rehearsal.load_file import Notation, read_load
from orchestrator.resources.hearth.target import TargetRule

from . import hpa
from .loads import KINDS, generate

CAPACITY, PER_MEMBER, MEAN_MEMBERS = 100, 80, 10
"""A member can carry 100, and its target is 80."""
WARM_UP = 0.125
"""The share of a series that is not scored."""
NEGLIGIBLE = 0.001
"""It is added to both losses, so that two that are next to nothing count as equal."""
_BISECTIONS = 9


@dataclass(frozen=True)
class Score:
    cost: float
    """The capacity that was paid for, over the load."""
    lost: float
    """The share of the load that was above the ready members' capacity."""


@click.command(help=__doc__)
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False))
@click.option("--boot-seconds", default=300, show_default=True, type=click.IntRange(1))
@click.option("--days", default=4, show_default=True, type=click.IntRange(1))
@click.option(
    "--step",
    default=300,
    show_default=True,
    type=click.IntRange(1, 3600),
    help="The seconds between generated rows.",
)
@click.option("--seed", default=0, show_default=True)
def main(files: Sequence[str], boot_seconds: int, days: int, step: int, seed: int) -> None:
    try:
        series = {Path(it).name: read_load(it, Notation()).rows for it in files}
    except TemplateError as error:
        raise click.ClickException(str(error)) from None
    series = series or {it: generate(it, seed, days, step) for it in KINDS}
    group = Group(2, 100, MEAN_MEMBERS, boot_seconds, [TargetRule("load", PER_MEMBER)])
    click.echo(f"{'':20}{'HPA, same target':>18}{'Hearth':>18}{'HPA, same cost':>18}")
    click.echo(f"{'':20}{'      cost    lost' * 3}{'ratio':>8}")
    ratios = []
    for name, rows in series.items():
        _, ours, theirs = scores = compare(group, _scaled(name, rows))
        ratios.append((ours.lost + NEGLIGIBLE) / (theirs.lost + NEGLIGIBLE))
        cells = "".join(f"{it.cost:10.2f}{it.lost:8.2%}" for it in scores)
        click.echo(f"{name:20.20}{cells}{ratios[-1]:8.2f}")
    click.echo(f"At the same cost, Hearth loses {geometric_mean(ratios):.2f} of what HPA loses.")


def compare(group: Group, rows: Series) -> tuple[Score, Score, Score]:
    """Return HPA's score at the same target, Hearth's, and HPA's at the same cost."""
    ours = _score(replay(group, {"load": rows}, datetime.now(UTC)).minutes)
    loads = _resampled(rows, hpa.SYNC_SECONDS)
    low, high = PER_MEMBER / 8, PER_MEMBER * 2.0
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        is_dearer = _score(hpa.follow(group, loads, middle)).cost >= ours.cost
        low, high = (middle, high) if is_dearer else (low, middle)
    # HPA gets the target that costs slightly more, so the search's error is in its favour.
    return _score(hpa.follow(group, loads, PER_MEMBER)), ours, _score(hpa.follow(group, loads, low))


def _score(minutes: Sequence[Minute]) -> Score:
    scored = minutes[int(len(minutes) * WARM_UP) :]
    total = sum(it.load for it in scored) or 1
    lost = sum(max(0, it.load - it.ready * CAPACITY) for it in scored)
    return Score(sum(it.members for it in scored) * CAPACITY / total, lost / total)


def _scaled(name: str, rows: Series) -> Series:
    if not (mean := fmean(load for _, load in rows)):
        raise click.ClickException(f"{name} has no load: every row is 0.")
    return [(time, load / mean * MEAN_MEMBERS * CAPACITY) for time, load in rows]


def _resampled(rows: Series, step: int) -> list[float]:
    loads, row = [], 1
    for sync in range(int((rows[-1][0] - rows[0][0]) // step) + 1):
        time = min(rows[0][0] + sync * step, rows[-1][0])
        while rows[row][0] < time:
            row += 1
        (since, before), (until, after) = rows[row - 1], rows[row]
        loads.append(before + (after - before) * (time - since) / (until - since))
    return loads


if __name__ == "__main__":
    main()
