import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from jax.test_util import check_grads

from neural_sort import NIS, NOETS, LSTMBaseline, TransformerBaseline, levenshtein
from neural_sort._fast.convolution import _by_convolution, _by_patches
from neural_sort.models.extractors import symbol_extractor
from neural_sort.models.ranker import _pairwise_matrix
from neural_sort.rules import RULES

KEY = jax.random.key(0)


def assert_same_with_gradients(fast, plain, *arguments):
    def measure(function):
        loss = lambda *a: jnp.sum(jnp.sin(function(*a)))  # noqa: E731
        return [function(*arguments), *jax.jit(jax.grad(loss, (0, 1)))(*arguments)]

    for ours, theirs in zip(measure(fast), measure(plain), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=2e-4)


@pytest.mark.slow
def test_convolution_by_patches_equals_xla_convolution():
    rng = np.random.default_rng(0)
    images, kernel = rng.normal(size=(2, 11, 14, 3)), 0.1 * rng.normal(size=(4, 2, 5, 5))
    assert_same_with_gradients(_by_patches, _by_convolution, jnp.array(images), jnp.array(kernel))


@pytest.mark.slow
def test_a_tied_pooling_window_passes_its_gradient_once():
    gradient = jax.grad(lambda k: _by_patches(jnp.ones((1, 6, 6, 1)), k).sum())(
        jnp.ones((1, 1, 5, 5))
    )
    np.testing.assert_array_equal(gradient, 1)


@pytest.mark.slow
def test_the_lstm_baseline_has_forward_derivatives():
    model, inputs = LSTMBaseline(images=False, hidden=4), np.array([[3, 1, 2]])
    loss = jax.jit(lambda p: jnp.sin(model.apply(p, inputs)).sum())
    check_grads(loss, (jax.jit(model.init)(KEY, inputs),), order=1, modes=["fwd"], eps=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize(
    "model",
    [NOETS(images=False, rule=rule) for rule in RULES]
    + [
        NIS(beliefs=True),
        NOETS(features=True),
        LSTMBaseline(images=False, hidden=8),
        TransformerBaseline(images=False, hidden=16),
    ],
    ids=lambda model: type(model).__name__,
)
def test_every_parameter_learns_and_none_depends_on_the_length(model):
    shape = (2, 4, 5) if model.features else (2, 4, 16, 16, 3) if model.images else (2, 4)
    inputs = np.random.default_rng(0).integers(10, size=shape)
    params = jax.jit(model.init)(KEY, inputs[:, :3])
    assert jax.eval_shape(model.apply, params, inputs).shape == (2, 4, 10)
    gradient = jax.jit(jax.grad(lambda p: jnp.sin(model.apply(p, inputs)).sum()))(params)
    matrices = [leaf for leaf in jax.tree.leaves(gradient) if leaf.ndim > 1]
    assert all(0 < np.abs(leaf).max() < np.inf for leaf in matrices)


@pytest.mark.slow
def test_the_last_layer_is_the_prediction():
    model, inputs = NIS(images=False), np.array([[3, 1, 2]])
    params = model.init(KEY, inputs)
    layers = model.apply(params, model.apply(params, inputs[0], method="extract"), method="layers")
    assert layers.shape == (4, 3, 10)
    np.testing.assert_allclose(layers[-1], model.apply(params, inputs)[0], atol=1e-5)


def edits(a, b):
    if not a or not b:
        return len(a) + len(b)
    return min(edits(a[1:], b) + 1, edits(a, b[1:]) + 1, edits(a[1:], b[1:]) + (a[0] != b[0]))


@given(*[st.lists(st.integers(0, 3), min_size=5, max_size=5)] * 2)
def test_levenshtein_equals_its_definition(a, b):
    assert levenshtein([a], [b]).tolist() == [edits(a, b)]


def test_the_pairwise_matrix_is_doubly_stochastic_and_nears_the_permutation():
    scores, run = np.float32([[0.3, -1.0, 2.0, 0.5]]), jax.jit(_pairwise_matrix)
    matrix = np.asarray(run(scores, 1.0))[0]
    assert matrix.min() > 0
    np.testing.assert_allclose([matrix.sum(0), matrix.sum(1)], 1, atol=1e-5)
    np.testing.assert_allclose(run(scores, 1e-3)[0], np.eye(4)[scores[0].argsort()], atol=1e-5)


def test_an_embedding_in_a_compact_module_keeps_its_parameters_name():
    class Model(nn.Module):
        @nn.compact
        def __call__(self, symbols):
            return symbol_extractor(False, 3, 2)(symbols)

    variables = jax.eval_shape(Model().init, jax.random.key(0), np.arange(3))
    assert list(variables["params"]) == ["Embed_0"]
