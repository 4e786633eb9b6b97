"""`make lint-js`: type-checks and lints each file in static/js that exempt.txt does not list."""

import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
SCRIPTS = HERE.parents[1] / "static/js"
EXEMPT = {it for it in (HERE / "exempt.txt").read_text().splitlines() if not it.startswith("#")}
TSC = (
    "tsc --allowJs --checkJs --noEmit --strict --target es2024 --module es2022 --pretty false"
    " --allowSyntheticDefaultImports"  # uPlot declares its types as a CommonJS module
)
BIOME = "biome lint --error-on-warnings --colors=off"


def run(command, folder, files):
    program, *options = command.split()
    arguments = [HERE / "node_modules/.bin" / program, *options, *files]
    return subprocess.run(arguments, cwd=folder, capture_output=True, text=True)


def problems(folder):
    found = (
        str(it.relative_to(folder)) for it in folder.rglob("*") if it.suffix in (".js", ".mjs")
    )
    if not (files := sorted(set(found) - EXEMPT)):
        return ""
    types, lint = run(TSC, folder, files), run(BIOME, folder, files)
    # tsc also reports on the exempt files that a new one imports. Indented lines are details.
    errors = [it for it in types.stdout.splitlines() if it[:1].strip()]
    errors = [it for it in errors if it.partition("(")[0] not in EXEMPT]
    return "\n".join(errors) + types.stderr + (lint.stderr + lint.stdout if lint.returncode else "")


def test_the_scripts_pass_both_checks():
    if found := problems(SCRIPTS):
        pytest.fail(found, pytrace=False)


def test_every_exempt_file_exists():
    assert [name for name in EXEMPT if not (SCRIPTS / name).exists()] == []


def test_a_new_file_is_checked_and_the_exempt_file_that_it_imports_is_not(tmp_path):
    folder = Path(shutil.copytree(SCRIPTS.parent, tmp_path / "static")) / "js"
    imports = 'import { StackState } from "./stack-state.js";\n'

    (folder / "new.js").write_text(imports + "export const next = new StackState().sequence + 1;\n")
    assert problems(folder) == ""

    (folder / "new.js").write_text(imports + "debugger;\nnew StackState().sequense;\n")
    found = problems(folder)
    assert "Property 'sequense' does not exist" in found
    assert "noDebugger" in found
