import math
import runpy
from collections import Counter
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parametric_aug import (
    AUGMENTERS,
    PAD,
    TASKS,
    Examples,
    PerSequenceClassifier,
    PerTaskClassifier,
    SwapSampler,
    augment,
    augment_by_swaps,
    fit_swaps,
)
from parametric_aug.augmenters import make_problem, oracle, swapping
from parametric_aug.candidates import Ranked, keep_best
from parametric_aug.compiling import quick_jit

KEY = jax.random.key(0)


def sample(task, shots, seed=0):
    return TASKS[task].sample(np.random.default_rng(seed), (2, 4), shots)


def run(task, augmenter):
    return augment(KEY, sample(task, 40), augmenter, alphabet=range(20), per_length=100)


def precision(task, result):
    return np.mean([tuple(TASKS[task].function(list(x))) == y for x, y in result.pairs])


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in AUGMENTERS if name != "none"])
def test_new_examples_are_new_bounded_and_repeatable(name):
    task = "copy" if name == "spans" else "reverse"
    given, result = sample(task, 40), run(task, name)
    inputs = [x for x, _ in result.pairs]
    assert len(set(inputs) - {x for x, _ in given}) == len(inputs) >= 100
    assert {len(x) for x in inputs} == ({4} if name == "spans" else {2, 4})
    assert max(np.bincount([len(x) for x in inputs])) == 100
    assert all(new.change and set(new.sources) <= set(range(80)) for new in result.examples)
    assert precision(task, result) == 1
    assert run(task, name) == result


@pytest.mark.parametrize("name", ["random", "geca", "spans"])
def test_only_the_asked_lengths_are_made(name):
    result = augment(KEY, sample("copy", 40), name, per_length=100, lengths=[4])
    assert {len(x) for x, _ in result.pairs} == {4}


def test_swaps_say_which_lengths_they_cannot_make():
    result = augment(KEY, sample("copy", 40), "random", per_length=100, lengths=[4, 5])
    assert "none of lengths [5]" in result.report and len(result.pairs) == 100


@pytest.mark.slow
def test_many_problems_at_once_equal_one_at_a_time():
    keys, augmenter = list(jax.random.split(KEY, 2)), AUGMENTERS["random"]
    problems = [
        make_problem(sample(task, shots), alphabet=range(20), per_length=100)
        for task, shots in [("reverse", 40), ("sort", 3)]
    ]
    assert augmenter.many(keys, problems) == list(map(augmenter, keys, problems))


@pytest.mark.slow
def test_on_an_accelerator_batches_of_several_sizes_share_a_program(monkeypatch):
    keys, augmenter = list(jax.random.split(KEY, 3)), AUGMENTERS["random"]
    problems = [
        make_problem(sample("sort", n), alphabet=range(20), per_length=100) for n in (3, 4, 5)
    ]
    alone, sizes, run = list(map(augmenter, keys, problems)), [], swapping._augment_many
    monkeypatch.setattr(jax, "default_backend", lambda: "gpu")
    monkeypatch.setattr(swapping, "_augment_many", lambda *a: sizes.append(len(a[2])) or run(*a))
    for count in (2, 3):
        assert augmenter.many(keys[:count], problems[:count]) == alone[:count]
    assert sizes == [8, 8]


@pytest.mark.slow
def test_a_fitted_sampler_draws_fresh_batches_that_keep_parity():
    given = sample("drop_evens", 40)
    examples = Examples.from_pairs(given)
    sampler = fit_swaps(KEY, examples, np.arange(20), PerTaskClassifier(20))
    draw = jax.jit(SwapSampler.sample, static_argnums=2)
    first, second = (draw(sampler, jax.random.key(i), 200).to_pairs() for i in range(2))
    assert not sampler.fell_back
    assert np.mean([y == tuple(t for t in x if t % 2) for x, y in first]) > 0.9
    assert len(set(first) - set(given) - set(second)) > 120
    with pytest.raises(ValueError, match="outside the vocabulary"):
        fit_swaps(KEY, examples, np.arange(21), PerTaskClassifier(20))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["per_task", "per_sequence"])
def test_classifiers_learn_parity_or_fall_back(name):
    learned = run("drop_evens", name)
    assert not learned.fell_back
    assert (
        precision("drop_evens", learned)
        > 0.9
        > 0.4
        > precision("drop_evens", run("drop_evens", "random"))
    )
    without_negatives = run("reverse", name)
    assert without_negatives.fell_back and "fell back" in without_negatives.report
    assert without_negatives.pairs == run("reverse", "random").pairs


