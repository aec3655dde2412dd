"""The network that gives each item's symbol, and its training under any loss."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax

from neural_sort.models.distortions import shift_images
from neural_sort.models.extractors import MIN_IMAGE_SIZE, FeatureExtractor, ImageExtractor
from parametric_aug.images.rows import Rows
from parametric_aug.learners.common import scheduled_adamw

_BATCH_SIZE, _RATE, _WEIGHT_DECAY = 16, 2e-3, 0.1
_ITEMS_AT_ONCE = 256

_MARGIN = 1.25
"""The radius of a `Territory`, as a multiple of the furthest training item's distance."""

_FAR = 10
"""Items that are this many deviations off, or images this much flatter, are in other units."""

_PIXELS_PER_SHIFT = 14
"""Training moves an image by up to one pixel for this many of its shorter side."""

Loss = Callable[[Any, jax.Array, jax.Array, jax.Array], jax.Array]
"""From the heads' parameters, a batch's features, its mask and its rows' indices to a loss."""


class Units(NamedTuple):
    """The mean and deviation of the training items: of all pixels, or of each feature."""

    mean: np.ndarray
    deviation: np.ndarray

    @classmethod
    def of(cls, items: np.ndarray) -> "Units":
        """Measures `[count, ...]` items."""
        axis = 0 if items.ndim == 2 else None
        mean, deviation = items.mean(axis, float), items.std(axis, float)
        return cls(np.asarray(mean), np.where(deviation > 0, deviation, 1))

    def standard(self, items: np.ndarray) -> np.ndarray:
        """Returns the items with a mean of 0 and a deviation of 1."""
        return ((items - self.mean) / self.deviation).astype(np.float32)

    def check(self, items: np.ndarray) -> None:
        """Raises `ValueError` for `[count, ...]` items that are clearly in other units."""
        standard = self.standard(items)
        is_flat = items.ndim > 2 and 0 < np.ptp(standard) < 1 / _FAR
        if is_flat or np.median(abs(standard).reshape(len(items), -1).mean(axis=1)) > _FAR:
            raise ValueError(
                f"the items run from {items.min():.3g} to {items.max():.3g}, far from those in "
                f"training, which had a mean of {self.mean.mean():.3g} and a deviation of "
                f"{self.deviation.mean():.3g}; give them in the same units"
            )


