"""Cross-validation: trains a network for each fold, and scores real and changed examples."""

import functools
import math
from collections.abc import Collection, Mapping
from typing import Any

import jax
import numpy as np

from parametric_aug.compiling import quick_jit
from parametric_aug.symmetries.changes import Change, combined_on_host
from parametric_aug.symmetries.evidence import Scores, score
from parametric_aug.symmetries.examples import Example, Space, output_mask, without_padding
from parametric_aug.symmetries.learner import ArrayData, ArrayTrainer
from parametric_aug.symmetries.questions import Question

FOLDS = 4
LEAST_EXAMPLES = 2 * FOLDS

_DRAWS = 8
"""How many times each candidate changes each example."""

_MAX_TESTED = 400
_BATCH_SIZE = 8
_POOL = 4800
"""The networks draw their batches from at least this many changed examples."""


@quick_jit(hot=True, static=(0,))
def _train_folds(trainer: ArrayTrainer, keys: jax.Array, data: ArrayData) -> Any:
    return jax.vmap(trainer.train, (0, ArrayData(None, None, 0)))(keys, data)  # type: ignore[arg-type]


@quick_jit(hot=True)
def _score_folds(params: Any, space: Space, batch: Example) -> Scores:
    """Scores row `i` with network `i % FOLDS`, which never saw it."""
    by_fold = jax.tree.map(lambda array: array.reshape(-1, FOLDS, 1, *array.shape[1:]), batch)
    one_of_each = functools.partial(jax.vmap(score, (0, None, 0)), params, space)
    return jax.tree.map(jax.numpy.ravel, jax.lax.map(one_of_each, by_fold))


class Trial:
    """The examples in folds, with several changed copies of each for each candidate.

    Attributes:
        tested: the examples that are tested. They are a multiple of `FOLDS`, in random order.
        changed: for each candidate, `_DRAWS` copies of `tested`, one after another.
        altered: for each candidate, `bool[draws, examples]`: whether the copy differs at all.
    """

    def __init__(
        self, key: jax.Array, examples: Example, space: Space, changes: Mapping[str, Change]
    ) -> None:
        order_key, self._key = jax.random.split(key)
        examples = examples.distinct()  # A copy in another fold would not be held out.
        if len(examples.x) < LEAST_EXAMPLES:
            raise ValueError(
                f"the test needs at least {LEAST_EXAMPLES} different inputs, not {len(examples.x)}"
            )
        rows = np.asarray(jax.random.permutation(order_key, len(examples.x)))
        self._space, self._changes = space, changes
        self._examples = examples.take(rows[: len(rows) // FOLDS * FOLDS])
        self.tested = self._examples.take(slice(_MAX_TESTED))
        count = len(self.tested.x)
        copies = self.tested.take(np.tile(np.arange(count), _DRAWS))
        self.changed = {
            name: self._change(jax.random.fold_in(self._key, number), copies, {name: 1.0})
            for number, name in enumerate(changes)
        }
        self.altered = {
            name: np.any(
                [
                    (new != old).reshape(_DRAWS, count, -1).any(axis=-1)
                    for new, old in zip(changed, copies, strict=True)
                ],
                axis=0,
            )
            for name, changed in self.changed.items()
        }

    def _change(self, key: jax.Array, batch: Example, chances: Mapping[str, float]) -> Example:
        """The chances are data, so one compiled program serves every choice of changes."""
        vector = np.array([chances.get(name, 0) for name in self._changes], np.float32)
        return combined_on_host(key, batch, self._space, list(self._changes.values()), vector)

    def train(self, key: jax.Array, names: Collection[str], steps: int) -> Any:
        """Returns a network for each fold, trained on the other folds with the named changes."""
        count, size = len(self._examples.x), _DRAWS * len(self.tested.x)
        # The pool is made in parts of the size of `changed`, which is compiled already.
        parts = math.ceil(max(_POOL, count) / size)
        chances = {name: self._changes[name].chance for name in names}
        pool = [
            self._change(part_key, self._examples.take(rows % count), chances)
            for part_key, rows in zip(
                jax.random.split(key, parts),
                np.arange(parts * size).reshape(parts, -1),
                strict=True,
            )
        ]
        # Row `i` copies example `i % count`, and `count` is a multiple of `FOLDS`. So every copy
        # of an example is in the fold `i % FOLDS`.
        rows = np.arange(parts * size)
        others = np.stack([rows[rows % FOLDS != fold] for fold in range(FOLDS)])
        data = ArrayData(jax.tree.map(lambda *a: np.concatenate(a), *pool), self._space, others)
        keys = jax.random.split(jax.random.fold_in(key, parts), FOLDS)
        return _train_folds(ArrayTrainer(steps, _BATCH_SIZE), keys, data)

    def scores(self, params: Any, name: str | None = None) -> Scores:
        """Scores the real examples as `[examples]`, or changed ones as `[draws, examples]`.

        Contradictions are scaled to the number of labels in the real example, so that deleting
        items does not lower them.
        """
        count = len(self.tested.x)
        real = np.broadcast_to(
            output_mask(self.tested.mask, self._space.outputs), self.tested.y.shape
        )
        batches = [self.tested]
        if name:
            batches = list(
                map(self.changed[name].take, np.arange(_DRAWS * count).reshape(-1, count))
            )
        found = [_score_folds(params, self._space, batch) for batch in batches]
        contradictions, errors = np.array(found).swapaxes(0, 1)
        scores = Scores(contradictions * real.reshape(count, -1).sum(axis=1), errors)
        return scores if name else Scores(scores.contradictions[0], scores.errors[0])

    def questions(
        self, name: str, count: int, suspicion: np.ndarray | None = None
    ) -> list[Question]:
        """Returns the changed examples of most `suspicion`, each from another example if it can."""
        altered = self.altered[name]
        suspicion = np.where(altered, 0 if suspicion is None else suspicion, -np.inf)
        # Each example's most suspect copy comes before any example's second.
        rank_among_copies = np.argsort(np.argsort(-suspicion, axis=0), axis=0)
        order = np.lexsort([-suspicion.ravel(), rank_among_copies.ravel()])
        chosen = map(self.changed[name].take, order[altered.ravel()[order]][:count])
        return [Question(*without_padding(example, self._space)) for example in chosen]
