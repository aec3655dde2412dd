"""Each function gives the unsharded result on a sharded batch, and rows do not communicate.

It needs two devices, so `test_sharding.py` runs it in a process of its own. All cases are traced,
and those in `COMPILED` are run. This runs them all, in about five minutes:

    JAX_NUM_CPU_DEVICES=2 EVERY_CASE=1 pytest -n 2 tests/sharding_contract.py
"""

import contextlib
import os
import re

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.sharding import AxisType, NamedSharding

import neural_sort as ns
import parametric_aug as pa
from experiments.fewshot.sort_learner import SortLearner
from neural_sort.metrics import order_accuracy
from neural_sort.models import Ranker
from parametric_aug.symmetries import ARRAY_TASKS, as_examples
from parametric_aug.symmetries.changes import candidates
from parametric_aug.symmetries.examples import Space
from tests.public_functions import FUNCTIONS, value_and_gradient

ANY = ["all-gather", "all-reduce", "all-to-all", "collective-permute"]
COLLECTIVE = re.compile(rf" ({'|'.join(ANY)})(?:-start)?\(")
KINDS = pytest.mark.parametrize("kind", [AxisType.Explicit, AxisType.Auto], ids=lambda k: k.name)
ROWS = 6
COMPILED = [
    *["ranks-5-False-Explicit", "ranks-70-False-Auto", "quantile-5-False-Auto"],
    *["ndcg_loss-20-True-Explicit", "ndcg-20-True-Auto", "top_k_mask-20-True-Auto"],
    *["odd_even_sort-12-False-Explicit", "odd_even_sort-20-False-Auto"],
    *["lstm-16-16-300-Auto", "sorter-6-4-10-Explicit", "LSTMBaseline-Explicit"],
    "hull-Explicit",
]


def by_rows(kind):
    return NamedSharding(jax.make_mesh((2,), ("b",), (kind,)), jax.P("b"))


def check(function, shared, batch, kind, allowed=(), needs_context=False):
    """Compares `function(shared, batch)` on a split batch and a whole one."""
    case = os.environ["PYTEST_CURRENT_TEST"].partition("[")[2].partition("]")[0]
    runs = "EVERY_CASE" in os.environ or case in COMPILED
    if not runs and kind == AxisType.Auto:
        pytest.skip("only compiling could fail on Auto axes")
    split = jax.device_put(batch, sharding := by_rows(kind))
    with jax.set_mesh(sharding.mesh) if needs_context else contextlib.nullcontext():
        traced = jax.jit(function).trace(shared, split)
        if not runs:
            return
        compiled = traced.lower().compile()
    expected = jax.jit(function)(shared, batch)
    assert set(COLLECTIVE.findall(compiled.as_text())) <= set(allowed)
    found = jax.device_get(compiled(shared, split))
    for (path, a), b in zip(
        jax.tree.leaves_with_path(found), jax.tree.leaves(expected), strict=True
    ):
        np.testing.assert_allclose(a, b, rtol=2e-3, atol=2e-4, err_msg=str(path))


def random_like(params):
    rng = np.random.default_rng(1)
    return jax.tree.map(lambda leaf: np.float32(rng.normal(0, 0.1, leaf.shape)), params)


# Ranks change method past 16, 64 and 256 keys, and permutation matrices past 8, 16, 64 and 256.
CASES = [(name, 20, True) for name in FUNCTIONS] + [
    *[(name, n, False) for name in ("ranks", "ndcg_loss", "quantile") for n in (5, 70)],
    *[
        (name, n, False)
        for name in ("odd_even_sort", "permutation_matrix")
        for n in (5, 12, 20, 66)
    ],
    ("kendall_loss", 260, False),
]


@KINDS
@pytest.mark.parametrize(("name", "length", "masked"), CASES)
def test_functions(name, length, masked, kind):
    rng = np.random.default_rng(0)
    batch = rng.normal(size=(ROWS, length)).astype(np.float32), rng.integers(3, size=(ROWS, length))

    def run(where, batch):
        return value_and_gradient(name, *batch, where, with_matrix=True)

    check(run, rng.random(length) < 0.8 if masked else None, batch, kind)


@KINDS
def test_other_arguments_may_be_split_when_the_keys_are_not(kind):
    keys = np.random.default_rng(0).normal(size=(ROWS, 20)).astype(np.float32)

    def run(keys, k):
        order = jnp.broadcast_to(jnp.arange(20), keys.shape) + 0 * k[:, None]
        return ns.top_k_mask(keys, k), order_accuracy(order, keys)

    check(run, keys, np.arange(ROWS), kind, allowed=["all-reduce"])


