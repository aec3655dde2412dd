"""Calls outside `jit` share compiled programs, and saving memory changes no result."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from neural_sort import odd_even_sort, ranks, sort_keys
from neural_sort._fast import checkpoints

KEYS = np.float32([2, 0, 1])


def test_repeated_calls_compile_once(caplog):
    def calls(value):
        weight = np.float32([value])
        ranks(KEYS, temperature=value)
        sort_keys(KEYS, temperature=value)
        odd_even_sort(lambda a, b: jax.nn.relu(weight * a)[0] - b, KEYS, temperature=value)

    calls(1.0)
    caplog.set_level("WARNING", logger="jax")  # A sweep in an earlier test may have silenced it.
    with jax.log_compiles():
        calls(2.0)
        assert "Compiling" not in caplog.text
        jax.jit(lambda x: x + 1)(KEYS)
        assert "Compiling" in caplog.text


@pytest.mark.slow
def test_a_comparison_that_changes_is_never_stale():
    state = {}
    for name, make in {
        "number": float,
        "array": lambda sign: np.float32([sign]),
    }.items():
        for sign in (1, -1):
            state[name] = make(sign)
            direct = lambda a, b: jnp.sum(state[name] * (a - b))  # noqa: B023, E731
            for compare in (direct, jax.jit(lambda a, b: direct(a, b))):  # noqa: B023
                assert (
                    odd_even_sort(compare, KEYS, temperature=0).items.tolist() == [0, 1, 2][::sign]
                )


@pytest.mark.slow
def test_a_custom_derivative_that_changes_is_never_stale():
    def slope(scale):
        minus = jax.custom_jvp(lambda a, b: a - b)
        minus.defjvps(lambda da, *_: scale * da, lambda db, *_: -scale * db)
        first = lambda keys: odd_even_sort(minus, keys, payload=KEYS[:2]).payload[0]  # noqa: E731
        return jax.jvp(first, (KEYS[:2],), (KEYS[:2],))[1]

    assert slope(1.0) == -slope(-1.0) != 0


def test_recomputing_layers_changes_no_result(monkeypatch):
    def step(rows, layer):
        return jnp.sin(rows * layer + 1), rows

    def measure(scan):
        def loss(rows):
            rows, trace = scan(step, rows, jnp.linspace(0.5, 1.5, 11))
            return rows.sum() + jnp.arange(11.0) @ trace[:, 0]

        return np.hstack(jax.jit(jax.value_and_grad(loss))(KEYS))

    monkeypatch.setattr(checkpoints, "_MOST_KEPT_WHOLE", 0)
    monkeypatch.setattr(checkpoints, "_MOST_KEPT_INPUTS", 0)
    np.testing.assert_allclose(measure(checkpoints.scan_layers), measure(jax.lax.scan), rtol=1e-5)
