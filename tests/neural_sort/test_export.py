"""Every function can be exported at its defaults, with a symbolic batch."""

import functools

import jax
import numpy as np
import pytest

import neural_sort
import parametric_aug as pa
from tests.public_functions import FUNCTIONS, value_and_gradient


def with_gradient(name):
    return jax.jit(functools.partial(value_and_gradient, name))


def export(name, length, platform="cpu"):
    shape = jax.export.symbolic_shape(f"batch, {length}")
    types = (jax.ShapeDtypeStruct(shape, dtype) for dtype in (np.float32, np.int32))
    return jax.export.export(with_gradient(name), platforms=[platform])(*types)


@pytest.mark.slow
@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_long_list_exports(name):
    exported = export(name, 65)
    assert exported.out_avals[1].shape == exported.in_avals[0].shape


@pytest.mark.slow
@pytest.mark.parametrize("name", ["attention", "pointer"])
def test_a_learner_exports(name):
    learner, key = pa.LEARNERS[name](5), jax.random.key(0)
    params = jax.eval_shape(learner.init, key, pa.Examples.from_pairs([([1], [2])]))
    rows = jax.ShapeDtypeStruct(jax.export.symbolic_shape("batch, 17"), np.int32)
    run = jax.jit(lambda p, b: (learner.loss(p, key, b), learner.predict(p, b.inputs, 3)))
    exported = jax.export.export(run)(params, pa.Examples(rows, rows))
    assert exported.out_avals[1].shape == (rows.shape[0], 3)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "length"), [("top_k_mask", 65), ("permutation_matrix", 9)])
def test_an_exported_function_gives_the_same_result(name, length):
    rng = np.random.default_rng(0)
    batch = rng.normal(size=(3, length)).astype(np.float32), np.ones((3, length), np.int32)
    here = export(name, length, jax.export.default_export_platform())
    pairs = zip(here.call(*batch), with_gradient(name)(*batch), strict=True)
    for exported, direct in pairs:
        np.testing.assert_allclose(exported, direct, atol=1e-5)


def test_an_export_for_several_platforms_runs():
    keys = np.random.default_rng(0).normal(size=17).astype(np.float32)
    run = jax.jit(lambda keys: jax.vjp(neural_sort.ranks, keys)[1](keys)[0])
    exported = jax.export.export(run, platforms=["cpu", "cuda", "tpu"])(keys)
    np.testing.assert_allclose(exported.call(keys), run(keys), atol=1e-5)
