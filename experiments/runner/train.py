"""Runs trainings: one alone, or many at once under `vmap`, sharded over the local devices."""

import functools
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from experiments.runner import resources, signals
from experiments.runner.checkpoints import Snapshot
from experiments.runner.interface import TrainerLike, Training

_SEGMENT = 50
"""Steps between returns to the host, for progress and checkpoints. Results do not depend on it."""

_MEMORY_SHARE = 0.5
_CURVE_POINTS = 200


def loss_curve(losses: np.ndarray) -> dict[str, list]:
    """Returns the mean `loss` of equal stretches of steps, and the last `step` of each."""
    width = max(1, -(-len(losses) // _CURVE_POINTS))
    curve: dict[str, list] = {"step": [], "loss": []}
    for start in range(0, len(losses), width):
        stretch = losses[start : start + width]
        if np.isfinite(stretch).all():
            curve["step"].append(start + len(stretch))
            curve["loss"].append(float(f"{stretch.mean(dtype=float):.5g}"))
    return curve


@functools.partial(jax.jit, static_argnums=0)
def _init(trainer: TrainerLike, key: jax.Array, data: Any) -> Any:
    return trainer.init(key, data)


@functools.partial(jax.jit, static_argnums=0, donate_argnums=1)
def _advance(
    trainer: TrainerLike, state: Any, key: jax.Array, data: Any, start: int, stop: int
) -> Any:
    """Returns the state after steps `start` to `stop`, and their losses in a padded array."""

    def step(i: jax.Array, carry: tuple[Any, jax.Array]) -> tuple[Any, jax.Array]:
        state = trainer.step(carry[0], key, i, data)
        return state, carry[1].at[i - start].set(state.loss.astype(jnp.float32))

    return jax.lax.fori_loop(start, stop, step, (state, jnp.zeros(_SEGMENT, jnp.float32)))


@functools.partial(jax.jit, static_argnums=(0, 1), donate_argnums=2)
def _advance_many(trainer: TrainerLike, data_axis: int | None, *arguments: Any) -> Any:
    axes = (0, 0, data_axis, None, None)
    return jax.vmap(functools.partial(_advance, trainer), axes)(*arguments)


def first_snapshot(training: Training) -> Snapshot:
    """Returns a training's snapshot before its first step."""
    trainer, key, data, _ = training
    return Snapshot(0, _init(trainer, key, data), np.full(trainer.steps, np.nan, np.float32))


def compile_alone(training: Training) -> None:
    """Compiles what a cell that trains alone will run."""
    trainer, key, data, _ = training
    _advance(trainer, _init(trainer, key, data), key, jax.device_put(data), 0, 0)


def cells_that_fit(training: Training) -> int:
    """Returns how many cells like this one fit in the local devices' memory together."""
    trainer, key, data, _ = training
    state = jax.eval_shape(trainer.init, key, data)
    usage = _advance.lower(trainer, state, key, data, 0, 1).compile().memory_analysis()
    assert usage is not None
    need = usage.argument_size_in_bytes + usage.output_size_in_bytes + usage.temp_size_in_bytes
    devices = jax.local_devices()
    if stats := devices[0].memory_stats():
        room = stats["bytes_limit"]
    else:  # CPU devices share the machine's memory.
        room = resources.memory_bytes() // len(devices)
    return max(1, int(_MEMORY_SHARE * room / need)) * len(devices)


def _stack(trainings: Sequence[Training], states: list[Any]) -> tuple[Callable, Any, Any, Any]:
    devices = jax.local_devices()
    mesh = Mesh(np.array(devices), ("cells",))

    def spread(trees: list[Any]) -> Any:
        trees = trees + trees[:1] * (-len(trees) % len(devices))
        stacked = jax.tree.map(lambda *leaves: np.stack(leaves), *trees)
        return jax.device_put(stacked, NamedSharding(mesh, PartitionSpec("cells")))

    first = trainings[0]
    shared = all(training.data is first.data for training in trainings)
    if shared:
        data = jax.device_put(first.data, NamedSharding(mesh, PartitionSpec()))
    else:
        data = spread([training.data for training in trainings])
    keys = jax.random.wrap_key_data(spread([jax.random.key_data(t.key) for t in trainings]))
    advance = functools.partial(_advance_many, first.trainer, None if shared else 0)
    return advance, spread(states), keys, data


def is_out_of_memory(error: BaseException) -> bool:
    """Whether XLA or NumPy failed to allocate."""
    signs = ("resource_exhausted", "out of memory")
    return isinstance(error, MemoryError) or any(sign in str(error).lower() for sign in signs)


def train_together(
    trainings: Sequence[Training],
    starts: Sequence[Snapshot],
    save: Callable[[Snapshot], None],
    checkpoint_seconds: float,
    progress: Callable[[float], None],
) -> list[Snapshot]:
    """Trains cells that share a trainer, shapes and a starting step. Returns where they end.

    `save` gets each checkpoint, with a row for each cell, in a thread while the device trains on.
    On SIGTERM it gets one at the end of the running segment, and then `Terminated` is raised.
    """
    trainer, alone = trainings[0].trainer, len(trainings) == 1
    losses = np.stack([start.losses for start in starts])
    if alone:
        advance: Callable = functools.partial(_advance, trainer)
        state, data = jax.device_put((jax.tree.map(np.array, starts[0].state), trainings[0].data))
        key = trainings[0].key
    else:
        advance, state, key, data = _stack(trainings, [start.state for start in starts])

    def snapshot(step: int, state: Any) -> Snapshot:
        # These are copies, because the next segment reuses the state's memory.
        rows = None if alone else slice(len(trainings))
        return Snapshot(step, jax.tree.map(lambda leaf: np.array(leaf)[rows], state), losses.copy())

    saved_at, stop = time.monotonic(), starts[0].step
    with signals.postponed() as terminated, ThreadPoolExecutor(1) as thread:
        saving = thread.submit(lambda: None)
        for step in range(stop, trainer.steps, _SEGMENT):
            stop = min(step + _SEGMENT, trainer.steps)
            state, segment = advance(state, key, data, step, stop)
            losses[:, step:stop] = np.atleast_2d(segment)[: len(trainings), : stop - step]
            if not np.isfinite(state.loss).any():
                break
            progress(len(trainings) * (stop - step) / trainer.steps)
            is_last, is_time = terminated(), time.monotonic() - saved_at >= checkpoint_seconds
            if is_last or (is_time and stop < trainer.steps):
                saving.result()
                saving = thread.submit(save, snapshot(stop, state))
                saved_at = time.monotonic()
            if is_last:
                break
        saving.result()
    return list(map(snapshot(stop, state).row, range(len(trainings))))
