import itertools
import random

import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parametric_aug import TASKS, LawRefutedError, Laws, augment
from parametric_aug.proposers.laws import FAMILIES, STRUCTURES
from parametric_aug.proposers.laws.stated import ANY_ORDER, POSITIONS
from parametric_aug.theory import check_stated

KEY = jax.random.key(0)


def label(function, shots, lengths=(2, 4, 6, 8), seed=0, tokens=range(20)):
    rng = random.Random(seed)
    inputs = {tuple(rng.choices(tokens, k=n)): None for n in lengths for _ in range(shots)}
    return [(x, tuple(function(list(x)))) for x in inputs]


def make(examples, *assume):
    return augment(KEY, examples, Laws(assume, symmetries_only=True), per_length=40)


def assert_right(function, result, at_least=100):
    assert len(result.pairs) >= at_least, result.report
    assert [y for _, y in result.pairs] == [tuple(function(list(x))) for x, _ in result.pairs]


@pytest.mark.slow
@pytest.mark.parametrize("task", TASKS)
def test_symmetries_alone_label_the_task_table(task):
    assert_right(TASKS[task].function, make(label(TASKS[task].function, 5)))


@pytest.mark.slow
@pytest.mark.parametrize("task", ["head", "reverse", "drop_evens", "dedup", "sort"])
def test_one_example_of_each_length_is_enough_with_programs(task):
    result = augment(KEY, label(TASKS[task].function, 1), per_length=40)
    assert_right(TASKS[task].function, result)


OTHERS = {
    "every_other": (lambda x: x[::2], "position"),
    "two_smallest": (lambda x: sorted(x)[:2], "ignores input order"),
    "sorted_set": (lambda x: sorted(set(x)), "increasing maps"),
    "sorted_odds": (lambda x: sorted(t for t in x if t % 2), "increasing maps that keep parity"),
    "primes": (lambda x: [t for t in x if t in (2, 3, 5, 7, 11, 13, 17, 19)], "the classes"),
    "thirds": (lambda x: [t for t in x if t % 3], "modulo 3"),
    "squares": (lambda x: [t * t for t in x], "concatenation"),
    "successors": (lambda x: [t + 1 for t in x], "shifts"),
    "odds_reversed": (lambda x: [t for t in x[::-1] if t % 2], "deleting"),
    "runs": (lambda x: [t for t, _ in itertools.groupby(x)], "item"),
}


@pytest.mark.slow
@pytest.mark.parametrize(("function", "words"), OTHERS.values(), ids=OTHERS)
def test_laws_carry_over_to_other_functions(function, words):
    result = make(label(function, 8, (3, 5, 6, 8)))
    assert_right(function, result)
    assert words in result.report and "agree and 0 conflict" in result.report


NOISE = {
    "tokens": lambda rng, x: rng.choices(range(20), k=len(x)),
    "lengths": lambda rng, x: rng.choices(range(20), k=rng.randrange(9)),
    "shuffles": lambda rng, x: rng.sample(x, len(x)),
    "picks": lambda rng, x: [rng.choice(x)],
    "drops": lambda rng, x: [token for token in x if rng.random() < 0.5],
}


@pytest.mark.slow
@pytest.mark.parametrize("noise", NOISE.values(), ids=NOISE)
def test_noise_yields_nothing(noise):
    rng = random.Random(1)
    for shots, seed in itertools.product((2, 10), range(2)):
        result = make(label(lambda x: noise(rng, x), shots, seed=seed))
        assert not result.examples and result.report.startswith("made nothing")


def test_a_table_of_tokens_cannot_hide_a_dependence_on_the_whole_list():
    blank_the_maximum = lambda x: [min(x) if t == max(x) else t for t in x]  # noqa: E731
    examples = [
        (x, blank_the_maximum(x))
        for x in ([1, 2, 50, 50], [2, 60, 1, 3], [70, 3, 2, 1], [3, 1, 80])
    ]
    assert not make(examples).examples


