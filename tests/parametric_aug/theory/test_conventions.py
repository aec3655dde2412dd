"""The century, the order of day and month, the offset from UTC and the decimal mark have rivals."""

import datetime as dt
import functools

import pytest

from parametric_aug import infer
from parametric_aug.domains.text.dates import date, show_date
from parametric_aug.domains.text.rivals import other_conventions
from parametric_aug.domains.text.templates import append
from parametric_aug.proposers.program import run_terms
from parametric_aug.strings.dates import read_date
from parametric_aug.synthesis.terms import INPUT, apply, constant
from parametric_aug.theory import TEXT, Theory

REAL, LITTLE = 0.1, 0.02
"""The least weight that disputes an answer, and the most that leaves it undisputed."""

CLOCKS = ["2021-03-04T10:15", "2020-07-19T22:40", "2022-11-30T08:05", "2019-01-12T13:30"]


def timestamps(offsets, zone, layout="%Y-%m-%d %H:%M"):
    """Returns examples that convert times to the zone that is so many hours ahead of UTC."""
    inputs = [clock + offset for clock, offset in zip(CLOCKS, offsets, strict=True)]
    target = dt.timezone(dt.timedelta(hours=zone))
    return {x: dt.datetime.fromisoformat(x).astimezone(target).strftime(layout) for x in inputs}


MIXED = ["+02:00", "-05:00", "Z", "+0530"]
EXAMPLES = {
    "both centuries": {
        "4/17/38": "1938-04-17",
        "11/23/72": "1972-11-23",
        "6/30/04": "2004-06-30",
        "2/14/45": "1945-02-14",
    },
    "births": {"14/03/62": "14 Mar 1962", "25/11/88": "25 Nov 1988", "30/07/75": "30 Jul 1975"},
    "years of birth": {"14/03/62": "1962", "25/11/88": "1988", "30/07/75": "1975"},
    "recent": {"14/03/19": "14 Mar 2019", "25/11/21": "25 Nov 2021", "30/07/21": "30 Jul 2021"},
    "weekdays": {
        f"{day:%d.%m.%y}": f"{day:%A}"
        for day in (dt.date(1931, 1, 20) + dt.timedelta(2111 * n) for n in range(7))
    },
    "day is month": {"03/03/2021": "3 March", "11/11/2019": "11 November", "07/07/2020": "7 July"},
    "open layout": {
        "3 Mar 2021": "03/03/2021",
        "11 Nov 2019": "11/11/2019",
        "7 Jul 2020": "07/07/2020",
    },
    "open layout of digits": {
        "2021-03-03": "03/03/2021",
        "2019-11-11": "11/11/2019",
        "2020-07-07": "07/07/2020",
    },
    "to UTC": timestamps(MIXED, 0),
    "to Tokyo": timestamps(MIXED, 9),
    "all at zero": timestamps(["+00:00"] * 4, 0),
    "clocks at zero": timestamps(["+00:00"] * 4, 0, "%H:%M"),
    "all at Z": timestamps(["Z"] * 4, 0),
    "never past midnight": timestamps(["+01:00", "+02:00"] * 2, 0),
    "all at one": timestamps(["+01:00"] * 4, 0),
    "local": {c + offset: c[11:] for c, offset in zip(CLOCKS, MIXED, strict=True)},
    "whole numbers": {"12 kg": "24", "7 kg": "14", "330 kg": "660", "41 kg": "82"},
    "points": {"1.5 kg": "3", "7.25 kg": "14.5", "330 kg": "660", "4.1 kg": "8.2"},
    "thousands or not": {"1,234": "2,468", "3,111": "6,222", "2,406": "4,812", "4,013": "8,026"},
}


@functools.cache
def theory_of(name: str) -> Theory:
    return infer(EXAMPLES[name].items())


def weight_of(name: str, x: str, y: str) -> float:
    return sum(b.weight for b in theory_of(name).beliefs if b.hypothesis.answer(x) == y)


@pytest.mark.parametrize(
    ("name", "x", "y"),
    [
        ("both centuries", "7/19/41", "1941-07-19"),
        ("both centuries", "3/28/02", "2002-03-28"),
        ("births", "21/05/70", "21 May 1970"),
        ("recent", "21/05/22", "21 May 2022"),
        ("weekdays", "25.12.40", "Wednesday"),
        ("to UTC", "2023-12-31T21:50-03:00", "2024-01-01 00:50"),
        ("to Tokyo", "2023-12-31T21:50+01:00", "2024-01-01 05:50"),
        ("never past midnight", "2024-01-01T00:20+01:00", "2023-12-31 23:20"),
        ("all at one", "2023-06-15T21:50+01:00", "2023-06-15 20:50"),
        ("local", "2023-06-15T21:50+03:00", "21:50"),
        ("whole numbers", "55 kg", "110"),
        ("points", "12.5 kg", "25"),
    ],
)
def test_what_the_examples_settle_is_learned_and_exported(name, x, y):
    theory = theory_of(name)
    assert not theory.beliefs[0].exceptions
    assert weight_of(name, x, y) > 0.8
    others = (b for b in theory.beliefs if b.hypothesis.answer(x) not in (y, None))
    assert sum(belief.weight for belief in others) < LITTLE
    exported = {}
    exec(source := theory.to_python(), exported)
    assert exported["f"](x) == y
    assert "parametric_aug" not in source


