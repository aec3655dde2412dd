import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.test_util import check_grads

from neural_sort import permutation_matrix, ranks, sort_keys, top_k

KEYS = np.array([0.5, -1.0, 2.0, 0.4, 1.1], np.float32)


@pytest.mark.slow
@pytest.mark.parametrize("network", ["odd_even", "insertion", "bitonic"])
def test_ranks_and_sorted_keys_follow_from_the_permutation(network):
    matrix = permutation_matrix(KEYS, network=network)
    np.testing.assert_allclose([matrix.sum(0), matrix.sum(1)], 1, atol=1e-5)
    np.testing.assert_allclose(matrix @ KEYS, sort_keys(KEYS, network=network).items, atol=1e-5)
    matrix = permutation_matrix(KEYS, network=network, temperature=1.0)
    np.testing.assert_allclose(matrix.T @ np.arange(5), ranks(KEYS, network=network), atol=1e-5)


@pytest.mark.slow
def test_rank_gradients_follow_from_the_permutation():
    matrix = functools.partial(permutation_matrix, temperature=1.0)
    expected = jax.jacobian(lambda keys: matrix(keys).T @ jnp.arange(5.0))(KEYS)
    np.testing.assert_allclose(
        jax.jacobian(lambda keys: ranks(keys, network="bitonic"))(KEYS), expected, atol=1e-5
    )
    through = lambda keys: ranks(keys, network="bitonic", straight_through=True)  # noqa: E731
    assert through(KEYS).tolist() == [2, 0, 4, 1, 3]
    np.testing.assert_allclose(jax.jacobian(through)(KEYS), expected, atol=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("length", "options"),
    [
        (3, {}),
        (6, {"network": "odd_even"}),
        (6, {"relaxation": "laplace", "descending": True}),
        (40, {"relaxation": "cauchy", "network": "insertion"}),
    ],
)
def test_the_default_sort_is_within_a_twentieth_of_the_range_at_any_scale(length, options):
    rng = np.random.default_rng(0)
    keys = rng.random((600, length)) ** rng.choice([1, 4], (600, 1))
    keys = np.float32(keys * rng.choice([1e-25, 1e-3, 1, 1e4, 3e38], (600, 1)))
    exact = np.sort(keys)[:, :: -1 if options.get("descending") else 1]
    errors = np.abs(sort_keys(keys, **options).items - exact).max(axis=1)
    assert (errors <= np.ptp(keys, axis=1) / 20).all()


def test_the_default_top_k_is_near_the_largest_keys_and_ignores_padding():
    keys, where = np.float32([0.1, 0.9, 1e9, 0.5, -np.inf, 0.3]), np.arange(6) != 2
    np.testing.assert_allclose(top_k(keys, 2, where=where).items, [0.9, 0.5], atol=0.04)


@pytest.mark.slow
def test_the_default_temperature_has_right_derivatives_and_trains_a_scorer():
    def loss(keys, labels):
        return jnp.mean((sort_keys(keys, payload=labels).payload - jnp.sort(labels)) ** 2)

    with jax.enable_x64():
        check_grads(jax.jit(loss), (np.float64(KEYS), jnp.arange(5.0)), order=1)
    rng, truth = np.random.default_rng(0), np.float32([1, -2, 0, 3])
    for length in (2, 8):
        x = rng.normal(size=(64, length, 4)).astype(np.float32)
        gradient = jax.jit(jax.grad(lambda w, x: loss(x @ w, x @ truth)))
        weights = np.zeros(4, np.float32)
        for _ in range(100):
            step = gradient(weights, x)
            weights -= 0.05 * step / np.linalg.norm(step)
        assert np.corrcoef(weights, truth)[0, 1] > 0.98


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


