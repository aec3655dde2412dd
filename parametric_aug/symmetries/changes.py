"""The candidate changes. Each is a pure function of a key, one example and its `Space`.

A change moves the input, and does to the output what the output's kind calls for. Those that move
items carry labels and pointers along. Those that alter coordinates or weights leave the output as
it is. The changes are large on purpose: a false one must spoil many labels,
or no test would see it.
"""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp

from parametric_aug.compiling import quick_jit
from parametric_aug.symmetries.examples import Example, Space, is_edge

_LARGEST_FACTOR = 1.6
"""`scale` multiplies by up to this, or divides. `stretch` does so to each axis."""


@dataclass(frozen=True)
class Change:
    """A candidate symmetry.

    Attributes:
        function: returns a random change of one example.
        chance: how often it takes part when several changes are combined. It is 1 for a change
            that draws evenly from a whole group, since the identity is then among its draws.
        suits: whether it is a candidate for inputs of this space and shape.
        masks: whether it removes items, which only a mask can show.
    """

    function: Callable[[jax.Array, Example, Space], Example]
    chance: float = 0.5
    suits: Callable[[Space, tuple[int, ...]], bool] = lambda space, shape: True
    masks: bool = False


def _factor(key: jax.Array, shape: tuple[int, ...] = ()) -> jax.Array:
    return _LARGEST_FACTOR ** jax.random.uniform(key, shape, minval=-1, maxval=1)


def _increasing(key: jax.Array, values: jax.Array, real: jax.Array) -> jax.Array:
    """Bends the real values by a random increasing map that keeps the least and the greatest."""
    low = jnp.min(values, where=real, initial=jnp.inf)
    width = jnp.max(values, where=real, initial=-jnp.inf) - low
    slopes = jnp.exp(jax.random.uniform(key, (4,), minval=-1.3, maxval=1.3))
    heights = jnp.append(0, jnp.cumsum(slopes)) / slopes.sum()
    # Infinite weights and a zero width would put NaN into the gradient, even where it is unused.
    low, divisor = jnp.where(width > 0, low, 0), jnp.where(width > 0, width, 1)
    shares = (jnp.where(real, values, low) - low) / divisor
    bent = low + divisor * jnp.interp(shares, jnp.linspace(0, 1, 5), heights)
    return jnp.where(real & (width > 0), bent, values)


# Points and nodes.


def _reordered(example: Example, order: jax.Array, space: Space) -> Example:
    """Puts item `order[i]` at place `i`."""
    x, y, mask = example
    x = x[order][:, order] if space.inputs == "graph" else x[order]
    if space.outputs == "label":
        y = y[order]
    elif space.outputs == "pointer":
        y = jnp.where(mask[order], jnp.argsort(order)[y[order]], y[order]).astype(y.dtype)
    elif space.outputs == "edges":
        y = y[order][:, order]
    return Example(x, y, mask[order])


def _shuffled(key: jax.Array, example: Example, moves: jax.Array, space: Space) -> Example:
    """Shuffles the items where `moves` is true among their own places."""
    # Both orders list the moving items first, one in place and one at random, and then the rest.
    places = jnp.argsort(~moves)
    sources = jnp.argsort(jnp.where(moves, jax.random.uniform(key, moves.shape), 2))
    return _reordered(example, sources[jnp.argsort(places)], space)


def permute(key: jax.Array, example: Example, space: Space) -> Example:
    """Shuffles the items."""
    return _shuffled(key, example, example.mask, space)


def permute_rest(key: jax.Array, example: Example, space: Space) -> Example:
    """Shuffles all items but the first, which is often a source or a root."""
    return _shuffled(key, example, example.mask & (jnp.cumsum(example.mask) > 1), space)


