"""The input model alone. The formats' validators share no code with it."""

import itertools
import math
import pickle
import random
import string
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.formats import FORMATS, SET_ASIDE
from parametric_aug.inputs import fit_inputs
from parametric_aug.inputs.counts import fit_range, recurring_bits
from parametric_aug.inputs.orders import CONSTRAINTS, URNS
from parametric_aug.inputs.pattern import Shares

# The model has no nested brackets, and the formats that are set aside must not steer its design.
COVERED = [name for name in FORMATS if name not in (*SET_ASIDE, "brackets")]


def drawn(model, count=300, length=None):
    return list(itertools.islice(model.draw(random.Random(0), length), count))


def fitted(name, count=20):
    return fit_inputs(FORMATS[name].inputs(random.Random(100), count))


@pytest.mark.parametrize("name", COVERED)
def test_draws_are_well_formed_and_real_inputs_are_familiar(name):
    model, form = fitted(name), FORMATS[name]
    xs = drawn(model)
    assert np.mean([bool(form.is_valid(x)) for x in xs]) >= 0.9
    assert len(set(xs) - set(model.given)) >= 15
    assert all(map(model.is_well_formed, xs))
    assert np.mean([model.is_familiar(x) for x in form.inputs(random.Random(1), 100)]) >= 0.8


@pytest.mark.parametrize("vocab_size", [2, 5, 20, 100])
@pytest.mark.parametrize("lengths", [[2, 4, 6, 8], [2, 4, 6, 8] * 5, [6] * 8, [3, 8] * 100])
def test_uniform_lists_stay_uniform(vocab_size, lengths):
    for rng in map(random.Random, range(10)):
        inputs = [rng.choices(range(vocab_size), k=length) for length in lengths]
        assert fit_inputs(inputs, range(vocab_size)).uniform


def test_a_large_alphabet_is_no_format_and_fills_the_open_fields():
    rng = random.Random(0)
    assert fit_inputs([rng.choices(range(10), k=6) for _ in range(30)], range(1000)).uniform
    inputs = FORMATS["query"].inputs(random.Random(100), 20)
    alphabet = {*itertools.chain(*inputs), *map(str, range(1, 100))}
    xs = drawn(fit_inputs(inputs, alphabet), 1000, 8)
    assert all(map(FORMATS["query"].is_valid, xs)) and len({x[-1] for x in xs}) > 60


def test_token_frequencies_are_kept():
    rng = random.Random(0)
    model = fit_inputs(
        [rng.choices("abcd", [12, 1, 1, 6], k=rng.randint(5, 15)) for _ in range(60)]
    )
    counts = Counter(itertools.chain(*drawn(model, 500, 40)))
    assert [counts[t] / counts.total() for t in "abcd"] == pytest.approx(
        [0.6, 0.05, 0.05, 0.3], abs=0.05
    )


@pytest.mark.parametrize(
    ("arrange", "words"),
    [
        (lambda x: x, "distinct"),
        (sorted, "strictly ascending"),
        (lambda x: sorted(x, reverse=True), "strictly descending"),
    ],
)
def test_ordered_lists_keep_their_order_at_any_length_that_can_have_it(arrange, words):
    rng = random.Random(0)
    model = fit_inputs([arrange(rng.sample(range(12), rng.randint(4, 8))) for _ in range(20)])
    assert model.describe() == f"lists of {{0..11}}, {words}"
    xs = drawn(model, 50, 11)
    assert len(xs) == 50 and all(len(set(x)) == 11 and list(x) == list(arrange(x)) for x in xs)
    assert not model.has_length(13) and not model.is_familiar((3, 3, 5))


def test_letters_reach_z_unless_they_stop_far_short_of_it():
    # No first field has Y or Z, which happens to one set of examples in 25.
    early = itertools.cycle(string.ascii_uppercase[:23] + "XM")
    late = itertools.cycle(string.ascii_uppercase[::-1])
    grades = itertools.cycle("ABCDE")
    inputs = [[*itertools.islice(early, 2), "-", next(late), "-", next(grades)] for _ in range(20)]
    xs = drawn(fit_inputs(inputs), 1000)
    assert {x[0] for x in xs} >= {"Y", "Z"} and {x[-1] for x in xs} == set("ABCDE")


def test_open_fields_share_their_words_only_in_the_same_context():
    names = [f"N{letter}" for letter in string.ascii_lowercase]
    cities = [f"C{letter}" for letter in string.ascii_lowercase[:10]]
    inputs = [["call", name, "now"] for name in names[:8]]
    inputs += [["please", "call", name, "now"] for name in names[8:16]]
    inputs += [["write", "to", name, "by", "post", "today"] for name in names[16:]]
    inputs += [["fly", "to", city, "by", "night"] for city in cities]
    xs = drawn(fit_inputs(inputs), 2000)
    assert {x[1] for x in xs if x[0] == "call"} == set(names[:16])
    assert {x[2] for x in xs if x[0] == "fly"} == set(cities)


