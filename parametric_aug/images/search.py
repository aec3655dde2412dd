"""`infer_from_images`: trains a reader and infers a program, by turns."""

import inspect
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np

from parametric_aug.examples import Tokens
from parametric_aug.images.loss import BEAM, judged_loss
from parametric_aug.images.model import ImageModel, best_outputs, votes
from parametric_aug.images.reader import Head, Reader, Territory
from parametric_aug.images.rows import Output, Rows, as_outputs, as_rows
from parametric_aug.images.weak import MAX_SYMBOLS, Weak, likelihoods
from parametric_aug.theory import Theory, infer

MIN_ROWS = 50

_HELD_OUT = 0.1
_ROWS_FOR_A_THEORY = 60
_SURE_SHARES = 0.15, 0.6
"""The surest share of the rows, from which those are taken: at first, and in later rounds."""

_TRAINING_BEAM = 32
_STAGES = 0.3, 0.2, 0.5
"""The shares of the steps: under the weak likelihoods, and then in each round through a program."""

_CONVINCING = 0.5
"""No further readings are tried once a program gets this share of the held-out rows right."""

_TEMPERATURES = 1.0, 1.4, 2.0, 2.8


class _Candidate(NamedTuple):
    """A theory, with the head whose readings it takes and the names of that head's symbols."""

    theory: Theory
    symbols: Tokens
    head: Head


class _Search:
    """Holds the rows, of which the first tenth are held out, and the extractor's parameters.

    Each training changes those, so only a candidate whose head it trained stays valid.
    """

    def __init__(
        self, reader: Reader, rows: Rows, outputs: Sequence[Output], options: dict
    ) -> None:
        self.reader, self.rows, self.outputs, self.options = reader, rows, outputs, options
        self.cut = round(_HELD_OUT * len(outputs))
        self.trained = np.arange(self.cut, len(outputs))
        self.params: Any = None
        self.features = np.zeros(0)

    def _train(self, key: jax.Array, heads: Any, loss: Any, steps: int) -> Any:
        def by_index(heads: Any, features: jax.Array, mask: jax.Array, chosen: jax.Array) -> Any:
            return loss(heads, features, mask, chosen + self.cut)

        params, rows = (self.params, heads), self.rows.take(self.trained)
        self.params, heads = self.reader.train(key, params, rows, by_index, steps)
        self.features = self.reader.all_features(self.params, self.rows)
        return heads

    def _loss(self, candidate: _Candidate, logits: Any, mask: Any, rows: Any, beam: int) -> Any:
        def judge(readings: list[list[int]], rows: list[int]) -> list[bool]:
            found = best_outputs(candidate.theory, candidate.symbols, readings)
            return [y == self.outputs[row] for y, row in zip(found, rows, strict=True)]

        return judged_loss(judge, logits, rows, mask, beam)

    def held_out_loss(self, candidate: _Candidate) -> float:
        """Returns the mean loss through the candidate's program."""
        rows = np.arange(self.cut)
        logits, mask = candidate.head(self.features[rows]), self.rows.mask[rows]
        return float(self._loss(candidate, logits, mask, rows, BEAM).mean())

    def held_out_score(self, candidate: _Candidate) -> tuple[float, float]:
        """Returns the accuracy, and the mean chance that the reader gives its answers."""
        theory, symbols, head = candidate
        found = votes(theory, symbols, head(self.features[: self.cut]), self.rows.mask[: self.cut])
        readings = [list(map(symbols.index, reading)) for reading, _ in found]
        outputs = zip(best_outputs(theory, symbols, readings), self.outputs, strict=False)
        return float(np.mean([a == b for a, b in outputs])), float(np.mean([p for _, p in found]))

    def _infer(self, head: Head, symbols: Tokens, fit: Any, share: float) -> _Candidate:
        """Infers from rows among the surest `share` of each length. `fit` adds to sureness."""
        log_chances, mask = np.asarray(jax.nn.log_softmax(head(self.features))), self.rows.mask
        sureness, lengths = log_chances.max(axis=2).sum(axis=1, where=mask) + fit, mask.sum(axis=1)
        ranks = np.zeros(len(mask))
        for length in np.unique(lengths):
            alike = np.flatnonzero(lengths == length)
            ranks[alike] = np.argsort(np.argsort(-sureness[alike])) / len(alike)
        # The rows were shuffled, so the first of those that are sure enough are a fair sample.
        sure = [row for row in self.trained.tolist() if ranks[row] <= share]
        next_surest = sorted(set(self.trained.tolist()) - set(sure), key=ranks.__getitem__)
        chosen = [*sure, *next_surest][:_ROWS_FOR_A_THEORY]
        pairs = [
            ([symbols[s] for s in log_chances[row, mask[row]].argmax(axis=1)], self.outputs[row])
            for row in chosen
        ]
        return _Candidate(infer(pairs, **self.options), symbols, head)

    def start(self, key: jax.Array, weaks: Sequence[Weak], steps: int) -> _Candidate:
        """Trains a head under each likelihood, and returns the best theory of their readings."""
        init_key, head_key, training_key = jax.random.split(key, 3)
        (self.params, size), first = self.reader.init(init_key, self.rows), self.rows.take(slice(1))
        targets = [jnp.array(list(map(weak.target, self.outputs)), float) for weak in weaks]
        heads = []
        for weak, target in zip(weaks, targets, strict=True):
            head = Head.fresh(head_key, size, len(weak.symbols))
            chances = jnp.zeros((*first.mask.shape, len(weak.symbols)))
            heads.append((head, jax.jit(weak.init)(head_key, chances, first.mask, target[:1])))

        def log_likelihoods(heads: list, features: Any, mask: Any, rows: Any) -> jax.Array:
            return jnp.array([
                weak.apply(own, jax.nn.softmax(head(features)), mask, target[rows])
                for weak, target, (head, own) in zip(weaks, targets, heads, strict=True)
            ])  # fmt: skip

        heads = self._train(training_key, heads, lambda *a: -log_likelihoods(*a).sum(axis=0), steps)
        every_row = self.features, self.rows.mask, np.arange(len(self.outputs))
        fits, tried = np.asarray(jax.jit(log_likelihoods)(heads, *every_row)), []
        # Every head is tried under its first naming before any is tried under another.
        first_namings = [(at, weak.namings()[0]) for at, weak in enumerate(weaks)]
        others = [(at, names) for at, weak in enumerate(weaks) for names in weak.namings()[1:]]
        for at, symbols in first_namings + others:
            tried.append(self._infer(heads[at][0], symbols, fits[at], _SURE_SHARES[0]))
            if self.held_out_score(tried[-1])[0] >= _CONVINCING:
                break
        return min(tried, key=lambda found: (not found.theory.supported, self.held_out_loss(found)))

    def improve(self, key: jax.Array, candidate: _Candidate, steps: int) -> _Candidate:
        """Trains through the program, and infers again. The newer theory wins if it is as good."""

        def loss(head: Head, features: jax.Array, mask: jax.Array, rows: jax.Array) -> jax.Array:
            return self._loss(candidate, head(features), mask, rows, _TRAINING_BEAM)

        trained = candidate._replace(head=self._train(key, candidate.head, loss, steps))
        newer = self._infer(trained.head, trained.symbols, 0, _SURE_SHARES[1])
        return min(newer, trained, key=self.held_out_loss) if newer.theory.supported else trained

    def calibrated(self, candidate: _Candidate) -> ImageModel:
        """Returns the model, with confidences that are no higher than the held-out rows support."""
        kernel, bias = candidate.head
        softened = (candidate._replace(head=Head(kernel / t, bias / t)) for t in _TEMPERATURES)
        theory, symbols, head = best = min(softened, key=self.held_out_loss)
        accuracy, expected = self.held_out_score(best)
        # Laplace's rule of succession, so that a few right rows prove little.
        supported = (accuracy * self.cut + 1) / (self.cut + 2)
        of_a_row = min(supported / expected, 1.0) if expected else 0.0
        of_an_item = of_a_row ** (1 / float(self.rows.mask.sum(axis=1).mean()))
        real = self.rows.mask
        territory = Territory.of(self.features[real], head(self.features)[real].argmax(axis=1))
        parts = self.reader, self.params, head, territory
        return ImageModel(theory, symbols, accuracy, of_an_item, *parts)