@dataclass(frozen=True, eq=False)
class Reader:
    """Turns items into features.

    Attributes:
        own: the user's extractor, which gets the items as they are, or `None` for ours.
        shape: that of one item.
        units: those of the training items.
    """

    own: nn.Module | None
    shape: tuple[int, ...]
    units: Units

    @classmethod
    def of(cls, rows: Rows, own: nn.Module | None = None) -> "Reader":
        """Returns a reader of items like those of the training rows."""
        return cls(own, rows.items.shape[2:], Units.of(rows.items[rows.mask]))

    @property
    def _has_channels_first(self) -> bool:
        return len(self.shape) == 3 and self.shape[0] < MIN_IMAGE_SIZE <= min(self.shape[1:])

    @property
    def _sides(self) -> tuple[int, ...]:
        return self.shape[1:] if self._has_channels_first else self.shape[:2]

    @property
    def _takes_images(self) -> bool:
        return self.own is None and len(self.shape) > 1 and min(self._sides) >= MIN_IMAGE_SIZE

    @property
    def _module(self) -> nn.Module:
        return self.own or (ImageExtractor(64) if self._takes_images else FeatureExtractor(64))

    def prepare(self, rows: Rows) -> Rows:
        """Returns the rows as the extractor takes them."""
        given = rows.items.shape[2:]
        if [size for size in given if size > 1] != [size for size in self.shape if size > 1]:
            raise ValueError(f"the items have shape {given}, not {self.shape}")
        items = rows.items.reshape(*rows.mask.shape, *self.shape)
        self.units.check(items[rows.mask])
        if self.own is not None:
            return Rows(items, rows.mask)
        items = np.moveaxis(items, 2, -1) if self._has_channels_first else items
        shape = (*self._sides, -1) if self._takes_images else (-1,)
        return Rows(self.units.standard(items).reshape(*rows.mask.shape, *shape), rows.mask)

    def init(self, key: jax.Array, rows: Rows) -> tuple[Any, int]:
        """Returns the extractor's fresh variables, and how many features it gives."""
        params = jax.jit(self._module.init)(key, rows.items[0])
        if others := sorted(set(params) - {"params"}):
            raise ValueError(f"the extractor may have parameters alone, and has {others[0]}")
        return params, jax.eval_shape(self.features, params, rows.items[:1]).shape[2]

    def features(self, params: Any, items: jax.Array, key: jax.Array | None = None) -> jax.Array:
        """Maps prepared `[rows, n, ...]` to `[rows, n, features]`. A key shifts the images."""
        flat = items.reshape(-1, *items.shape[2:])
        if key is not None and self._takes_images:
            black = -self.units.mean / self.units.deviation
            most = min(self._sides) // _PIXELS_PER_SHIFT
            flat = shift_images(key, flat - black, most) + black
        return jnp.reshape(self._module.apply(params, flat), (*items.shape[:2], -1))  # type: ignore[arg-type]

    def signature(self, params: Any) -> np.ndarray:
        """Returns the features of a fixed item, which tell one extractor's code from another's."""
        wave = np.sin(np.arange(np.prod(self.shape))).reshape(1, 1, *self.shape)
        item = (self.units.mean + self.units.deviation * wave).astype(np.float32)
        return np.asarray(
            self.features(params, self.prepare(Rows(item, np.ones((1, 1), bool))).items)
        )

    def all_features(self, params: Any, rows: Rows) -> np.ndarray:
        """As `features`, in batches, with zeros for the padding."""
        real = rows.items[rows.mask]
        padded = np.resize(real, (-(-len(real) // _ITEMS_AT_ONCE), _ITEMS_AT_ONCE, *real.shape[1:]))
        found = np.concatenate([_features(self, params, batch[None])[0] for batch in padded])
        features = np.zeros((*rows.mask.shape, found.shape[1]), found.dtype)
        features[rows.mask] = found[: len(real)]
        return features

    def train(self, key: jax.Array, params: tuple, rows: Rows, loss: Loss, steps: int) -> tuple:
        """Trains `(the extractor's parameters, the heads')` on prepared rows."""
        optimizer = scheduled_adamw(steps, _RATE, _WEIGHT_DECAY)

        def of_batch(params: tuple, key: jax.Array, rows: Rows) -> jax.Array:
            draw_key, shift_key = jax.random.split(key)
            chosen = jax.random.randint(draw_key, (_BATCH_SIZE,), 0, len(rows.mask))
            features = self.features(params[0], rows.items[chosen], shift_key)
            return loss(params[1], features, rows.mask[chosen], chosen).mean()

        @jax.jit
        def step(params: tuple, state: Any, index: int, rows: Rows) -> tuple:
            gradient = jax.grad(of_batch)(params, jax.random.fold_in(key, index), rows)
            updates, state = optimizer.update(gradient, state, params)
            return optax.apply_updates(params, updates), state

        state, rows = optimizer.init(params), jax.device_put(rows)
        for index in range(steps):
            params, state = step(params, state, index, rows)
        return jax.device_get(params)


# A reader is hashed by identity, so each compiles once, even if a user's module has no hash.
_features = jax.jit(Reader.features, static_argnums=0)


class Head(NamedTuple):
    """A linear map from features to the logits of symbols."""

    kernel: Any
    bias: Any

    @classmethod
    def fresh(cls, key: jax.Array, features: int, symbols: int) -> "Head":
        """Returns a head to which all symbols are nearly equally likely."""
        return cls(0.01 * jax.random.normal(key, (features, symbols)), jnp.zeros(symbols))

    def __call__(self, features: Any) -> Any:
        """Takes `[rows, n, features]`."""
        return features @ self.kernel + self.bias[None, None]


class Territory(NamedTuple):
    """Where the training items lie among the features. A network is often sure far from there.

    Attributes:
        centres: the mean features of the items that are read as each symbol.
        radius: a little more than any training item's distance from the nearest centre.
    """

    centres: np.ndarray
    radius: float

    @classmethod
    def of(cls, features: np.ndarray, symbols: np.ndarray) -> "Territory":
        """Measures `[count, features]`, given the symbol that each item is read as."""
        centres = np.array([features[symbols == s].mean(axis=0) for s in np.unique(symbols)])
        return cls(centres, _MARGIN * float(cls(centres, 0)._distances(features).max()))

    def _distances(self, features: np.ndarray) -> np.ndarray:
        return np.min([np.linalg.norm(features - centre, axis=-1) for centre in self.centres], 0)

    def familiarity(self, features: np.ndarray) -> np.ndarray:
        """Returns 1 for each item within the radius. It halves with each tenth of it beyond."""
        excess = np.maximum(self._distances(features) - self.radius, 0)
        return 0.5 ** (10 * excess / max(self.radius, 1e-6))
