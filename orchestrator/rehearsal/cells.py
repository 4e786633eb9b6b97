"""Reads a column of numbers or times. One notation must fit the whole column."""

import math
import re
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache, partial
from typing import NamedTuple, TypeVar

from dateutil import parser

from orchestrator.language.values import describe

Value = TypeVar("Value")

_GROUPING = r" '\u2019"
_WHOLE = r"(\d+|[1-9]\d?\d?([{group}]\d\d\d?)*[{group}]\d\d\d)"
_NUMBER = r"[-+]?(" + _WHOLE + r"({mark}\d*)?|{mark}\d+)([eE][-+]?\d+)?"
_NUMBERS = {
    ".": re.compile(_NUMBER.format(group="," + _GROUPING, mark=r"\."), re.ASCII),
    ",": re.compile(_NUMBER.format(group="." + _GROUPING, mark=","), re.ASCII),
}
_NOT_IN_A_FLOAT = {mark: re.compile(rf"[^-+\deE{mark}]") for mark in _NUMBERS}
_DATE_ORDERS = ("dmy", "mdy", "ymd")
_NUMERIC_DATE = re.compile(r"(\d{1,4})([-/.]) ?(\d\d?)\2 ?(\d{1,4})(?!\d)[.,]?(.*)")
_DURATION = re.compile(r"(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")
_UNITS = {"ms": 0.001, "milliseconds": 0.001, "min": 60, "minute": 60, "minutes": 60}
_UNITS |= {"hour": 3600, "hours": 3600, "day": 86400, "days": 86400}
_UNIX_SECONDS = (1e8, 1e10)
"""From 1973 to 2286."""
_SPREADSHEET_DAYS = (30_000, 70_000)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001 - a spreadsheet knows no zone
_UNLIKE_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 2))  # noqa: DTZ001


class BadFile(Exception):
    def __init__(self, what: str, advice: str = "", line: int | None = None) -> None:
        super().__init__(what)
        self.what, self.advice, self.line = what, advice, line


class Cell(NamedTuple):
    line: int
    text: str


def is_number(text: str) -> bool:
    return any(it.fullmatch(text) for it in _NUMBERS.values())


def is_time(text: str) -> bool:
    for order in _DATE_ORDERS:
        with suppress(ValueError):
            return bool(is_number(text) or _DURATION.fullmatch(text) or _moment(order, text))
    return False


def read_numbers(cells: Sequence[Cell], noun: str, mark: str | None) -> list[float]:
    readers = {it: partial(_number, it) for it in _NUMBERS if mark in (None, it)}
    unreadable = f"is not {noun}.", "Export plain numbers, with no unit and one decimal mark."
    ambiguous = "may have a decimal mark or a thousands separator.", "Give --decimal-mark . or ,"
    return _read_alike(cells, readers, unreadable, ambiguous)


def read_times(
    cells: Sequence[Cell], name: str, order: str | None, mark: str | None, zone: tzinfo
) -> tuple[list[float], datetime | None]:
    """Return each cell's seconds, and the time at 0 seconds if the cells have dates."""
    sample = [it.text for it in cells[:9]]
    if 2 * sum(map(is_number, sample)) > len(sample):
        return _counted(read_numbers(cells, "a number of seconds", mark), name, zone)
    if all(map(_DURATION.fullmatch, sample)):
        unreadable = "is not hours and minutes, as the first rows have.", ""
        return _read_alike(cells, {"": _duration}, unreadable, unreadable), None
    has_order = any((it := _NUMERIC_DATE.match(text)) and len(it[1]) < 4 for _, text in cells)
    orders = [order] if order else _DATE_ORDERS if has_order else ["ymd"]
    unreadable = "is not a date and time.", "Write it as 2026-03-02 07:30:00."
    ambiguous = "may have its day, month and year in several orders.", "Give --date-order."
    moments = _read_alike(cells, {it: partial(_moment, it) for it in orders}, unreadable, ambiguous)
    return _since_the_first(_unix_times(moments, zone))


