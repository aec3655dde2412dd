"""What every sort promises."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from jax.test_util import check_grads

from neural_sort.sorts import SORTS

pytestmark = pytest.mark.parametrize("sort", SORTS.values(), ids=SORTS)

MODES = [{}, {"relaxation": "cauchy"}, {"straight_through": True}]


def minus(a, b):
    return a - b


@functools.cache
def exact_order(sort):
    def order(keys, where, temperature):
        # This comparison never reports a tie, so stability cannot lean on a logit of zero.
        compare = lambda a, b: jnp.where(a > b, 1.0, -1.0)  # noqa: E731
        options = {"payload": jnp.arange(len(keys)), "where": where, "temperature": temperature}
        return sort(compare, keys, **options).payload

    return jax.jit(order)


@given(st.lists(st.tuples(st.integers(0, 3), st.booleans()), min_size=11, max_size=11))
def test_zero_temperature_is_stable_and_puts_padding_last(sort, rows):
    keys, where = map(np.array, zip(*rows, strict=True))
    expected = sorted(range(11), key=lambda i: (0, keys[i]) if where[i] else (1, 0))
    assert exact_order(sort)(keys, where, 0.0).tolist() == expected


@pytest.mark.slow
@pytest.mark.parametrize("length", [0, 1, 2, 3, 8, 37])
def test_any_length(sort, length):
    keys = np.random.default_rng(length).permutation(length).astype(np.float32)
    run = jax.jit(lambda t: sort(minus, keys, payload={"p": np.eye(length)}, temperature=t))
    for temperature in (0.0, 1e-3):
        items, payload = run(temperature)
        np.testing.assert_allclose(items, sorted(keys), atol=1e-4)
        np.testing.assert_allclose(payload["p"] @ keys, sorted(keys), atol=1e-4)


@pytest.mark.parametrize("options", [{"temperature": 0}, {"straight_through": True}])
def test_exact_results_alter_no_value(sort, options):
    keys = np.array([np.inf, 1e30, -np.inf, 1e-30, np.inf, 1.0], np.float32)
    payload = {"big": np.arange(6, dtype=np.int32) + 2**30, "flag": keys > 2, "odd": keys[::-1]}
    result = sort(minus, keys, payload=payload, **options)
    order = np.argsort(keys, kind="stable")
    np.testing.assert_array_equal(result.items, keys[order], strict=True)
    for name, leaf in payload.items():
        np.testing.assert_array_equal(result.payload[name], leaf[order], strict=True)


def test_integers_take_the_exact_order_in_a_soft_sort(sort):
    keys = np.array([0.3, 0.1, 0.4, 0.2], np.float32)
    assert sort(minus, keys, payload=np.arange(4)).payload.tolist() == [1, 3, 0, 2]
    assert sort(minus, np.array([3, 1, 2])).items.tolist() == [1, 2, 3]


@pytest.mark.slow
@pytest.mark.parametrize("mode", MODES, ids=str)
def test_gradients_are_finite_on_ties_and_at_tiny_temperatures(sort, mode):
    def loss(keys, temperature):
        result = sort(minus, keys, payload=jnp.eye(5), temperature=temperature, **mode)
        return (result.items + result.payload @ jnp.arange(5.0)) @ jnp.arange(5.0)

    gradient = jax.jit(jax.vmap(jax.grad(loss, (0, 1)), (0, None)))
    keys = jnp.array([[1.0] * 5, [1, 1 + 1e-7, 1, 0, 1 - 1e-7], [0, 1e-30, 1e20, -1e20, 0]])
    for temperature in (1.0, 1e-4, 1e-12, 1e-30, 0.0):
        assert all(np.isfinite(part).all() for part in gradient(keys, temperature))


@pytest.mark.slow
@pytest.mark.parametrize("dtype", [jnp.float16, jnp.bfloat16])
def test_half_precision_stays_half(sort, dtype):
    keys = jnp.array([3, 1, 1, -60000, 60000], dtype)

    def loss(keys):
        items = sort(minus, keys, temperature=1e-6).items
        return (items * 1e-3).sum(), items

    gradient, items = jax.jit(jax.grad(loss, has_aux=True))(keys)
    assert items.dtype == gradient.dtype == dtype
    assert items.tolist() == sorted(keys.tolist())
    assert np.isfinite(gradient.astype(float)).all()


@pytest.mark.slow
@pytest.mark.parametrize("normalize", [False, True])
def test_padding_influences_nothing(sort, normalize):
    items = np.random.default_rng(0).normal(size=(7, 2)).astype(np.float32)
    where = np.array([False, True, True, False, False, True, False])

    def loss(items, weights, where):
        result = sort(lambda a, b: weights @ (a - b), items, where=where, normalize=normalize)
        return jnp.sum(result.items[:3] ** 3 * jnp.arange(3.0)[:, None]), result.items

    run, weights = jax.jit(jax.grad(loss, (0, 1), has_aux=True)), jnp.array([1.0, -0.5])
    (d_items, d_weights), expected = run(items[where], weights, None)
    for junk in (np.nan, np.inf, -1e30):
        (d_padded, d_weights_padded), result = run(
            np.where(where[:, None], items, junk), weights, where
        )
        np.testing.assert_allclose(result[:3], expected, atol=1e-5)
        np.testing.assert_array_equal(result[3:], np.float32(junk))
        np.testing.assert_allclose(d_padded[where], d_items, atol=1e-4)
        np.testing.assert_array_equal(d_padded[~where], 0)
        np.testing.assert_allclose(d_weights_padded, d_weights, atol=1e-4)


@pytest.mark.slow
def test_derivatives_match_finite_differences(sort):
    def run(keys, temperature):
        return sort(minus, keys, payload=jnp.eye(3), temperature=temperature)

    with jax.enable_x64():
        check_grads(jax.jit(run), (jnp.array([0.3, -1.0, 0.8]), 0.7), order=1, modes=("fwd", "rev"))


@pytest.mark.slow
def test_straight_through_has_the_soft_gradient(sort):
    def gradient(**options):
        loss = lambda keys: sort(minus, keys, **options).items @ jnp.arange(4.0)  # noqa: E731
        return jax.grad(loss)(jnp.array([0.3, -1.0, 0.8, 0.1]))

    np.testing.assert_allclose(gradient(straight_through=True), gradient(), atol=1e-6)


def test_program_and_memory_do_not_grow_with_the_square_of_the_length(sort):
    def compiled(length):
        return jax.jit(lambda keys: sort(minus, keys).items).lower(jnp.zeros(length))

    short, long = compiled(20), compiled(2000)
    assert long.as_text().count("\n") == short.as_text().count("\n")
    assert long.compile().memory_analysis().temp_size_in_bytes < 2000 * 2000 / 10


@pytest.mark.slow
def test_a_long_gradient_does_not_keep_every_layer(sort):
    gradient = jax.jit(jax.grad(lambda keys: jnp.sin(sort(minus, keys).items).sum()))
    compiled = gradient.lower(jnp.zeros(10_000)).compile()
    assert compiled.memory_analysis().temp_size_in_bytes < 40e6


def test_a_concrete_temperature_may_be_closed_over(sort):
    temperature = jnp.array(0.5)
    assert jax.eval_shape(
        lambda x: sort(minus, x, temperature=temperature).items, np.ones(3)
    ).shape == (3,)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"items": np.zeros((2, 3))}, "jax.vmap"),
        ({"items": 1.0}, "one sequence"),
        ({"payload": np.zeros(4)}, "one row per item"),
        ({"where": np.ones(2, bool)}, "one entry per item"),
        ({"payload": np.array([2**40, 0, 0])}, "does not fit"),
        ({"where": np.ones(3)}, "boolean"),
        ({"temperature": -1.0}, "0 or more"),
        ({"temperature": np.ones(3)}, "one number"),
        ({"relaxation": "normal"}, "logistic, cauchy"),
        ({"normalize": True}, "float vectors"),
        ({"compare": lambda a, b: a > b}, "signed logit"),
        ({"items": np.zeros(3, np.uint8)}, "signed logit"),
    ],
)
def test_bad_arguments_are_refused(sort, arguments, message):
    with pytest.raises((ValueError, TypeError, AssertionError), match=message):
        sort(**{"compare": minus, "items": np.zeros(3)} | arguments)


def test_nan_keys_and_cycles_do_what_the_docs_say(sort):
    keys = np.array([2, np.nan, 1, 0], np.float32)
    assert np.isnan(sort(minus, keys).items).any()
    assert sort(minus, keys, payload=np.arange(4), temperature=0).payload.tolist() == [3, 2, 0, 1]
    cycle = sort(lambda a, b: 1.5 - (a - b) % 3, np.array([0, 1, 2, 1]), temperature=0)
    assert sorted(cycle.items) == [0, 1, 1, 2]


@pytest.mark.slow
@pytest.mark.parametrize(("length", "masked"), [(11, False), (19, True), (32, False)])
def test_a_large_payload_moves_as_its_columns_would(sort, length, masked):
    rng = np.random.default_rng(0)
    keys, payload = rng.normal(size=length), rng.normal(size=(length, length))

    def measure(pieces):
        def loss(keys, payload):
            parts = jnp.array_split(payload, pieces, axis=1)
            result = sort(minus, keys, payload=parts, where=keys < 1.2 if masked else None)
            moved = jnp.hstack([*result.payload, result.items[:, None]])
            return jnp.sin(moved).sum(), moved

        return jax.tree.leaves(jax.jit(jax.grad(loss, (0, 1), has_aux=True))(keys, payload))

    for by_matrix, blended in zip(measure(1), measure(2), strict=True):
        np.testing.assert_allclose(by_matrix, blended, atol=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("shape", [(5,), (5, 2)])
def test_no_item_is_compared_with_itself(sort, shape):
    def loss(items):
        compare = lambda a, b: jnp.sum(a - b) / jnp.sqrt(jnp.sum(jnp.abs(a - b)))  # noqa: E731
        return jnp.sin(sort(compare, items, where=jnp.arange(5) < 3).items).sum()

    assert np.isfinite(jax.jit(jax.grad(loss))(np.random.default_rng(0).normal(size=shape))).all()