def delete(key: jax.Array, example: Example, space: Space) -> Example:
    """Masks about half of the items that the output does not use, but never the first two.

    An item is unused if its label is 0, if no other item points to it, or if it has no edge.
    """
    _, y, mask = example
    others = mask[:, None] & ~jnp.eye(len(mask), dtype=bool)
    is_used = jnp.zeros_like(mask)
    if space.outputs == "label":
        is_used = y != 0
    elif space.outputs == "pointer":
        is_used = (others & (y[:, None] == jnp.arange(len(mask))[None])).any(axis=0)
    elif space.outputs == "edges":
        is_used = (others & ((y != 0) | (y.T != 0))).any(axis=0)
    stays = is_used | (jnp.cumsum(mask) <= 2) | jax.random.bernoulli(key, 0.5, mask.shape)
    return example._replace(mask=mask & stays)


# Points.


def _moving_points(move: Callable[[jax.Array, jax.Array], jax.Array]) -> Callable[..., Example]:
    """Makes a change from a map of points that are centred, and in units of their spread."""

    @functools.wraps(move)
    def change(key: jax.Array, example: Example, space: Space) -> Example:
        centre = jnp.array([space.centre])
        moved = centre + space.spread * move(key, (example.x - centre) / space.spread)
        return example._replace(x=jnp.where(example.mask[:, None], moved, example.x))

    return change


@_moving_points
def translate(key: jax.Array, points: jax.Array) -> jax.Array:
    """Adds one vector to all points."""
    return points + jax.random.uniform(key, (1, points.shape[1]), minval=-1, maxval=1)


@_moving_points
def rotate(key: jax.Array, points: jax.Array) -> jax.Array:
    """Turns the points by any angle."""
    matrix = jax.random.orthogonal(key, points.shape[1])
    matrix = matrix.at[0].multiply(jnp.sign(jnp.linalg.det(matrix)))
    return jnp.matmul(points, matrix, precision="highest")  # Accelerators round by default.


@_moving_points
def turn_quarter(key: jax.Array, points: jax.Array) -> jax.Array:
    """Turns the points by a quarter, either way, in the plane of two axes."""
    first, second = jax.random.permutation(key, points.shape[1])[:2]
    return points.at[:, first].set(-points[:, second]).at[:, second].set(points[:, first])


@_moving_points
def reflect(key: jax.Array, points: jax.Array) -> jax.Array:
    """Reverses one axis."""
    return points.at[:, jax.random.randint(key, (), 0, points.shape[1])].multiply(-1)


@_moving_points
def swap_axes(key: jax.Array, points: jax.Array) -> jax.Array:
    """Exchanges two axes."""
    first, second = jax.random.permutation(key, points.shape[1])[:2]
    return points.at[:, first].set(points[:, second]).at[:, second].set(points[:, first])


@_moving_points
def stretch(key: jax.Array, points: jax.Array) -> jax.Array:
    """Multiplies each axis by its own factor."""
    return points * _factor(key, (1, points.shape[1]))


@_moving_points
def jitter_points(key: jax.Array, points: jax.Array) -> jax.Array:
    """Adds noise to each point."""
    return points + 0.3 * jax.random.normal(key, points.shape)


def warp_points(key: jax.Array, example: Example, space: Space) -> Example:
    """Applies an increasing map to each axis."""
    keys = jax.random.split(key, example.x.shape[1])
    return example._replace(x=jax.vmap(_increasing, (0, 1, None), 1)(keys, example.x, example.mask))


def scale(key: jax.Array, example: Example, space: Space, degree: int = 0) -> Example:
    """Multiplies coordinates or weights by one factor, and a scalar by its `degree`-th power."""
    x, y, mask = example
    factor = _factor(key)
    y = y * factor**degree if degree else y
    if space.inputs == "graph":
        return Example(x * jnp.where(is_edge(x, mask), factor, 1), y, mask)
    centre = jnp.array([space.centre])
    return Example(jnp.where(mask[:, None], centre + (x - centre) * factor, x), y, mask)


# Graphs. A missing edge stays missing, and an undirected graph stays undirected.


def shift(key: jax.Array, example: Example, space: Space) -> Example:
    """Adds one positive number to the weight of every edge."""
    x, _, mask = example
    amount = space.spread * jax.random.uniform(key, minval=0.3, maxval=1.5)
    return example._replace(x=jnp.where(is_edge(x, mask), x + amount, x))


