"""The lexicographic rule, against Python's order of tuples."""

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from hypothesis import given
from hypothesis import strategies as st
from jax.test_util import check_grads

from neural_sort import LexicographicRule, bitonic_sort

RULE, VALUES = LexicographicRule(), 5
CODES = jax.random.normal(jax.random.key(1), (VALUES, 16))
compare = jax.jit(RULE.apply)


@pytest.fixture(scope="module")
def learned():
    """Parameters from the order of items with two parts."""
    items = np.indices((VALUES, VALUES)).reshape(2, -1).T
    is_after = np.array([[tuple(a) > tuple(b) for b in items] for a in items])
    codes, optimizer = CODES[items], optax.adam(0.01)

    def loss(params):
        return (is_after * jax.nn.softplus(-RULE.apply(params, codes[:, None], codes[None]))).mean()

    def step(_, state):
        updates, moments = optimizer.update(jax.grad(loss)(state[0]), state[1])
        return optax.apply_updates(state[0], updates), moments

    params = RULE.init(jax.random.key(0), codes, codes)
    return jax.lax.fori_loop(0, 1000, step, (params, optimizer.init(params)))[0]


@pytest.mark.slow
@given(*[st.tuples(*[st.integers(0, VALUES - 1)] * 7)] * 2, st.integers(0, 7))
def test_the_first_of_seven_parts_that_differs_decides(learned, a, b, shared):
    b = a[:shared] + b[shared:]
    logit = compare(learned, CODES[np.array(a)], CODES[np.array(b)])
    assert np.sign(logit) == (a > b) - (a < b)


@pytest.mark.slow
def test_it_sorts_inside_a_network(learned):
    words = np.random.default_rng(0).integers(VALUES, size=(40, 4))
    result = bitonic_sort(
        lambda a, b: RULE.apply(learned, a, b), CODES[words], payload=words, temperature=0
    )
    assert result.payload.tolist() == sorted(words.tolist())


@pytest.mark.slow
def test_an_untrained_rule_is_antisymmetric_and_has_the_right_gradients():
    a, b = jax.random.normal(jax.random.key(2), (2, 3, 4, 6))
    params = RULE.init(jax.random.key(0), a, b)
    np.testing.assert_allclose(compare(params, a, b), -compare(params, b, a), atol=1e-5)
    check_grads(compare, (params, a, b), order=1, modes=["rev"], eps=1e-3, atol=0.02, rtol=0.02)


@pytest.mark.slow
def test_long_equal_items_have_finite_gradients(learned):
    item = CODES[np.arange(200) % VALUES]
    assert np.isfinite(jax.grad(compare, 1)(learned, item, item)).all()


@pytest.mark.parametrize("shapes", [[(4,), (4,)], [(3, 4), (1, 4)], [(3, 4), (2, 4)]])
def test_items_without_parts_or_of_unequal_lengths_are_refused(shapes):
    with pytest.raises(ValueError, match="parts, size"):
        RULE.init(jax.random.key(0), *map(jnp.ones, shapes))
