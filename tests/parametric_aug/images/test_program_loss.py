import itertools
import math

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parametric_aug import PAD, program_loss
from parametric_aug.examples import pad
from parametric_aug.images.loss import likeliest_readings

MASK = np.array([[1, 1, 1], [1, 0, 1]], bool)


def logits_of(seed):
    return np.random.default_rng(seed).standard_normal((2, 3, 3), np.float32)


def every_reading(logits):
    chances = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    readings = itertools.product(range(logits.shape[1]), repeat=len(logits))
    return {z: math.prod(p[s] for p, s in zip(chances, z, strict=True)) for z in readings}


def odd_ones(xs):
    return [x for x in xs if x % 2]


@pytest.mark.parametrize(
    ("function", "outputs"), [(sum, [3, 4]), (sorted, [[0, 1, 1], [0, 2]]), (odd_ones, [[1], []])]
)
def test_the_loss_is_the_chance_of_all_the_readings_that_fit(function, outputs):
    logits, given = logits_of(0), np.array(outputs) if function is sum else pad(outputs)
    expected = [
        sum(p for z, p in every_reading(row[real]).items() if function(z) == y)
        for row, real, y in zip(logits, MASK, outputs, strict=True)
    ]
    found = jax.jit(program_loss, static_argnums=0)(function, logits, given, MASK)
    np.testing.assert_allclose(np.exp(-found), expected, rtol=1e-4)


@given(st.integers(0, 1000))
def test_a_narrow_beam_holds_the_likeliest_readings(seed):
    logits = logits_of(seed)
    readings, chances = jax.jit(likeliest_readings, static_argnums=2)(logits, MASK, 4)
    for row in range(2):
        table = every_reading(logits[row, MASK[row]])
        found = [table[tuple(s for s in z if s != PAD)] for z in readings[row].tolist()]
        np.testing.assert_allclose(found, sorted(table.values())[:-5:-1], rtol=1e-4)
        np.testing.assert_allclose(chances[row], found, rtol=1e-4)


def test_gradients_match_finite_differences_under_vmap_and_ignore_padding():
    logits, direction = logits_of(0), logits_of(1)
    logits[1, 1] = np.nan
    measure = jax.value_and_grad(lambda z: program_loss(sum, z, jnp.array([3, 4]), MASK).sum())
    moved = np.stack([logits + step * direction for step in (-0.01, 0, 0.01)])
    values, gradients = jax.jit(jax.vmap(measure))(moved)
    slope = float((gradients[1] * direction).sum())
    assert slope == pytest.approx(float(values[2] - values[0]) / 0.02, abs=2e-3)
    assert not gradients[:, 1, 1].any()


def test_an_impossible_output_has_a_finite_loss():
    assert 10 < program_loss(sum, logits_of(0), np.array([99, 99])).min() < 20


@pytest.mark.parametrize("outputs", [np.zeros(2), np.zeros(3, int), np.zeros((2, 1, 1), int)])
def test_outputs_of_the_wrong_form_are_refused(outputs):
    with pytest.raises(ValueError, match="outputs must be integers"):
        program_loss(sum, logits_of(0), outputs)


def test_half_precision_has_finite_gradients_and_huge_outputs_are_refused():
    logits = jnp.array([[[0, 8, 0, 0]] * 2], jnp.float16)
    assert np.isfinite(jax.grad(lambda z: program_loss(sum, z, np.array([0])).sum())(logits)).all()
    with pytest.raises(ValueError, match="32 bits"):
        program_loss(sum, logits, np.array([10**12]))
