"""Times `hearth validate`, from the start of its process to the end."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import click

from .oversized import CHILD, OVERSIZED

ORDINARY = Path(__file__).parent.parent / "examples" / "web_tier.yaml"

# A small process starts it, since a child's peak memory is never below its parent's at the fork.
MEASURE = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
output = subprocess.run(sys.argv[1:], capture_output=True, text=True).stdout
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(json.dumps([time.perf_counter() - start, peak // 1024, output]))
"""


def measure(template: Path, runs: int, expected: str) -> str:
    hearth = str(Path(sys.executable).with_name("hearth"))
    command = [sys.executable, "-c", MEASURE, hearth, "validate", str(template)]
    results = [json.loads(subprocess.check_output(command)) for _ in range(runs)]
    seconds, megabytes, outputs = zip(*results, strict=True)
    if not all(expected in output for output in outputs):
        raise click.ClickException(f"Expected '{expected}', and got: {outputs[0]}")
    return f"{median(seconds):5.2f} s, at worst {max(seconds):5.2f} s, {max(megabytes):4} MB"


@click.command()
@click.option("--runs", default=5, show_default=True)
def main(runs: int) -> None:
    click.echo(f"{measure(ORDINARY, runs, 'is valid')}  {ORDINARY.name}")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "child.yaml").write_text(CHILD)
        for name, (limit, text) in OVERSIZED.items():
            (template := Path(folder, "main.yaml")).write_text(text())
            click.echo(f"{measure(template, runs, f'HEARTH_MAX_{limit}')}  {name}")


if __name__ == "__main__":
    main()
