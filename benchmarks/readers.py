"""Creates two groups of one size. Each member of the second reads the list of the first."""

from functools import partial
from statistics import median

import click

from . import designs
from .api import Api
from .processes import Usage, fresh_hearth

MEMBERS_PER_SAMPLE = 500
"""Small stacks are repeated, since the system counts CPU time only in hundredths of a second."""


def cpu_to_create(api: Api, usage: Usage, members: int) -> float:
    design = designs.readers(members)
    stacks = designs.new_stacks(max(1, MEMBERS_PER_SAMPLE // members))
    with api.deleting_afterwards(stacks):
        before = usage.cpu_seconds()
        for stack in stacks:
            api.drive([stack], partial(api.create, body=design.body()), "CREATE")
        used = usage.cpu_seconds() - before
        design.check(api, stacks[0])
    return used / len(stacks)


@click.command(help=__doc__)
@click.option("--sizes", nargs=2, default=(50, 500), show_default=True, type=click.IntRange(1))
@click.option("--runs", default=3, show_default=True, type=click.IntRange(1))
def main(sizes: tuple[int, int], runs: int) -> None:
    with fresh_hearth() as hearth:
        sample = partial(cpu_to_create, hearth.api(), hearth.usage)
        sample(MEMBERS_PER_SAMPLE // 2)  # loads the code
        small, large = (median(sample(size) for _ in range(runs)) for size in sizes)
    for size, used in zip(sizes, (small, large), strict=True):
        click.echo(f"{size:6,} members: {used:.3f} s of CPU")
    click.echo(f"Ratio: {large / small:.1f}")


if __name__ == "__main__":
    main()
