"""Prints the API's document of a plan, for a terminal or for a pull request."""

import re
import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote

import click

from .remote import Json, printable

CHANGES_SHOWN, WARNINGS_SHOWN, DIFFERENCES_SHOWN, LINES_OF_A_DIFF = 100, 20, 10, 20
LONGEST_LINE = 400
LONGEST_BLOCK = 50_000
"""In bytes. With what surrounds it, it fits in a comment on GitHub."""

_SIGNS = {"add": "+", "change": "~", "replace": "±", "delete": "-"}
_COLOURS = {"add": "green", "change": "yellow", "replace": "red", "delete": "red"}
_DIFF_SIGNS = {"added": ("+", "green"), "removed": ("-", "red"), "same": (" ", None)}
_MARKDOWN_SIGNS = {"green": "+", "red": "-", "yellow": "!", None: " "}


class Line(NamedTuple):
    text: str
    colour: str | None = None
    sign: str = " "

    @property
    def safe(self) -> str:
        text = printable(self.text[:LONGEST_LINE])
        return text + "…" * (len(self.text) > LONGEST_LINE)


def as_text(plan: Json, cloud: str | None) -> str:
    lines = [click.style(f"Plan to {plan['action']} {printable(plan['stack_name'])}", bold=True)]
    lines += (click.style(it, "red", bold=True) for it in _losses(plan))
    if body := [click.style(f"{it.sign} {it.safe}", it.colour) for it in _body(plan)]:
        lines += ["", *body, ""]
    lines += [click.style(_totals(plan), bold=True), f"Plan: {printable(plan['url'])}"]
    if plan["has_changes"]:
        option = f" --os-cloud {shlex.quote(cloud)}" if cloud and plan["may_apply"] else ""
        lines.append(printable(f"{_approval(plan)} hearth apply {plan['id']}{option}"))
    return "\n".join(lines)


def as_markdown(plan: Json) -> str:
    """Whatever a template can influence is inside one code block, where nothing is markup."""
    parts = [f"### Plan to {plan['action']} `{plan['stack_name']}`"]
    parts += (f"**{it}**" for it in _losses(plan))
    parts.append(_totals(plan))
    if block := "\n".join(_within_bounds(list(_body(plan)))):
        fence = "`" * max([3, *(len(it) + 1 for it in re.findall("`+", block))])
        parts.append(f"{fence}diff\n{block}\n{fence}")
    link = f"[Open the plan]({quote(plan['url'], safe=':/[]%')})."
    then = f" {_approval(plan)} `hearth apply {plan['id']}`" if plan["has_changes"] else ""
    return "\n\n".join([*parts, link + then])


def problem_line(problem: Json) -> str:
    place = f"{problem['file']}:{problem['line']}" if problem["line"] else problem["file"]
    return f"{place}: {problem['what']} {problem['advice']}".removeprefix(": ").strip()


def _within_bounds(lines: Sequence[Line]) -> Iterator[str]:
    size = 0
    for number, line in enumerate(lines):
        text = f"{_MARKDOWN_SIGNS[line.colour]} {line.safe}"
        if (size := size + len(text.encode()) + 1) > LONGEST_BLOCK:
            yield f"  … and {len(lines) - number:,} more lines, on the plan's page"
            return
        yield text


def _approval(plan: Json) -> str:
    how = "" if plan["may_apply"] else ", with a full credential"
    if plan["needs_approval"]:
        return f"It needs approval by a second person, on that page. Then run{how}:"
    state = "It is approved" if plan["state"] == "approved" else "It needs no approval"
    return f"{state}. Run{how}:"


def _totals(plan: Json) -> str:
    if not plan["has_changes"]:
        return "No changes. The stack matches these files."
    counts = [
        f"{'up to ' * bool(it['possible'])}{total:,} to {verb}"
        for verb, it in plan["totals"].items()
        if (total := it["certain"] + it["possible"])
    ]
    text = ", ".join([*counts, f"{plan['unchanged']:,} unchanged"])
    return f"{text[0].upper()}{text[1:]}."


