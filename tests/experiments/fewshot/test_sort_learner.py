import functools

import jax
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from experiments.fewshot.sort_learner import Params, SortLearner
from parametric_aug import Examples, train
from parametric_aug.examples import pad, unpad

VOCAB = 8
predict = jax.jit(SortLearner.predict, static_argnums=(0, 3))


@functools.partial(jax.jit, static_argnums=0)
def fit(learner, examples):
    return train(jax.random.key(0), learner, examples, steps=300, batch_size=16)


def scrambled(x):
    return sorted(x, key=lambda token: token * 3 % VOCAB)


@pytest.mark.slow
@pytest.mark.parametrize(
    "function",
    [
        scrambled,
        lambda x: [min(x)],
        lambda x: [t for k, t in enumerate(scrambled(x), 1) for _ in range(k)],
        lambda x: [t for k, t in enumerate(x) if t == max(x[: k + 1])],
        lambda x: sorted({t for t in x if t % 3}),
    ],
    ids=["scrambled", "minimum", "triangle", "records", "filtered_set"],
)
def test_what_short_lists_teach_holds_at_ten_times_the_length(function):
    rng = np.random.default_rng(0)
    short = [rng.integers(VOCAB, size=n).tolist() for n in (2, 3, 4) for _ in range(60)]
    params = fit(SortLearner(VOCAB), Examples.from_pairs([(x, function(x)) for x in short], 4, 10))
    long = [rng.integers(VOCAB, size=n).tolist() for n in (1, 7, 40, 40)]
    predicted = unpad(predict(SortLearner(VOCAB), params, pad(long), 821))
    assert predicted == [tuple(function(x)) for x in long]


@pytest.mark.slow
def test_a_numeric_comparison_places_tokens_that_it_never_saw():
    learner = SortLearner(VOCAB, numeric=True)
    # The last two examples, with an empty input and a token that no input has, teach nothing.
    pairs = [([2, 5, 0], [5, 2, 0]), ([6, 3], [6, 3]), ([], [1]), ([2], [7, 2])]
    params = fit(learner, Examples.from_pairs(pairs))
    assert unpad(predict(learner, params, pad([[1, 7, 4, 3]]), 5)) == [(7, 4, 3, 1)]


@pytest.mark.slow
@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(st.integers(0, VOCAB - 1), max_size=6),
    st.permutations(range(VOCAB)),
    st.lists(st.integers(-2, 2), min_size=5, max_size=5),
)
def test_predictions_follow_the_plain_definition(x, keys, weights):
    def count(i):
        sides = [[keys[t] - keys[x[i]] for t in side] for side in (x[:i], x[i + 1 :])]
        tallies = [sum(d * sign > 0 for d in side) for side in sides for sign in (1, -1)]
        return 1 + np.dot(weights, [*tallies, x[:i].count(x[i])])

    expected = sorted((t for i, t in enumerate(x) for _ in range(count(i))), key=keys.__getitem__)
    params = Params(*map(np.float32, (keys, 0, weights, 1, [0] * VOCAB)))
    assert unpad(predict(SortLearner(VOCAB), params, pad([x] * 4, 40), 821))[0] == tuple(expected)
