"""A few seeds of the simulation, run as its users run it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest


def simulate(arguments, hash_seed=1):
    return subprocess.run(
        [sys.executable, "-m", "tests.simulation", "--jobs", "1", *arguments.split()],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PYTHONHASHSEED": str(hash_seed)},
        capture_output=True,
        text=True,
        check=False,
    )


def stories(run):
    return run.stdout.partition("\nChecked:")[0].split("\nSeed ")


def test_ten_seeds_keep_the_promises_and_replay_exactly():
    run = simulate("--trace 0-9")
    assert run.returncode == 0, run.stdout + run.stderr
    assert "FAULT crash" in run.stdout

    # In another order, since a seed must not depend on those before it either.
    again = simulate("--trace 0 9 3", hash_seed=2)
    assert stories(again) == [stories(run)[seed] for seed in (0, 9, 3)]


@pytest.mark.parametrize(
    ("safeguard", "seed"),
    [
        ("fence", 1),
        ("token-lookup", 1),
        ("wait-for-siblings", 63),
        ("fresh-read", 117),
        ("removal-order", 41),
        ("comparison", 9),
    ],
)
def test_an_engine_without_a_safeguard_is_caught(safeguard, seed):
    # A change to the engine may move the faults, and then a later seed does as well.
    # CI runs all of these on the whole engine too.
    run = simulate(f"--without {safeguard} --exit-first {seed}-199")

    assert run.returncode == 1, run.stderr
    assert "USER of shop creates" in run.stdout
    assert f"To replay: python -m tests.simulation --trace --without {safeguard} " in run.stdout
