"""Columns whose conventions come from libraries: zones, URLs, and other languages."""

from datetime import datetime, timedelta

import pytest

from parametric_aug import Theory, infer
from parametric_aug.strings.dates import read_date
from parametric_aug.strings.locales import read_foreign_number

pytestmark = pytest.mark.slow

WINTER = ["2021-01-14 10:15", "2021-02-03 22:40", "2020-11-20 01:05", "2019-12-09 13:30"]
SUMMER = ["2021-07-03 02:40", "2019-05-09 13:30"]


def later(text, hours):
    return (datetime.fromisoformat(text) + timedelta(hours=hours)).strftime("%Y-%m-%d %H:%M")


COLUMNS = {
    "New York": {t: later(t, -5) for t in WINTER[:3]}
    | {t: later(t, -4) for t in SUMMER}
    # The clocks there went forward a week before this, and those in Europe a week after.
    | {"2023-03-20 12:00": "2023-03-20 08:00"},
    "from Sydney": {t: later(t, -11) for t in WINTER[:3]} | {t: later(t, -10) for t in SUMMER},
    "Indian number in": {
        "Rs 12,34,567": "1234567",
        "Rs 950": "950",
        "Rs 1,00,000": "100000",
        "Rs 7,65,43,210": "76543210",
    },
    "French date": {
        "2021-01-14": "14 janvier 2021",
        "2020-07-03": "3 juillet 2020",
        "2019-08-21": "21 août 2019",
        "2022-02-09": "9 février 2022",
    },
    "French number in": {
        "1 234,50 €": "1234.50",
        "12,00 €": "12.00",
        "2\u00a0345\u00a0678,10 €": "2345678.10",
        "45\u202f000,5 €": "45000.50",
    },
    "Swiss number out": {
        "1234.5": "CHF 1'234.50",
        "12": "CHF 12.00",
        "2345678.1": "CHF 2'345'678.10",
        "45000.5": "CHF 45'000.50",
    },
    "hexadecimal": {"255": "ff", "4096": "1000", "171": "ab", "3054": "bee", "26": "1a"},
    "domain": {
        "https://www.example.co.uk/news": "example.co.uk",
        "http://sample.org": "sample.org",
        "https://a.b.test.net/x?y=1": "test.net",
        "shop.specimen.com.au/cart": "specimen.com.au",
        "https://x.model.ac.jp:80/": "model.ac.jp",
    },
    "parameter": {
        "https://example.org/s?q=ada+byron&p=2": "ada byron",
        "https://example.com/?p=1&q=caf%C3%A9": "café",
        "http://example.net/x?q=tea": "tea",
        "http://example.net/?qq=1&q=a%26b#top": "a&b",
    },
    "masked address": {
        "jennifer74@example.org": "j*********@example.org",
        "li.williams@mail.example": "l**********@mail.example",
        "wei42@example.co.uk": "w****@example.co.uk",
        "olga.chen@mail.example": "o********@mail.example",
        "yuki.brown.smith@example.org": "y***************@example.org",
    },
    "underline": {
        "Usage": "Usage\n=====",
        "API": "API\n===",
        "Known limits": "Known limits\n" + "=" * 12,
        "To do": "To do\n=====",
    },
    "hidden password": {
        "ada:hunter2": "ada:#######",
        "emmy:x9!": "emmy:###",
        "paul:correcthorse": "paul:############",
        "grace:qwerty": "grace:######",
    },
    "last four digits": {
        "4111222233334444": "XXXXXXXXXXXX4444",
        "378282246310005": "XXXXXXXXXXX0005",
        "30569309025904": "XXXXXXXXXX5904",
        "6011000990139424123": "XXXXXXXXXXXXXXX4123",
        "5019717010103": "XXXXXXXXX0103",
    },
    "complement": {"CGCAT": "GCGTA", "ACCAG": "TGGTC", "TTGAC": "AACTG", "GATTACA": "CTAATGT"},
    "long replacements": {
        "ada@example.com": "ada [at] example [dot] com",
        "first.last@mail.co.uk": "first [dot] last [at] mail [dot] co [dot] uk",
        "info@service.org": "info [at] service [dot] org",
        "a.b@c.de": "a [dot] b [at] c [dot] de",
        "x.y.z@k.l.m": "x [dot] y [dot] z [at] k [dot] l [dot] m",
    },
}


@pytest.mark.parametrize("column", COLUMNS.values(), ids=COLUMNS)
def test_the_last_row_follows_from_the_others_also_when_saved_or_exported(column):
    theory = infer(list(column.items())[:-1])
    exec(theory.to_python(), namespace := {})
    assert {x: namespace["f"](x) for x in column} == column
    for one in (theory, Theory.from_json(theory.to_json())):
        assert {x: one.predict(x).output for x in column} == column


def test_examples_from_one_season_leave_summer_time_open():
    theory = infer((text, later(text, 1)) for text in WINTER)
    assert theory.label(["2022-01-21 09:45"]) == ["2022-01-21 10:45"]
    (answer,) = theory.answer(SUMMER[:1])
    assert answer.output == later(SUMMER[0], 1) and not answer.sure


def test_one_offset_in_both_seasons_leaves_open_the_weeks_when_two_places_differ():
    theory = infer((text, later(text, -5)) for text in WINTER + SUMMER)  # London to New York
    assert theory.label(["2021-08-20 10:15", "2021-03-20 10:15"]) == ["2021-08-20 05:15", None]


@pytest.mark.parametrize(("text", "locale"), [("1,5", "en_IN"), ("1 2345", "fr"), ("12 34", "fr")])
def test_a_number_with_irregular_groups_is_refused(text, locale):
    with pytest.raises(ValueError, match=r"not a properly formatted|too many values"):
        read_foreign_number(text, locale)


def test_a_table_of_characters_is_unsure_of_one_that_no_example_has():
    theory = infer([*COLUMNS["complement"].items(), ("CCGGA", "GGCCT"), ("TATAG", "ATATC")])
    assert theory.label(["GGATC", "GGAUC"]) == ["CCTAG", None]


@pytest.mark.parametrize(
    ("text", "hour"),
    [
        ("2021-01-14 10:15 Europe/Paris", 9),
        ("2021-07-14 10:15 Europe/Paris", 8),
        ("2021-02-14 10:15 US/Eastern", 15),
        ("2021-02-14 10:15 Etc/GMT+5", 15),
        ("2021-02-14 10:15+03:00 Europe/Paris", 7),
        ("2021-02-14 10:15 TCP/IP is down", 10),
    ],
)
def test_a_named_place_has_the_offset_of_its_date(text, hour):
    assert read_date(text, "ymd, in UTC")[0].hour == hour


@pytest.mark.parametrize("text", ["10:15 Europe/Paris", "2021-07-14 10:15 Europe/Atlantis"])
def test_a_place_without_a_date_or_a_zone_has_no_offset(text):
    with pytest.raises(ValueError, match="no offset"):
        read_date(text, "ymd, in UTC")
