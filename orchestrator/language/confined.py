"""The program that `confinement` runs: a line of JSON in, a line of JSON out.

It imports nothing of Hearth, so that it starts at once.
"""

import collections.abc  # noqa: F401 - yaql uses it without importing it
import json
import re
import resource
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

MEMORY_BYTES = 384 * 1024 * 1024
LONGEST_MESSAGE = 300


@cache
def _yaql() -> tuple[Callable[[str], Any], Any]:
    import yaql  # noqa: PLC0415 - slow, and most templates have none

    return lru_cache(maxsize=256)(yaql.YaqlFactory().create()), yaql.create_context()


def yaql_parse(expression: str) -> None:
    _yaql()[0](expression)


def yaql_evaluate(expression: str, data: Any) -> Any:
    parse, context = _yaql()
    return parse(expression).evaluate({"data": data}, context.create_child_context())


def pattern_matches(pattern: str, text: str) -> bool:
    # Stricter than fullmatch, and what Heat does: the first match must reach the end.
    match = re.match(pattern, text)
    return match is not None and match.end() == len(text)


def _as_json(value: Any) -> Any:
    if isinstance(value, set | frozenset):
        # Sort it, or every update would see a change.
        return sorted(
            value, key=lambda it: (0, it) if isinstance(it, int | float) else (1, repr(it))
        )
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def _answer(job: str, arguments: list[Any], longest: int) -> str:
    jobs: dict[str, Callable[..., Any]] = {
        it.__name__: it for it in (yaql_parse, yaql_evaluate, pattern_matches)
    }
    try:
        result = ["value", jobs[job](*arguments)]
        json.dumps(result, default=_as_json, ensure_ascii=False).encode()
        if len(answer := json.dumps(result, default=_as_json, allow_nan=False)) <= longest:
            return answer
    except MemoryError:
        pass
    except Exception as error:
        message = (str(error) or type(error).__name__).encode(errors="replace").decode()
        return json.dumps(["fault", message[:LONGEST_MESSAGE]])
    return json.dumps(["too-big", None])


def main() -> None:
    with suppress(ValueError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    for line in sys.stdin:
        job, arguments, seconds, longest = json.loads(line)
        if job.startswith("yaql"):
            _yaql()
        # Processor time, so that a busy machine gives the same answer. The signal is fatal.
        signal.setitimer(signal.ITIMER_PROF, seconds)
        start = time.process_time()
        answer = _answer(job, arguments, longest)
        signal.setitimer(signal.ITIMER_PROF, 0)
        print(f"[{time.process_time() - start}, {answer}]", flush=True)


if __name__ == "__main__":
    main()
