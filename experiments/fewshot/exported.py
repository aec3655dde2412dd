"""A learner's `predict` and `log_likelihood` as `jax.export` programs, which outlive its code."""

import contextlib
import functools
import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import export

from parametric_aug import PAD, Examples
from parametric_aug.meshes import Array

_PLATFORMS = ("cpu", "cuda", "rocm", "tpu")
_FIXED_ROWS = 100

_Shapes = tuple[jax.ShapeDtypeStruct, ...]


@contextlib.contextmanager
def _without_tracebacks() -> Iterator[None]:
    """Keeps the paths of the user's machine out of a program, which they may well share."""
    name = "jax_traceback_in_locations_limit"
    limit = getattr(jax.config, name)
    jax.config.update(name, 0)
    try:
        yield
    finally:
        jax.config.update(name, limit)


def _export(
    learner: Any, structure: Any, params: _Shapes, sizes: Sequence[Any]
) -> dict[str, bytes]:
    rows, width, length = sizes
    inputs, outputs = (jax.ShapeDtypeStruct((rows, size), np.int32) for size in (width, length))

    def predict(leaves: list, inputs: jax.Array, room: jax.Array) -> jax.Array:
        """A program has no static arguments, so the shape of `room` gives the output's length."""
        return learner.predict(structure.unflatten(leaves), inputs, room.shape[1])

    def log_likelihood(leaves: list, inputs: jax.Array, outputs: jax.Array) -> jax.Array:
        return learner.log_likelihood(structure.unflatten(leaves), Examples(inputs, outputs))

    with _without_tracebacks():
        lowered = {
            f.__name__: export.export(jax.jit(f), platforms=_PLATFORMS)([*params], inputs, outputs)
            for f in (predict, log_likelihood)
            if hasattr(learner, f.__name__)
        }
    return {name: bytes(program.serialize()) for name, program in lowered.items()}


@functools.lru_cache(16)
def _programs(learner: Any, structure: Any, params: _Shapes, widths: tuple) -> dict[str, bytes]:
    any_sizes = export.symbolic_shape("rows, width, length")
    for sizes in any_sizes, (_FIXED_ROWS, widths[0], widths[1] + 1):
        try:
            return _export(learner, structure, params, sizes)
        except Exception as error:  # Code that is written for concrete sizes fails in many ways.
            reason = f"{type(error).__name__}: {error}".splitlines()[0]
    logging.getLogger(__name__).warning(
        "jax.export refuses %r, so it will load only while its code stays (%s)", learner, reason
    )
    return {}


def programs(learner: Any, params: Any, widths: tuple[int, int]) -> dict[str, bytes]:
    """Returns each method's serialized program.

    They take any sizes if the learner's code allows it, and otherwise inputs and outputs up to the
    `widths`. They take the leaves of `params` in order, and do not hold their values.
    """
    leaves, structure = jax.tree.flatten(params)
    shapes = tuple(jax.ShapeDtypeStruct(np.shape(leaf), jnp.result_type(leaf)) for leaf in leaves)
    return _programs(learner, structure, shapes, widths)


def _call(program: export.Exported, leaves: Sequence[Array], batch: Examples) -> jax.Array:
    """Pads the batch for a program of fixed sizes, and runs it in parts."""
    (rows, width), (_, length) = (aval.shape for aval in program.in_avals[-2:])
    inputs, outputs = (jnp.asarray(part, jnp.int32) for part in batch)
    if export.is_symbolic_dim(rows):
        return program.call(list(leaves), inputs, outputs)
    if inputs.shape[1] > width:
        raise ValueError(
            f"the learner's code has changed or is missing, and its saved program takes inputs of "
            f"up to {width} tokens, not {inputs.shape[1]}"
        )

    def in_parts(ids: jax.Array, size: int) -> jax.Array:
        spare = (0, -len(ids) % rows), (0, max(size - ids.shape[1], 0))
        return jnp.pad(ids[:, :size], spare, constant_values=PAD).reshape(-1, rows, size)

    parts = in_parts(inputs, width), in_parts(outputs, length)
    results = jax.lax.map(lambda part: program.call(list(leaves), *part), parts)
    return jnp.concatenate(results)[: len(inputs)]


@dataclass(frozen=True, eq=False)
class ExportedLearner:
    """Predicts as a learner did when it was saved. Its parameters are a list of arrays."""

    _predict: export.Exported

    def predict(self, params: Sequence[Array], inputs: Array, max_length: int) -> jax.Array:
        """See `Learner`. A row that outruns a program of fixed sizes goes on and never stops."""
        room = np.zeros((inputs.shape[0], max_length), np.int32)
        outputs = _call(self._predict, params, Examples(inputs, room))[:, :max_length]
        spare = max_length - outputs.shape[1]
        return jnp.pad(outputs, ((0, 0), (0, spare)), mode="edge") if spare else outputs


@dataclass(frozen=True, eq=False)
class _WithLikelihood(ExportedLearner):
    _log_likelihood: export.Exported

    def log_likelihood(self, params: Sequence[Array], batch: Examples) -> jax.Array:
        """See `Learner`."""
        return _call(self._log_likelihood, params, batch)


def from_programs(serialized: Mapping[str, bytes]) -> ExportedLearner:
    """The inverse of `programs`."""
    methods = {f"_{name}": export.deserialize(bytearray(data)) for name, data in serialized.items()}
    return (_WithLikelihood if "log_likelihood" in serialized else ExportedLearner)(**methods)