@pytest.mark.slow
def test_only_cauchy_networks_of_pairs_are_monotone():
    keys = 3 * np.random.default_rng(0).normal(size=(50, 4))

    def least_slope(network, relaxation):
        sort = functools.partial(sort_keys, network=network, relaxation=relaxation, temperature=1.0)
        return jax.jit(jax.vmap(jax.jacfwd(sort)))(keys).items.min()

    assert min(least_slope("odd_even", "cauchy"), least_slope("bitonic", "cauchy")) > -1e-6
    assert max(least_slope("odd_even", "logistic"), least_slope("insertion", "cauchy")) < -1e-3


@pytest.mark.slow
@pytest.mark.parametrize("network", ["odd_even", "insertion", "bitonic"])
def test_cauchy_ranks_have_right_gradients_at_ties_and_infinities(network):
    @jax.jit
    def run(keys, where):
        options = {"relaxation": "cauchy", "straight_through": True, "where": where}
        rank = functools.partial(ranks, network=network, **options)
        return rank(keys), jax.jacrev(rank)(keys), jax.jacfwd(rank)(keys)

    # The two tied keys alone meet in one comparison, in any network.
    _, *jacobians = run(np.float32([1, 1, 0]), np.array([True, True, False]))
    for jacobian in jacobians:
        np.testing.assert_allclose(jacobian[0], [1 / np.pi, -1 / np.pi, 0], rtol=1e-5)
    for keys, expected in [([2, 1, -np.inf], [2, 1, 0]), ([np.inf, 1, np.inf], [1, 0, 2])]:
        result, backward, forward = run(np.float32(keys), np.ones(3, bool))
        assert result.tolist() == expected and np.isfinite(backward).all()
        np.testing.assert_allclose(backward, forward, atol=1e-6)


def test_a_soft_sort_keeps_infinite_keys():
    items = sort_keys(np.float32([np.inf, 3, -np.inf, np.inf, 3])).items
    np.testing.assert_allclose(items, [-np.inf, 3, 3, np.inf, np.inf], rtol=1e-6)


@pytest.mark.slow
def test_shorthands_take_an_axis():
    keys = np.stack([KEYS, -KEYS], axis=1)
    order, payload = np.argsort(keys, axis=0), np.arange(30).reshape(5, 2, 3)
    smallest = top_k(keys, 2, axis=0, descending=False, payload=payload, temperature=0)
    np.testing.assert_array_equal(smallest.items, np.sort(keys, axis=0)[:2])
    np.testing.assert_array_equal(
        smallest.payload, np.take_along_axis(payload, order[:2, :, None], 0)
    )
    np.testing.assert_array_equal(
        permutation_matrix(keys, axis=0, temperature=0).argmax(-1), order.T
    )
    np.testing.assert_array_equal(
        ranks(keys, axis=0, network="odd_even", temperature=0), order.argsort(0)
    )


def test_half_precision_widens_where_it_cannot_count():
    for length, dtype in [(256, jnp.bfloat16), (257, jnp.float32)]:
        assert jax.eval_shape(ranks, jnp.zeros(length, jnp.bfloat16)).dtype == dtype


def test_bad_arguments_are_refused():
    with pytest.raises(ValueError, match="between 0 and"):
        top_k(KEYS, 6)
    with pytest.raises(ValueError, match="does not fit in int32"):
        sort_keys(np.array([2**31 + 5, 1]), temperature=0)


def test_the_cauchy_weight_and_its_slope_equal_the_formula():
    def weight(x):
        return permutation_matrix(jnp.array([x, 0]), relaxation="cauchy", temperature=1.0)[0, 1]

    x = np.float32([0, *np.geomspace(1e-4, 1e6, 200), *-np.geomspace(1e-4, 1e6, 200)])
    value, slope = jax.jit(jax.vmap(jax.value_and_grad(weight)))(x)
    np.testing.assert_allclose(value, 0.5 + np.arctan(x.astype(float)) / np.pi, atol=2e-7)
    np.testing.assert_allclose(slope, 1 / np.pi / (1 + x**2), rtol=1e-5)