def _losses(plan: Json) -> Iterator[str]:
    for loss in plan["losses"]:
        mood, verb = "will" if loss["certain"] else "may", "erase" if loss["erases"] else "destroy"
        things = f"{loss['count']:,} {printable(loss['noun'])}{'s' * (loss['count'] > 1)}"
        yield f"Data {mood} be lost: this {mood} {verb} {things}."
    if plan["could_back_up"] and plan["back_up"]:
        yield "Each volume is backed up first."
    elif plan["could_back_up"]:
        yield "To back up each volume first, plan with --back-up."


def _body(plan: Json) -> Iterator[Line]:
    for change in plan["changes"][:CHANGES_SHOWN]:
        yield from _change(change)
    if more := plan["unlisted"] + sum(it["count"] for it in plan["changes"][CHANGES_SHOWN:]):
        yield Line(f"… and {more:,} more, which the totals include")
    for size in plan["sizes"][:CHANGES_SHOWN]:
        if size["before"] is not None:
            after = "(known after apply)" if size["after"] is None else size["after"]
            undoes = ". This undoes scaling; --keep-sizes would not" * size["undoes_scaling"]
            yield Line(f"size of {size['path']}: {size['before']} → {after}{undoes}", "yellow", "~")
    for it in plan["parameters"][:CHANGES_SHOWN]:
        name = f"parameter {it['name']}" + f" of {it['template']}" * bool(it["template"])
        first, *diff = _difference(it, name)
        yield from (Line(first.text, "yellow", "~"), *diff)
    yield from (Line(it, "yellow", "~") for it in plan["other_changes"][:CHANGES_SHOWN])
    if kept := plan["kept_parameters"]:
        yield Line(f"Hidden parameters that keep their values: {', '.join(kept)}")
    for need in (it for it in plan["quota"] if it["is_short"]):
        amount = f"{'up to ' * (need['possible'] > need['certain'])}{need['possible']:,}"
        region = f" in {need['region']}" * bool(need["region"])
        left = f"the quota{region} has {need['left']:,} left"
        yield Line(f"Quota: this needs {amount} {need['what']}, and {left}.", "yellow", "!")
    for warning in plan["warnings"][:WARNINGS_SHOWN]:
        yield Line(f"Warning: {problem_line(warning)}", "yellow", "!")
    if (more := len(plan["warnings"]) - WARNINGS_SHOWN) > 0:
        yield Line(f"… and {more:,} more warnings, which `hearth validate` lists")


def _change(change: Json) -> Iterator[Line]:
    action, count = change["action"], change["count"]
    title = f"{'may ' * (not change['certain'])}{action} {change['path']}"
    title += f" × {count:,}" * (count > 1)
    place = f", {change['file']}:{change['line']}" if change["line"] else ""
    remarks = [
        change["reason"],
        change["follows"] and f"follows from {change['follows']}",
        "erases its data" if change["erases"] else change["loses"] and "loses its data",
        change["retains"] and "stays in the cloud",
        change["varies"] and "values differ by member",
    ]
    why = f": {said}" if (said := "; ".join(filter(None, remarks))) else ""
    colour = "red" if change["erases"] else _COLOURS[action]
    yield Line(f"{title} ({change['type']}{place}){why}", colour, _SIGNS[action])
    if action == "add":  # its properties are in the files
        return
    differences = change["differences"]
    for it in differences[:DIFFERENCES_SHOWN]:
        yield from _difference(it, f"    {it['name']}")
    if more := len(differences[DIFFERENCES_SHOWN:]) + change["unlisted_differences"]:
        yield Line(f"    … and {more:,} more")


def _difference(difference: Json, name: str) -> Iterator[Line]:
    forces = " (forces replacement)" * difference["replaces"]
    unknown = "(known after apply)" * difference["is_unknown"]
    if not (diff := difference["diff"]):
        old, new = difference["old"] or "(not set)", unknown or difference["new"] or "(not set)"
        yield Line(f"{name}: {old} → {new}{forces}")
        return
    yield Line(f"{name}: {unknown}".rstrip() + forces)
    for line in diff["lines"][:LINES_OF_A_DIFF]:
        sign, colour = _DIFF_SIGNS.get(line["kind"], ("…", None))
        yield Line(f"      {sign} {line['text'].expandtabs()}".rstrip(), colour)
    if more := len(diff["lines"][LINES_OF_A_DIFF:]) + diff["unlisted"]:
        yield Line(f"      … and {more:,} more lines")
