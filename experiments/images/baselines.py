"""What a program on images is compared with. Both have its extractor, shifts and optimiser."""

from collections.abc import Callable, Sequence
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax

from experiments.images.examples import Examples
from parametric_aug import Vocabulary
from parametric_aug.examples import Tokens, pad
from parametric_aug.images.reader import Head, Reader
from parametric_aug.images.rows import Output, tokens_of
from parametric_aug.learners.common import with_end
from parametric_aug.learners.seq2seq import Seq2Seq

Marker = Callable[[Examples], list[bool]]
"""Tells which of some test rows a trained method gets right."""

_SIZE, _LAYERS = 128, 2


def classifier(
    key: jax.Array, train: Examples, count: int, steps: int
) -> Callable[[Examples], Any]:
    """Trains on the `count` true classes of the items. Returns what classifies others' items."""
    reader, (init_key, training_key) = Reader.of(train.rows), jax.random.split(key)
    rows, classes = reader.prepare(train.rows), jnp.asarray(train.classes)
    params, size = reader.init(init_key, rows)

    def loss(head: Head, features: jax.Array, mask: jax.Array, chosen: jax.Array) -> jax.Array:
        losses = optax.softmax_cross_entropy_with_integer_labels(head(features), classes[chosen])
        return losses.sum(axis=1, where=mask)

    params, head = reader.train(
        training_key, (params, Head.fresh(key, size, count)), rows, loss, steps
    )
    return lambda test: head(reader.all_features(params, reader.prepare(test.rows))).argmax(axis=2)


class _OnFeatures(nn.Module):
    """The paper's LSTM, whose encoder reads features in place of tokens."""

    vocab_size: int

    @nn.compact
    def __call__(self, features: jax.Array, mask: jax.Array, outputs: jax.Array) -> tuple:
        """Returns teacher-forced logits, their targets, and which of those count."""
        states = []
        for _ in range(_LAYERS):
            layer = nn.RNN(nn.OptimizedLSTMCell(_SIZE), return_carry=True)
            (cell, hidden), features = layer(features, seq_lengths=mask.sum(axis=1))
            states.append((hidden, cell))
        targets, counted = with_end(outputs, self.vocab_size)
        previous = jnp.pad(targets[:, :-1], ((0, 0), (1, 0)), constant_values=self.vocab_size)
        decoder: Any = Seq2Seq(self.vocab_size, _SIZE, _LAYERS)
        return decoder.decode(None, states, previous.T)[0].swapaxes(0, 1), targets, counted


def _spelled(outputs: Sequence[Output]) -> list[Tokens]:
    """A number that stands alone is written in digits, so that an unseen one can be written."""
    return [tuple(str(y)) if isinstance(y, int) else tokens_of(y) for y in outputs]


def lstm(key: jax.Array, train: Examples, tests: Sequence[Examples], steps: int) -> Marker:
    """Trains the extractor and the LSTM end to end. Of the `tests` it takes only the tokens."""
    every = [y for part in (train, *tests) for y in _spelled(part.outputs)]
    vocabulary = Vocabulary({token for y in every for token in y})

    def ids(examples: Examples) -> jax.Array:
        return jnp.asarray(pad(list(map(vocabulary.ids, _spelled(examples.outputs)))))

    reader, (init_key, training_key) = Reader.of(train.rows), jax.random.split(key)
    rows, outputs, network = reader.prepare(train.rows), ids(train), _OnFeatures(len(vocabulary))
    params, size = reader.init(init_key, rows)
    weights = jax.jit(network.init)(
        key, jnp.zeros((1, rows.mask.shape[1], size)), rows.mask[:1], outputs[:1]
    )

    def loss(weights: Any, features: jax.Array, mask: jax.Array, chosen: jax.Array) -> jax.Array:
        logits, targets, counted = network.apply(weights, features, mask, outputs[chosen])  # type: ignore[misc]
        return optax.softmax_cross_entropy_with_integer_labels(logits, targets).sum(
            1, where=counted
        )

    params, weights = reader.train(training_key, (params, weights), rows, loss, steps)

    def judge(test: Examples) -> list[bool]:
        """Greedy decoding is right exactly when every forced step is."""
        features = reader.all_features(params, reader.prepare(test.rows))
        logits, targets, counted = jax.jit(network.apply)(
            weights, features, test.rows.mask, ids(test)
        )
        return np.asarray((logits.argmax(axis=2) == targets).all(axis=1, where=counted)).tolist()

    return judge
