"""Answers that the examples do not vouch for are unsure, and say why. Others stay sure."""

import dataclasses
import functools
import random

import jax
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from benchmarks.fit_confidence import Answers, fit, threshold
from parametric_aug import Theory, infer
from parametric_aug.proposers.signs import Sign
from parametric_aug.theory import SURE, VALUES
from parametric_aug.theory.confidence.chance import Weights, chance, fitted_chance

BUDGET = 150_000
KILOS = {"21.8 kg": "21800", "9.9 kg": "9900", "1.4 kg": "1400", "14 kg": "14000", "3 kg": "3000"}
NAMES = ["Ada Byron", "Alan Turing", "Emmy Noether", "Grace Hopper", "Paul Dirac"]
DATES = ["2021-03-14", "2019-07-02", "2023-10-25", "2020-01-09", "2022-05-18", "2018-09-21"]
ZONES = ["+01:00", "-05:00", "+02:00", "+09:00", "-03:00", "+05:30"]
TIMES = {"4:05 PM": "16:05", "9:30 AM": "09:30", "1:15 PM": "13:15", "7:45 AM": "07:45"}

COLUMNS = {
    "unit": (KILOS, "6.5 kg", "330 g", "`g`"),
    "unit, with a variant": (KILOS | {"2.5 kilo": "2500"}, "6.5 kg", "330 g", "`g`"),
    "century": (
        {"Mar-19": "2019", "Dec-21": "2021", "Jul-15": "2015", "Nov-08": "2008"},
        "Apr-22",
        "Apr-98",
        "century",
    ),
    "decimal mark": (
        {"1,234": 1234, "12,500": 12500, "987": 987, "45,000": 45000},
        "3,400",
        "12,50",
        "may be a decimal mark",
    ),
    "cap": ({3: 6, 12: 24, 25: 50, 40: 80, 7: 14, 33: 66, 70: 100}, 20, 69, "overrules"),
    "two labels": (
        {
            f"[{a}] {b}": a
            for a, b in zip(["INFO", "WARN"] * 3, map(str.lower, NAMES), strict=False)
        },
        "[INFO] tom li",
        "[INFO:2] tom li",
        "no example",
    ),
    "offset": (
        {f"{d}T1{n}:15:00{zone}": d for n, (d, zone) in enumerate(zip(DATES, ZONES, strict=True))},
        "2021-05-06T13:15:00-05:00",
        "2021-05-06T23:15:00-05:00",
        "one gives '2021-05-07'",
    ),
    "hemisphere": ({f"{n}.25 N": f"{n}.25" for n in (48, 15, 51, 33)}, "27.25 N", "27.25 S", "`S`"),
    "particle": ({n: n.split()[1] for n in NAMES}, "Tom Li", "Ana de Souza", "shaped like"),
    "December": (
        {d: f"{d[:5]}{int(d[5:7]) + 1:02}{d[7:]}" for d in DATES},
        "2021-05-14",
        "2023-12-01",
        "no real date",
    ),
    "half a PM": (TIMES | {"5:10 PM": "17:10", "8:20 AM": "08:20"}, "4:20 PM", "4:20 P", "`P`"),
    "Cyrillic PM": (TIMES | {"5:10 PM": "17:10"}, "4:20 PM", "4:20 \u0420\u041c", "no example"),
    "lost zero": (
        {n: f"ZIP {n}" for n in ("98134", "60653", "27134", "84170")},
        "78718",
        "2108",
        "no label",
    ),
    "Greek accent": (
        {word: word.upper() for word in ("και", "των", "για", "προς", "μια")},  # noqa: RUF001
        "τον",
        "πόλη",
        "no label",
    ),
}


@functools.cache
def theory_of(name):
    # With that primitive, December is simply right.
    return infer(COLUMNS[name][0].items(), budget=BUDGET, dsl=VALUES.without("months_later"))


def lists(count, seed=0, tokens=range(20), lengths=range(3, 10)):
    rng = random.Random(seed)
    return [rng.choices(tokens, k=rng.choice(lengths)) for _ in range(count)]


@pytest.mark.parametrize("name", COLUMNS)
def test_what_never_varied_is_unsure_and_the_reason_names_it(name):
    _, usual, untested, reason = COLUMNS[name]
    safe, doubted = theory_of(name).answer([usual, untested])
    assert safe.sure and safe.confidence >= SURE and safe.reason is None
    assert not doubted.sure and doubted.confidence < 0.9 and reason in doubted.reason


