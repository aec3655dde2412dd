"""Exact and soft quantiles of one sequence of weighted float keys."""

from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp

from neural_sort import pairwise, thresholds
from neural_sort._fast import laplace
from neural_sort._fast.argsort import argsort, take

_WINDOW = 0.008
"""How far the default window reaches each way, in rank. That keeps a result within a percentile."""

_SHARE_OF_TAIL = 0.25
"""Near 0 and 1 the window reaches this share of the way to the end, so outer quantiles stay put."""


class Line(NamedTuple):
    """The sorted keys laid end to end, each as long as its weight.

    The quantile at a place on this line is the key that lies there. Over the last `step` of a key's
    stretch it rises to the next key. With weights of 1, that is how `np.quantile` interpolates.

    Attributes:
        keys: in ascending order. Masked keys are infinite, and have a weight of 0.
        weights: the length of each key's stretch.
        ends: where each stretch ends.
        step: 1, or the least weight that is not 0 if that is less.
        final: the index of the largest key that is not masked.
    """

    keys: jax.Array
    weights: jax.Array
    ends: jax.Array
    step: jax.Array
    final: jax.Array

    @classmethod
    def of(cls, keys: jax.Array, where: jax.Array | None, weights: jax.Array | None) -> "Line":
        """Sorts the keys and lays them out."""
        keys, weights, _ = pairwise.copies(keys, where, weights, keys.dtype)
        order = argsort(keys)
        keys, weights = take(keys, order), take(weights, order)
        step = weights.min(where=weights > 0, initial=1)
        final = jnp.arange(len(keys)).max(where=weights > 0, initial=0)
        return cls(keys, weights, jnp.cumsum(weights), step, final)

    @property
    def last(self) -> jax.Array:
        """The place of the quantile at 1."""
        return _pick(self.ends, self.final) - self.step

    def exact(self, share: jax.Array) -> jax.Array:
        """Returns the quantile at `share`."""
        return self._interpolated(share, lambda index, _: _pick(self.keys, index))

    def at_temperature(self, share: jax.Array, temperature: jax.Array) -> jax.Array:
        """Is `exact`, with a threshold of `thresholds.py` in place of each key."""
        keys, weights = self.keys, self.weights
        ranks = laplace.ranks_of_sorted(*jax.lax.stop_gradient((keys, weights, temperature)))
        smallest, largest = keys[0], _pick(keys, self.final)

        def soft_key(index: jax.Array, place: jax.Array) -> jax.Array:
            # A key counts half for itself, so the threshold with this much above it nears the key.
            above = self.last - place + self.step / 2
            value = thresholds.solve(keys, weights, ranks, above, temperature).value
            value = jnp.where(value >= largest, largest, value)
            value = jnp.where(value <= smallest, smallest, value)
            return jnp.where(temperature > 0, value, _pick(keys, index))

        return self._interpolated(share, soft_key)

    def mean_over_window(self, share: jax.Array, exact: jax.Array) -> jax.Array:
        """Returns the mean of the quantiles around `share`, whose own quantile is `exact`."""
        reach = jnp.minimum(_WINDOW, _SHARE_OF_TAIL * jnp.minimum(share, 1 - share))
        low, high = (share - reach) * self.last, (share + reach) * self.last

        def risen(end: jax.Array) -> jax.Array:
            """The window's mean of a ramp that goes from 0 to 1 over the step before `end`."""
            return _mean_of_ramp((low - end) / self.step + 1, (high - end) / self.step + 1)

        # Tied keys form one stretch and share its part by weight, so their gradients are equal.
        starts, ends = self._stretches_of_ties()
        parts = jnp.where(starts > 0, risen(starts), 1) - risen(ends)
        parts *= self.weights / jnp.where(ends > starts, ends - starts, 1)

        # An infinite key in the window counts as the nearest finite one.
        finite = jnp.isfinite(self.keys)
        smallest = self.keys.min(where=finite, initial=jnp.inf)
        largest = self.keys.max(where=finite, initial=-jnp.inf)
        keys = jnp.where(finite, self.keys, jnp.where(self.keys > 0, largest, smallest))
        # Counting from the exact quantile keeps the precision of keys that are far from 0.
        origin, usable = jax.lax.stop_gradient(exact), jnp.isfinite(exact)
        mean = origin + jnp.sum(parts * jnp.where(usable & (parts > 0), keys - origin, 0))

        # A far neighbour on one side would drag the mean along, and a quantile must resist that.
        below, above = (self.exact(share + side * reach) for side in (-1, 1))
        centre = jnp.where(usable, exact, 0)
        slack = jnp.minimum(*(jnp.where(usable, abs(end - centre), 0) for end in (below, above)))
        is_dragged = (abs(mean - centre) > slack) & (below < above)
        limit = centre + jnp.sign(mean - centre) * jnp.where(is_dragged, slack, 0)
        return jnp.where(usable, jnp.where(is_dragged, limit, mean), origin)

    def _stretches_of_ties(self) -> tuple[jax.Array, jax.Array]:
        """Returns, for each key, where the keys that equal it start and end on the line."""
        is_first = (self.keys != jnp.roll(self.keys, 1)).at[0].set(True)
        starts = jax.lax.cummax(jnp.where(is_first, jnp.roll(self.ends, 1).at[0].set(0), 0))
        ends = jax.lax.cummin(jnp.where(jnp.roll(is_first, -1), self.ends, jnp.inf), reverse=True)
        return starts, ends

    def _interpolated(
        self, share: jax.Array, value_of: Callable[[jax.Array, jax.Array], jax.Array]
    ) -> jax.Array:
        """Interpolates `value_of(index, place)` between the whole steps on each side of `share`."""
        place, step = share * self.last, self.step
        index = jnp.minimum((self.ends <= place).sum(), self.final)
        start, rise = _pick(self.ends - self.weights, index), _pick(self.ends, index) - step
        rising = place >= rise
        before = jnp.where(rising, rise, start + jnp.floor((place - start) / step) * step)
        after = jnp.minimum(before + step, jnp.where(rising, self.last, rise))
        part = (place - before) / jnp.where(after > before, after - before, 1)
        neighbours = jnp.stack([index, jnp.minimum(index + rising, self.final)])
        low, high = jax.vmap(value_of)(neighbours, jnp.stack([before, after]))
        finite = jnp.isfinite(high - low)
        value = low + part * jnp.where(finite, high - low, 0)
        beyond = jax.lax.stop_gradient((1 - part) * low + part * high)
        return jnp.where(finite | (part == 0), value, beyond)


def _pick(values: jax.Array, index: jax.Array) -> jax.Array:
    # Indexing would do, but its gradient is a scatter-add, which varies on a GPU.
    return values.sum(where=jnp.arange(len(values)) == index)


def _mean_of_ramp(low: jax.Array, high: jax.Array) -> jax.Array:
    """Returns the mean of `clip(u, 0, 1)` for `u` from `low` to `high`."""
    start, stop = jnp.clip(low, 0, 1), jnp.clip(high, 0, 1)
    area = (stop - start) * (stop + start) / 2 + (jnp.maximum(high, 1) - jnp.maximum(low, 1))
    # Past the ramp the mean must be exactly 1, or keys far outside the window get a share of it.
    # A GPU's division is approximate, and there `x / x` can miss 1.
    rises = (high > low) & (low < 1)
    return jnp.where(rises, area / jnp.where(rises, high - low, 1), start)
