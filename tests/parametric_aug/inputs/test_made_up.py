"""Rows that are made up from text are valid, keep the examples' relations and name no one."""

import collections
import datetime as dt
import ipaddress
import itertools
import pickle
import random
import re

import jax
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.made_up import made_up
from benchmarks.row_kinds import is_balanced
from benchmarks.row_kinds.developed import KINDS
from parametric_aug import Laws, augment, infer
from parametric_aug.inputs.brackets import find_brackets
from parametric_aug.inputs.lists import ListModel
from parametric_aug.inputs.text.fields import calendar_of, split_cell
from parametric_aug.inputs.text.privacy import Secrets
from parametric_aug.inputs.text.rows import RowMaker
from parametric_aug.theory import VALUES
from parametric_aug.theory.generation import of_length

ALPHABET = [chr(code) for code in range(32, 127)]
NAMES = ["Abbott", "Berg", "Castillo", "Diallo", "Eriksen", "Fontaine", "Gupta", "Haddad"]


def rows_like(draw, count=300):
    """Makes up rows like 20 that `draw` gives, with no search for functions between fields."""
    rng = random.Random(0)
    rows = [[row] if isinstance(row := draw(rng), str) else row for _ in range(20)]
    made = list(itertools.islice(RowMaker(rows, [], ALPHABET, lambda _: None).draw(rng), count))
    assert len(made) == count
    return [row[0] if len(row) == 1 else row for row in made]


def moment(rng):
    return dt.datetime(2019, 1, 1) + dt.timedelta(minutes=rng.randrange(2_000_000))


@pytest.mark.slow
@pytest.mark.parametrize("name", KINDS)
def test_each_kind_is_valid_and_names_no_one(name):
    result = made_up(KINDS[name], 100, as_characters=False, rows=100)
    assert result["made"] > 50 and result["valid"] == 1 and result["copied"] == 0


@pytest.mark.slow
@pytest.mark.parametrize("name", ["date_in_code", "luhn_card"])
def test_so_are_lists_of_characters(name):
    result = made_up(KINDS[name], 100, as_characters=True, rows=100)
    assert result["made"] > 50 and result["valid"] == 1 and result["copied"] == 0


@pytest.mark.parametrize(
    "layout",
    [
        *("%m/%d/%Y", "%d.%m.%y", "%Y%m%d_%H%M%S", "%A, %d %B %Y", "%b %d, %Y at %I:%M %p"),
        *("%d/%b/%Y:%H:%M:%S +0100", "%a %b %d %H:%M:%S %Y", "%Y-%m", "%Y-%m-%dT%H:%M:%S.%fZ"),
    ],
)
def test_dates_are_real_in_their_own_layout_and_near_the_examples(layout):
    for text in rows_like(lambda rng: f"on {moment(rng):{layout}}; ok"):
        value = dt.datetime.strptime(text, f"on {layout}; ok")
        assert f"on {value:{layout}}; ok" == text and 2018 <= value.year <= 2023


def test_working_days_and_quarter_hours_stay_so_and_a_meeting_ends_soon_after_it_starts():
    def meeting(rng):
        day = dt.datetime(2024, 1, 1, 9) + dt.timedelta(7 * rng.randrange(50) + rng.randrange(5))
        start = day + dt.timedelta(minutes=15 * rng.randrange(28))
        return [
            f"{t:%Y-%m-%d %H:%M}"
            for t in (start, start + dt.timedelta(minutes=30 * rng.randint(1, 3)))
        ]

    for start, end in (map(dt.datetime.fromisoformat, row) for row in rows_like(meeting)):
        assert start.weekday() < 5 and start.minute % 15 == 0
        assert 30 <= (end - start).total_seconds() / 60 <= 90


def test_addresses_of_machines_are_real_and_in_the_examples_networks():
    def machine(rng):
        host = f"{rng.choice(['10.0', '192.168'])}.{rng.randrange(256)}.{rng.randrange(256)}"
        return [f"{host}:{rng.randrange(1024, 65536)}", rng.randbytes(6).hex(":")]

    for place, card in rows_like(machine):
        assert ipaddress.ip_address(place.partition(":")[0]).is_private
        assert re.fullmatch(r"[0-9a-f]{2}(:[0-9a-f]{2}){5}", card)