def warp_weights(key: jax.Array, example: Example, space: Space) -> Example:
    """Applies one increasing map to the weights."""
    return example._replace(x=_increasing(key, example.x, is_edge(example.x, example.mask)))


def jitter_weights(key: jax.Array, example: Example, space: Space) -> Example:
    """Multiplies each weight by its own factor."""
    x, _, mask = example
    edges, factors = is_edge(x, mask), _factor(key, x.shape)
    is_undirected = jnp.all(x == x.T, where=edges)
    factors = jnp.where(is_undirected, jnp.triu(factors) + jnp.triu(factors, 1).T, factors)
    return example._replace(x=jnp.where(edges, x * factors, x))


# Grids.


def _moving_cells(example: Example, space: Space, move: Callable[[Any], Any]) -> Example:
    x, y, mask = example
    return Example(move(x), move(y) if space.outputs == "grid" else y, move(mask))


def _along(example: Example, space: Space, axis: int, source: Callable[..., Any]) -> Example:
    """Fills each real row or column from the one at `source(place, size)`."""
    size, places = example.mask.any(axis=1 - axis).sum(), jnp.arange(example.mask.shape[axis])
    order = jnp.where(places < size, source(places, size), places)
    return _moving_cells(example, space, lambda cells: jnp.take(cells, order, axis))


def flip(key: jax.Array, example: Example, space: Space, axes: Sequence[int]) -> Example:
    """Reverses the rows (axis 0), the columns (axis 1), or both."""
    for axis in axes:
        example = _along(example, space, axis, lambda place, size: size - 1 - place)
    return example


def roll(key: jax.Array, example: Example, space: Space, axes: Sequence[int]) -> Example:
    """Moves the cells along these axes. What leaves on one side enters on the other."""

    def source(share: jax.Array, place: jax.Array, size: jax.Array) -> jax.Array:
        return (place + (share * size).astype(int)) % size

    for axis, share in zip(axes, jax.random.uniform(key, (len(axes),)), strict=True):
        example = _along(example, space, axis, functools.partial(source, share))
    return example


def transpose(key: jax.Array, example: Example, space: Space) -> Example:
    """Exchanges rows and columns."""
    return _moving_cells(example, space, jnp.transpose)


def turn_grid(key: jax.Array, example: Example, space: Space) -> Example:
    """Turns the grid by a quarter."""
    return flip(key, transpose(key, example, space), space, axes=[0])


def recolour(key: jax.Array, example: Example, space: Space) -> Example:
    """Permutes the colours that the inputs hold, other than 0."""
    x, y, mask = example
    colours = jnp.array(space.colours, int)
    table = jnp.arange(space.classes).at[colours].set(jax.random.permutation(key, colours))

    def painted(cells: jax.Array) -> jax.Array:
        is_known = mask & jnp.isin(cells, colours)
        return jnp.where(is_known, table[cells.astype(int)].astype(cells.dtype), cells)

    return Example(painted(x), painted(y) if space.outputs == "grid" else y, mask)


def _has_plane(space: Space, shape: tuple[int, ...]) -> bool:
    return shape[1] > 1


def _is_square(space: Space, shape: tuple[int, ...]) -> bool:
    return shape[0] == shape[1]


def _gives_scalar(space: Space, shape: tuple[int, ...]) -> bool:
    return space.outputs == "scalar"


_OF_ITEMS = {
    "permute": Change(permute, 1.0),
    "permute_rest": Change(permute_rest, 1.0),
    "delete": Change(delete, masks=True),
}
_SCALES = {
    "scale": Change(scale),
    "scale_as_length": Change(functools.partial(scale, degree=1), suits=_gives_scalar),
    "scale_as_area": Change(functools.partial(scale, degree=2), suits=_gives_scalar),
}

