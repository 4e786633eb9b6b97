"""Record a real Heat's answers to the cases in answers.json.

    python -m tests.differential.record HEAT_URL [CASE ...]

Heat's messages are printed and never stored: Hearth words its own.
"""

import argparse
import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import requests

from tests.differential.cases import Step, load_cases

ANSWERS = Path(__file__).parent / "answers.json"
CASES_AT_ONCE = 4
TIMEOUT_SECONDS = 180
# Heat answers 500 to some faulty templates, where a check of its own is missing.
REFUSALS = (400, 500)

Answer = str | dict[str, Any]


def call(method: str, url: str, **options: Any) -> requests.Response:
    headers = {"X-Auth-Token": os.environ.get("OS_TOKEN", "placeholder")}
    return requests.request(method, url, headers=headers, timeout=TIMEOUT_SECONDS, **options)


def report(case: str, step: int, output: str, status: int, message: str) -> None:
    # One write a line, so that the lines of parallel cases do not mix.
    sys.stdout.write(f"{case}\tstep {step}\t{output}\tHTTP {status}\t{message!r}\n")
    sys.stdout.flush()


def request_body(step: Step) -> dict[str, Any]:
    return {
        "template": step.template,
        "files": step.files | step.environments,
        "environment_files": list(step.environments),
        "parameters": step.parameters,
    }


def wait_for(stack_url: str, action: str) -> dict[str, Any]:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        response = call("GET", stack_url, params={"resolve_outputs": "false"})
        response.raise_for_status()
        stack = response.json()["stack"]
        if stack["stack_status"] in (f"{action}_COMPLETE", f"{action}_FAILED"):
            return stack
        time.sleep(0.4)
    raise TimeoutError(f"{action} did not end")


def read_answer(name: str, number: int, stack_url: str) -> Answer:
    stack = wait_for(stack_url, "UPDATE" if number else "CREATE")
    if stack["stack_status"].endswith("_FAILED"):
        report(name, number, "(failed)", 200, stack["stack_status_reason"])
        return "failed"
    response = call("GET", stack_url)
    response.raise_for_status()
    answer: dict[str, Any] = {}
    for output in sorted(response.json()["stack"]["outputs"], key=lambda o: str(o["output_key"])):
        key = output["output_key"]
        if "output_error" in output:
            report(name, number, key, 200, output["output_error"])
            answer[key] = "error"
        else:
            answer[key] = {"value": output["output_value"]}
    return answer


def record_case(heat_url: str, name: str, steps: list[Step]) -> list[Answer]:
    answers: list[Answer] = []
    stack_url = None
    try:
        for number, step in enumerate(steps):
            body = request_body(step)
            if number == 0:
                response = call("POST", f"{heat_url}/stacks", json=body | {"stack_name": name})
            elif stack_url:
                response = call("PUT", stack_url, json=body)
            else:
                raise ValueError("there is no stack to update")
            if response.status_code in REFUSALS:
                message = response.json()["error"].get("message", response.text)
                report(name, number, "(refused)", response.status_code, message)
                answers.append("refused")
                continue
            response.raise_for_status()
            stack_url = stack_url or f"{heat_url}/stacks/{name}/{response.json()['stack']['id']}"
            answers.append(read_answer(name, number, stack_url))
    finally:
        if stack_url:
            call("DELETE", stack_url).raise_for_status()
            stack = wait_for(stack_url, "DELETE")
            if stack["stack_status"] == "DELETE_FAILED":
                report(name, len(steps), "(not deleted)", 200, stack["stack_status_reason"])
    return answers


def write_answers(answers: dict[str, list[Answer]]) -> None:
    lines = (
        f"{json.dumps(name)}: {json.dumps(answers[name], ensure_ascii=False)}"
        for name in sorted(answers)
    )
    ANSWERS.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def main() -> int:
    parser = argparse.ArgumentParser(description="Record a real Heat's answers to the cases.")
    parser.add_argument("heat_url", help="Heat's endpoint, up to and including the project")
    parser.add_argument("cases", nargs="*", help="record only these, and keep the other answers")
    arguments = parser.parse_args()
    cases = load_cases()
    if unknown := set(arguments.cases) - cases.keys():
        parser.error(f"no such case: {', '.join(sorted(unknown))}")

    answers = json.loads(ANSWERS.read_text(encoding="utf-8")) if ANSWERS.exists() else {}
    unrecorded = 0
    with ThreadPoolExecutor(CASES_AT_ONCE) as pool:
        futures = {
            name: pool.submit(record_case, arguments.heat_url.rstrip("/"), name, cases[name])
            for name in dict.fromkeys(arguments.cases or cases)
        }
        for name, future in futures.items():
            try:
                answers[name] = future.result()
            except (OSError, ValueError) as error:  # one bad case must not cost the whole run
                print(f"{name} was not recorded: {error}", file=sys.stderr)
                unrecorded += 1
    write_answers({name: answer for name, answer in answers.items() if name in cases})
    return 1 if unrecorded else 0


if __name__ == "__main__":
    sys.exit(main())