def test_a_grade_follows_its_score_and_a_tax_its_price():
    def row(rng):
        score, price = rng.randrange(100), rng.randrange(100, 90_000) * 5
        return [
            str(score),
            "pass" if score >= 50 else "fail",
            f"{price / 100:.2f}",
            f"{price / 500:.2f}",
        ]

    for score, grade, price, tax in rows_like(row):
        assert (int(score) >= 50) == (grade == "pass")
        assert float(tax) == pytest.approx(float(price) / 5)


def test_towns_of_several_words_and_countries_in_capitals_go_together():
    places = [("Leeds", "UK"), ("New York", "United States"), ("Lyon", "France"), ("Bath", "UK")]
    turns = itertools.cycle(places)
    rows = rows_like(lambda rng: [str(rng.randrange(900)), *next(turns)])
    assert {(town, country) for _, town, country in rows} == set(places)


def test_two_times_in_a_cell_keep_their_order_and_three_columns_their_calendar():
    def shift(rng):
        start, day = dt.datetime(2020, 1, 1, rng.randrange(6, 12), rng.randrange(60)), moment(rng)
        end = start + dt.timedelta(minutes=rng.randrange(30, 540))
        return [f"{start:%I:%M %p} - {end:%I:%M %p}", *map(str, (day.year, day.month, day.day))]

    for times, *day in rows_like(shift, 1000):
        start, end = (dt.datetime.strptime(time, "%I:%M %p") for time in times.split(" - "))
        assert start < end and dt.date(*map(int, day))


def test_a_few_customers_who_all_recur_still_lose_their_phones_and_addresses():
    people = itertools.cycle(zip(NAMES[:4], ("0134", "2210", "7781", "9043"), strict=True))

    def order(rng):
        name, phone = next(people)
        return [name, f"{name.lower()}@example.com", f"555-201-{phone}", str(rng.randrange(900))]

    assert not re.search(
        "Abbott|Berg|Castillo|Diallo|0134|2210|7781|9043", str(rows_like(order)), re.I
    )


def test_an_isbn_may_end_in_x():
    def remainder(digits):
        return sum(i * (10 if c == "X" else int(c)) for i, c in enumerate(digits, 1)) % 11

    def isbn(rng):
        body = f"0{rng.randrange(10**8):08}"
        return f"0-{body[1:4]}-{body[4:]}-{'0123456789X'[remainder(body)]}"

    made = rows_like(isbn)
    assert {remainder(text.replace("-", "")) for text in made} == {0} and "X" in "".join(made)


@pytest.mark.slow
def test_an_initial_in_an_address_follows_the_made_up_name():
    people = list(itertools.permutations(NAMES, 2))[::3]
    ends = itertools.cycle(["com", "org", "org"])
    pairs = [((f"{b}_{a[0]}@x.{next(ends)}".lower(), f"{b}, {a}"), a) for a, b in people]
    for (address, name), first in infer(pairs).make_examples(0, [2], 30):
        assert address.startswith(f"{name.split(',')[0]}_{first[0]}@".lower())


def test_an_iban_keeps_its_check():
    def remainder(iban):
        return int("".join(str(int(c, 36)) for c in iban[4:] + iban[:4])) % 97

    def iban(rng):
        account = f"{rng.randrange(10**17, 10**18)}"
        return f"DE{98 - remainder(f'DE00{account}'):02}{account}"

    assert {remainder(text) for text in rows_like(iban)} == {1}


@pytest.mark.parametrize("case", [str.title, str.lower, str.upper])
def test_a_frequent_customer_is_not_copied_but_a_frequent_unit_is(case):
    customers = map(case, [NAMES[0]] * 9 + [NAMES[1]] * 9 + NAMES[2:4])
    units = iter(["kg", "lb"] * 9 + ["oz"] * 2)
    rows = rows_like(
        lambda rng: [next(customers), f"{rng.randrange(900)} {next(units)}", "info@example.com"]
    )
    assert not {name.title() for name, _, _ in rows} & set(NAMES)
    assert {amount.split()[1] for _, amount, _ in rows} == {"kg", "lb"}
    assert all(re.fullmatch(r"(?!info@)[a-z]{4}@example\.com", address) for _, _, address in rows)


