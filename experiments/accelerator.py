"""Compares a device's results with the CPU's, and times many cells at once against one."""

import math
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

import neural_sort
from experiments.runner import train
from experiments.runner.interface import Outcome, Training
from parametric_aug import LEARNERS, TASKS, Examples, extract_pairs
from parametric_aug.learners.training import Trainer, TrainingSet
from parametric_aug.tasks import TRAIN_LENGTHS, VOCAB_SIZE

_EXACT, _FLOAT32 = 0.0, 1e-4
_DEFAULT_PRECISION = 5e-2
"""Networks multiply in TF32 on a GPU, and in bfloat16, with its 8 bits, on a TPU."""

_CELLS_TIMED_ALONE = 2


class Probe(NamedTuple):
    """A computation, and the relative difference from the CPU's result that it is allowed."""

    name: str
    function: Callable[..., Any]
    arguments: tuple
    tolerance: float


class Agreement(NamedTuple):
    """How a probe went: its difference from the CPU, and whether two runs gave the same bits."""

    name: str
    difference: float
    tolerance: float
    repeatable: bool

    @property
    def passed(self) -> bool:
        """False also if the difference is NaN."""
        return self.difference <= self.tolerance


def _examples(seed: int, shots: int) -> Examples:
    return Examples.from_pairs(
        TASKS["sort"].sample(np.random.default_rng(seed), TRAIN_LENGTHS, shots)
    )


def _gradient_probe(name: str, init: Callable, loss: Callable) -> Probe:
    """The parameters are drawn on the host, so that both devices start from the same ones."""
    rng = np.random.default_rng(0)

    def draw(leaf: jax.ShapeDtypeStruct) -> np.ndarray:
        return rng.standard_normal(leaf.shape, np.float32) / math.prod(leaf.shape[:-1]) ** 0.5

    params = jax.tree.map(draw, jax.eval_shape(init, jax.random.key(0)))
    return Probe(name, jax.value_and_grad(loss), (params,), _DEFAULT_PRECISION)


def probes() -> Iterator[Probe]:
    """Yields one computation for each way in which the libraries could fail on a device."""
    rng = np.random.default_rng(0)
    keys, weights = rng.standard_normal((2, 40), np.float32)
    payload, examples = rng.standard_normal((40, 64), np.float32), _examples(0, 8)

    def carried(keys: jax.Array, payload: jax.Array, **options: Any) -> Any:
        return neural_sort.sort_keys(keys, payload=payload, **options).payload

    yield Probe("commuting pairs", extract_pairs, (examples,), _EXACT)
    yield Probe(
        "exact sort, payload", lambda *a: carried(*a, temperature=0), (keys, payload), _EXACT
    )
    yield Probe("soft sort, payload", carried, (keys, payload), _FLOAT32)
    rank_loss = jax.value_and_grad(lambda x: (neural_sort.ranks(x) * weights).sum())
    yield Probe("soft ranks, gradient", rank_loss, (keys,), 10 * _FLOAT32)
    # Outliers magnify any weight that a device's rounding leaves on them.
    spread = np.random.default_rng(1).standard_normal(1000, np.float32)
    spread[np.abs(spread) > 1.5] *= 1e6
    shares = np.linspace(0.2, 0.8, 25, dtype=np.float32)
    yield Probe("quantiles among outliers", neural_sort.quantile, (spread, shares), _FLOAT32)

    learner = LEARNERS["attention"](VOCAB_SIZE)
    yield _gradient_probe(
        "attention LSTM, gradient",
        lambda key: learner.init(key, examples),
        lambda params: learner.loss(params, jax.random.key(0), examples),
    )
    sorter, images = neural_sort.NOETS(), rng.integers(256, size=(4, 6, 28, 28, 1), dtype=np.uint8)
    yield _gradient_probe(
        "NOETS on images, gradient",
        lambda key: sorter.init(key, images),
        lambda params: jnp.square(jnp.asarray(sorter.apply(params, images))).mean(),
    )


def compare(probe: Probe, device: Any) -> Agreement:
    """Runs a probe once on the CPU, and twice on `device`."""
    function = jax.jit(probe.function)

    def run(on: Any) -> np.ndarray:
        leaves = jax.tree.leaves(function(*jax.device_put(probe.arguments, on)))
        return np.concatenate([np.asarray(leaf, float).ravel() for leaf in leaves])

    reference, first, second = run(jax.devices("cpu")[0]), run(device), run(device)
    difference = np.linalg.norm(first - reference) / np.linalg.norm(reference)
    return Agreement(probe.name, float(difference), probe.tolerance, np.array_equal(first, second))


class Timing(NamedTuple):
    """Seconds to train the cells, without compilation, and how far their first losses differ."""

    together: float
    one_at_a_time: float
    agreement: Agreement


def time_cells(cells: int, steps: int) -> Timing:
    """Trains the paper's LSTM on `sort` through the runner, on the default devices.

    Cells that train alone all take the same time, so a few stand for all of them.
    """
    trainer = Trainer(LEARNERS["lstm"](VOCAB_SIZE), steps)
    trainings = [
        Training(
            trainer,
            jax.random.key(seed),
            TrainingSet.of(_examples(seed, 50)),
            lambda _: Outcome([], {}),
        )
        for seed in range(cells)
    ]
    starts = [train.first_snapshot(training) for training in trainings]

    def timed(chosen: slice) -> tuple[float, np.ndarray]:
        began = time.perf_counter()
        ends = train.train_together(
            trainings[chosen], starts[chosen], lambda _: None, math.inf, lambda _: None
        )
        return time.perf_counter() - began, np.stack([end.losses for end in ends])

    # The first call of each kind compiles.
    (_, before), (together, losses) = timed(slice(None)), timed(slice(None))
    timed(slice(1))
    seconds, alone = zip(*(timed(slice(i, i + 1)) for i in range(_CELLS_TIMED_ALONE)), strict=True)
    # Training magnifies rounding, so only the first steps are compared.
    early = np.concatenate(alone)[:, :3]
    difference = float(np.abs(losses[:_CELLS_TIMED_ALONE, :3] / early - 1).max())
    repeatable = np.array_equal(before, losses)
    agreement = Agreement("cells at once against alone", difference, _DEFAULT_PRECISION, repeatable)
    return Timing(together, cells * float(np.mean(seconds)), agreement)
