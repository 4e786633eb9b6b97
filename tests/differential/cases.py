"""Load the cases that both Heat and Hearth are given."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

CASES = Path(__file__).parent / "cases"
DEFAULT_VERSION = "2021-04-16"
VERSION_KEYS = ("heat_template_version", "AWSTemplateFormatVersion", "HeatTemplateFormatVersion")
STEP_KEYS = {"template", "version", "files", "environments", "parameters"}


@dataclass(frozen=True)
class Step:
    """One request: a case's first step creates the stack, and the others update it."""

    template: str
    files: dict[str, str]
    environments: dict[str, str]
    parameters: dict[str, Any]


def load_cases() -> dict[str, list[Step]]:
    cases: dict[str, list[Step]] = {}
    for path in sorted(CASES.glob("*.yaml")):
        for name, case in yaml.safe_load(path.read_text(encoding="utf-8")).items():
            if name in cases:
                raise ValueError(f"{path.name} repeats the case {name}")
            updates = case.pop("updates", [])
            cases[name] = [_step(name, case)]
            for update in updates:
                case |= update
                cases[name].append(_step(name, case))
    return cases


def _step(name: str, case: dict[str, Any]) -> Step:
    # A misspelt key would leave a case that passes and probes nothing.
    if unknown := case.keys() - STEP_KEYS:
        raise ValueError(f"{name} has unknown keys: {sorted(unknown)}")
    version = str(case.get("version", DEFAULT_VERSION))
    return Step(
        template=_with_version(case["template"], version),
        files={
            file: _with_version(text, version) if file.endswith(".yaml") else text
            for file, text in case.get("files", {}).items()
        },
        environments={
            f"env-{number}.yaml": text
            for number, text in enumerate(case.get("environments", []), start=1)
        },
        parameters=case.get("parameters", {}),
    )


def _with_version(text: str, version: str) -> str:
    if any(key in text for key in VERSION_KEYS):
        return text
    return f"heat_template_version: {version}\n{text}"