def test_a_field_that_is_copied_stays_a_copy():
    rng = random.Random(0)
    numbers = [rng.randint(100, 999) for _ in range(20)]
    model = fit_inputs(list(f"<{n}>{rng.randint(10, 99)}</{n}>") for n in numbers)
    assert all(x[1:4] == x[-4:-1] for x in drawn(model))
    assert not model.is_familiar(tuple("<123>45</321>"))


def test_a_length_that_a_copied_field_cannot_have_ends_the_draws():
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefgh", k=rng.randint(2, 6))) for _ in range(20)]
    model = fit_inputs(list(f"{word}-{word}") for word in words)
    assert drawn(model, 5, 9) and not drawn(model, 5, 8)


def test_lengths_are_refused_or_stretched_as_the_format_allows():
    dates = fitted("iso_date")
    assert [n for n in range(20) if dates.has_length(n)] == [10] and not drawn(dates, length=7)
    for name in ("fill_between", "remove_speck", "initials", "arithmetic"):
        xs = drawn(fitted(name), 50, 60)
        assert len(xs) == 50 and all(len(x) == 60 and FORMATS[name].is_valid(x) for x in xs)


def test_a_rare_template_among_many_inputs_is_kept():
    inputs = [
        *FORMATS["iso_date"].inputs(random.Random(0), 3000),
        *map(tuple, ["7/4/21", "3/9/18"]),
    ]
    model = fit_inputs(inputs)
    assert model.has_length(6) and all(x[1] == x[3] == "/" for x in drawn(model, 20, 6))


def test_the_order_of_the_inputs_and_pickling_change_nothing():
    inputs = FORMATS["settings"].inputs(random.Random(0), 20)
    model = fit_inputs(inputs)
    for other in (fit_inputs(inputs[::-1]), pickle.loads(pickle.dumps(model))):
        assert drawn(other, 20, 18) == drawn(model, 20, 18)


TOKENS = st.sampled_from([*"ab12 -\n(Z", "é", "٣", "word", "", "14", 0, 7, -3, 10**30])


@given(
    st.lists(st.lists(TOKENS, max_size=4), min_size=1, max_size=4),
    st.lists(st.lists(st.integers(0, 3), max_size=6), min_size=1, max_size=20),
    st.booleans(),
)
def test_any_inputs_give_draws_of_the_length_and_alphabet_asked_for(parts, choices, as_text):
    inputs = [[t for i in row for t in parts[i % len(parts)]] for row in choices]
    inputs = [list("".join(map(str, x))) for x in inputs] if as_text else inputs
    model = fit_inputs(inputs)
    assert model.describe().isprintable()
    assert all(model.is_familiar(tuple(x)) for x in inputs)
    for length in range(12):
        assert all(
            len(x) == length and set(x) <= set(model.alphabet) for x in drawn(model, 5, length)
        )


def test_shares_follow_the_conditional_distribution():
    parts = [np.array(p) for p in ([0.1, 0.6, 0.3, 0], [0, 0.2, 0.3, 0.5], [0.5, 0.5, 0, 0])]
    weights = {
        sizes: math.prod(part[size] for part, size in zip(parts, sizes, strict=True))
        for sizes in itertools.product(range(4), repeat=3)
        if sum(sizes) == 3
    }
    shares, rng, total = Shares(parts, 3), random.Random(0), sum(weights.values())
    counts = Counter(tuple(shares.draw(rng)) for _ in range(5000))
    assert shares.lengths[3] == pytest.approx(total)
    for sizes, weight in weights.items():
        assert counts[sizes] / 5000 == pytest.approx(weight / total, abs=0.02)


@pytest.mark.parametrize("order", [*CONSTRAINTS, *URNS], ids=repr)
def test_an_order_prices_lists_as_often_as_it_draws_them(order):
    rng, bits = random.Random(0), [2.0] * 3
    lists = (
        order.arrange(rng, rng.choices(range(4), k=3), lambda _: rng.randrange(4), int)
        for _ in range(8000)
    )
    counts = Counter(map(tuple, lists))
    for items in itertools.product(range(4), repeat=3):
        chance = 2 ** (order.saving(items, bits) - 6) if order.holds(items, int) else 0
        assert counts[items] / 8000 == pytest.approx(chance, abs=0.015)


def test_a_left_out_value_pays_more_if_no_other_shows_it():
    bits = recurring_bits({"a": 10, "b": 9, "c": 1}, dict.fromkeys("abc", 8.0))
    assert bits["a"] < bits["b"] < 2 and bits["c"] > 8
    span, bits = fit_range({**dict.fromkeys(range(20, 30), 2), 45: 1}, 0, 99)
    assert span == range(20, 46) and bits[45] > bits[25] + 4
    assert fit_range({3: 1, 50: 1, 71: 1, 95: 1}, 0, 99)[0] == range(100)