def infer_from_images(
    key: jax.Array,
    pairs: Iterable[tuple[Any, Any]],
    *,
    extractor: nn.Module | None = None,
    steps: int = 4000,
    **options: Any,
) -> ImageModel:
    """Finds the symbols in images, and the program on them, from outputs alone.

    It runs on the host, and cannot be traced. About 2,000 rows of 3 to 6 digits are enough.

    Args:
        key: a PRNG key.
        pairs: `(row, output)` examples. A row is `[n, height, width]` images, with or without a
            last axis of channels, or `[n, features]` vectors. An output is an integer, a string
            or a list of those.
        extractor: a Flax module from a batch of items, as you gave them, to a vector for each. By
            default, one of `neural_sort`.
        steps: the training steps in all.
        **options: those of `infer`, such as `budget` or `candidates`.

    Returns:
        The model. If no program is found, its theory is not `supported` and it answers `None`.

    Raises:
        ValueError: the examples are too few or not of these forms.
    """
    if len(pairs := list(pairs)) < MIN_ROWS:
        raise ValueError(f"it takes {MIN_ROWS} rows or more, not {len(pairs)}")
    # A misspelt option should not wait for the training.
    inspect.signature(infer).bind(pairs, **options)
    if steps < 10:
        raise ValueError(f"steps must be 10 or more, not {steps}")
    rows, outputs = as_rows(row for row, _ in pairs), as_outputs(y for _, y in pairs)
    if len(set(outputs)) == 1:
        raise ValueError("all the outputs are the same, so they say nothing about the images")
    if not (weaks := likelihoods(outputs, rows.mask.sum(axis=1))):
        raise ValueError(f"these outputs would take more than {MAX_SYMBOLS} symbols")
    order_key, start_key, *round_keys = jax.random.split(key, 1 + len(_STAGES))
    order = np.asarray(jax.random.permutation(order_key, len(outputs)))
    reader = Reader.of(rows, extractor)
    search = _Search(reader, reader.prepare(rows.take(order)), [outputs[i] for i in order], options)
    best = search.start(start_key, weaks, round(_STAGES[0] * steps))
    for round_key, share in zip(round_keys, _STAGES[1:], strict=True):
        if best.theory.supported:
            best = search.improve(round_key, best, round(share * steps))
    return search.calibrated(best)
