"""A trained network with its vocabulary: from lists of tokens to predictions, in batches."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import jax
import numpy as np

from experiments.runner.batches import in_batches
from parametric_aug import PAD, Examples, Learner, Vocabulary
from parametric_aug.examples import Tokens, pad
from parametric_aug.theory import Guess

MAX_OUTPUT = 1024
"""A network that writes more than this, and than twice its training outputs, has no answer."""

_ROWS_AT_ONCE = 500
_ROWS_AT_ONCE_UNDER_VMAP = 100
_TOKENS_AT_ONCE = 64_000
"""Long inputs are decoded in smaller batches, as the encoder keeps a state for each token."""

_LOGITS_AT_ONCE = 2**24


def _batch_size(most: int, tokens_per_row: int) -> int:
    return max(1, min(most, _TOKENS_AT_ONCE // tokens_per_row))


@functools.partial(jax.jit, static_argnums=(0, 1))
def _decode(learner: Learner, limit: int, params: Any, inputs: np.ndarray) -> jax.Array:
    return learner.predict(params, inputs, limit)


@functools.partial(jax.jit, static_argnums=(0, 1))
def _decode_many(learner: Learner, limit: int, params: Any, inputs: np.ndarray) -> jax.Array:
    """Takes and returns `int[rows, cells, width]`."""
    return jax.vmap(lambda p, x: learner.predict(p, x, limit), (0, 1), 1)(params, inputs)


@functools.partial(jax.jit, static_argnums=(0, 1))
def _log_likelihood(learner: Any, input_width: int, params: Any, rows: np.ndarray) -> jax.Array:
    return learner.log_likelihood(params, Examples(rows[:, :input_width], rows[:, input_width:]))


@dataclass(frozen=True, eq=False)
class Network:
    """A learner with its parameters.

    Attributes:
        learner: works on padded ids.
        params: its trained parameters.
        vocabulary: gives the id of each token.
        input_width: the width to which its training inputs were padded.
        output_width: the same for its outputs.
    """

    learner: Learner
    params: Any
    vocabulary: Vocabulary
    input_width: int
    output_width: int

    def encode(self, lists: Sequence[Tokens], width: int) -> np.ndarray:
        """Returns ids, padded to `width` or to the longest list."""
        return pad([self.vocabulary.ids(x) for x in lists], max(width, *map(len, lists)))

    def tokens(self, ids: np.ndarray) -> list[Tokens]:
        """Returns the lists for the learner's padded output."""
        if (bad := ids[(ids < PAD) | (ids >= len(self.vocabulary))]).size:
            raise ValueError(
                f"the learner predicted the id {bad[0]}, outside its vocabulary of "
                f"{len(self.vocabulary)}; it must give PAD from where its output ends"
            )
        return self.vocabulary.decode(ids)

    def decode_padded(
        self, inputs: Sequence[Tokens], limit: int, width: int, rows: int
    ) -> list[Tokens]:
        """As `decode`, with the inputs padded to `width`, in batches of exactly `rows`."""
        decode = functools.partial(_decode, self.learner, limit, jax.device_put(self.params))
        ids = np.resize(self.encode(inputs, width), (max(len(inputs), rows), width))
        return self.tokens(in_batches(decode, ids, rows)[: len(inputs)])

    def decode(self, inputs: Sequence[Tokens], limit: int) -> Sequence[Tokens | None]:
        """Returns the outputs. One of `limit` tokens was cut off before it stopped."""
        width = max(self.input_width, *map(len, inputs))
        rows = min(_batch_size(_ROWS_AT_ONCE, width), len(inputs))
        return self.decode_padded(inputs, limit, width, rows)

    def guesses(self, inputs: Sequence[Tokens], limit: int) -> list[Guess]:
        """Answers inputs whose outputs are known to be shorter than `limit`."""
        outputs = [
            y if y is not None and len(y) < limit else None for y in self.decode(inputs, limit)
        ]
        return self.with_confidence(inputs, outputs)

    def with_confidence(
        self, inputs: Sequence[Tokens], outputs: Sequence[Tokens | None]
    ) -> list[Guess]:
        """Pairs each output with the probability that the network gives it, or else with NaN."""
        if not hasattr(self.learner, "log_likelihood"):
            return [Guess(y, 0.0 if y is None else math.nan) for y in outputs]
        xs = self.encode(inputs, self.input_width)
        ys = self.encode([y or () for y in outputs], self.output_width)
        rows = np.clip(_LOGITS_AT_ONCE // (ys.shape[1] * len(self.vocabulary)), 1, 100).item()
        params = jax.device_put(self.params)
        score = functools.partial(_log_likelihood, self.learner, xs.shape[1], params)
        chances = np.exp(in_batches(score, np.hstack([xs, ys]), rows)).clip(0, 1).tolist()
        return [Guess(y, 0.0 if y is None else p) for y, p in zip(outputs, chances, strict=True)]

    def predict_all(self, inputs: Sequence[Tokens]) -> list[Guess]:
        """Answers inputs whose outputs' lengths are unknown."""
        outputs: dict[Tokens, Tokens] = {}
        # Most outputs are short, so only those that were cut off are decoded again with more room.
        left, limit = list(dict.fromkeys(inputs)), self.output_width + 1
        last = max(MAX_OUTPUT, 2 * self.output_width) + 1
        while left:
            decoded = zip(left, self.decode(left, limit), strict=True)
            outputs |= {x: y for x, y in decoded if y is not None and len(y) < limit}
            left = [x for x in left if x not in outputs and limit < last]
            limit = min(8 * limit, last)
        return self.with_confidence(inputs, list(map(outputs.get, inputs))) if inputs else []


def decode_together(
    networks: Sequence[Network], inputs: Sequence[Sequence[Tokens]], limit: int
) -> list[list[Tokens]]:
    """As `Network.decode` on each network's own inputs, under one `vmap`. They share a learner."""
    width = max(networks[0].input_width, *(len(x) for lists in inputs for x in lists))
    shape = (max(map(len, inputs)), width)
    ids = [np.resize(n.encode(x, width), shape) for n, x in zip(networks, inputs, strict=True)]
    params = jax.tree.map(lambda *leaves: np.stack(leaves), *(n.params for n in networks))
    decode = functools.partial(_decode_many, networks[0].learner, limit, jax.device_put(params))
    decoded = in_batches(
        decode, np.stack(ids, axis=1), _batch_size(_ROWS_AT_ONCE_UNDER_VMAP, width * len(networks))
    )
    return [network.tokens(decoded[: len(inputs[i]), i]) for i, network in enumerate(networks)]
