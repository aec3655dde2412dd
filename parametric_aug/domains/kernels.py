"""The JAX form of the list primitives, which lets `sample` label fresh inputs on the device.

A primitive that is not here, and is not vectorised, makes `sample` draw from a pool.
"""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp

from parametric_aug.domains.lists import LISTS
from parametric_aug.synthesis.codec import NUMBER_LIMIT, ORDER_LIMIT
from parametric_aug.synthesis.padded import Padded, select


def _wrapped(xs: Padded, index: Any) -> Any:
    """A negative index counts from the end, as in Python."""
    return jnp.where(index < 0, index + xs.length, index)


def _first(xs: Padded, tests: Any) -> Any:
    """Returns the index of the first item that passes, or else the length."""
    return jnp.where(tests & xs.mask, xs.indices, xs.length).min()


def _item(xs: Padded, index: Any) -> tuple[Any, Any]:
    return xs.at(_wrapped(xs, index)), (-xs.length <= index) & (index < xs.length)


def _extreme(xs: Padded, index: int) -> tuple[Any, Any]:
    value, defined = _item(xs.sorted_by(xs.tokens), index)
    return value, defined & ((xs.tokens < ORDER_LIMIT) | ~xs.mask).all()


def _stacked(*values: Any) -> Padded:
    which = jnp.arange(len(values))
    return Padded(
        jax.vmap(lambda i: select(i == 0, values[0], values[-1]))(which), jnp.int32(len(values))
    )


def _join(width: int, lists: Padded) -> Padded:
    sizes, indices = jnp.where(lists.mask, lists.items.length, 0), jnp.arange(width)
    ends = sizes.cumsum()
    owners = jnp.searchsorted(ends, indices, side="right").clip(max=len(ends) - 1)
    offsets = indices - (ends - sizes)[owners]
    return Padded(jax.tree.map(lambda leaf: leaf[owners, offsets], lists.items.items), ends[-1])


def _concat(xs: Padded, ys: Padded) -> Padded:
    indices = jnp.arange(len(xs.indices) + len(ys.indices))
    items = select(indices < xs.length, xs.at(indices), ys.at(indices - xs.length))
    return Padded(items, xs.length + ys.length)


def _slices(xs: Padded, size: Any, step: Any, count: Any) -> tuple[Padded, Any]:
    parts = jax.vmap(lambda i: xs.cut(i * step, i * step + size))(xs.indices)
    return Padded(parts, jnp.maximum(count, 0)), size > 0


def _total(xs: Padded) -> tuple[Any, Any]:
    items = jnp.where(xs.mask, xs.tokens, 0)
    return items.sum(), abs(items).astype(float).sum() < NUMBER_LIMIT


def _zip(xs: Padded, ys: Padded) -> Padded:
    pairs = jax.vmap(lambda i: _stacked(xs.at(i), ys.at(i)))(xs.indices)
    return Padded(pairs, jnp.minimum(xs.length, ys.length))


_TOTAL: dict[str, Callable[..., Any]] = {
    "take": lambda xs, n: xs.cut(0, _wrapped(xs, n)),
    "drop": lambda xs, n: xs.cut(_wrapped(xs, n), xs.length),
    "take_last": lambda xs, n: xs.cut(xs.length - n, xs.length),
    "drop_last": lambda xs, n: xs.cut(0, xs.length - n),
    "length": lambda xs: xs.length,
    "reverse": lambda xs: Padded(xs.at(xs.length - 1 - xs.indices), xs.length),
    "rotate": lambda xs, n: Padded(xs.at((xs.indices + n) % xs.length.clip(1)), xs.length),
    "sort": lambda xs: xs.sorted_by(xs.tokens),
    "unique": lambda xs: xs.keep((xs.tokens[:, None] == xs.tokens[None]).argmax(1) == xs.indices),
    "remove_at": lambda xs, n: xs.keep(xs.indices != n),
    "insert": lambda xs, n, v: _concat(
        _concat(_TOTAL["take"](xs, n), _stacked(v)), _TOTAL["drop"](xs, n)
    ),
    "without": lambda xs, v: xs.keep(xs.tokens != v),
    "without_one": lambda xs, v: xs.keep(xs.indices != _first(xs, xs.tokens == v)),
    "count": lambda xs, v: ((xs.tokens == v) & xs.mask).sum(),
    "contains": lambda xs, v: ((xs.tokens == v) & xs.mask).any(),
    "starts_with": lambda xs, v: (xs.tokens[0] == v) & (xs.length > 0),
    "concat": _concat,
    "single": _stacked,
    "zip": _zip,
    "map": lambda values, xs: values,
    "scan": lambda states, xs, start: states,
    "fold": lambda states, xs, start: jnp.where(xs.length > 0, states.at(xs.length - 1), start),
    "filter": lambda tests, xs: xs.keep(tests.items),
    "take_while": lambda tests, xs: xs.cut(0, _first(xs, ~tests.items)),
    "sort_by": lambda keys, xs: xs.sorted_by(keys.items),
    "indicator": jnp.int32,
}
_PARTIAL: dict[str, Callable[..., tuple[Any, Any]]] = {
    "item": _item,
    "first": lambda xs: _item(xs, 0),
    "last": lambda xs: _item(xs, -1),
    "minimum": lambda xs: _extreme(xs, 0),
    "maximum": lambda xs: _extreme(xs, -1),
    "index": lambda xs, v: (index := _first(xs, xs.tokens == v), index < xs.length),
    "every": lambda xs, n: (Padded(xs.at(xs.indices * n), -(-xs.length // n)), n > 0),
    "chunks": lambda xs, n: _slices(xs, n, n, -(-xs.length // n)),
    "windows": lambda xs, n: _slices(xs, n, 1, xs.length - n + 1),
    "total": _total,
}
_GROWING: dict[str, Callable[..., Padded]] = {
    "join": _join,
    "repeat": lambda width, xs, n: Padded(
        xs.at(jnp.arange(width) % xs.length.clip(1)), xs.length * n.clip(0, width + 1)
    ),
    "from_to": lambda width, low, high: Padded(low + jnp.arange(width), (high + 1 - low).clip(0)),
}

KERNELS: dict[Any, Callable[..., tuple[Any, Any]]] = {
    **{LISTS[name]: lambda _, *a, f=f: (f(*a), True) for name, f in _TOTAL.items()},
    **{LISTS[name]: lambda _, *a, f=f: f(*a) for name, f in _PARTIAL.items()},
    **{LISTS[name]: lambda *a, f=f: (f(*a), True) for name, f in _GROWING.items()},
}
