import jax
import jax.numpy as jnp
import numpy as np
import pytest

from neural_sort import permutation_matrix, ranks, sort_keys, top_k

KEYS = np.array([0.5, -1.0, 2.0, 0.4, 1.1], np.float32)


@pytest.mark.parametrize("network", ["odd_even", "insertion", "bitonic"])
def test_ranks_and_sorted_keys_follow_from_the_permutation(network):
    matrix = permutation_matrix(KEYS, network=network)
    np.testing.assert_allclose([matrix.sum(0), matrix.sum(1)], 1, atol=1e-5)
    np.testing.assert_allclose(matrix @ KEYS, sort_keys(KEYS, network=network).items, atol=1e-5)
    np.testing.assert_allclose(matrix.T @ np.arange(5), ranks(KEYS, network=network), atol=1e-5)


def test_rank_gradients_follow_from_the_permutation():
    expected = jax.jacobian(lambda keys: permutation_matrix(keys).T @ jnp.arange(5.0))(KEYS)
    np.testing.assert_allclose(jax.jacobian(ranks)(KEYS), expected, atol=1e-5)
    through = lambda keys: ranks(keys, straight_through=True)  # noqa: E731
    assert through(KEYS).tolist() == [2, 0, 4, 1, 3]
    np.testing.assert_allclose(jax.jacobian(through)(KEYS), expected, atol=1e-5)


def test_descending_with_a_mask():
    where = np.array([True, True, False, True, True])
    assert ranks(KEYS, descending=True, where=where, temperature=0).tolist() == [1, 3, 4, 2, 0]
    assert top_k(KEYS, 2, where=where, payload=np.arange(5), temperature=0).payload.tolist() == [
        4,
        0,
    ]


@pytest.mark.parametrize(
    "keys", [np.int32([2**31 - 1, -(2**31), 2**31 - 2]), np.uint8([200, 3, 9])]
)
def test_integer_keys_neither_overflow_nor_collide(keys):
    assert sort_keys(keys, temperature=0).items.tolist() == sorted(keys.tolist())


def test_only_the_cauchy_sort_is_monotonic():
    def least_slope(relaxation):
        sort = lambda keys: sort_keys(keys, network="odd_even", relaxation=relaxation).items  # noqa: E731
        return jax.vmap(jax.jacobian(sort))(3 * np.random.default_rng(0).normal(size=(50, 4))).min()

    assert least_slope("logistic") < -0.01 < -1e-6 < least_slope("cauchy")


def test_bad_arguments_are_refused():
    with pytest.raises(AssertionError, match="vmap"):
        ranks(np.zeros((2, 3)))
    with pytest.raises(ValueError, match="between 0 and"):
        top_k(KEYS, 6)
    with pytest.raises(ValueError, match="cannot count"):
        ranks(jnp.zeros(300, jnp.bfloat16))


def test_the_cauchy_weight_and_its_slope_equal_the_formula():
    def weight(x):
        return permutation_matrix(jnp.array([x, 0]), relaxation="cauchy")[0, 1]

    x = np.float32([0, *np.geomspace(1e-4, 1e6, 200), *-np.geomspace(1e-4, 1e6, 200)])
    value, slope = jax.jit(jax.vmap(jax.value_and_grad(weight)))(x)
    np.testing.assert_allclose(value, 0.5 + np.arctan(x.astype(float)) / np.pi, atol=2e-7)
    np.testing.assert_allclose(slope, 1 / np.pi / (1 + x**2), rtol=1e-5)