CHANGES: dict[str, dict[str, Change]] = {
    "points": {
        **_OF_ITEMS,
        "rotate": Change(rotate, 1.0, _has_plane),
        "turn_quarter": Change(turn_quarter, suits=_has_plane),
        "reflect": Change(reflect),
        "swap_axes": Change(swap_axes, suits=_has_plane),
        "warp": Change(warp_points),
        "stretch": Change(stretch),
        **_SCALES,
        "translate": Change(translate),
        "jitter": Change(jitter_points),
    },
    "graph": {
        **_OF_ITEMS,
        "warp": Change(warp_weights),
        **_SCALES,
        "shift": Change(shift),
        "jitter": Change(jitter_weights),
    },
    "grid": {
        "flip_vertical": Change(functools.partial(flip, axes=[0])),
        "flip_horizontal": Change(functools.partial(flip, axes=[1])),
        "transpose": Change(transpose, suits=_is_square),
        "turn_half": Change(functools.partial(flip, axes=[0, 1])),
        "turn_quarter": Change(turn_grid, suits=_is_square),
        "roll": Change(functools.partial(roll, axes=[0, 1]), 1.0),
        "roll_vertical": Change(functools.partial(roll, axes=[0]), 1.0),
        "roll_horizontal": Change(functools.partial(roll, axes=[1]), 1.0),
        "recolour": Change(recolour, 1.0, lambda space, shape: len(space.colours) > 1),
    },
}
"""The candidates for each kind of input, in the order in which they are combined."""


def candidates(space: Space, shape: tuple[int, ...]) -> dict[str, Change]:
    """Returns the built-in changes that suit inputs of this space and shape."""
    return {name: c for name, c in CHANGES[space.inputs].items() if c.suits(space, shape)}


@dataclass(frozen=True)
class OwnFunction:
    """A user's `(key, x, y) -> (x, y)`, or the same with a `mask`, as the function of a change."""

    function: Callable[..., Any]

    @property
    def takes_mask(self) -> bool:
        """Whether it can change padded examples."""
        return "mask" in inspect.signature(self.function).parameters

    def __call__(self, key: jax.Array, example: Example, space: Space) -> Example:
        changed = self.unguarded(key, example)
        if self.takes_mask:
            return changed
        # It would take padding for items, so a padded example stays as it is.
        return jax.tree.map(functools.partial(jnp.where, example.mask.all()), changed, example)

    def unguarded(self, key: jax.Array, example: Example) -> Example:
        """Returns what the function gives, whether or not it can see the padding."""
        if self.takes_mask:
            x, y, mask = self.function(key, example.x, example.y, mask=example.mask)
        else:
            (x, y), mask = self.function(key, example.x, example.y), example.mask
        return Example(jnp.asarray(x), jnp.asarray(y), jnp.asarray(mask))


def own_changes(functions: Mapping[str, Callable[..., Any]]) -> dict[str, Change]:
    """Returns a user's functions as changes."""
    if not isinstance(functions, Mapping):
        raise TypeError("changes must be a dict from each change's name to its function")
    return {name: Change(OwnFunction(function)) for name, function in functions.items()}


def combined(
    key: jax.Array,
    batch: Example,
    space: Space,
    changes: Sequence[Change],
    chances: Any = None,
) -> Example:
    """Applies the changes in turn to each example, with their own chances or else with these."""
    for number, change in enumerate(changes):
        chance = change.chance if chances is None else chances[number]
        keys = jax.random.split(jax.random.fold_in(key, number), len(batch.x))
        maybe = functools.partial(_maybe, change, chance, space)
        batch = jax.vmap(maybe)(keys, batch)
    return batch


def _maybe(change: Change, chance: Any, space: Space, key: jax.Array, example: Example) -> Example:
    coin_key, change_key = jax.random.split(key)
    choose = functools.partial(jnp.where, jax.random.bernoulli(coin_key, chance))
    return jax.tree.map(choose, change.function(change_key, example, space), example)


_compiled = quick_jit(hot=False, static=(3,))(combined)


def combined_on_host(
    key: jax.Array, batch: Example, space: Space, changes: Sequence[Change], chances: Any = None
) -> Example:
    """Runs `combined` as one compiled program, and returns NumPy arrays."""
    return jax.device_get(_compiled(key, batch, space, tuple(changes), chances))
