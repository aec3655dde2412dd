"""Checks and conversions that the public functions share."""

import warnings
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import chex
import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import ArrayLike

from neural_sort import meshes
from neural_sort.branch import is_float, widen

_T = TypeVar("_T")


def choose(kind: str, table: Mapping[str, _T], name: str) -> _T:
    """Returns `table[name]`, or raises an error that lists the choices."""
    if name not in table:
        raise ValueError(f"unknown {kind} {name!r}; choose from {', '.join(table)}")
    return table[name]


def known(values: Any) -> np.ndarray | None:
    """Returns the values on the host, or None if they are traced and so cannot be checked."""
    traced = any(isinstance(leaf, jax.core.Tracer) for leaf in jax.tree.leaves(values))
    return None if traced else np.asarray(values)


def as_array(values: Any) -> jax.Array:
    """Is `jnp.asarray`, but refuses 64-bit values that would wrap around or become infinite."""
    host = None if isinstance(values, jax.Array) else known(values)
    if host is not None and host.dtype.kind in "iuf":
        dtype = jax.dtypes.canonicalize_dtype(host.dtype)
        limits = np.finfo(dtype) if host.dtype.kind == "f" else np.iinfo(dtype)
        outside = ((host < limits.min) | (host > limits.max)) & np.isfinite(host)
        if outside.any():
            raise ValueError(
                f"{host[outside][0]} does not fit in {dtype}; shift or scale the values, or "
                "turn on jax_enable_x64"
            )
    return jnp.asarray(values if host is None else host)


def as_temperature(temperature: ArrayLike) -> tuple[ArrayLike, bool | None]:
    """Returns a checked temperature, and whether it is 0, which is None if it is traced."""
    chex.assert_shape(
        np.empty(np.shape(temperature)), (), custom_message="temperature is one number"
    )
    host = known(temperature)
    if host is None:
        return temperature, None
    if not float(host) >= 0:
        raise ValueError(f"temperature must be 0 or more, not {temperature}")
    return float(host), float(host) == 0


def as_mask(where: ArrayLike) -> jax.Array:
    """Returns `where` as an array, if it is boolean."""
    where = jnp.asarray(where)
    if where.dtype != bool:
        raise TypeError(f"where must be boolean, not {where.dtype}")
    return where


def _has_float32_ties(keys: np.ndarray, axis: int) -> np.ndarray:
    """Tells for each sequence whether rounding to float32 makes two distinct keys equal."""
    wide = np.moveaxis(np.sort(keys, axis), axis, 0)
    narrow = wide.astype(np.float32)
    tied = ((wide[1:] > wide[:-1]) & (narrow[1:] == narrow[:-1])).any(axis=0)
    return np.expand_dims(tied, axis)


def _offsets(keys: np.ndarray, axis: int) -> np.ndarray:
    """Returns the median of each sequence that float32 would tie, if all its keys are near that.

    Other sequences get 0, since subtracting a large median would round a small key away.
    """
    finite = np.ma.masked_invalid(keys)
    medians = np.ma.filled(np.ma.median(finite, axis, keepdims=True), 0).astype(np.float32)
    is_far = np.ma.filled(2 * abs(finite - medians) > abs(medians), False).any(axis, keepdims=True)
    return np.where(_has_float32_ties(keys, axis) & ~is_far, medians, np.float32(0))


def keys_and_offset(
    keys: ArrayLike, axis: int, where: ArrayLike | None
) -> tuple[jax.Array, np.ndarray | None]:
    """Returns scalar keys as an array that has `axis`, and what was subtracted from them, if any.

    Float32 cannot tell apart float64 keys that are close together and far from 0, as timestamps
    are. Each sequence of such keys is counted from its median, which keeps their gaps. Masked keys
    have no say in this, and are left as they are.
    """
    array = as_array(keys)
    chex.assert_rank(array, set(range(1, 64)), custom_message="keys must be a sequence")
    np.lib.array_utils.normalize_axis_index(axis, array.ndim)
    if jnp.iscomplexobj(array):
        raise TypeError("complex keys have no order")
    wide = None if isinstance(keys, jax.Array) or array.dtype != np.float32 else known(keys)
    if wide is None or wide.dtype != np.float64 or not wide.size:
        return array, None
    mask = per_key("where", where, array, axis)
    counted = None if where is None else known(where)
    visible = wide if counted is None else np.where(counted, wide, np.nan)
    if not _has_float32_ties(visible, axis).any():
        return array, None
    offset = _offsets(visible, axis)
    if _has_float32_ties(visible - offset, axis).any():
        warnings.warn(
            "some distinct float64 keys are tied in float32; turn on jax_enable_x64", stacklevel=4
        )
    centred = as_array(wide - offset)
    return (centred if mask is None else jnp.where(mask, centred, array)), offset


def as_keys(keys: ArrayLike, axis: int, where: ArrayLike | None) -> jax.Array:
    """Is `keys_and_offset`, for a function whose result depends only on the gaps between keys."""
    return keys_and_offset(keys, axis, where)[0]