@pytest.mark.parametrize(
    ("name", "x", "answers"),
    [
        ("both centuries", "5/16/25", ["1925-05-16", "2025-05-16"]),
        ("both centuries", "5/16/36", ["1936-05-16", "2036-05-16"]),
        ("births", "14/03/47", ["14 Mar 1947", "14 Mar 2047"]),
        ("years of birth", "14/03/05", ["1905", "2005"]),
        ("recent", "14/03/47", ["14 Mar 1947", "14 Mar 2047"]),
        ("recent", "14/03/85", ["14 Mar 1985", "14 Mar 2085"]),
        ("day is month", "03/04/2021", ["3 April", "4 March"]),
        ("open layout", "3 Apr 2021", ["03/04/2021", "04/03/2021"]),
        ("open layout of digits", "2021-04-03", ["03/04/2021", "04/03/2021"]),
        ("all at zero", "2023-06-15T21:50+02:00", ["2023-06-15 19:50", "2023-06-15 21:50"]),
        ("clocks at zero", "2023-06-15T21:50+02:00", ["19:50", "21:50"]),
        ("all at Z", "2023-06-15T21:50+02:00", ["2023-06-15 19:50"]),
        ("all at one", "2023-06-15T21:50+02:00", ["2023-06-15 19:50", "2023-06-15 20:50"]),
        ("whole numbers", "1,500 kg", ["3000", "3"]),
        ("whole numbers", "1.500 kg", ["3000", "3"]),
        ("whole numbers", "1,5 kg", ["3"]),
        ("thousands or not", "617,500", ["1,235,000", "1235,000"]),
    ],
)
def test_what_the_examples_leave_open_is_disputed(name, x, answers):
    assert min(weight_of(name, x, y) for y in answers) >= REAL


@pytest.mark.parametrize(
    "text",
    [
        "2021-03-04T10:15+02:00",
        "2021-03-04 10:15:00.000 +0200",
        "2021-03-04 10:15:00+02",
        "2021-03-04T08:15Z",
        "2021-03-04 08:15",
        "4 Mar 2021 10:15 UTC+2",
        "4 Mar 2021 1:45 p.m. GMT+5:30",
        "4 Mar 2021 3:15 AM \u221205:00",
        "Thu Mar 04 2021 09:15:00 GMT+0100 (CET)",
        "Thu, 3 Mar 2021 23:15:00 -0900",
    ],
)
def test_offsets_are_taken_off_the_clock(text):
    assert read_date(text, "mdy, in UTC")[0] == dt.datetime(2021, 3, 4, 8, 15)


@pytest.mark.parametrize("zone", [" CET", " EST", " Europe/Atlantis", "+02:17", "+25:00"])
def test_a_zone_with_no_clear_offset_is_not_converted(zone):
    assert read_date(f"2021-03-04 10:15{zone}", "mdy")[0].hour == 10
    with pytest.raises(ValueError, match="no offset"):
        read_date(f"2021-03-04 10:15{zone}", "mdy, in UTC")


def test_a_rival_changes_every_occurrence_of_a_reading():
    reading = apply(date, INPUT, constant("mdy"))
    term = apply(append, *(apply(show_date, reading, constant(f)) for f in ("%b %Y ", "%Y %b")))
    rivals = other_conventions(term, lambda term: run_terms([term], ["03/03/62"])[0])
    answers = {run_terms([rival.term], ["03/04/47"])[0][0] for rival in rivals}
    assert answers == {"Mar 1947 1947 Mar", "Mar 2047 2047 Mar", "Apr 2047 2047 Apr"}


def test_rivals_keep_to_the_dsl():
    theory = infer(EXAMPLES["whole numbers"].items(), dsl=TEXT.without("comma_number"))
    assert theory.predict("55 kg").output == "110"
    assert not any("comma_number" in belief.hypothesis.describe() for belief in theory.beliefs)


def test_conventions_survive_saving():
    loaded = Theory.from_json(theory_of("to Tokyo").to_json())
    assert loaded.predict("2023-12-31T21:50+01:00").output == "2024-01-01 05:50"