@pytest.mark.slow
def test_a_program_that_is_patched_for_single_examples_is_not_sure():
    def mask(address):
        name, host = address.split("@")
        return f"{name[0]}{'*' * (len(name) - 1)}@{host}"

    given = ["jennifer74@yahoo.example", "li.williams@gmail.example", "wei42@acme.co.uk"]
    given += ["olga.chen@gmail.example", "chloe.singh@gmail.example"]
    theory = infer([(x, mask(x)) for x in given], dsl=VALUES.without("masked"))
    guess = theory.predict("hana.williams@yahoo.example")
    assert guess.output and guess.confidence < 0.7


def test_many_examples_of_one_unit_vouch_no_more_for_another():
    theory = infer([(f"{n} kg", f"{n}000") for n in range(11, 200)], budget=BUDGET)
    assert theory.label(["33 kg", "330 g"]) == ["33000", None]


def test_a_group_of_the_pool_is_unsure_until_it_has_a_label():
    tags = ["red", "blue", "green", "pink", "grey"]
    pairs = [(f"{n} {tag}", str(n)) for n, tag in zip(range(41, 90, 10), tags, strict=True)]
    pool = [f"{n} {tag}" for n in range(10, 40) for tag in ("red", "blue", "void")]
    alone = infer(pairs, budget=BUDGET)
    pooled = alone.with_pool([*pool, 17])  # An input of another kind is passed over.
    assert alone.label(["12 void", "12 red"]) == ["12", "12"]
    for theory in (pooled, Theory.from_json(pooled.to_json())):
        assert theory.label(["12 void", "12 red"]) == [None, "12"]
        assert "`void`" in theory.answer(["12 void"])[0].reason
    assert "39" not in pooled.to_json().partition('"groups"')[2].partition("]")[0]
    question = alone.ask(pool)
    assert question.endswith("void")
    asked = infer([*pairs, (question, question[:2])], unlabelled=pool, budget=BUDGET)
    assert asked.ask(pool) is None and asked.label(pool) == [x[:2] for x in pool]


def test_copies_of_one_row_make_a_group_and_ask_remembers_the_pool():
    pairs = [
        (f"{n} {tag}", str(n)) for n, tag in enumerate(["red", "tan", "blue", "red", "ash"], 7)
    ]
    pool = [f"{n} red" for n in range(20, 30)] + ["15 not"] * 50
    theory = infer(pairs, unlabelled=pool, budget=BUDGET)
    assert theory.label(["15 not", "15 red"]) == [None, "15"]
    assert theory.ask(["15 not"]) == "15 not"


def test_day_first_rows_in_the_pool_cast_doubt_on_dates_that_either_order_reads():
    pairs = [(f"{d[5:7]}/{d[8:]}/{d[:4]}", d) for d in DATES]
    pool = ["05/06/2021", "02/17/2020", "13/02/2021", "19/05/2020", "24/08/2021"]
    assert infer(pairs).label(pool[:2]) == ["2021-05-06", "2020-02-17"]
    either, month_first, day_first = infer(pairs, unlabelled=pool).answer(pool[:3])
    assert "other way round" in either.reason and month_first.sure and not day_first.sure


def test_a_program_that_gets_many_examples_wrong_is_never_sure():
    clean = theory_of("particle")
    pairs = [*clean.pairs, *((f"{name}, {n}", f"#{n}") for n, name in enumerate(NAMES[:3]))]
    beliefs = [belief._replace(exceptions=(5, 6, 7)) for belief in clean.beliefs]
    refuted = dataclasses.replace(clean, pairs=pairs, beliefs=beliefs)
    assert clean.label(["Kurt Weill"]) == ["Weill"] and refuted.label(["Kurt Weill"]) == [None]


def test_two_letters_that_changed_places_are_a_slip():
    pairs = [*COLUMNS["particle"][0].items(), ("Tom Reed", "Reed"), ("Frank Davis", "Davsi")]
    assert infer(pairs, budget=BUDGET).suspects == (6,)


def test_a_word_that_is_copied_makes_no_group():
    pairs = [(f"{n}:{town}", town) for n, town in enumerate(["Oslo", "Lima", "Quito", "Cairo"])]
    pool = [f"{n}:Perth" for n in range(9)]
    assert infer(pairs, unlabelled=pool, budget=BUDGET).label(pool) == ["Perth"] * 9


def test_the_largest_group_without_a_label_is_asked_about_first():
    pool = ["Ana de Souza", "Tom Li", *(f"Dr. {name}" for name in NAMES), "Li, Tom"]
    assert theory_of("particle").ask(pool).startswith("Dr.")


@pytest.mark.slow
def test_a_right_label_for_one_rare_form_does_not_vouch_for_another():
    pairs = [*COLUMNS["particle"][0].items(), ("Tom Reed Jr.", "Reed"), ("Sam Hill Jr.", "Hill")]
    assert infer(pairs).label(["Ana de Souza", "Kurt Weill"]) == [None, "Weill"]


