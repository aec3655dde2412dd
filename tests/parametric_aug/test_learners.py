import dataclasses
import functools
from collections import Counter

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest

from parametric_aug import LEARNERS, PAD, Examples, Vocabulary, train
from parametric_aug.compiling import quick_jit
from parametric_aug.examples import INVALID, pad, unpad
from parametric_aug.learners import pointer, ragged
from parametric_aug.learners.recurrence import lstm_layer
from parametric_aug.learners.training import TrainingSet

KEY = jax.random.key(0)
PAIRS = [((0, 1, 2), (2, 1, 0, 0)), ((1,), ()), ((), (1,)), ((2, 2), (1, 2))]


def quickly(function, *arguments):
    return jax.device_get(quick_jit(hot=False)(function)(*arguments))


def plain_lstm(weights, drive, active, state):
    (hidden, cell), hiddens = state, []
    for step, on in zip(drive, active, strict=True):
        i, f, g, o = jnp.split(step + hidden @ weights, 4, axis=1)
        new_cell = jax.nn.sigmoid(f) * cell + jax.nn.sigmoid(i) * jnp.tanh(g)
        hidden = jnp.where(on[:, None], jax.nn.sigmoid(o) * jnp.tanh(new_cell), hidden)
        cell = jnp.where(on[:, None], new_cell, cell)
        hiddens.append(hidden)
    return jnp.stack(hiddens), (hidden, cell)


@pytest.mark.slow
def test_fast_lstm_has_the_values_and_derivatives_of_the_textbook_one():
    normal = functools.partial(np.random.default_rng(0).standard_normal, dtype=np.float32)
    point, direction = (
        (normal((3, 12)), normal((3, 2, 12)), (normal((2, 3)), normal((2, 3)))) for _ in range(2)
    )
    active = np.array([[1, 1], [1, 0], [1, 1]], bool)

    def measure(layer):
        def loss(arguments):
            weights, drive, state = arguments
            result = layer(weights, drive, active, state)
            return sum(jnp.sin(3 * leaf).sum() for leaf in jax.tree.leaves(result))

        return jax.tree.leaves(
            quickly(lambda: jax.jvp(jax.value_and_grad(loss), [point], [direction]))
        )

    for ours, theirs in zip(measure(lstm_layer), measure(plain_lstm), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4, rtol=1e-4)


def small(name, vocab_size):
    return dataclasses.replace(LEARNERS[name](vocab_size), size=16)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "vocab_size"), [("lstm", 3), ("attention", 20), ("pointer", 300), ("transformer", 3)]
)
def test_learners_fit_stop_by_themselves_ignore_padding_and_refuse_strangers(name, vocab_size):
    learner, examples = small(name, vocab_size), Examples.from_pairs(PAIRS)
    params = quickly(lambda: train(KEY, learner, examples, steps=300, batch_size=8))
    inputs = pad([*(x for x, _ in PAIRS), [0, vocab_size]], 6)
    wrong = examples._replace(outputs=np.roll(examples.outputs, 1, axis=0))
    stranger = Examples.from_pairs([([0], [vocab_size])], 3, 4)
    scored = jax.tree.map(lambda *parts: np.concatenate(parts), examples, wrong, stranger)
    predicted, likelihood = quickly(
        lambda x, batch: (learner.predict(params, x, 7), learner.log_likelihood(params, batch)),
        inputs,
        scored,
    )
    assert unpad(predicted[:4]) == [y for _, y in PAIRS]
    assert (predicted[:4, 4:] == PAD).all() and (predicted[4] == INVALID).all()
    assert likelihood[:4].min() > np.log(0.8) and likelihood[4:8].max() < np.log(0.1)
    assert np.isnan(likelihood[8])
    with pytest.raises(ValueError, match=f"id {vocab_size} is outside the vocabulary"):
        learner.predict(params, inputs, 7)
    with pytest.raises(ValueError, match="outside the vocabulary"):
        train(KEY, learner, stranger, steps=1)
    with pytest.raises(ValueError, match="outside the vocabulary"):
        Vocabulary(range(vocab_size)).decode(predicted)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["attention", "pointer", "transformer"])
def test_forward_mode_hessian_products_and_per_example_gradients(name, monkeypatch):
    monkeypatch.setattr(nn, "relu", nn.softplus)  # Its kinks would spoil finite differences.
    learner, examples, rng = small(name, 3), Examples.from_pairs(PAIRS), np.random.default_rng(0)
    if name == "transformer":  # On an accelerator its default is bfloat16, which is too coarse.
        learner = dataclasses.replace(learner, mixed_precision=False)
    shapes = jax.eval_shape(learner.init, KEY, examples)
    params, direction = (
        jax.tree.map(lambda leaf: 0.2 * rng.standard_normal(leaf.shape, np.float32), shapes)
        for _ in range(2)
    )

    def slope_and_curvature(step, example):
        moved = jax.tree.map(lambda p, d: p + step * d, params, direction)
        loss = functools.partial(learner.loss, key=KEY, batch=example)
        (_, gradient), (slope, product) = jax.jvp(jax.value_and_grad(loss), [moved], [direction])
        return loss(moved), slope, *(optax.tree.vdot(v, direction) for v in (gradient, product))

    # Each example is a batch of its own, at three points along the direction.
    rows = jax.tree.map(lambda part: np.tile(part, (3, 1))[:, None], examples)
    steps = np.repeat(np.float32([-0.01, 0, 0.01]), 4)
    results = quickly(jax.vmap(slope_and_curvature), steps, rows)
    loss, forward, backward, curvature = np.reshape(results, (4, 3, 4))
    np.testing.assert_allclose(forward, backward, atol=1e-4)
    np.testing.assert_allclose(forward[1], (loss[2] - loss[0]) / 0.02, atol=5e-3)
    np.testing.assert_allclose(curvature[1], (forward[2] - forward[0]) / 0.02, atol=2e-2)


