"""What `infer` finds, how sure it is, and what it says."""

import itertools
import json
import random

import jax
import pytest

from parametric_aug import TASKS, Laws, Theory, augment, infer
from parametric_aug.theory import FAMILIES, Relabelling
from parametric_aug.theory.posterior import Belief, vote

KEY = jax.random.key(0)
SMALL = 30_000


def lists(count, lengths=(2, 4, 6, 8), seed=0, tokens=range(20)):
    rng = random.Random(seed)
    return list(
        dict.fromkeys(tuple(rng.choices(tokens, k=n)) for _ in range(count) for n in lengths)
    )


def label(function, inputs):
    return [(x, tuple(function(list(x)))) for x in inputs]


def made(pairs, laws=None, **options):
    return augment(KEY, pairs, laws or Laws(budget=150_000), per_length=100, **options)


def assert_right(function, result, at_least=50):
    assert len(result.pairs) >= at_least, result.report
    assert result.pairs == label(function, [x for x, _ in result.pairs]), result.report


FUNCTIONS = {
    "view": lambda x: sorted(x[1:]),
    "summary_as_argument": lambda x: [t for t in x if t > x[0]],
    "constant_as_argument": lambda x: [t for t in x if t != 5],
    "concatenation": lambda x: [max(x), 77, *x[::-1], len(x)],
    "affine": lambda x: [3 * t + 2 * i + 1 for i, t in enumerate(x)],
    "filter": lambda x: [t for i, t in enumerate(x) if t % 2 == i % 2],
    "choice": lambda x: [0 if t == max(x) else t for t in x],
    "repeats": TASKS["triangle"].function,
    "order": lambda x: sorted(x, key=lambda t: t % 10),
    "interleaving": lambda x: [v for t in x for v in (t % 2, t)],
    "insertion": lambda x: [v for t in x for v in [t, 50][: 1 + t % 2]],
    "fold": lambda x: [sum(b > a for a, b in itertools.pairwise(x))],
    "case": lambda x: x[::-1] if x[0] > x[-1] else x[2:],
}


@pytest.mark.slow
@pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)
def test_each_kind_of_function_carries_over_to_longer_lists(function):
    theory = infer(label(function, lists(3, (5, 6, 7, 9))), budget=150_000)
    tests = label(function, lists(10, (3, 15), seed=1))
    guesses = theory.predict_all(x for x, _ in tests)
    assert [guess.output for guess in guesses] == [y for _, y in tests], theory.best
    assert not theory.suspects


ONCE_MISLABELLED = {
    "first_four_evens": lambda x: [t for t in x if t % 2 == 0][:4],
    "reverse_if_seven": lambda x: x[::-1] if 7 in x else x,
    "without_head": lambda x: [t for t in x if t != x[0]],
    "staircase_of_distinct": lambda x: TASKS["staircase"].function(list(dict.fromkeys(x))),
}


@pytest.mark.slow
@pytest.mark.parametrize("function", ONCE_MISLABELLED.values(), ids=ONCE_MISLABELLED)
def test_a_function_that_is_nearly_a_simpler_one_gets_its_own_labels(function):
    assert_right(function, made(label(function, lists(6, seed=2)), Laws(budget=400_000)))


@pytest.mark.slow
def test_one_example_of_a_special_case_is_not_explained_away():
    function = ONCE_MISLABELLED["reverse_if_seven"]
    inputs = [x for x in lists(6) if 7 not in x] + [(3, 7, 15, 0, 12, 19)]
    assert_right(function, made(label(function, inputs)), at_least=0)


def test_lengths_that_the_examples_leave_open_get_no_labels():
    function = lambda x: x[-2::-2][::-1]  # noqa: E731
    result = made(label(function, lists(5)), fill_lengths=True)
    assert_right(function, result)
    assert {len(x) for x, _ in result.pairs} == {2, 4, 6, 8}


def test_a_rival_whose_extra_stage_shows_in_no_output_does_not_hold_labels_back():
    # Only even items repeat, so "the odd items of x without repeats" fits too.
    inputs = [(3, 8), (4, 4, 7, 2), (1, 6, 6, 9, 2, 5), (8, 3, 10, 10, 7, 12, 1, 4)]
    theory = infer(label(TASKS["drop_evens"].function, inputs), budget=150_000)
    assert theory.label([(5, 2, 5), (7, 3, 7, 3)]) == [(5, 5), (7, 3, 7, 3)]


@pytest.mark.slow
def test_wrong_labels_are_named_and_spread_no_further():
    pairs = label(sorted, lists(8))
    (x, y), (u, v) = pairs[7], pairs[18]
    pairs[7], pairs[18] = (x, y[::-1]), (u, (*v[:-1], 99))
    result = made(pairs)
    assert_right(sorted, result)
    assert result.details["suspects"] == [7, 18] and "and 2 conflict" in result.report
    assert not {7, 18} & {source for new in result.examples for source in new.sources}


