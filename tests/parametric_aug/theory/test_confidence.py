"""Where a theory must not be sure, and a seeded sample that guards accuracy and calibration."""

import itertools
import random

import pytest

from benchmarks.calibration import random_problem
from benchmarks.exercises import ON_LARGE_NUMBERS, ON_SMALL_NUMBERS, draw_problem, exercises
from benchmarks.scoring import SURE, attempt, figures
from parametric_aug import LawRefutedError, Theory, infer

BUDGET = 200_000


def lists(count, seed=0, tokens=range(20), lengths=range(3, 10)):
    rng = random.Random(seed)
    return [rng.choices(tokens, k=rng.choice(lengths)) for _ in range(count)]


def is_sure_and_wrong(theory, x, y):
    guess = theory.predict(x)
    return guess.confidence >= SURE and guess.output != tuple(y)


@pytest.mark.slow
@pytest.mark.long
def test_a_sample_of_exercises_stays_solved():
    sample = list(exercises().values())[::20]
    result = figures([attempt(problem) for problem in sample])
    assert (
        result["accuracy"] >= 0.85 and result["sure"] >= 0.8 and result["right when sure"] >= 0.99
    )


@pytest.mark.slow
@pytest.mark.long
def test_a_sample_of_random_functions_stays_calibrated():
    result = figures([attempt(random_problem(seed), budget=60_000) for seed in range(100)])
    # A function's answers tend to fail together, so even exact confidences would show an error of
    # about 0.06 here, and of up to 0.105. `benchmarks.calibration` takes more functions.
    assert result["calibration error"] <= 0.11 and result["right when sure"] >= 0.92
    assert result["sure"] >= 0.2


def bracket_depth(x):
    return list(itertools.accumulate(1 if token == "(" else -1 for token in x))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("function", "tokens"),
    [
        (ON_LARGE_NUMBERS["sort_each_four"], range(100)),
        (ON_LARGE_NUMBERS["sum_of_each_pair"], range(100)),
        (ON_LARGE_NUMBERS["pairs_by_second"], range(100)),
        (ON_SMALL_NUMBERS["run_length_pairs"], range(4)),
        (lambda x: [next(filter(None, x[i::-1]), 0) for i in range(len(x))], [0, 0, 0, *range(9)]),
        (bracket_depth, "()"),
    ],
)
def test_parts_of_a_list_and_carried_state_are_learned_from_12_examples(function, tokens):
    theory = infer([(x, function(x)) for x in lists(12, 0, tokens, range(4, 13))])
    tests = lists(30, 1, tokens, range(4, 25))
    assert [g.output for g in theory.predict_all(tests)] == [tuple(function(x)) for x in tests]
    exec(theory.to_python(), namespace := {})
    assert list(map(namespace["f"], tests)) == list(map(function, tests))


def test_two_unchanged_lists_are_little_evidence():
    theory = infer([(x, x) for x in ([3, 1, 3], [4, 9, 2, 7])])
    assert (
        theory.predict([5, 5, 2]).output == (5, 5, 2)
        and theory.predict([5, 5, 2]).confidence < SURE
    )


def test_unchanged_lists_say_little_about_a_token_that_they_lack():
    given = [[t for t in x if t != 13] for x in lists(14)]
    theory = infer([(x, x) for x in given], alphabet=range(20))
    assert theory.label([[4, 13, 2], given[0][::-1]]) == [None, tuple(given[0][::-1])]


@pytest.mark.slow
@pytest.mark.parametrize("ones", [0, 1])
def test_labels_that_are_nearly_all_alike_get_no_more_than_the_rule_of_succession(ones):
    pairs = [(x, [int(i < ones)]) for i, x in enumerate(lists(10))]
    theory = infer(pairs, budget=BUDGET)
    assert max(g.confidence for g in theory.predict_all(lists(50, 1))) <= (11 - ones) / 12
    assert not theory.suspects


@pytest.mark.slow
def test_a_near_miss_with_the_budget_spent_is_not_sure():
    def balanced(x):
        return [int(min(bracket_depth(x)) == 0 == bracket_depth(x)[-1])]

    rng = random.Random(0)
    shuffles = [rng.sample("()" * n, 2 * n) for n in rng.choices(range(3, 6), k=2000)]
    good, bad = ([x for x in shuffles if balanced(x) == [label]] for label in (1, 0))
    given = good[:10] + [x for x in bad if x[0] == ")"][:10]
    theory = infer([(x, balanced(x)) for x in given], budget=BUDGET)
    assert not any(is_sure_and_wrong(theory, x, [0]) for x in bad)


