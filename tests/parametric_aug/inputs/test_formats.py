"""Theories of inputs that have a format: new examples, batches, confidence and questions."""

import datetime
import functools
import json
import random
import warnings
from pathlib import Path

import jax
import numpy as np
import pytest

from benchmarks.asking import labels_needed, make_pool
from benchmarks.formats import FORMATS
from parametric_aug import TASKS, Laws, Theory, augment, infer
from parametric_aug.theory import Guess
from parametric_aug.theory.validation import cross_validate

CASES = json.loads(Path(__file__).with_name("cases.json").read_text())
KEY = jax.random.key(0)
DATE = FORMATS["iso_date"]._replace(function=lambda x: [*x[8:], "/", *x[5:7], "/", *x[:4]])


def tokens(name, text):
    if name in ("fill_between", "remove_speck"):
        return tuple(map(int, text))
    return tuple(text.split() if name == "query" else text)


def examples(name, part="train"):
    return [(tokens(name, x), tokens(name, y)) for x, y in CASES[name][part]]


@functools.cache
def theory_of(name):
    return infer(examples(name), budget=200_000)


def right_and_well_formed(name, pairs):
    form = FORMATS.get(name, DATE)
    return np.mean(
        [bool(form.is_valid(x)) and tuple(form.function(list(x))) == y for x, y in pairs]
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
@pytest.mark.filterwarnings("ignore:make_examples gives")
def test_new_examples_batches_and_questions_have_the_format(name):
    theory, lengths = theory_of(name), sorted({len(x) for x, _ in examples(name)})
    new = theory.make_examples(0, lengths, 200)
    assert len(new) >= 150 and right_and_well_formed(name, new) >= 0.95
    assert FORMATS.get(name, DATE).is_valid(theory.question)
    assert not any(theory.is_unlike_examples(x) for x, _ in examples(name, "test"))
    batch, valid = jax.jit(lambda key: theory.sample(key, 100, lengths[0]))(KEY)
    rows = zip(*map(theory.vocabulary.decode, batch), strict=True)
    assert valid.all() and right_and_well_formed(name, list(rows)) >= 0.9


@pytest.mark.slow
def test_new_dates_vary_in_every_field():
    new = theory_of("date").make_examples(0, [10], 1000)
    years, months, days = map(set, zip(*("".join(x).split("-") for x, _ in new), strict=True))
    assert len(years) > 70 and len(months) == 12 and len(days) == 31


@pytest.mark.slow
def test_sample_is_the_same_under_vmap_and_scan():
    theory, keys = theory_of("fill_between"), jax.random.split(KEY, 3)

    def inputs(key):
        return theory.sample(key, 8, 12)[0].inputs

    plain = np.stack([inputs(key) for key in keys])
    np.testing.assert_array_equal(jax.vmap(inputs)(keys), plain)
    np.testing.assert_array_equal(jax.lax.scan(lambda _, k: (0, inputs(k)), 0, keys)[1], plain)
    assert (plain[0] != plain[1]).any()


@pytest.mark.slow
def test_a_length_that_the_format_lacks_is_reported_once():
    theory = theory_of("date")
    with pytest.warns(UserWarning, match=r"no valid row at length 7.*\{01\.\.12\}"):
        batch, valid = theory.sample(KEY, 4, 7)
    assert not valid.any() and theory.vocabulary.decode(batch.inputs) == [()] * 4
    with warnings.catch_warnings(action="error"):
        theory.sample(KEY, 9, 7)
    new = augment(KEY, examples("date"), Laws(budget=200_000), lengths=[7, 10], per_length=5)
    assert {len(x) for x, _ in new.pairs} == {10} and "format has length 7" in new.report


@pytest.mark.slow
def test_sample_says_why_few_rows_are_valid():
    lists = [[3, 1, 4], [5, 9, 2, 6], [8, 0, 7, 3, 2], [6, 2, 8, 1]]
    with pytest.warns(UserWarning, match="length 9, as the input repeats a token"):
        infer([(x, x[::-1]) for x in lists]).sample(KEY, 4, 9)
    lists += [[4, 4, 1, 7], [9, 0, 9], [2, 5, 3, 5, 8, 1], [7, 6], [1, 8, 8, 0, 3], [6, 3, 9, 2]]
    argsort = infer([(x, sorted(range(len(x)), key=x.__getitem__)) for x in lists])
    with pytest.warns(UserWarning, match="length 30, as "):
        argsort.sample(KEY, 4, 30)


@pytest.mark.slow
def test_uniform_inputs_can_be_asked_for():
    new = augment(KEY, examples("date"), Laws(uniform_inputs=True, budget=200_000), per_length=50)
    assert len(new.pairs) == 50 and sum(bool(DATE.is_valid(x)) for x, _ in new.pairs) < 25


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("query", "please list all users", "the input is unlike every example"),
        ("date", "11/02/1988", "the input is unlike every example"),
        ("initials", "Mary Ann Jones", "no example is shaped like `Aa Aa Aa`"),
        ("fill_between", "0030005000", "the input is unlike every example"),
    ],
)
def test_an_input_unlike_every_example_is_not_sure(name, text, reason):
    theory, x = theory_of(name), tokens(name, text)
    assert theory.is_unlike_examples(x) and theory.predict(x).confidence < 0.9
    assert theory.label_or_explain([x]) == [reason]


