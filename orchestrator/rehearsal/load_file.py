"""Reads recorded load from a CSV file, as Grafana, Prometheus or a spreadsheet exports it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from itertools import chain, islice, pairwise
from pathlib import Path

from charset_normalizer import from_bytes

from orchestrator.autoscaling.replay import Series
from orchestrator.language.problems import Problem, TemplateError
from orchestrator.language.values import describe

from .cells import BadFile, Cell, is_number, is_time, read_numbers, read_times

MOST_BYTES = 32 * 1024 * 1024
MOST_ROWS = 600_000
LONGEST_SPAN = timedelta(days=366)
_DELIMITERS = "\t;,|"
_LINES_BEFORE_DATA = 50
_NO_READING = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none", "undefined"}
_CLOCK = re.compile(r"\d\d?:\d\d.*")
_TIME_NAME = re.compile(r"(?i)_?(time(stamp)?|date(time)?|seconds|epoch|ts)([ _]?\(?(m?s|utc)\)?)?")
_EXAMPLE = "Give a header, then rows of a time and the load, such as: 2026-03-02 07:30,742"


@dataclass(frozen=True)
class Notation:
    """What the user says about a file. It is needed only where the file itself is ambiguous."""

    column: str | None = None
    decimal_mark: str | None = None
    date_order: str | None = None
    zone: tzinfo = UTC


@dataclass(frozen=True)
class RecordedLoad:
    rows: Series
    start: datetime | None
    """The time at 0 seconds. None if the file has only seconds, and no dates."""
    skipped: int = 0
    """How many rows have a time but no reading."""


@dataclass(frozen=True, slots=True)
class _Row:
    line: int
    cells: list[str]

    def __getitem__(self, column: int) -> Cell:
        return Cell(self.line, self.cells[column] if column < len(self.cells) else "")


def read_load(path: str, notation: Notation) -> RecordedLoad:
    """Raises `TemplateError`, with the line and the cause."""
    try:
        return _read(_text_of(path), notation)
    except BadFile as bad:
        raise TemplateError(Problem("bad-load", bad.what, bad.advice, path, bad.line)) from None


def _text_of(path: str) -> str:
    try:
        with Path(path).open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise BadFile(f"This file cannot be read: {error.strerror}.") from None
    if len(content) > MOST_BYTES:
        raise BadFile(f"This file is larger than {MOST_BYTES >> 20} MiB.", "Export fewer rows.")
    decoded = from_bytes(
        content, cp_isolation=["utf_8", "utf_16", "utf_16_le", "cp1252"], threshold=1
    )
    if (best := decoded.best()) is None or "\0" in str(best):
        raise BadFile(
            "This file is not text in UTF-8, UTF-16 or Windows-1252.", "Export it as CSV."
        )
    return unicodedata.normalize("NFKC", str(best))


def _read(text: str, notation: Notation) -> RecordedLoad:
    header, rows = _table(text)
    columns = [at for at in range(max(len(it.cells) for it in rows)) if _is_used(at, header, rows)]
    if not columns:
        raise BadFile("No row has both a time and a load.", _EXAMPLE, rows[0].line)
    time_columns, columns = _time_columns(columns, header, rows[0])
    load_column = _load_column(columns, header, rows, notation.column)
    read = [it for it in rows if it[load_column].text.lower() not in _NO_READING]
    if len(read) < 2:
        raise BadFile("This file has fewer than two rows with a load.", _EXAMPLE)
    moments = [Cell(it.line, " ".join(it[at].text for at in time_columns)) for it in read]
    name = header[time_columns[0]].text if header else ""
    times, start = read_times(
        moments, name, notation.date_order, notation.decimal_mark, notation.zone
    )
    loads = read_numbers([it[load_column] for it in read], "a load", notation.decimal_mark)
    for row, load in zip(read, loads, strict=True):
        if load < 0:
            raise BadFile(f"The load is {load:g}, and cannot be negative.", line=row.line)
    ordered = _in_order(read, times, loads)
    if ordered[-1][0] - ordered[0][0] > LONGEST_SPAN.total_seconds():
        first, last = (read[times.index(ordered[at][0])].line for at in (0, -1))
        what = f"This row is more than {LONGEST_SPAN.days} days after that on line {first}."
        raise BadFile(what, "Check both times, or replay a shorter span.", last)
    return RecordedLoad(ordered, start, len(rows) - len(read))


def _table(text: str) -> tuple[_Row | None, list[_Row]]:
    """Return the header, if there is one, and the rows of data. Titles above them are left out."""

    def data_rows(delimiter: str) -> int:
        return sum(map(_is_data, islice(_rows(text, delimiter), 2 * _LINES_BEFORE_DATA)))

    delimiter = max(_DELIMITERS, key=data_rows)
    rows = list(islice(_rows(text, delimiter), MOST_ROWS + _LINES_BEFORE_DATA))
    first = next((at for at, it in enumerate(rows[:_LINES_BEFORE_DATA]) if _is_data(it)), None)
    if first is None:
        raise BadFile(
            "No row has both a time and a load.", _EXAMPLE, rows[-1].line if rows else None
        )
    if len(rows) - first > MOST_ROWS:
        raise BadFile(f"This file has more than {MOST_ROWS:,} rows.", "Export at a longer step.")
    # A row with a number where the load belongs is data, even if its time is unreadable.
    while first and any(map(is_number, _filled(rows[first - 1])[1:])):
        first -= 1
    header = rows[first - 1] if first and len(_filled(rows[first - 1])) > 1 else None
    return header, [it for it in rows[first:] if not header or it.cells != header.cells]


def _rows(text: str, delimiter: str) -> Iterator[_Row]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            stripped = [it.strip() for it in cells]
            if any(stripped) and not stripped[0].startswith("# "):
                yield _Row(reader.line_num, stripped)
    except csv.Error as error:
        raise BadFile(f"This is not CSV: {error}.", _EXAMPLE, reader.line_num) from None


def _filled(row: _Row) -> list[str]:
    return [it for it in row.cells if it]


def _is_data(row: _Row) -> bool:
    filled = _filled(row)
    return len(row.cells) > 1 and (is_time(filled[0]) or sum(map(is_time, filled)) > 1)


def _is_used(column: int, header: _Row | None, rows: Sequence[_Row]) -> bool:
    """A first column with no name that counts the rows, as pandas and R write it, is not used."""
    if column == 0 and header and not header[0].text and len(_filled(header)) > 1:
        return False
    return any(it[column].text for it in rows)


def _time_columns(
    columns: list[int], header: _Row | None, first: _Row
) -> tuple[list[int], list[int]]:
    """Split off the time: the column with its name or with a date, or else the first one.

    If the next column has the time of day, it is part of the time.
    """
    named = (at for at in columns if header and _TIME_NAME.fullmatch(header[at].text))
    dated = (at for at in columns if is_time(first[at].text) and not is_number(first[at].text))
    at = next(chain(dated, named, columns))
    chosen = [at, at + 1] if _CLOCK.fullmatch(first[at + 1].text) else [at]
    return chosen, [it for it in columns if it not in chosen]


def _load_column(
    columns: list[int], header: _Row | None, rows: list[_Row], wanted: str | None
) -> int:
    names = {at: header[at].text if header else "" for at in columns}
    for at in (it for it in columns if header and not names[it] and it >= len(header.cells)):
        row = next(it for it in rows if it[at].text)
        advice = "If a number has a comma in it, put the number in quotes."
        raise BadFile("This row has more fields than the header.", advice, row.line)
    listed = ", ".join(describe(names[at] or at + 1) for at in columns[:12])
    line = header.line if header else rows[0].line
    if wanted:
        found = [at for at in columns if wanted in (names[at], str(at + 1))]
        if not found:
            what = f"There is no column of load called {describe(wanted)}."
            raise BadFile(what, f"Apart from the time, there are {listed}.", line)
        return found[0]
    numeric = [at for at in columns if any(is_number(it[at].text) for it in rows)] or columns[:1]
    if not numeric:
        raise BadFile("No row has a load.", _EXAMPLE, line)
    if len(numeric) > 1:
        what = f"Several columns could be the load: {listed}."
        raise BadFile(what, "Name one with --column.", line)
    return numeric[0]


def _in_order(rows: Sequence[_Row], times: Sequence[float], loads: Sequence[float]) -> Series:
    """Sort the rows by time. A row that is repeated counts once."""
    ordered = sorted(zip(times, (it.line for it in rows), loads, strict=True))
    for (time, line, load), (next_time, next_line, next_load) in pairwise(ordered):
        if time == next_time and load != next_load:
            what = f"This row has the same time as line {line}, but another load."
            advice = "Export one series, with seconds. If the clocks went back, give --timezone."
            raise BadFile(what, advice, next_line)
    return list({time: load for time, _, load in ordered}.items())
