"""Templates that pass a limit, in the costliest ways that we know. Each is `main.yaml`."""

import json
from collections.abc import Callable

_HOT = "heat_template_version: 2021-04-16\n"
_THOUSAND = json.dumps([str(number) for number in range(1000)])


def _output(expression: str) -> str:
    return f"{_HOT}outputs: {{it: {{value: {expression}}}}}\n"


def _resources(*definitions: str) -> str:
    return _HOT + "resources:\n" + "".join(f"  r{n}: {it}\n" for n, it in enumerate(definitions))


def _group(count: int, member: str) -> str:
    properties = f"{{count: {count}, resource_def: {member}}}"
    return f"{{type: OS::Heat::ResourceGroup, properties: {properties}}}"


def _value(expression: str) -> str:
    return f"{{type: OS::Heat::Value, properties: {{value: {expression}}}}}"


def _repeat(*lists: str) -> str:
    for_each = ", ".join(f"k{number}: {items}" for number, items in enumerate(lists))
    return f"{{repeat: {{template: k0, for_each: {{{for_each}}}}}}}"


def _doubling(reader: str, times: int) -> list[str]:
    return [f"[{reader % number}, {reader % number}]" for number in range(times)]


CHILD = _resources(*["{type: OS::Heat::None}"] * 300)
"""As `child.yaml`."""

OVERSIZED: dict[str, tuple[str, Callable[[], str]]] = {
    "a file of over 4 MiB": ("FILE_BYTES", lambda: "#" * (4 * 2**20 + 1)),
    "text made huge by aliases": (
        "REQUEST_BYTES",
        lambda: f"a: &a {'x' * 2_000_000}\nb: [{'*a,' * 500_000}]",
    ),
    "text made huge by str_replace": (
        "FILE_BYTES",
        lambda: _output(
            f"{{str_replace: {{template: {'a' * 9999}, params: {{a: {'b' * 9999}}}}}}}"
        ),
    ),
    "two million opening brackets": ("YAML_DEPTH", lambda: "[" * 2_000_000),
    "an alias inside itself": ("YAML_DEPTH", lambda: "&a [*a]"),
    "deep JSON": ("YAML_DEPTH", lambda: '{"a":' * 500_000),
    "two million values": ("YAML_NODES", lambda: f"a: [{'a,' * 2_000_000}]"),
    "a million values in JSON": ("YAML_NODES", lambda: f'{{"a": [{"[]," * 1_300_000}1]}}'),
    "aliases that double": (
        "YAML_NODES",
        lambda: (
            "a0: &a0 x\n"
            + "".join(f"a{n}: &a{n} {it}\n" for n, it in enumerate(_doubling("*a%d", 40), 1))
        ),
    ),
    "resources that double a value": (
        "YAML_NODES",
        lambda: _resources(*map(_value, ["x", *_doubling("{get_attr: [r%d, value]}", 40)])),
    ),
    "a template that includes itself": ("NESTING", lambda: _resources(*["{type: main.yaml}"] * 3)),
    "50,001 resources": ("RESOURCES", lambda: _resources(*["{type: OS::Heat::None}"] * 50_001)),
    "300 children of 300": ("RESOURCES", lambda: _resources(*["{type: child.yaml}"] * 300)),
    "49,000 groups of 49,000": (
        "RESOURCES",
        lambda: _resources(_group(49_000, _group(49_000, _value("a%index%")))),
    ),
    "a repeat of a billion": ("COMPUTED_VALUES", lambda: _output(_repeat(*[_THOUSAND] * 3))),
    "many smaller repeats": (
        "COMPUTED_VALUES",
        lambda: _output(f"[{', '.join([_repeat(_THOUSAND, json.dumps(['x'] * 120))] * 20)}]"),
    ),
    "a long list read again and again": (
        "COMPUTED_VALUES",
        lambda: (
            f"{_HOT}parameters: {{it: {{type: comma_delimited_list, default: '{',' * 99_999}'}}}}\n"
            + "outputs:\n"
            + "".join(f"  o{n}: {{value: {{get_param: it}}}}\n" for n in range(999))
        ),
    ),
    "endless yaql": (
        "EXPRESSION_SECONDS",
        lambda: _output("{yaql: {expression: 'sequence().sum()'}}"),
    ),
    "a pattern that backtracks": (
        "EXPRESSION_SECONDS",
        lambda: (
            f"{_HOT}parameters: {{it: {{type: string, default: {'a' * 60}!,"
            " constraints: [allowed_pattern: '(a+)+$']}}"
        ),
    ),
}
"""Each with the limit that refuses it."""