def as_order(values: ArrayLike) -> ArrayLike:
    """Replaces 64-bit values by their dense ranks, as narrowing them to 32 bits could tie some."""
    host = None if isinstance(values, jax.Array) else known(values)
    if host is None or host.dtype.kind not in "iuf" or host.dtype.itemsize < 8:
        return values
    numbers = np.unique(host, return_inverse=True)[1].reshape(host.shape)
    return np.where(np.isnan(host), np.nan, numbers) if np.isnan(host).any() else numbers


def per_key(name: str, values: ArrayLike | None, keys: jax.Array, axis: int) -> jax.Array | None:
    """Broadcasts an argument with one entry per key, such as `where`, to the keys' shape.

    Only `where` and `weights` may also have one entry for a whole sequence.
    """
    if values is None:
        return None
    array = as_mask(values) if name == "where" else as_array(values)
    message, sizes = f"{name} needs one entry per item", [{size, 1} for size in keys.shape]
    # With fewer axes, it would be unclear which of them runs along a sequence that is not last.
    ranks = set(range(1 if axis in (-1, keys.ndim - 1) else keys.ndim, keys.ndim + 1))
    if name in ("where", "weights"):
        ranks.add(0)
    else:
        sizes[axis] = {keys.shape[axis]}
    chex.assert_rank(array, ranks, custom_message=message)
    chex.assert_shape(array, sizes[keys.ndim - array.ndim :], custom_message=message)
    return jnp.broadcast_to(array, keys.shape)


def refuse_negative(name: str, values: ArrayLike | None, where: ArrayLike | None) -> None:
    """Raises an error for a negative value that is not masked. Traced values pass."""
    if values is None:
        return
    host, mask = known(values), known(True if where is None else where)
    if host is not None and mask is not None and ((host < 0) & mask).any():
        raise ValueError(f"{name} must be 0 or more; mask padding with `where`")


def mask_and_weights(
    where: ArrayLike | None, weights: ArrayLike | None, keys: jax.Array, axis: int
) -> tuple[jax.Array | None, jax.Array | None]:
    """Returns `where` and `weights`, checked and in the keys' shape."""
    checked = per_key("where", where, keys, axis), per_key("weights", weights, keys, axis)
    refuse_negative("weights", weights, where)
    return checked


def batch_shape(keys: jax.Array, axis: int) -> tuple[int, ...]:
    """Returns the keys' shape without `axis`."""
    return tuple(size for i, size in enumerate(keys.shape) if i != axis % keys.ndim)


def per_sequence(k: ArrayLike, keys: jax.Array, axis: int, most: float = np.inf) -> jax.Array:
    """Returns a `k` for each sequence, shaped as the keys but with size 1 along `axis`."""
    host = known(k)
    if host is not None and not ((host >= 0) & (host <= most)).all():
        limit = "0 or more" if most == np.inf else f"between 0 and the {most} keys"
        raise ValueError(f"k must be {limit}, not {k}")
    array, batch = jnp.asarray(k), batch_shape(keys, axis)
    if array.ndim == keys.ndim and array.shape[axis] == 1:
        array = array.squeeze(axis)
    sizes = zip(array.shape[::-1], batch[::-1], strict=False)
    if array.ndim > len(batch) or any(size not in (1, wanted) for size, wanted in sizes):
        raise ValueError(f"k is one number, or one for each sequence, {batch}, not {array.shape}")
    return jnp.expand_dims(jnp.broadcast_to(array, batch), axis)


def float_dtype(keys: jax.Array) -> np.dtype:
    """Returns the dtype of results: that of float keys, and else JAX's default float."""
    return keys.dtype if is_float(keys) else jnp.result_type(float)


def widen_keys(keys: jax.Array, temperature: ArrayLike) -> tuple[jax.Array, jax.Array]:
    """Returns keys of 32 bits or more, and the temperature in the float dtype to work in."""
    if is_float(keys):
        keys = widen(keys)
    elif keys.dtype.itemsize < 4:
        keys = keys.astype(jnp.int32)
    return keys, jnp.asarray(temperature, float_dtype(keys))


def along_axis(
    function: Callable[..., Any], axis: int, keys: jax.Array, *others: Any, shared: tuple = ()
) -> Any:
    """Calls a function of one sequence on each. Its results get the batch axes in front.

    `others` are pytrees whose arrays start with the axes of `keys`. `shared` are the function's
    last arguments, which are the same for all sequences. It may close over no array.
    """
    source, last = axis % keys.ndim, keys.ndim - 1
    rows = jax.tree.map(lambda leaf: jnp.moveaxis(leaf, source, last), (keys, *others))
    for _ in range(last):
        function = jax.vmap(function, (0,) * len(rows) + (None,) * len(shared))
    return meshes.on_auto_axes(function, meshes.explicit_sharding(rows, last))(*rows, *shared)
