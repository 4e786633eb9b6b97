"""Recorded load is read as people export it, or refused with the line and the cause."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from orchestrator.language.problems import TemplateError
from orchestrator.rehearsal import load_file
from orchestrator.rehearsal.load_file import Notation, read_load

START = datetime(2026, 3, 17, 9, tzinfo=UTC)
ROWS = [(0, 742), (60, 1250.5)]
PLAIN = "time,load\n2026-03-17 09:00:00,742\n2026-03-17 09:01:00,1250.5\n"


@pytest.fixture
def read(tmp_path):
    def read(content, **notation):
        path = tmp_path / "load.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_load(str(path), Notation(**notation))

    return read


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        PLAIN.replace(",", "\t").encode("utf-16"),
        PLAIN.replace("load", "requêtes").encode("cp1252"),
        PLAIN.removeprefix("time,load\n"),
        'sep=,\n"Time","sum(up{a=""b"", c=1})"\n1773738000000,742\n1773738060000,"1,250.5"\n',
        "Last;;\n\nZeit;Wert;\n17.03.2026 09:00;742;\n;;\n17.03.2026 09:01;1.250,5;\n",
        "Date;Heure;n\n17/03/2026;09:00;742\n17/03/2026;09:01;1\u202f250,5\n",
        "when,n\n3/17/2026 9:01 AM,1.2505E+03\n3/17/2026 9:00 AM,742\n",
        'when,n\n"Mar 17, 2026 9:00",742\nTue Mar 17 2026 10:01:00 GMT+0100 (CET),1250.5\n',
        "n,at\n742,2026-03-17T10:00:00+01:00\n1250.5,2026-03-17T09:01:00.000Z\n",
        "job,value,timestamp\nweb,742,1773738000\nweb,NaN,1773738030\nweb,1250.5,1773738060\n",
        ",time,load\n0,2026-03-17 09:00,742\n1,2026-03-17 09:01,1250.5\n",
        "Time,n\n46098.375,742\n46098.3756944444,1250.5\n",
        PLAIN + PLAIN,
    ],
)
def test_exports_of_the_same_load_read_alike(read, content):
    found = read(content)

    assert (found.rows, found.start) == (ROWS, START)


@pytest.mark.parametrize(
    "content",
    ["seconds,n\n0,742\n60,1250.5", "minutes;n\n0;742\n1;1250,5", "t,n\n0:00,742\n0:01,1250.5"],
)
def test_times_may_count_from_zero(read, content):
    found = read(content)

    assert (found.rows, found.start) == (ROWS, None)


@pytest.mark.parametrize(
    ("content", "line", "words", "notation", "rows"),
    [
        ("t;n\n0;5\n60;1.250", 3, "--decimal-mark", {"decimal_mark": ","}, [(0, 5), (60, 1250)]),
        ("t,a,b\n0,1,2\n60,3,4", 1, "--column", {"column": "b"}, [(0, 2), (60, 4)]),
        (
            "t,n\n01/02/2026,1\n02/02/2026,2",
            2,
            "--date-order",
            {"date_order": "dmy"},
            [(0, 1), (86400, 2)],
        ),
        (
            "t,n\n2026-10-25 02:30,1\n2026-10-25 02:00,2\n2026-10-25 02:30,3\n2026-10-25 03:00,4",
            4,
            "--timezone",
            {"zone": ZoneInfo("Europe/Oslo")},
            [(0, 1), (1800, 2), (3600, 3), (5400, 4)],
        ),
    ],
)
def test_an_ambiguous_file_is_refused_until_an_option_settles_it(
    read, content, line, words, notation, rows
):
    with pytest.raises(TemplateError, match=f"line {line}: .*{words}"):
        read(content)

    assert read(content, **notation).rows == rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "No row has both a time and a load"),
        ("t,n\n0,1", "fewer than two rows"),
        (b"PK\x03\x04\0\0\x08\0\x81\x8d", "not text"),
        ("t,n\n0,1\n60,1.2 K", "line 3: '1.2 K' is not a load"),
        ("t,n\n0,1\n60,1e999", "line 3: '1e999' is not a load"),
        ("t,n\n0,1\n60,-4", "line 3: The load is -4"),
        ("t,n\n0,1\n60,1,5", "line 3: This row has more fields"),
        ("t,n\n#REF!,1\n60,1\n120,1", "line 2: '#REF!' is not a number of seconds"),
        (PLAIN + "Total,1992.5", "line 4: 'Total' is not a date"),
        (PLAIN + "2026-02-30 09:00,1", "line 4: '2026-02-30 09:00' is not a date"),
        (PLAIN + "2026-03-17 09:02 CST,1", "line 4: .* is not a date"),
        (PLAIN + "March 2026,1", "line 4: 'March 2026' is not a date"),
        (PLAIN + "0001-01-01 00:00,1", "not between 1970 and 2286"),
        (PLAIN + "2062-03-17 09:02,1", "line 4: .* more than 366 days after that on line 2"),
    ],
)
def test_a_bad_file_is_refused_with_the_line_and_the_cause(read, content, message):
    with pytest.raises(TemplateError, match=message):
        read(content)


@pytest.mark.parametrize(("limit", "message"), [("MOST_BYTES", "larger"), ("MOST_ROWS", "1 rows")])
def test_a_file_past_a_limit_is_refused(read, monkeypatch, limit, message):
    monkeypatch.setattr(load_file, limit, 1)

    with pytest.raises(TemplateError, match=message):
        read(PLAIN)