@pytest.mark.parametrize("kind", [PerTaskClassifier, PerSequenceClassifier])
def test_classifier_equals_the_papers_formula(kind):
    classifier, source, target = (
        kind(6, gamma=0.5),
        np.array([1, 2, 1, 3, PAD]),
        np.array([4, 2, 4, 0, PAD]),
    )
    variables = jax.jit(classifier.init)(KEY, source, target)
    p = jax.tree.map(np.array, variables["params"])
    embed = p["embed"]["embedding"]

    def bilinear(layer, a, b):
        return np.einsum("a,abf,b->f", a, p[layer]["kernel"], b) + p[layer]["bias"]

    hidden = [bilinear("bilinear", embed[s], embed[t]) for s, t in [(1, 4), (3, 0)]]
    if kind is PerSequenceClassifier:
        hidden = [h + bilinear("with_item", h, embed[item]) for h in hidden for item in source[:4]]
    scores = [
        (np.maximum(h, 0) @ p["linear"]["kernel"] + p["linear"]["bias"]).item() for h in hidden
    ]
    expected = -0.5 * math.log(sum(math.exp(-score / 0.5) for score in scores))
    assert embed.shape == (6, 10)
    assert jax.jit(classifier.apply)(variables, source, target) == pytest.approx(expected, abs=1e-5)


def test_scores_add_up_over_the_ways_to_reach_an_example():
    pairs = [([1], [1]), ([2], [2]), ([1], [1]), ([1], [7]), ([3], [3]), ([4], [])]
    scores = jnp.array([0.4, 0.7, 0.4, 0.75, 0.9, 0.1])
    best = jax.jit(keep_best, static_argnums=2)(
        Ranked(Examples.from_pairs(pairs), jnp.arange(6), scores), jnp.array([[3]]), 4
    )
    assert best.examples.to_pairs() == [((1,), (1,)), ((2,), (2,)), ((4,), ()), ((), ())]
    np.testing.assert_allclose(best.scores, [0.8, 0.7, 0.1, -np.inf])


@given(st.lists(st.tuples(*[st.integers(0, 3)] * 2, st.integers(1, 999)), min_size=21, max_size=21))
def test_ranking_equals_plain_sums(drawn):
    totals = Counter()
    for x, y, score in drawn:
        totals[(x,), (y,)] += score
    best = {x: max(t for (u, _), t in totals.items() if u == x) for x, _ in totals if x != (3,)}
    inputs, outputs, scores = np.array(drawn).T
    drawn = Ranked(Examples(inputs[:, None], outputs[:, None]), np.arange(21), scores * 1.0)
    kept = jax.jit(keep_best, static_argnums=2)(drawn, np.array([[3]]), 4)
    pairs = kept.examples.to_pairs()[: len(best)]
    assert kept.scores.tolist() == sorted(best.values(), reverse=True) + [-np.inf] * (4 - len(best))
    assert {pair[0]: totals[pair] for pair in pairs} == best


@pytest.mark.slow
def test_augmentation_runs_under_jit_and_vmap():
    both = [Examples.from_pairs(sample(task, 20), 4, 4) for task in ("copy", "drop_evens")]

    def make(examples):
        return augment_by_swaps(
            KEY, examples, np.arange(20), np.array([2, 3]), PerTaskClassifier(20), per_length=5
        )

    result = quick_jit(hot=False)(jax.vmap(make))(
        jax.tree.map(lambda *parts: np.stack(parts), *both)
    )
    assert result.fell_back.tolist() == [True, False]
    np.testing.assert_array_equal(*(part[0] for part in result.ranked.examples))
    assert (
        np.isfinite(result.ranked.scores[:, 0]).all() and np.isinf(result.ranked.scores[:, 1]).all()
    )


def test_oracle_labels_fresh_inputs():
    result = run("triangle", oracle(TASKS["triangle"].function))
    assert len(result.pairs) == 200 and precision("triangle", result) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([([1], [1]), ([1], [2])],), "two outputs"),
        (([],), "no examples"),
        (([([None], [1])],), "None is not accepted"),
        (([([1.5], [1])], "random"), "only the augmenter laws"),
        (([([1], [1])], "oracle"), "choose from"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        augment(KEY, *arguments)


@pytest.mark.parametrize("lengths", [[], [-1], [2.5]])
def test_bad_lengths_are_refused(lengths):
    with pytest.raises(ValueError, match="lengths must be"):
        augment(KEY, [([1], [1])], "none", lengths=lengths)


@pytest.mark.slow
def test_the_example_learns_from_swaps_drawn_in_its_own_loop():
    result = runpy.run_path(str(Path(__file__).parents[2] / "examples/swaps_in_your_loop.py"))
    assert result["accuracy"] > 0.9