FAULTS = {
    "typing": [
        lambda y: y[1:],
        lambda y: (*y, 20),
        lambda y: (y[1], y[0], *y[2:]),
        lambda y: y[:-1],
    ],
    "whole labels": [lambda y, k=k: tuple(range(20 + k, 27)) for k in range(4)],
    "a special case": [lambda y: y[1:]] * 4,
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", FAULTS)
def test_a_tenth_of_wrong_labels_stops_augmentation_only_if_they_are_alike(kind):
    pairs, spoiled = label(lambda x: x[::-1], lists(10)), [6, 15, 21, 35]
    for index, fault in zip(spoiled, FAULTS[kind], strict=True):
        pairs[index] = (pairs[index][0], fault(pairs[index][1]))
    result = made(pairs, Laws(budget=SMALL), alphabet=range(20))
    if kind == "a special case":
        assert not result.examples and not result.details["suspects"]
        assert infer(pairs, budget=SMALL).unexplained == tuple(spoiled)
    else:
        assert result.details["suspects"] == spoiled
        assert_right(lambda x: x[::-1], result)


def test_every_copy_of_a_wrong_example_is_a_suspect():
    pairs = label(sorted, lists(2))
    wrong = (pairs[3][0], (99, *pairs[3][1][1:]))
    assert infer([wrong, *pairs, wrong], budget=SMALL).suspects == (0, 9)


NOISE = {
    "tokens": lambda rng, x: rng.choices(range(20), k=len(x)),
    "shuffles": lambda rng, x: rng.sample(x, len(x)),
    "picks": lambda rng, x: [rng.choice(x)],
    "drops": lambda rng, x: [token for token in x if rng.random() < 0.5],
    "counts": lambda rng, x: [rng.randrange(3)],
}


@pytest.mark.slow
@pytest.mark.parametrize("noise", NOISE.values(), ids=NOISE)
def test_noise_gives_nothing(noise):
    rng = random.Random(1)
    result = made(label(lambda x: noise(rng, x), lists(2)), Laws(budget=80_000))
    assert not result.examples and result.report.startswith("made nothing")
    assert result.details["suspects"] == []


def test_rivals_share_the_confidence_and_the_question_parts_them():
    theory = infer(
        [
            (x, x[:1])
            for x in [(5, 3, 5), (8, 1, 2, 8), (4, 9, 0, 6, 4), (7, 7, 2, 3, 1, 7), (2, 6, 0, 1, 2)]
        ]
    )
    assert (
        theory.predict([1, 2, 3]).confidence < 0.7 < 0.9 < theory.predict([3, 8, 9, 3]).confidence
    )
    assert theory.label([[1, 2, 3], [3, 8, 9, 3]]) == [None, (3,)]
    assert {theory.best, theory.rivals[0].description} == {
        "the output is x[:1]",
        "the output is [x[-1]]",
    }
    assert theory.question[0] != theory.question[-1]


@pytest.mark.parametrize(
    ("weights", "answers", "expected"),
    [
        ([0.72, 0.08], [(1,), (2,)], ((1,), 0.9, 0.1)),  # The rest belongs to "none of these".
        ([0.96, 0.04], [(1,), None], ((1,), 0.96, 0)),
        ([0.4, 0.3, 0.3], [(1,), (2,), (2,)], ((2,), 0.6, 0.4)),
        ([0.5, 0.5], [(1,), (1,)], ((1,), 1, 0)),
        ([1.0], [None], (None, 0, 0)),
    ],
)
def test_the_vote(weights, answers, expected):
    output, *shares = vote([Belief(None, weight) for weight in weights], answers)
    assert output == expected[0] and shares == pytest.approx(expected[1:])


def test_the_symmetries_are_those_of_the_function():
    assert infer(label(sorted, lists(3))).symmetries == [
        "commutes with increasing maps",
        "ignores input order",
        "commutes with deleting every copy of a token",
    ]


@pytest.mark.parametrize(
    ("tokens", "function", "new"),
    [
        (list("abcdefgh"), lambda x: [*x[::-1], "end", len(x)], ["new", "a", 7, "new"]),
        ([10**20 * n for n in range(-9, 9)], sorted, [10**30, 5, -(10**25), 0]),
    ],
)
def test_words_and_huge_integers_are_tokens_like_any_other(tokens, function, new):
    theory = infer(label(function, lists(2, tokens=tokens)), budget=SMALL)
    assert theory.predict(new).output == tuple(function(new))


def test_arithmetic_has_no_answer_for_a_word():
    theory = infer(label(lambda x: [t + 1 for t in x], lists(2)), budget=SMALL)
    assert theory.predict([1, 2]).output == (2, 3) and theory.predict([1, "two"]) == (None, 0)


@pytest.mark.parametrize("pairs", [[([], [])], [([], [1])], [([1], [])], [([1], [1]), ([1], [2])]])
def test_the_smallest_data_give_no_sure_answer(pairs):
    theory = infer(pairs, budget=1000)
    assert (
        theory.label([[3, 4]]) == [None] and Theory.from_json(theory.to_json()).best == theory.best
    )


def test_the_budget_is_counted_in_steps_and_reported():
    pairs, shares = label(FUNCTIONS["filter"], lists(2)), []
    first, second = infer(pairs, budget=2000, progress=shares.append), infer(pairs, budget=2000)
    assert first.exhausted and "used up its budget" in first.summary()
    assert first.to_json() == second.to_json()
    assert shares == sorted(shares) and 0 < shares[-1] <= 1
    assert not infer(label(sorted, lists(2))).exhausted


def test_stated_positions_keep_every_slice_that_fits():
    result = made([([5, 3, 5], [5])], Laws(["positions"]), alphabet=range(9))
    assert result.pairs and all(y == x[:1] == x[-1:] for x, y in result.pairs)


def test_a_search_for_positions_that_gives_up_refutes_nothing():
    shuffle = lambda x: [x[i] for i in (3, 6, 0, 5, 2, 7, 1, 4)]  # noqa: E731
    result = made(label(shuffle, lists(3, (8,))), Laws(["positions"], budget=100))
    assert_right(shuffle, result)
    assert "used up its budget" in result.report


def test_a_table_survives_a_wrong_label():
    code = dict(zip(range(20), random.Random(0).sample(range(20), 20), strict=True))
    pairs = label(lambda x: [code[t] for t in x[::-1]], lists(8))
    pairs[0] = (pairs[0][0], (99, 99))
    theory = infer(pairs, budget=SMALL)
    assert theory.suspects == (0,) and "x[::-1]" in theory.best
    assert theory.predict(range(20)).output == tuple(code.values())[::-1]


@pytest.mark.parametrize(
    ("function", "options"),
    [
        (FUNCTIONS["concatenation"], {"budget": SMALL}),
        (TASKS["keep_small"].function, {"symmetries_only": True}),
        (lambda x: sorted(t for t in x if t % 2), {"symmetries_only": True}),
        (lambda x: [*x, 99], {"assume": ["fix:99", "positions"], "budget": SMALL}),
    ],
)
def test_a_saved_theory_answers_as_before(function, options):
    theory, inputs = infer(label(function, lists(5)), **options), lists(20, seed=1)
    loaded = Theory.from_json(theory.to_json())
    assert loaded.predict_all(inputs) == theory.predict_all(inputs) and any(theory.label(inputs))
    assert loaded.describe() == theory.describe()
    with pytest.raises(ValueError, match="upgrade"):
        Theory.from_json(json.dumps(json.loads(theory.to_json()) | {"format_version": 99}))


@pytest.mark.slow
def test_a_law_is_added_from_outside(monkeypatch):
    class KeepsSize(Relabelling):
        phrase, bits, needs_order = "commutes with maps that keep the bit length", 3.0, True

        def shape(self, x):
            return tuple(token.bit_length() for token in x)

    monkeypatch.setitem(FAMILIES, "bit_length", KeepsSize)
    odd_size = lambda x: [t for t in x if t.bit_length() % 2]  # noqa: E731
    assert "bit length" in infer(label(odd_size, lists(5)), symmetries_only=True).best
    by_size = label(lambda x: [t for t in x if t < 16], lists(5))
    assert KeepsSize.phrase in infer(by_size, budget=SMALL).symmetries
    assert KeepsSize.phrase not in infer(label(sorted, lists(5)), budget=SMALL).symmetries


@pytest.mark.parametrize(
    ("pairs", "options", "message"),
    [
        ([], {}, "no examples"),
        ([([None], [1])], {}, "None is not accepted"),
        ([([1] * 1025, [1])], {}, "the limit is 1024"),
        ([([1], [1])], {"budget": 0}, "from 1 up"),
        ([([1], [1])], {"alphabet": []}, "alphabet is empty"),
        ([([1], [1])], {"assume": "sorted"}, "choose from"),
    ],
)
def test_bad_arguments_are_refused(pairs, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        infer(pairs, **options)


@pytest.mark.parametrize("value", [{"a": 1, "b": 2}, {1, 2}])
def test_a_dict_or_a_set_is_not_read_as_the_list_of_its_keys(value):
    with pytest.raises(TypeError, match="expected a list of tokens"):
        infer([([1, 2], [2])], budget=1000).predict(value)