@pytest.mark.slow
@pytest.mark.parametrize("name", LEARNERS)
def test_learners_are_accepted_by_shard_map(name):
    # The batch is large enough for the LSTM to leave ended rows out of its products.
    learner, batch = small(name, 3), Examples.from_pairs([((0, 1), (2,) * 16)] * 16)
    params = jax.eval_shape(learner.init, KEY, batch)

    def on_one_device(params, batch):
        gradient = jax.grad(lambda p: jax.lax.pmean(learner.loss(p, KEY, batch), "rows"))(params)
        return gradient, learner.predict(params, batch.inputs, 5)

    whole, rows = jax.sharding.PartitionSpec(), jax.sharding.PartitionSpec("rows")
    mesh = jax.sharding.Mesh(np.array(jax.devices()[:1]), "rows")
    run = jax.shard_map(on_one_device, mesh=mesh, in_specs=(whole, rows), out_specs=(whole, rows))
    gradient, outputs = jax.eval_shape(run, params, batch)
    assert jax.tree.map(np.shape, gradient) == jax.tree.map(np.shape, params)
    assert outputs.shape == (16, 5)


@pytest.mark.slow
def test_leaving_out_ended_rows_changes_no_loss_or_derivative(monkeypatch):
    learner, rng = small("lstm", 3), np.random.default_rng(0)
    # The rows are in no order, and each quarter of the batch ends at another step.
    lengths = rng.permutation([0, 1, 1, 2, 4, 4, 5, 6, 7, 9, 9, 10, 11, 12, 15, 16, 17])
    pairs = [(rng.integers(3, size=2).tolist(), rng.integers(3, size=n).tolist()) for n in lengths]
    examples = Examples.from_pairs(pairs)
    assert ragged.repays(17, len(pairs))
    params, direction = (
        jax.tree.map(
            lambda leaf: 0.3 * rng.standard_normal(leaf.shape, np.float32),
            jax.eval_shape(learner.init, KEY, examples),
        )
        for _ in range(2)
    )

    def derivatives(batch):
        loss = functools.partial(learner.loss, key=KEY, batch=batch)
        return jax.tree.leaves(jax.jvp(jax.value_and_grad(loss), [params], [direction]))

    skipping = quickly(lambda batch: derivatives(batch), examples)
    stacked = jax.tree.map(lambda part: np.stack([part, part[::-1]]), examples)
    mapped = quickly(jax.vmap(lambda batch: learner.loss(params, KEY, batch)), stacked)
    monkeypatch.setattr(ragged, "repays", lambda *shape: False)
    plain = quickly(lambda batch: derivatives(batch), examples)
    for ours, theirs in zip(skipping, plain, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-5, rtol=1e-4)
    np.testing.assert_allclose(mapped, plain[0], rtol=1e-5)


@pytest.mark.slow
def test_pointer_copies_tokens_that_it_never_saw():
    rng, learner = np.random.default_rng(0), small("pointer", 20)
    lists = [rng.integers(10, size=rng.integers(1, 5)).tolist() for _ in range(200)]
    examples = Examples.from_pairs([(x, x[::-1]) for x in lists])
    unseen = [(12, 19, 15), (3, 11, 4, 18), (10,), (17, 17, 13, 14)]
    predicted = quickly(
        lambda: learner.predict(
            train(KEY, learner, examples, steps=200, batch_size=8), pad(unseen), 5
        )
    )
    assert unpad(predicted) == [x[::-1] for x in unseen]


@pytest.mark.slow
@pytest.mark.trains
@pytest.mark.long
def test_pointer_sorts_lists_three_times_as_long_as_it_saw():
    rng, learner = np.random.default_rng(0), small("pointer", 6)
    lists = [rng.integers(6, size=rng.integers(2, 9)).tolist() for _ in range(1000)]
    examples = Examples.from_pairs([(x, sorted(x)) for x in lists])
    longer = rng.integers(6, size=(40, 24))
    predicted = quickly(
        lambda: learner.predict(train(KEY, learner, examples, steps=600, batch_size=16), longer, 26)
    )
    assert (
        np.mean([y == tuple(sorted(x)) for x, y in zip(longer, unpad(predicted), strict=True)])
        > 0.8
    )


@pytest.mark.parametrize("output", [(2, 1, 1), (1, 2, 2, 1), (1, 4, 2)])
def test_pointer_may_count_once_its_output_is_no_rearrangement(output):
    learner, given = small("pointer", 6), (1, 2, 1)

    def after_each_token():
        params = learner.init(KEY, Examples.from_pairs([(given, output)]))
        source, state = learner._encode(params, pad([given]), jnp.ones((1, 1), bool))
        for token in output:
            state, _ = learner._observe(source, state, 0.1, 0.1, jnp.array([token]))
            yield pointer._is_rearranging(source, state)[0, 0]

    expected = [Counter(output[: n + 1]) <= Counter(given) for n in range(len(output))]
    assert quickly(lambda: list(after_each_token())) == expected


def test_batches_never_hold_filler():
    batch = TrainingSet.of(Examples.from_pairs(PAIRS), rows=50).draw(KEY, 2000).to_pairs()
    assert set(batch) == set(PAIRS)