@pytest.mark.slow
def test_a_name_that_only_the_program_holds_is_in_no_origin_nor_in_an_output_if_it_is_rare():
    staff = [*NAMES, *(f"{name}son" for name in NAMES)]
    pairs = [(f"{name} {7 * i}", f"{name} for Kowalski") for i, name in enumerate(staff)]
    new = augment(jax.random.key(0), pairs, per_length=10)
    assert "Kowalski" in new.report and len(new.examples) > 10
    assert not any("Kowalski" in example.change for example in new.examples)
    secrets = Secrets(["north 1", "west 2"], ["Abbott"] * 3 + ["Gupta"], kept=["north"])
    texts = ["north Abbott", "north Gupta", "west Abbott"]
    assert list(map(secrets.are_in, texts)) == [False, True, True]


@pytest.mark.slow
def test_a_real_input_gets_no_label_of_a_kind_that_cannot_be():
    pairs = KINDS["plus_one_month"].examples(random.Random(100))
    assert infer(pairs).label(["2020-12-15"]) == ["2021-01-15"]
    dsl = VALUES.without("months_later")  # The program then adds 1 to the month's digits.
    assert infer(pairs, dsl=dsl).label(["2020-12-15", "2020-10-15"]) == [None, "2020-11-15"]
    new = augment(jax.random.key(0), pairs, Laws(dsl=dsl), inputs=["2020-12-15", "2020-03-15"])
    assert new.pairs == [("2020-03-15", "2020-04-15")] and "no real date" in new.report


def test_too_few_examples_come_with_the_reason_and_the_theory_still_pickles():
    theory = infer([(f"{name} Ada", name) for name in NAMES])
    with pytest.warns(UserWarning, match="0 of 5 examples of length 41, as no new input"):
        made = theory.make_examples(0, [10, 41], 5)
    assert len(made) == 5 and pickle.loads(pickle.dumps(theory)).make_examples(0, [10], 5)


@pytest.mark.parametrize("others", ["", "x"])
def test_brackets_in_lists_balance(others):
    rng = random.Random(0)
    shapes = ["(())()", "()(())", "((()))", "(()())", "()()()"]
    inputs = [tuple(shape.replace("()", f"({others})", 1)) for shape in shapes]
    model = ListModel(inputs, tuple(f"(){others}"))
    made = of_length(rng, list, [(x, x) for x in inputs], model, 8, 10)
    assert len(made) == 10 and all(is_balanced("".join(x)) for x, _ in made)


def test_balanced_brackets_are_drawn_evenly():
    brackets = find_brackets(["()", "(())", "()()"])
    counts = collections.Counter(
        map("".join, itertools.islice(brackets.draw(random.Random(0), 6), 2500))
    )
    assert len(counts) == 5 and all(map(is_balanced, counts)) and min(counts.values()) > 440
    assert find_brackets(["()", "(())", "()()", ")("]) is None


ODD_TEXT = st.text("aB 019.,:-/@%é\u0301٣\n\0", max_size=14) | st.datetimes().map(str)


@given(st.lists(ODD_TEXT, min_size=1, max_size=6))
def test_any_text_is_cut_without_loss_and_can_be_refilled(cells):
    calendar = calendar_of(cells)
    assert ["".join(field.text for field in split_cell(c, calendar)) for c in cells] == cells
    alphabet = {*ALPHABET, *"".join(cells)}
    maker = RowMaker([[cell] for cell in cells], [], alphabet, lambda _: None)
    made = list(itertools.islice(maker.draw(random.Random(0)), 3))
    assert len(made) == 3 or all(any(map(str.isalnum, cell)) for cell in cells)


@pytest.mark.slow
def test_a_phone_that_follows_from_its_area_code_is_still_made_up():
    phones = ["(212) 673-6251", "(415) 840-4612", "(303) 802-2690", "(617) 255-9043"]
    names = [f"{first} {last}" for first, last in itertools.permutations(NAMES, 2)][::3]
    pairs = [((name, phones[i % 4]), name.split()[1]) for i, name in enumerate(names)]
    made = infer(pairs).make_examples(0, [2], 50)
    assert len(made) == 50 and not {phone for (_, phone), _ in made} & set(phones)
