import math

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from parametric_aug import (
    AUGMENTERS,
    PAD,
    TASKS,
    Examples,
    PerSequenceClassifier,
    PerTaskClassifier,
    augment,
    augment_by_swaps,
)
from parametric_aug.augmenters import oracle
from parametric_aug.candidates import Ranked, keep_best

KEY = jax.random.key(0)


def sample(task, shots, seed=0):
    return TASKS[task].sample(np.random.default_rng(seed), (2, 4), shots)


def run(task, augmenter):
    return augment(KEY, sample(task, 40), augmenter, alphabet=range(20), per_length=100)


def precision(task, result):
    return np.mean([tuple(TASKS[task].function(list(x))) == y for x, y in result.pairs])


@pytest.mark.parametrize("name", [name for name in AUGMENTERS if name != "none"])
def test_new_examples_are_new_bounded_and_repeatable(name):
    given, result = sample("reverse", 40), run("reverse", name)
    inputs = [x for x, _ in result.pairs]
    assert len(set(inputs) - {x for x, _ in given}) == len(inputs) > 100
    assert {len(x) for x in inputs} == {2, 4}
    assert max(np.bincount([len(x) for x in inputs])) == 100
    assert all(
        new.change and len(given[new.sources[0]][0]) == len(new.input) for new in result.examples
    )
    assert precision("reverse", result) == 1
    assert run("reverse", name) == result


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
    variables = classifier.init(KEY, source, target)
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
    assert classifier.apply(variables, source, target) == pytest.approx(expected, abs=1e-5)


def test_scores_add_up_over_the_ways_to_reach_an_example():
    pairs = [([1], [1]), ([2], [2]), ([1], [1]), ([1], [7]), ([3], [3]), ([4], [])]
    scores = jnp.array([0.4, 0.7, 0.4, 0.75, 0.9, 0.1])
    best = keep_best(Ranked(Examples.from_pairs(pairs), jnp.arange(6), scores), jnp.array([[3]]), 4)
    assert best.examples.to_pairs() == [((1,), (1,)), ((2,), (2,)), ((4,), ()), ((), ())]
    np.testing.assert_allclose(best.scores, [0.8, 0.7, 0.1, -np.inf])


def test_augmentation_runs_under_jit_and_vmap():
    both = [Examples.from_pairs(sample(task, 20), 4, 4) for task in ("copy", "drop_evens")]

    def make(examples):
        return augment_by_swaps(
            KEY, examples, np.arange(20), np.array([2, 3]), PerTaskClassifier(20), per_length=5
        )

    result = jax.jit(jax.vmap(make))(jax.tree.map(lambda *parts: np.stack(parts), *both))
    assert result.fell_back.tolist() == [True, False]
    np.testing.assert_array_equal(*(part[0] for part in result.ranked.examples))
    assert (
        np.isfinite(result.ranked.scores[:, 0]).all() and np.isinf(result.ranked.scores[:, 1]).all()
    )


def test_geca_exchanges_fragments_of_a_shared_context():
    given = [
        (["i", "sing"], ["canto"]),
        (["the", "cat"], ["cat"]),
        (["the", "dog"], ["dog"]),
        (["a", "big", "cat"], ["cat", "big"]),
    ]
    assert augment(KEY, given, "geca").pairs == [(("a", "big", "dog"), ("dog", "big"))]
    assert "made nothing" in augment(KEY, given[:2], "geca").report


def test_oracle_labels_fresh_inputs():
    result = run("triangle", oracle(TASKS["triangle"].function))
    assert len(result.pairs) == 200 and precision("triangle", result) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([([1], [1]), ([1], [2])],), "two outputs"),
        (([],), "no examples"),
        (([([1.5], [1])],), "integer or a string"),
        (([([1], [1])], "oracle"), "choose from"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        augment(KEY, *arguments)
