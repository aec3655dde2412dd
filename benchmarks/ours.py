"""Our side of each benchmark. It leaves the weights and data that a peer needs in `shared`."""

import time
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from flax.traverse_util import flatten_dict

from benchmarks import measure
from benchmarks.measure import Arrays, median_seconds
from experiments.fewshot.examples import task_split
from experiments.io.reading.items.images import Split
from experiments.sorting.recipes import CLASS_RECIPES
from experiments.sorting.training import SequenceTrainer
from neural_sort import NOETS, permutation_matrix
from parametric_aug import (
    TASKS,
    Examples,
    PerSequenceClassifier,
    SwapSampler,
    augment,
    extract_pairs,
    fit_swaps,
    infer,
)
from parametric_aug.compiling import quick_jit
from parametric_aug.learners.seq2seq import Seq2SeqLearner
from parametric_aug.learners.training import Trainer, TrainingSet
from parametric_aug.learners.transformer import TransformerLearner
from parametric_aug.tasks import TRAIN_LENGTHS

KEY = jax.random.key(0)
_STEPS_PER_CALL = 10


def _timed(function: Any, *arguments: Any) -> dict[str, Any]:
    return median_seconds(lambda: jax.block_until_ready(function(*arguments)))


def _loop(trainer: Any) -> Any:
    return jax.jit(
        lambda state, key, data, steps: jax.lax.fori_loop(
            0, steps, lambda i, state: trainer.step(state, key, i, data), state
        )
    )


def _time_steps(shared: Arrays, trainer: Any, data: Any) -> tuple[dict[str, Any], Any]:
    state = jax.jit(trainer.init)(KEY, data)
    shared |= flatten_dict(state.params.get("params", state.params), sep="/")
    result = _timed(_loop(trainer), state, KEY, data, _STEPS_PER_CALL)
    return result | {"seconds": result["seconds"] / _STEPS_PER_CALL}, state.params


def _random_pairs(task: str, count: int, length: int, vocabulary: int) -> list:
    inputs = np.random.default_rng(0).integers(vocabulary, size=(count, length)).tolist()
    return [(tuple(x), tuple(TASKS[task].function(x))) for x in inputs]


def sort(shared: Arrays, network: str, n: int, relaxation: str) -> dict[str, Any]:
    """The gradient of a loss on a batch of permutation matrices."""

    def loss(keys: jax.Array, weights: jax.Array) -> jax.Array:
        options: dict[str, Any] = {
            "network": network,
            "relaxation": relaxation,
            "temperature": 1 / measure.STEEPNESS,
        }
        return jnp.vdot(permutation_matrix(keys, **options), weights)

    gradient, arguments = jax.jit(jax.vmap(jax.grad(loss))), jax.device_put(measure.sort_problem(n))
    return _timed(gradient, *arguments) | {"output": gradient(*arguments)}


def _learner_step(shared: Arrays, learner: Any, batch: int, length: int) -> dict[str, Any]:
    examples = Examples.from_pairs(_random_pairs("reverse", batch, length, learner.vocab_size))
    result, params = _time_steps(shared, Trainer(learner, 1000, batch), TrainingSet.of(examples))
    shared["inputs"], shared["outputs"] = map(np.asarray, examples)
    return result | {"output": jax.jit(learner.loss)(params, KEY, examples)}


def lstm_step(shared: Arrays, batch: int, length: int = 8, vocabulary: int = 20) -> dict[str, Any]:
    """A whole training step on `reverse`: batch, gradient, clipping and AdamW."""
    return _learner_step(shared, Seq2SeqLearner(vocabulary), batch, length)


class _NoZeros(TransformerLearner):
    """Starts with no layer at zero, so that a peer's equal loss shows an equal model."""

    def init(self, key: jax.Array, batch: Examples) -> Any:
        params = super().init(key, batch)
        return jax.tree.map(lambda leaf: leaf + 0.05 * jax.random.normal(key, leaf.shape), params)


def transformer_step(shared: Arrays, batch: int, length: int) -> dict[str, Any]:
    """As `lstm_step`, for the default Transformer."""
    return _learner_step(shared, _NoZeros(20), batch, length)


def time_to_accuracy(shared: Arrays, rate: float, decay: float, batch: int) -> dict[str, Any]:
    """Time to learn `reverse` from one example per length, with laws. Compilation counts."""
    train, test, _ = task_split("reverse", 1, 0)
    examples = Examples.from_pairs([*train, *augment(KEY, train, alphabet=range(20)).pairs])
    tests, data = Examples.from_pairs(test, 8, 9), TrainingSet.of(examples)
    names = ("inputs", "outputs", "test_inputs", "test_outputs")
    shared |= zip(names, map(np.asarray, (*examples, *tests)), strict=True)
    learner = Seq2SeqLearner(20, learning_rate=rate, weight_decay=decay)
    predict, loops, compiling = jax.jit(learner.predict, static_argnums=2), {}, {}
    init, start = quick_jit(hot=False)(Trainer(learner, 1).init), time.perf_counter()
    jax.block_until_ready(init(KEY, data))
    first_init = time.perf_counter() - start

    def run(steps: int, seed: int) -> tuple[float, float]:
        key = jax.random.key(seed)
        state = jax.block_until_ready(init(key, data))
        if steps not in loops:
            loop, start = _loop(Trainer(learner, steps, batch)), time.perf_counter()
            loops[steps] = loop.lower(state, key, data, steps).compile()
            compiling[steps] = first_init + time.perf_counter() - start
        start = time.perf_counter()
        params = jax.block_until_ready(loops[steps](state, key, data, steps)).params
        seconds = compiling[steps] + time.perf_counter() - start
        right = (predict(params, tests.inputs, 9) == tests.outputs).all(axis=1)
        return float(right.mean()), seconds

    return measure.fewest_steps(run) | {"compile_seconds": next(iter(compiling.values()))}


