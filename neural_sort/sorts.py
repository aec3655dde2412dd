"""The three sorts: checks, masks, payloads and the exact limit around a network."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import chex
import jax
import jax.numpy as jnp
from jaxtyping import ArrayLike, Bool, PyTree, Real, Shaped

from neural_sort import meshes, networks
from neural_sort._fast import tracing
from neural_sort._fast.permutations import MOST_MOVED_BY_PRODUCTS, PERMUTATIONS, multiply
from neural_sort.arguments import as_array, as_mask, as_temperature, choose
from neural_sort.branch import (
    RELAXATIONS,
    along_rows,
    branch,
    is_float,
    rms_normalize,
    swap_weight,
    widen,
    with_slope_of,
)
from neural_sort.networks import Network, Norm, Sorted, take_rows

Compare: TypeAlias = Callable[[jax.Array, jax.Array], ArrayLike]
Sort: TypeAlias = Callable[..., Sorted]


def odd_even_sort(
    compare: Compare,
    items: Shaped[ArrayLike, "n ..."],
    *,
    payload: PyTree[Shaped[ArrayLike, "n ..."]] = None,
    where: Bool[ArrayLike, "n"] | None = None,
    temperature: Real[ArrayLike, ""] = 1.0,
    relaxation: str = "logistic",
    straight_through: bool = False,
    normalize: bool = False,
) -> Sorted:
    """Algorithm 1, odd-even transposition sort: `n` layers that compare neighbours.

    A pair `a, b` becomes `w * b + (1 - w) * a` and `w * a + (1 - w) * b`, where the swap weight is
    `w = sigmoid(compare(a, b) / temperature)`.

    Args:
        compare: `compare(a, b)` takes two items and returns a scalar logit, positive when `a`
            belongs after `b`.
        items: one sequence. Use `jax.vmap` for a batch.
        payload: arrays that move with the items. An identity matrix comes back as the
            permutation. Integers cannot be blended, and take the exact order.
        where: items marked false go last, unchanged, and influence nothing.
        temperature: divides the logit, and may be traced. 0 gives the exact, stable sort.
        relaxation: the curve from logit to swap weight: "logistic" as in the paper, "cauchy"
            or "laplace".
        straight_through: return the exact sort, with the soft sort's derivatives.
        normalize: apply the paper's RMS normalisation to the items at every step.

    Returns:
        `Sorted(items, payload)`, with the shapes and dtypes that came in.

    >>> result = odd_even_sort(lambda a, b: a - b, jnp.array([2.0, 0.0]))
    >>> [round(item, 2) for item in result.items.tolist()]
    [0.24, 1.76]
    """
    options = SortOptions(networks.odd_even, relaxation, straight_through, normalize)
    return _sort(compare, items, payload, where, temperature, options)


def insertion_sort(
    compare: Compare,
    items: Shaped[ArrayLike, "n ..."],
    *,
    payload: PyTree[Shaped[ArrayLike, "n ..."]] = None,
    where: Bool[ArrayLike, "n"] | None = None,
    temperature: Real[ArrayLike, ""] = 1.0,
    relaxation: str = "logistic",
    straight_through: bool = False,
    normalize: bool = False,
) -> Sorted:
    """Algorithm 2, insertion sort: each item in turn moves left through the sorted part.

    It passes item `a` with weight `sigmoid(compare(a, item) / temperature)`, and the sequence
    becomes the weighted mean over all the places where it could stop.

    Args:
        compare: `compare(a, b)` takes two items and returns a scalar logit, positive when `a`
            belongs after `b`.
        items: one sequence. Use `jax.vmap` for a batch.
        payload: arrays that move with the items. An identity matrix comes back as the
            permutation. Integers cannot be blended, and take the exact order.
        where: items marked false go last, unchanged, and influence nothing.
        temperature: divides the logit, and may be traced. 0 gives the exact, stable sort.
        relaxation: the curve from logit to swap weight: "logistic" as in the paper, "cauchy"
            or "laplace".
        straight_through: return the exact sort, with the soft sort's derivatives.
        normalize: apply the paper's RMS normalisation to the items at every step.

    Returns:
        `Sorted(items, payload)`, with the shapes and dtypes that came in.

    >>> insertion_sort(lambda a, b: b - a, jnp.array([1, 3, 2])).items.tolist()
    [3, 2, 1]
    """
    options = SortOptions(networks.insertion, relaxation, straight_through, normalize)
    return _sort(compare, items, payload, where, temperature, options)


def bitonic_sort(
    compare: Compare,
    items: Shaped[ArrayLike, "n ..."],
    *,
    payload: PyTree[Shaped[ArrayLike, "n ..."]] = None,
    where: Bool[ArrayLike, "n"] | None = None,
    temperature: Real[ArrayLike, ""] = 1.0,
    relaxation: str = "logistic",
    straight_through: bool = False,
    normalize: bool = False,
) -> Sorted:
    """Batcher's bitonic sort: about `log2(n) ** 2 / 2` layers, so the one for long sequences.

    It is not in the paper. Pairs are blended as in `odd_even_sort`.

    Args:
        compare: `compare(a, b)` takes two items and returns a scalar logit, positive when `a`
            belongs after `b`.
        items: one sequence. Use `jax.vmap` for a batch.
        payload: arrays that move with the items. An identity matrix comes back as the
            permutation. Integers cannot be blended, and take the exact order.
        where: items marked false go last, unchanged, and influence nothing.
        temperature: divides the logit, and may be traced. 0 gives the exact, stable sort.
        relaxation: the curve from logit to swap weight: "logistic" as in the paper, "cauchy"
            or "laplace".
        straight_through: return the exact sort, with the soft sort's derivatives.
        normalize: apply the paper's RMS normalisation to the items at every step.

    Returns:
        `Sorted(items, payload)`, with the shapes and dtypes that came in.

    >>> points = jnp.array([[3.0, 4.0], [0.0, 1.0]])
    >>> bitonic_sort(lambda a, b: a @ a - b @ b, points, temperature=0).items.tolist()
    [[0.0, 1.0], [3.0, 4.0]]
    """
    options = SortOptions(networks.bitonic, relaxation, straight_through, normalize)
    return _sort(compare, items, payload, where, temperature, options)


SORTS: dict[str, Sort] = {
    "odd_even": odd_even_sort,
    "insertion": insertion_sort,
    "bitonic": bitonic_sort,
}


class SortOptions(NamedTuple):
    """What is fixed when a sort is compiled. `exact` is None if the temperature is traced."""

    network: Network
    relaxation: str
    straight_through: bool
    normalize: bool
    exact: bool | None = None


def _check(compare: Compare, rows: Sorted, where: jax.Array | None) -> None:
    if rows.items.ndim == 0:
        raise ValueError("items must be one sequence, [length, ...], not a scalar")
    length = len(rows.items)
    for leaf in jax.tree.leaves(rows.payload):
        chex.assert_shape(leaf, (length, ...), custom_message="payload needs one row per item")
    if where is not None:
        chex.assert_shape(where, (length,), custom_message="where needs one entry per item")
    item = jax.ShapeDtypeStruct(rows.items.shape[1:], rows.items.dtype)
    logit = jax.eval_shape(lambda a, b: jnp.asarray(compare(a, b)), item, item)
    if logit.shape != ():
        raise ValueError(
            f"compare must return a scalar, but gives shape {logit.shape} for items of shape "
            f"{item.shape}. To sort a batch of sequences, use jax.vmap."
        )
    if logit.dtype == bool or jnp.issubdtype(logit.dtype, jnp.unsignedinteger):
        raise TypeError(f"compare must return a signed logit, such as a - b, not {logit.dtype}")


def _has_nan(items: jax.Array) -> jax.Array:
    return jnp.isnan(items).any(axis=tuple(range(1, items.ndim)))


def _exact(network: Network, compare: Compare, rows: Sorted, count: jax.Array | int) -> Sorted:
    def weigh(a: Sorted, b: Sorted) -> jax.Array:
        # Always asking about a pair in its original order makes any network stable.
        crossed = a.payload > b.payload
        earlier, later = branch(crossed, b.items, a.items), branch(crossed, a.items, b.items)
        logits = jnp.asarray(jax.vmap(compare)(earlier, later))
        # An item whose NaN spoils a comparison goes last. As a tie, it would stop other items.
        nan_first = _has_nan(earlier) & ~_has_nan(later)
        return jnp.where(jnp.isnan(logits), nan_first, logits > 0) != crossed

    numbered = Sorted(jax.lax.stop_gradient(rows.items), jnp.arange(len(rows.items)))
    return take_rows(rows, network(weigh, numbered, count, _unchanged)[0].payload)


def soft_layers(
    network: Network,
    compare: Compare,
    rows: Sorted,
    count: jax.Array | int,
    temperature: ArrayLike,
    relaxation: str,
    norm: Norm,
) -> tuple[Sorted, jax.Array | None]:
    """Runs the relaxed network. Returns the sorted rows, and the items after each layer.

    The second result may be None if there is a payload.
    """

    def weigh(a: Sorted, b: Sorted) -> jax.Array:
        logits = jnp.asarray(jax.vmap(compare)(a.items, b.items))
        return swap_weight(logits, temperature, relaxation)

    # Half precision is widened inside: a slope of 1 / temperature soon overflows it.
    wide = jax.tree.map(lambda leaf: widen(leaf) if is_float(leaf) else leaf, rows)
    leaves, structure = jax.tree.flatten(wide.payload)
    # A payload as large as the permutation matrix is faster multiplied by it than blended.
    length = len(rows.items)
    has_matrix = network in PERMUTATIONS and length in PERMUTATIONS[network].lengths
    large = [has_matrix and is_float(leaf) and leaf.size >= length**2 for leaf in leaves]
    carried = [None if skip else leaf for leaf, skip in zip(leaves, large, strict=True)]
    items = wide.items
    restore: Norm = _unchanged
    if norm is _unchanged and jnp.issubdtype(items.dtype, jnp.floating):
        items, restore = _without_infinities(items)
    # A few unmasked scalars whose whole payload is large need nothing but their swap weights.
    few_scalars = items.ndim == 1 and length <= MOST_MOVED_BY_PRODUCTS and restore is not _unchanged
    matrix: Any
    if large and all(large) and few_scalars and isinstance(count, int):
        items, matrix = PERMUTATIONS[network].from_keys(weigh, items)
        moved, after = carried, None
    else:
        (items, moved), (after, weights) = network(weigh, Sorted(items, carried), count, norm)
        matrix = PERMUTATIONS[network].from_rows(weights) if any(large) else None
    moved = [
        multiply(matrix, leaf.reshape(length, -1)).reshape(leaf.shape) if skip else done
        for leaf, done, skip in zip(leaves, moved, large, strict=True)
    ]
    result = Sorted(restore(items), jax.tree.unflatten(structure, moved))
    return jax.tree.map(lambda new, old: new.astype(old.dtype), result, rows), after


def _unchanged(items: jax.Array) -> jax.Array:
    return items


def _without_infinities(items: jax.Array) -> tuple[jax.Array, Norm]:
    """Puts huge numbers in place of infinite ones, and returns the function that undoes it.

    A blend multiplies the branch not taken by 0, which would turn an infinity into NaN.
    """
    infinite, huge = jnp.isinf(items), jnp.finfo(items.dtype).max / 4
    # Blends of finite items stay within their range, so anything far outside it holds an infinity.
    bound = jnp.minimum(
        2 * jnp.abs(jax.lax.stop_gradient(items)).max(where=~infinite, initial=0), huge / 2
    )

    def restore(blended: jax.Array) -> jax.Array:
        outside = infinite.any() & (jnp.abs(blended) > bound)
        return jnp.where(outside, jnp.where(blended > 0, jnp.inf, -jnp.inf), blended)

    return jnp.where(infinite, jnp.where(items > 0, huge, -huge), items), restore


def _masked(sort: Callable[[Sorted, jax.Array], Sorted], rows: Sorted, where: jax.Array) -> Sorted:
    """Moves the padding last, and hides it behind copies of real rows while `sort` runs."""
    row, count = jnp.arange(len(where)), where.sum()
    rows = take_rows(rows, jnp.argsort(~where, stable=True))
    hidden = jax.tree.map(
        lambda leaf: branch(count > 0, leaf, jnp.zeros_like(leaf)),
        take_rows(rows, row % jnp.maximum(count, 1)),
    )
    return jax.tree.map(
        lambda new, old: jnp.where(along_rows(row < count, old), new, old),
        sort(hidden, count),
        rows,
    )


def run_network(
    compare: Compare,
    rows: Sorted,
    where: jax.Array | None,
    temperature: ArrayLike,
    options: SortOptions,
) -> Sorted:
    """Sorts one sequence, given arguments that have been checked."""
    network, relaxation = options.network, options.relaxation
    norm = rms_normalize if options.normalize else _unchanged

    def exact(rows: Sorted, count: jax.Array | int) -> Sorted:
        return _exact(network, compare, rows._replace(items=norm(rows.items)), count)

    def soft(rows: Sorted, count: jax.Array | int) -> Sorted:
        blended, _ = soft_layers(network, compare, rows, count, temperature, relaxation, norm)
        if not options.straight_through and all(map(is_float, jax.tree.leaves(rows))):
            return blended

        def merge(exact: jax.Array, soft: jax.Array) -> jax.Array:
            if not is_float(exact):
                return exact
            return with_slope_of(exact, soft) if options.straight_through else soft

        return jax.tree.map(merge, exact(rows, count), blended)

    def run(rows: Sorted, count: jax.Array | int) -> Sorted:
        if len(rows.items) < 2:
            return rows._replace(items=norm(rows.items))
        if options.exact is None:
            return jax.lax.cond(temperature == 0, exact, soft, rows, count)
        return exact(rows, count) if options.exact else soft(rows, count)

    if where is None or len(where) == 0:
        return run(rows, len(rows.items))
    return _masked(run, rows, where)


def _on_any_mesh(
    compare: Compare,
    rows: Sorted,
    where: jax.Array | None,
    temperature: ArrayLike,
    options: SortOptions,
) -> Sorted:
    sharding = meshes.explicit_sharding((rows, where, compare))

    def run(compare: Compare, rows: Sorted, where: Any, temperature: ArrayLike) -> Sorted:
        typed = meshes.back_on_explicit_axes(compare, sharding)
        return run_network(typed, rows, where, temperature, options)

    return meshes.on_auto_axes(run, sharding)(compare, rows, where, temperature)


_compiled = jax.jit(_on_any_mesh, static_argnums=4)


def _sort(
    compare: Compare,
    items: ArrayLike,
    payload: Any,
    where: ArrayLike | None,
    temperature: ArrayLike,
    options: SortOptions,
) -> Sorted:
    rows = Sorted(as_array(items), jax.tree.map(as_array, payload))
    mask = None if where is None else as_mask(where)
    if mask is not None and mask.shape in [(), (1,)]:
        mask = jnp.broadcast_to(mask, rows.items.shape[:1])
    _check(compare, rows, mask)
    temperature, exact = as_temperature(temperature)
    choose("relaxation", RELAXATIONS, options.relaxation)
    if options.normalize and (rows.items.ndim < 2 or not is_float(rows.items)):
        raise ValueError("normalize needs items that are float vectors, [length, d]")
    options, dtype = options._replace(exact=exact), rows.items.dtype
    # The exact sort compares items as they are, and the soft sort widens half precision.
    dtypes = [dtype, jnp.promote_types(dtype, jnp.float32) if is_float(rows.items) else dtype]
    argument, is_comparable = tracing.as_argument(compare, rows.items.shape[1:], dtypes)
    run = _compiled if is_comparable else _on_any_mesh
    return run(argument, rows, mask, temperature, options)
