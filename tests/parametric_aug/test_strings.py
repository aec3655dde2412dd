"""Reading characters, numbers and dates, against the standard library's own answers."""

import datetime as dt
import decimal
import itertools
import unicodedata
from decimal import Decimal

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from parametric_aug.strings.dates import read_date, read_duration, write_date, write_duration
from parametric_aug.strings.numbers import NUMBER, read_number, rounded, write_number
from parametric_aug.strings.patterns import CLASSES, graphemes, lexemes, spans

MOMENTS = st.datetimes(dt.datetime(1000, 1, 1), dt.datetime(9998, 1, 1))


@pytest.mark.slow
@given(st.text())
def test_graphemes_and_lexemes_lose_nothing(text):
    assert "".join(graphemes(text)) == text == "".join(lexemes(text))


@given(st.text("aZ1 -é\u0301\u093e\u0915", max_size=12), st.sampled_from([*CLASSES, "a", "-"]))
def test_no_match_splits_an_accent_from_its_letter(text, pattern):
    text = "x" + text
    for index in itertools.chain(*spans(text, pattern)):
        assert not unicodedata.category((text + " ")[index]).startswith("M")


@pytest.mark.parametrize(
    ("text", "pattern", "found"),
    [
        ("प्रिया शर्मा", "<letters>", ["प्रिया", "शर्मा"]),
        ("ПётрЁлкин", "<capitalised>", ["Пётр", "Ёлкин"]),
        ("E\u0301mile Zola", "<capital>", ["E\u0301", "Z"]),
        ("٢٠٢١-7", "<digits>-<digits>", ["٢٠٢١-7"]),
        ("東京、大阪", "、", ["、"]),
        ("a.b*c", ".", ["."]),
    ],
)
def test_classes_work_in_any_script(text, pattern, found):
    assert [text[i:j] for i, j in spans(text, pattern)] == found


def test_an_emoji_a_flag_and_a_hangul_syllable_are_one_character_each():
    wholes = ["👩🏽\u200d🔬", "🇳🇴", "🇸🇪", unicodedata.normalize("NFD", "한")]
    assert graphemes("".join(wholes)) == wholes


@pytest.mark.slow
def test_graphemes_are_the_clusters_of_unicode_for_every_character():
    known = (c for c in map(chr, range(0x10000)) if unicodedata.category(c)[0] in "LMNPS")
    for text in (f"a{c}{c}\u0301a" for c in known):
        assert graphemes(text) == regex.findall(r"\X", text), ascii(text)


@pytest.mark.parametrize(
    "text",
    [
        "5/3/2021, 3:15\u202fPM",
        "5/3/2021 3:15\xa0p.\xa0m.",
        "\u200e5\u200e/\u200e3\u200e/\u200e2021 \u200e3\u200e:\u200e15  PM",
        "May\xa03,\xa02021 15:15 AEST",
        "Mon May 3 15:15:00 CET 2021",
        "Mon May 3 15:15:00 MSK 2021",
        "May 3 15:15 GMT+2 2021",
        "May 3 15:15:00 GMT+0200 (CEST) 2021",
    ],
)
def test_a_time_is_read_with_any_spaces_and_any_zone(text):
    assert read_date(text, "mdy") == (dt.datetime(2021, 5, 3, 15, 15), "ymdt")


def test_a_month_in_capitals_is_no_time_zone():
    assert read_date("15:15 OCT 3 2021", "mdy")[0] == dt.datetime(2021, 10, 3, 15, 15)


@given(st.decimals(-(10**9), 10**9, places=5), st.integers(0, 4))
def test_a_number_is_written_as_format_writes_it_and_read_back(number, places):
    near = number.quantize(Decimal(10) ** -places, decimal.ROUND_HALF_UP) + 0
    text = write_number(number, f"#,##0.{'0' * places}".rstrip("."))
    assert text == f"{near:,f}"
    assert list(map(read_number, NUMBER.findall(f"about {text} kg"))) == [near]


def test_a_hyphen_in_a_range_or_a_code_is_no_minus_sign():
    assert NUMBER.findall("80-89, A-1, (-2.5) 1,23") == ["80", "89", "1", "-2.5", "1", "23"]


def test_numbers_ignore_the_threads_context():
    with decimal.localcontext(prec=2, rounding=decimal.ROUND_DOWN):
        number = rounded(Decimal("12345.675"), Decimal("0.05"), decimal.ROUND_HALF_UP)
        assert write_number(number, "#.##0,00") == "12.345,70"


@given(MOMENTS)
def test_a_date_is_written_as_strftime_writes_it(moment):
    layout = "%Y %y %m %d %H %I %M %S %p %a %A %b %B %j %U %V %u %w %%"
    assert write_date(moment, "ymdt", layout) == moment.strftime(layout)


@pytest.mark.parametrize(
    ("layout", "order"),
    [
        ("%Y-%m-%dT%H:%M:%SZ", "mdy"),
        ("%m/%d/%Y %I:%M:%S %p", "mdy"),
        ("%H:%M:%S, %d.%m.%Y", "dmy"),
        ("%a %b %d %H:%M:%S UTC %Y", "mdy"),
        ("[%d/%b/%Y:%H:%M:%S +0200]", "mdy"),
        ("id 7: %A, %B %d, %Y at %H:%M:%S", "dmy"),
        ("%Y年%m月%d日 %H:%M:%S", "dmy"),
        ("%d%m%Y %H:%M:%S", "dmy"),
        ("%Y %j %H:%M:%S", "mdy"),
        ("%G-W%V-%u %H:%M:%S", "mdy"),
    ],
)
@given(st.datetimes(dt.datetime(1001, 1, 1), dt.datetime(9998, 1, 1)))
def test_a_date_is_read_back(layout, order, moment):
    assert read_date(moment.strftime(layout), order) == (moment.replace(microsecond=0), "ymdt")


@pytest.mark.parametrize("text", ["2/30/2020", "31/1/2020", "30 Feb 2020", "25:61", "Marble", ""])
def test_an_impossible_date_is_not_read_as_another(text):
    with pytest.raises(ValueError):
        read_date(text, "mdy")


def test_a_part_that_was_not_given_is_not_written():
    assert write_date(*read_date("May 2021", "mdy"), "%m/%y") == "05/21"
    with pytest.raises(ValueError, match="not given"):
        write_date(*read_date("May 2021", "mdy"), "%d")


@given(st.integers(-(10**7), 10**7))
def test_a_duration_is_read_back(seconds):
    assert read_duration(write_duration(seconds)).total_seconds() == seconds