@pytest.mark.slow
def test_ties_are_as_common_as_in_random_lists_once_one_is_seen():
    result = augment(KEY, label(sorted, 5), alphabet=range(20))
    tied = np.mean([len(set(x)) < 8 for x, _ in result.pairs if len(x) == 8])
    assert tied == pytest.approx(1 - np.prod(np.arange(13, 21) / 20), abs=0.04)
    untied = make([(x, x) for x in ([1, 2], [3, 4, 5, 6], [9, 8, 7, 0, 1, 2], [5, 0, 8, 3])])
    assert untied.pairs and all(len(set(x)) == len(x) for x, _ in untied.pairs)


def test_words_have_no_order():
    words = [f"w{letter}" for letter in "abcdefghijkl"]
    assert_right(reversed, make(label(reversed, 3, tokens=words)))
    assert "increasing" not in make(label(sorted, 3, tokens=words)).report
    with pytest.raises(ValueError, match="needs integer tokens"):
        make(label(sorted, 3, tokens=words), "increasing")


def test_a_stated_law_needs_no_support():
    examples = [([7, 2, 5], [2, 5, 5, 7, 7, 7])]
    assert not make(examples).examples
    result = augment(
        KEY, examples, Laws(("increasing", "any_order")), alphabet=range(9), per_length=50
    )
    assert_right(TASKS["triangle"].function, result, 50)


TRUE_AND_FALSE = {
    "all_maps": ("reverse", "dedup"),
    "one_to_one": ("dedup", "sort"),
    "increasing": ("records", "drop_evens"),
    "non_decreasing": ("triangle", "records"),
    "shifts": ("sort", "drop_evens"),
    "fix:3": ("copy", "sort"),
    "parity": ("first_even", "keep_small"),
    "residue:4": ("drop_evens", "sort"),
    "threshold:10": ("keep_small", "drop_evens"),
    "class:0:1:2:3:4:5:6:7:8:9": ("keep_small", "sort"),
    "partition": ("double_evens", "sort"),
    "any_order": ("maximum", "copy"),
    "concatenation": ("double_evens", "reverse"),
    "by_place": ("staircase", "sort"),
    "by_place_from_end": ("last", "head"),
    "positions": ("rotate", "sort"),
    "one_to_one,by_earlier_items": ("dedup", "last"),
    "all_maps,by_later_items": ("last", "head"),
    "all_maps,by_previous_item": ("head", "dedup"),
    "all_maps,by_next_item": ("last", "head"),
    "deletion": ("sort", "rotate"),
}


def test_every_law_has_a_case():
    tested = {law.split(",")[-1].split(":")[0] for law in TRUE_AND_FALSE}
    assert tested == {*FAMILIES, *STRUCTURES, ANY_ORDER, POSITIONS}


@pytest.mark.parametrize("laws", TRUE_AND_FALSE)
def test_a_stated_law_is_used_or_refuted(laws):
    holds, fails = (TASKS[task].function for task in TRUE_AND_FALSE[laws])
    assert_right(holds, make(label(holds, 40, (2, 3, 4)), *laws.split(",")), 20)
    with pytest.raises(LawRefutedError, match=r"Counterexample: \[.*\] -> \["):
        make(label(fails, 40, (2, 3, 4)), *laws.split(","))


@given(
    st.lists(
        st.tuples(*[st.lists(st.integers(0, 2), min_size=2, max_size=2).map(tuple)] * 2),
        min_size=1,
        max_size=4,
    )
)
def test_all_maps_is_refuted_exactly_when_no_choice_of_places_fits(pairs):
    fits = any(all(y == (x[i], x[j]) for x, y in pairs) for i in (0, 1) for j in (0, 1))
    try:
        check_stated(["all_maps"], pairs)
    except LawRefutedError as error:
        assert not fits
        with pytest.raises(LawRefutedError):
            check_stated(["all_maps"], [pairs[i] for i in error.counterexample])
    else:
        assert fits


@pytest.mark.slow
@pytest.mark.parametrize("task", ["rotate", "triangle"])
def test_lengths_in_between_are_made_only_on_request(task):
    examples = label(TASKS[task].function, 5)
    assert {len(x) for x, _ in make(examples).pairs} == {2, 4, 6, 8}
    filled = augment(KEY, examples, per_length=20, fill_lengths=True)
    assert {len(x) for x, _ in filled.pairs} == set(range(2, 9))
    assert_right(TASKS[task].function, filled)