@pytest.mark.slow
def test_a_carry_out_of_all_ones_is_no_slip_and_keeps_its_neighbourhood():
    def increment(bits):
        return list(map(int, f"{int(''.join(map(str, bits)), 2) + 1:0{len(bits)}b}"))

    inputs = [x for x in lists(14, 0, (0, 1), range(3, 7)) if 0 in x] + [[1, 1, 1]]
    theory = infer([(x, increment(x)) for x in inputs])
    output, confidence = theory.predict([1, 1, 1, 1])
    assert not theory.suspects and (output == (1, 0, 0, 0, 0) or confidence < 0.9)
    assert theory.predict([1, 0, 1, 1]).output == (1, 1, 0, 0)


def test_a_label_that_is_overruled_among_few_is_reported_and_asked_about():
    pairs = [(name.lower(), name) for name in [*NAMES[:4], "Nora McEwan"]]
    theory = infer(pairs, budget=BUDGET)
    assert not theory.suspects and theory.unexplained == (4,) and "overrules" in theory.summary()
    assert theory.label(["owen mcdade"]) == [None]
    assert theory.ask(["tom li", "nora mcewen"]) is not None


def test_four_unchanged_lists_vouch_for_one_new_token_of_many():
    pairs = [(x, x) for x in ([3, 13], [2, 5, 9, 5], [10, 17, 11, 17, 19, 9], [4, 0, 3, 3, 2, 18])]
    theory = infer(pairs, alphabet=range(20), budget=BUDGET)
    assert theory.label([[3, 7, 5], [1, 6, 7, 8, 12]]) == [(3, 7, 5), None]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("function", "count"),
    [(lambda x: x[::-1], 3), (lambda x: x[1:] if x[0] % 2 else x[::-1], 10), (lambda x: x[2:], 5)],
)
def test_the_device_gives_the_confidence_that_the_host_does(function, count):
    theory = infer([(x, function(x)) for x in lists(count)], alphabet=range(20), budget=BUDGET)
    sampler = theory._sampler(11)
    ids, _, on_device = jax.jit(lambda key: sampler.with_confidence(key, 60))(jax.random.key(0))
    on_host = [guess.confidence for guess in theory.predict_all(np.asarray(ids))]
    assert len(set(np.round(on_host, 3))) > 1
    np.testing.assert_allclose(on_device, on_host, atol=0.02)  # Light rivals are averaged.


@settings(max_examples=50)
@given(arrays(float, (2, len(Sign)), elements=st.floats(0, 0.7)))
def test_a_larger_sign_never_adds_confidence(sizes):
    smaller, larger = chance(np.stack([sizes.min(axis=0), sizes.max(axis=0)]))
    assert 0 <= larger <= smaller <= 1


def test_the_fit_finds_the_chances_that_made_some_answers():
    rng, zeros = np.random.default_rng(0), np.zeros(len(Sign))
    sizes = np.zeros((20_000, len(Sign)))
    sizes[:, :2] = rng.random((len(sizes), 2))
    truth = np.exp(-0.5 * sizes[:, 0]) / (1 + np.exp(5 * sizes[:, 1] - 4))
    found = fit(Answers(sizes, rng.random(len(sizes)) < truth, np.ones(len(sizes))))
    assert abs(fitted_chance(sizes, found) - truth).mean() < 0.015
    assert fitted_chance(sizes[:1], Weights(0.0, zeros, zeros)) == pytest.approx(0.5)


def test_the_threshold_is_the_least_from_which_99_in_100_are_right():
    confidence, right = np.array([0.6, 0.8, 0.8, 0.95]), np.array([False, False, True, True])
    assert threshold(confidence, Answers(None, right, np.array([5, 1, 49, 100]))) == 0.61


def test_a_near_miss_with_several_unexplained_examples_is_never_sure():
    def inner_evens(x):
        return sorted(v for v in x[1:-1] if v % 2 == 0)

    rng = random.Random(1)
    inputs = [[rng.randrange(10) for _ in range(n)] for n in range(3, 7) for _ in range(10)]
    near_miss = lambda x: sorted(v for v in x[1:] if v % 2 == 0 and v != x[-1])  # noqa: E731
    theory = infer([(x, inner_evens(x)) for x in inputs], candidates=[near_miss], budget=20_000)
    assert len(theory.unexplained) == 3
    assert (
        max(
            confidence
            for _, confidence in theory.predict_all(lists(50, 0, range(10), range(3, 13)))
        )
        < 0.9
    )