@pytest.mark.slow
def test_a_later_year_and_a_longer_name_are_like_the_examples():
    assert theory_of("date").label([list("2093-01-31")]) == [tuple("31/01/2093")]
    assert theory_of("initials").label([list("Bartholomew Zhu")]) == [tuple("B.Z.")]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:make_examples gives")
def test_a_grammar_of_templates_keeps_them_and_copies_a_new_word_of_an_open_field():
    alphabet = {t for x, _ in examples("query") for t in x} | set(map(str, range(1, 100)))
    theory = infer(examples("query"), alphabet=alphabet)
    assert theory.best.startswith("a grammar")
    new = theory.make_examples(0, [3, 4, 8], 500)
    assert right_and_well_formed("query", new) == 1 and len({x[-1] for x, _ in new}) > 80


def test_a_new_word_of_a_translated_field_gets_no_answer():
    words = {"red": "R", "green": "G", "blue": "B", "pink": "P"}
    pairs = [
        ((verb, "it", colour, "now"), (verb.upper(), letter))
        for verb in ("paint", "dye", "spray", "tint")
        for colour, letter in words.items()
    ]
    theory = infer(pairs)
    assert theory.label([["dye", "it", "blue", "now"], ["dye", "it", "teal", "now"]]) == [
        ("DYE", "B"),
        None,
    ]


@pytest.mark.slow
def test_unlabelled_inputs_get_labels_where_the_theory_is_sure():
    given, test = examples("date"), examples("date", "test")
    inputs = [given[0][0], *(x for x, _ in test), tuple("tomorrow")]
    new = augment(KEY, given, inputs=iter(inputs))
    assert new.pairs == test
    assert new.details["left"] == {
        "the input is already among the examples": 1,
        "the input is unlike every example": 1,
    }
    assert "labelled 30 of 32 inputs, and left 2" in new.report


def test_unlabelled_inputs_with_no_theory_or_the_wrong_options():
    new = augment(KEY, [([1, 2], [9]), ([4, 4, 0], [3, 7])], Laws(budget=1000), inputs=[[5]])
    assert not new.examples and new.details["left"] == {"no theory was found": 1}
    with pytest.raises(ValueError, match="only the augmenters laws"):
        augment(KEY, examples("date"), "random", inputs=[])
    with pytest.raises(ValueError, match="keep their own lengths"):
        augment(KEY, examples("date"), inputs=[], lengths=[10])


def test_ask_returns_the_input_that_divides_the_hypotheses_or_none():
    lists = [[3, 1, 4], [5, 9, 2, 6], [8, 0, 7, 3, 2], [6, 2, 8, 1], [9, 4, 0, 5, 7, 1]]
    theory, settled, tied = infer([(x, sorted(x)) for x in lists]), [7, 2, 5], [4, 1, 4]
    assert theory.ask(iter([settled, tied, lists[0]])) is tied
    assert theory.ask([settled, lists[0]]) is None and theory.ask([]) is None
    assert Theory((), (), [], 0, False).ask([[1, 2], settled]) is settled


@pytest.mark.slow
def test_asking_needs_fewer_labels_than_chance():
    totals = np.zeros(2)
    for name in ("sort", "reverse", "dedup"):
        pool = make_pool(TASKS[name].function, 100, f"{name} 100")
        fit = functools.cache(lambda xs, p=pool: infer([(x, p[x]) for x in xs], budget=30_000))
        totals += [labels_needed(pool, asking, fit) or 13 for asking in (True, False)]
    assert totals[0] <= 0.7 * totals[1]


@pytest.mark.parametrize(("count", "folds", "held_out"), [(3, 3, 3), (10, 4, 10), (500, 1, 100)])
def test_cross_validation_never_shows_a_theory_what_it_is_tested_on(count, folds, held_out):
    rng = random.Random(0)
    days = rng.sample(range(700_000, 740_000), count)
    pairs = [(x, x[:4]) for x in (tuple(str(datetime.date.fromordinal(d))) for d in days)]
    sizes = []

    class Memory:
        def __init__(self, given):
            self.outputs = dict(given)
            sizes.append(len(given))

        def label(self, xs):
            return list(map(self.outputs.get, xs))

        def predict_all(self, xs):
            return [Guess(y, 1.0) for y in self.label(xs)]

    assert cross_validate(pairs, Memory, 4, 0) == (folds, held_out, 0, 0, 0)
    assert sum(count - size for size in sizes) == held_out