@KINDS
def test_a_split_sequence_is_gathered(kind):
    keys = np.random.default_rng(0).normal(size=(20, ROWS)).astype(np.float32)
    check(lambda _, keys: ns.ranks(keys, axis=0), None, keys, kind, ANY)


@KINDS
@pytest.mark.parametrize(
    "name", ["apply_swaps", "extract_pairs", "train", "augment_by_swaps", "fit_swaps"]
)
def test_functions_of_examples(name, kind):
    lists = np.random.default_rng(0).integers(4, size=(ROWS, 3)).tolist()
    key, learner, alphabet = jax.random.key(0), SortLearner(4), np.arange(4)
    function = {
        "apply_swaps": lambda given: pa.apply_swaps(alphabet[::-1], given.inputs),
        "extract_pairs": pa.extract_pairs,
        "train": lambda given: pa.train(key, learner, given, steps=1).bias,
        "augment_by_swaps": lambda given: pa.augment_by_swaps(
            key, given, alphabet, [3], per_length=4
        ),
        "fit_swaps": lambda given: pa.fit_swaps(key, given, alphabet).sample(key, 4),
    }[name]
    examples = pa.Examples.from_pairs([(x, sorted(x)) for x in lists])
    check(
        lambda _, given: function(given), None, examples, kind, () if name == "apply_swaps" else ANY
    )


MODELS = {
    "NOETS": (ns.NOETS(size=8), (16, 16, 1)),
    "NIS": (ns.NIS(size=8, images=False, beliefs=True), ()),
    "LSTMBaseline": (ns.LSTMBaseline(size=8, hidden=8, features=True), (3,)),
    "TransformerBaseline": (ns.TransformerBaseline(size=8, hidden=8, images=False), ()),
    "Ranker": (Ranker("antisymmetric", (2, 2), 4, 4), (16, 16, 1)),
}


@KINDS
@pytest.mark.parametrize("name", MODELS)
def test_models(name, kind):
    model, shape = MODELS[name]
    inputs = np.random.default_rng(0).integers(10, size=(ROWS, 3, *shape))
    inputs = inputs.astype(np.float32) / 10 if shape else inputs
    params = random_like(jax.eval_shape(model.init, jax.random.key(0), inputs))
    gradient = jax.value_and_grad(lambda params, x: jnp.sin(model.apply(params, x)).mean())
    # On Explicit axes, the gradient of any Flax layer needs `jax.set_mesh`.
    check(gradient, params, inputs, kind, allowed=["all-reduce"], needs_context=True)


LEARNERS = {
    "lstm": pa.LEARNERS["lstm"],
    "attention": pa.LEARNERS["attention"],
    "pointer": pa.LEARNERS["pointer"],
    "transformer": pa.LEARNERS["transformer_randomised"],
    "sorter": SortLearner,
}


@KINDS
@pytest.mark.parametrize(("rows", "width", "vocab_size"), [(ROWS, 4, 10), (16, 16, 300)])
@pytest.mark.parametrize("name", LEARNERS)
def test_learners(name, rows, width, vocab_size, kind):
    rng, key = np.random.default_rng(0), jax.random.key(0)
    lists = [rng.integers(vocab_size, size=width - row % 3).tolist() for row in range(rows)]
    batch = pa.Examples.from_pairs([(x, sorted(x)) for x in lists])
    learner = LEARNERS[name](vocab_size)

    def run(params, batch):
        gradient = jax.value_and_grad(learner.loss)(params, key, batch)
        return gradient, learner.predict(params, batch.inputs, 3)

    check(
        run,
        random_like(jax.eval_shape(learner.init, key, batch)),
        batch,
        kind,
        allowed=["all-reduce"],
    )


@KINDS
@pytest.mark.parametrize("name", ["hull", "shortest_paths", "gravity"])
def test_symmetries_of_arrays(name, kind):
    task, key = ARRAY_TASKS[name], jax.random.key(0)
    batch = as_examples(*task.examples(0, ROWS), task.inputs, task.outputs)
    kinds = {"inputs": task.inputs, "outputs": task.outputs}
    every = candidates(Space.of(batch, **kinds), batch.x.shape[1:])
    found = pa.find_symmetries(key, batch.x, batch.y, known=every, **kinds)
    check(lambda key, batch: found.apply(key, *batch), key, batch, kind)