def _read_alike(
    cells: Sequence[Cell],
    readers: Mapping[str, Callable[[str], Value]],
    unreadable: tuple[str, str],
    ambiguous: tuple[str, str],
) -> list[Value]:
    """Read the cells in each notation. Those that fit every cell must agree."""
    readings, failures = [], []
    for read in readers.values():
        values: list[Value] = []
        try:
            for cell in cells:
                values.append(read(cell.text))
        except ValueError:
            failures.append(cell)
        else:
            readings.append(values)
    if not readings:
        line, text = max(failures)
        raise BadFile(f"{describe(text)} {unreadable[0]}", unreadable[1], line)
    for (line, text), first, *others in zip(cells, *readings, strict=True):
        if any(it != first for it in others):
            raise BadFile(f"{describe(text)} {ambiguous[0]}", ambiguous[1], line)
    return readings[0]


def _number(mark: str, text: str) -> float:
    if not _NUMBERS[mark].fullmatch(text):
        raise ValueError(text)
    if not math.isfinite(value := float(_NOT_IN_A_FLOAT[mark].sub("", text).replace(",", "."))):
        raise ValueError(text)
    return value


def _duration(text: str) -> float:
    if not (parts := _DURATION.fullmatch(text)):
        raise ValueError(text)
    return 3600 * float(parts[1]) + 60 * float(parts[2]) + float(parts[3] or 0)


def _counted(numbers: list[float], name: str, zone: tzinfo) -> tuple[list[float], datetime | None]:
    """Numbers are Unix times if they are that large, and else seconds or the header's unit."""
    low, high, words = min(numbers), max(numbers), re.findall("[a-z]+", name.lower())
    for per_second in (1, 1e3, 1e6, 1e9):
        if _UNIX_SECONDS[0] <= low / per_second < _UNIX_SECONDS[1]:
            return _since_the_first([it / per_second for it in numbers])
    are_days = _SPREADSHEET_DAYS[0] < low <= high < _SPREADSHEET_DAYS[1] and high - low < 400
    if are_days and not {"s", "sec", "second", "seconds", *_UNITS}.intersection(words):
        moments = (_SPREADSHEET_EPOCH + timedelta(seconds=round(it * 86400)) for it in numbers)
        return _since_the_first(_unix_times(moments, zone))
    if max(-low, high) >= _UNIX_SECONDS[1]:
        raise BadFile("The times are neither seconds nor Unix times.", "Check the first column.")
    unit = next((_UNITS[it] for it in words if it in _UNITS), 1)
    return [it * unit for it in numbers], None


def _moment(order: str, text: str) -> datetime:
    if parts := _NUMERIC_DATE.fullmatch(text):
        fields = (parts[1], parts[3], parts[4])
        date = dict(zip("ymd" if len(parts[1]) == 4 else order, fields, strict=True))
        year = date["y"] if len(date["y"]) > 2 else "20" + date["y"].zfill(2)
        text = f"{year}-{date['m']:0>2}-{date['d']:0>2}{parts[5]}"
        day, clock = datetime.fromisoformat(text[:10]), text[10:]
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            return datetime.combine(day, _spelled("2000-01-01" + clock).timetz())
    return _spelled(text)


@lru_cache(maxsize=4096)
def _spelled(text: str) -> datetime:
    """Parse any other spelling. It must have a whole date, and a zone only if that is certain."""
    text = re.sub(r"(?:GMT|UTC)(?=[-+]\d)| \(.*\)$", "", text)  # dateutil reads GMT+1 as POSIX does
    try:
        with warnings.catch_warnings(action="error"):
            one, other = (parser.parse(text, default=it, tzinfos=_zone) for it in _UNLIKE_DEFAULTS)
    except (ArithmeticError, Warning):
        raise ValueError(text) from None
    if one != other:
        raise ValueError(text)
    return one


def _zone(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:  # an abbreviation such as CST names several zones
        raise ValueError(name)
    return offset


def _unix_times(moments: Iterable[datetime], zone: tzinfo) -> list[float]:
    """A moment with no zone is in `zone`. The rows' order tells apart an hour that repeats."""
    local = [it if it.tzinfo else it.replace(tzinfo=zone) for it in moments]
    step = 1 if local[0].timestamp() <= local[-1].timestamp() else -1
    times = [-math.inf]
    for moment in local[::step]:
        time = moment.timestamp()
        times.append(time if time > times[-1] else moment.replace(fold=1).timestamp())
    return times[1:][::step]


def _since_the_first(times: Sequence[float]) -> tuple[list[float], datetime]:
    if not 0 <= (first := min(times)) < _UNIX_SECONDS[1]:
        raise BadFile("The earliest row is not between 1970 and 2286.", "Check its year.")
    return [round(it - first, 3) for it in times], datetime.fromtimestamp(first, UTC)