def noets_step(shared: Arrays) -> dict[str, Any]:
    """A whole training step of the paper's recipe, on random images of MNIST's size."""
    recipe, rng = CLASS_RECIPES["paper"], np.random.default_rng(0)
    images = rng.integers(256, size=(recipe.batch_size, 6, 28, 28, 1), dtype=np.uint8)
    labels = rng.integers(10, size=images.shape[:2])
    trainer = SequenceTrainer(NOETS(), recipe, (6,))
    result, params = _time_steps(
        shared, trainer, Split(images.reshape(-1, 28, 28, 1), labels.ravel())
    )
    shared["images"], shared["labels"] = images, labels
    return result | {"output": jax.jit(trainer.loss)(params, images, labels)}


def pairs(shared: Arrays, count: int, length: int = 8, vocabulary: int = 20) -> dict[str, Any]:
    """Pair extraction on `sort`, with `count` examples of each of four lengths."""
    lengths = [n * length // 8 for n in TRAIN_LENGTHS]
    groups = [
        Examples.from_pairs(_random_pairs("sort", count, n, vocabulary), length, length)
        for n in lengths
    ]
    examples = jax.tree.map(lambda *parts: jnp.stack(parts), *groups)
    shared["inputs"], shared["outputs"] = examples
    extract = jax.jit(jax.vmap(extract_pairs))
    return _timed(extract, examples) | {"output": np.sum(extract(examples), axis=(1, 2, 3))}


def _four_lengths(task: str, count: int, length: int, vocabulary: int) -> list:
    return [
        p for n in TRAIN_LENGTHS for p in _random_pairs(task, count, n * length // 8, vocabulary)
    ]


def find_laws(shared: Arrays, count: int, length: int, vocabulary: int) -> dict[str, Any]:
    """The slowest search for laws among one task of each kind."""
    examples = [_four_lengths(t, count, length, vocabulary) for t in ("copy", "dedup", "sort")]
    results = [median_seconds(lambda e=e: infer(e), 0) for e in examples]  # type: ignore[misc]
    return max(results, key=lambda result: result["seconds"])


def per_task(shared: Arrays, count: int, length: int, vocabulary: int) -> dict[str, Any]:
    """The paper's per-task augmenter on `drop_evens`, from examples to new examples."""
    examples = _four_lengths("drop_evens", count, length, vocabulary)
    return median_seconds(lambda: augment(KEY, examples, "per_task"), 0)


def sampler(shared: Arrays, batch: int) -> dict[str, Any]:
    """One call that draws a batch from a fitted `per_sequence` sampler, beside an LSTM step."""
    examples = Examples.from_pairs(_four_lengths("drop_evens", 50, 8, 20))
    fitted = fit_swaps(KEY, examples, np.arange(20), PerSequenceClassifier(20))
    draw = jax.jit(SwapSampler.sample, static_argnums=2)
    result = _timed(draw, fitted, KEY, batch)
    right = [y == tuple(t for t in x if t % 2) for x, y in draw(fitted, KEY, 1000).to_pairs()]
    share = result["seconds"] / lstm_step({}, batch)["seconds"]
    return result | {"note": f"{share:.1%} of an LSTM step; label precision {np.mean(right):.3f}"}


def long_sort(shared: Arrays, length: int) -> dict[str, Any]:
    """Trains NOETS on symbols at length 6, then sorts `length` symbols by the bitonic network."""
    recipe, symbols = CLASS_RECIPES["improved"], np.arange(10)
    model = NOETS(images=False, rule=recipe.rule, beliefs=recipe.beliefs)
    trainer, data = SequenceTrainer(model, recipe, (6,)), Split(symbols, symbols)
    params = _loop(trainer)(jax.jit(trainer.init)(KEY, data), KEY, data, recipe.steps).params
    items = np.random.default_rng(0).integers(10, size=length)
    order = jax.jit(lambda p, x: model.clone(network="bitonic").apply(p, x, method="order"))
    jax.block_until_ready(params)
    start = time.perf_counter()
    wrong = np.sum(items[np.asarray(order(params, items))] != np.sort(items))
    return {"seconds": time.perf_counter() - start, "note": f"{wrong} out of place"}


if __name__ == "__main__":
    cases = (
        sampler,
        sort,
        lstm_step,
        transformer_step,
        time_to_accuracy,
        noets_step,
        pairs,
        find_laws,
        per_task,
        long_sort,
    )
    measure.serve({case.__name__: case for case in cases})
