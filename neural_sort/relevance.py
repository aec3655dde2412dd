"""The metrics of `retrieval.py` for one list, exact and relaxed.

Each metric is written once, in terms of a `Ranking`. An exact ranking says what is expected at each
place, over all orders of tied scores (McSherry and Najork 2008). A soft one gives each item a soft
rank and a share of the top `k`.
"""

from collections.abc import Callable
from typing import TypeAlias

import jax
import jax.numpy as jnp

from neural_sort import thresholds
from neural_sort._fast import laplace
from neural_sort._fast.argsort import argsort, take
from neural_sort.branch import RELAXATIONS


class ExactRanking:
    """A list sorted with its best score first. Each entry stands for a place.

    Attributes:
        ranks: the places, from 0.
        shown: 1 for the first `k` places, and 0 for the others and for padding.
    """

    def __init__(self, keys: jax.Array, real: jax.Array, k: jax.Array | None) -> None:
        self._real, self.ranks = real, jnp.cumsum(real) - real
        self.shown = real if k is None else real * jnp.clip(k - self.ranks, 0, 1)
        self._tie = jnp.cumsum((keys != jnp.roll(keys, 1)).at[0].set(False))
        self._tied = jnp.maximum(self._over_tie(jax.ops.segment_sum, real), 1)

    def _over_tie(self, reduce: Callable[..., jax.Array], values: jax.Array) -> jax.Array:
        return reduce(values, self._tie, len(values), indices_are_sorted=True)[self._tie]

    def _tied_before(self) -> jax.Array:
        return self.ranks - self._over_tie(jax.ops.segment_min, self.ranks)

    def expected(self, gains: jax.Array) -> jax.Array:
        """Returns the gain at each entry."""
        return self._over_tie(jax.ops.segment_sum, gains) / self._tied

    def relevant_before(self, relevant: jax.Array) -> jax.Array:
        """Returns how many relevant items precede an entry, given that it is relevant."""
        earlier = self._over_tie(jax.ops.segment_min, jnp.cumsum(relevant) - relevant)
        others = self._over_tie(jax.ops.segment_sum, relevant) - 1
        return earlier + self._tied_before() * others / jnp.maximum(self._tied - 1, 1)

    def first(self, gains: jax.Array) -> tuple[jax.Array, jax.Array]:
        """Returns an entry's gain times the chance that it is the first relevant, and its rank."""
        count = self._over_tie(jax.ops.segment_sum, (gains > 0).astype(gains.dtype))
        hazard = self._real * count / jnp.maximum(self._tied - self._tied_before(), 1)
        none_yet = jnp.cumprod(jnp.roll(1 - jnp.minimum(hazard, 1), 1).at[0].set(1))
        gain = self._over_tie(jax.ops.segment_sum, gains) / jnp.maximum(count, 1)
        return none_yet * hazard * gain, self.ranks


class SoftRanking:
    """Is `ExactRanking` at a temperature. Each entry stands for an item."""

    def __init__(
        self, keys: jax.Array, real: jax.Array | None, k: jax.Array | None, temperature: jax.Array
    ) -> None:
        self._keys, self._temperature = keys, temperature
        self._real = jnp.ones(len(keys), temperature.dtype) if real is None else real
        ranks = laplace.ranks_of_sorted(keys, real, temperature)
        self.ranks = self._real * ranks
        self.shown = self._real if k is None else self._among_first(k, self._real, ranks)

    def _among_first(self, k: jax.Array, counted: jax.Array, ranks: jax.Array) -> jax.Array:
        rest = jnp.maximum(counted.sum() - k, 0)
        logits = thresholds.logits_from_ranks(self._keys, counted, ranks, rest, self._temperature)
        return counted * RELAXATIONS["laplace"](-logits)

    def expected(self, gains: jax.Array) -> jax.Array:
        """Returns the gain at each entry."""
        return gains

    def relevant_before(self, relevant: jax.Array) -> jax.Array:
        """Returns each relevant item's soft rank among the relevant ones."""
        return laplace.ranks_of_sorted(self._keys, relevant, self._temperature)

    def first(self, gains: jax.Array) -> tuple[jax.Array, jax.Array]:
        """Returns an item's gain times its share in being the first relevant, and its rank then."""
        relevant = (gains > 0).astype(gains.dtype)
        before = self.relevant_before(relevant)
        share = self._among_first(jnp.ones((), gains.dtype), relevant, before)
        return share * gains, relevant * (self.ranks - before)


Ranking: TypeAlias = ExactRanking | SoftRanking
Metric: TypeAlias = Callable[[Ranking, jax.Array, jax.Array | None], tuple[jax.Array, jax.Array]]
"""Takes a ranking, its items' gains and `k`. Returns a total, and what it is to be divided by."""


def ndcg(ranking: Ranking, gains: jax.Array, k: jax.Array | None) -> tuple[jax.Array, jax.Array]:
    """Returns the discounted cumulative gain, and that of the best order."""
    places = jnp.arange(len(gains), dtype=gains.dtype)
    best = take(gains, argsort(-gains)) * (1 if k is None else jnp.clip(k - places, 0, 1))
    found = ranking.expected(gains) * ranking.shown
    return jnp.sum(found / jnp.log2(ranking.ranks + 2)), jnp.sum(best / jnp.log2(places + 2))


def recall(ranking: Ranking, gains: jax.Array, k: jax.Array | None) -> tuple[jax.Array, jax.Array]:
    """Returns the gain that is shown, and all there is."""
    return jnp.sum(ranking.expected(gains) * ranking.shown), gains.sum()


def precision(
    ranking: Ranking, gains: jax.Array, k: jax.Array | None
) -> tuple[jax.Array, jax.Array]:
    """Returns the gain that is shown, and what it would be if each item shown had the most."""
    return recall(ranking, gains, k)[0], gains.max() * ranking.shown.sum()


def average_precision(
    ranking: Ranking, gains: jax.Array, k: jax.Array | None
) -> tuple[jax.Array, jax.Array]:
    """Returns the sum of the precisions down to each relevant item shown, and the whole gain."""
    before = ranking.relevant_before((gains > 0).astype(gains.dtype))
    precisions = (before + 1) / (ranking.ranks + 1)
    return jnp.sum(ranking.expected(gains) * ranking.shown * precisions), gains.sum()


def reciprocal_rank(
    ranking: Ranking, gains: jax.Array, k: jax.Array | None
) -> tuple[jax.Array, jax.Array]:
    """Returns the first relevant item's gain over its rank from 1, and the most that can be."""
    first, ranks = ranking.first(gains)
    return jnp.sum(first * ranking.shown / (ranks + 1)), gains.max()
