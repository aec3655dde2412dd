import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from parametric_aug import LEARNERS, PAD, Examples, train
from parametric_aug.examples import pad, unpad
from parametric_aug.learners.recurrence import lstm_layer, project
from parametric_aug.learners.training import TrainingSet

KEY = jax.random.key(0)
PAIRS = [((0, 1, 2), (2, 1, 0, 0)), ((1,), ()), ((), (1,)), ((2, 2), (1, 2))]


def plain_lstm(weights, drive, active, state):
    (hidden, cell), hiddens = state, []
    for step, on in zip(drive, active, strict=True):
        i, f, g, o = jnp.split(step + hidden @ weights, 4, axis=1)
        new_cell = jax.nn.sigmoid(f) * cell + jax.nn.sigmoid(i) * jnp.tanh(g)
        hidden = jnp.where(on[:, None], jax.nn.sigmoid(o) * jnp.tanh(new_cell), hidden)
        cell = jnp.where(on[:, None], new_cell, cell)
        hiddens.append(hidden)
    return jnp.stack(hiddens), (hidden, cell)


def test_fast_lstm_equals_the_textbook_one():
    normal = functools.partial(np.random.default_rng(0).standard_normal, dtype=np.float32)
    arguments = (
        normal((3, 12)),
        normal((4, 2, 5)),
        normal((5, 12)),
        (normal((2, 3)), normal((2, 3))),
    )
    active = np.array([[1, 1], [1, 0], [1, 1], [1, 0]], bool)

    def measure(layer, multiply):
        def loss(arguments):
            weights, inputs, kernel, state = arguments
            result = layer(weights, multiply(inputs, kernel), active, state)
            return sum(jnp.sin(3 * leaf).sum() for leaf in jax.tree.leaves(result))

        return jax.tree.leaves(jax.jit(jax.value_and_grad(loss))(arguments))

    for ours, theirs in zip(
        measure(lstm_layer, project), measure(plain_lstm, jnp.matmul), strict=True
    ):
        np.testing.assert_allclose(ours, theirs, atol=1e-4)


@pytest.mark.parametrize(("name", "vocab_size"), list(zip(LEARNERS, (3, 200), strict=True)))
def test_learners_fit_stop_by_themselves_and_ignore_padding(name, vocab_size):
    learner, examples = LEARNERS[name](vocab_size), Examples.from_pairs(PAIRS)
    params = jax.jit(lambda key: train(key, learner, examples, steps=60, batch_size=8))(KEY)
    predicted = jax.jit(learner.predict, static_argnums=2)(params, pad([x for x, _ in PAIRS], 6), 7)
    assert unpad(predicted) == [y for _, y in PAIRS]
    assert (predicted[:, 4:] == PAD).all()


def test_batches_never_hold_filler():
    batch = TrainingSet.of(Examples.from_pairs(PAIRS), rows=50).draw(KEY, 2000).to_pairs()
    assert set(batch) == set(PAIRS)