@pytest.mark.slow
def test_initials_are_not_the_middle_letter():
    names = ["John Okafor", "Wei Jones", "Emma Tanaka"]
    theory = infer(
        [(list(n), [c for w in n.split() for c in (w[0], ".")]) for n in names], budget=BUDGET
    )
    assert not is_sure_and_wrong(theory, list("Liam Chen"), "L.C.")


def pad_date(text):
    month, day, year = text.split("/")
    return list(text), list(f"{year}-{month:0>2}-{day:0>2}")


@pytest.mark.slow
def test_dates_that_the_search_cannot_explain_are_neither_guessed_nor_blamed():
    rng = random.Random(0)
    parts = ((rng.randint(1, 12), rng.randint(1, 28), rng.randint(1980, 2020)) for _ in range(40))
    dates = [f"{m}/{d}/{y}" for m, d, y in parts if m < 10 or d > 9][:20]
    theory = infer(map(pad_date, dates), budget=BUDGET)
    assert not is_sure_and_wrong(theory, *pad_date("12/7/2018")) and not theory.suspects


@pytest.mark.slow
def test_three_rows_do_not_settle_how_runs_are_coloured():
    def coloured(text):
        runs = [list(run) for _, run in itertools.groupby(map(int, text))]
        return [t for run in runs for t in run], [t and 4 - len(r) % 2 for r in runs for t in r]

    theory = infer(
        map(coloured, ["01110000110000", "10000000111100", "00111110001100"]), budget=BUDGET
    )
    assert not is_sure_and_wrong(theory, *coloured("01100000011100"))


@pytest.mark.slow
@pytest.mark.parametrize("spoil", [lambda y: y[::-1], lambda y: y[1:] + y[:1], lambda y: y[:2]])
def test_one_odd_label_among_many_is_a_suspect_and_no_reason_for_a_branch(spoil):
    pairs = [(x, sorted(x)) for x in lists(28)]
    pairs[5] = (pairs[5][0], spoil(pairs[5][1]))
    theory = infer(pairs, budget=BUDGET)
    assert theory.best == "the output is sorted(x)" and theory.suspects == (5,)


@pytest.mark.slow
def test_trusted_labels_allow_no_exception():
    pairs = [(x, x[1:]) for x in lists(11, tokens=range(1, 20))] + [([4, 0, 9, 2], [2, 9, 0])]
    assert infer(pairs, budget=BUDGET).unexplained == (11,)
    theory = infer(pairs, budget=BUDGET, trust_labels=True)
    assert theory.beliefs and not any(belief.exceptions for belief in theory.beliefs)
    assert [g.output for g in theory.predict_all(x for x, _ in pairs)] == [
        tuple(y) for _, y in pairs
    ]
    with pytest.raises(LawRefutedError, match="cannot all be trusted") as error:
        infer([*pairs, (pairs[2][0], [99])], trust_labels=True)
    assert error.value.counterexample == [2, 12]


def test_a_longer_input_is_judged_by_rivals_that_differ_only_there():
    theory = infer([(x, x[2:]) for x in lists(10, lengths=(4, 5))])
    short, long = (1, 2, 2, 4, 5), (1, 2, 2, 4, 5, 6, 7, 8, 9)
    answers = [{b.hypothesis.answer(x) for b in theory.beliefs[:4]} for x in (short, long)]
    assert answers[0] == {(2, 4, 5)} and len(answers[1]) > 1
    assert theory.predict(long).confidence < theory.predict(short).confidence - 0.02


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"symmetries_only": True}, {"assume": ["positions"]}])
@pytest.mark.filterwarnings("ignore:make_examples gives")
def test_the_order_of_the_examples_changes_nothing(options):
    pairs = list(draw_problem(lambda x: x[::-1], "order", 9, 16, range(2, 6), 0).examples)
    if "assume" not in options:
        pairs[3] = (pairs[3][0], [77, *pairs[3][1][1:]])
    results = []
    for ordered in (pairs, pairs[::-1], random.Random(0).sample(pairs, len(pairs))):
        theory = infer(ordered, budget=50_000, **options)
        assert Theory.from_json(theory.to_json()).suspects == theory.suspects
        guesses, made = theory.predict_all(lists(20)), theory.make_examples(0, [4], 10)
        suspects = [ordered[index] for index in theory.suspects]
        results.append((guesses, made, suspects, theory.summary(), theory.rivals, theory.question))
    assert results[0] == results[1] == results[2]
