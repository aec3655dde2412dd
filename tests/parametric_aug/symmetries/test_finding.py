"""The networks, and the verdicts that they give."""

import jax
import numpy as np
import pytest

from parametric_aug import find_symmetries
from parametric_aug.symmetries import ARRAY_TASKS, as_examples
from parametric_aug.symmetries.evidence import compare
from parametric_aug.symmetries.examples import Space
from parametric_aug.symmetries.learner import ArrayData, ArrayTrainer, forward

KEY = jax.random.key(0)


@pytest.mark.parametrize("name", ["delaunay", "shortest_paths", "gravity"])
def test_padding_does_not_reach_a_networks_output(name):
    task, rng = ARRAY_TASKS[name], np.random.default_rng(0)
    large = task.draw(rng)
    x = [large[:4, :4], large]
    padded = as_examples(x, list(map(task.function, x)), task.inputs, task.outputs)
    space = Space.of(padded, task.inputs, task.outputs)
    start = jax.eval_shape(ArrayTrainer(1, 1).init, KEY, ArrayData(padded, space, None))
    params = jax.tree.map(lambda a: np.float32(rng.normal(0, 0.15, a.shape)), start.params)
    alone = as_examples(x[:1], [task.function(x[0])], task.inputs, task.outputs)
    expected = jax.jit(forward)(params, space, alone.x, alone.mask)
    found = jax.jit(forward)(params, space, padded.x, padded.mask)
    np.testing.assert_allclose(np.asarray(found)[:1, :4, :4], expected, rtol=1e-4, atol=1e-4)


def test_a_change_that_spoils_one_example_in_five_seldom_holds_and_a_true_one_mostly_does():
    rng = np.random.default_rng(0)

    def share_that_holds(spoiled):
        draws = ((rng.exponential(0.1, (2, 100)), rng.random(100) < spoiled) for _ in range(200))
        return np.mean([compare(a, b + bad).verdict == "holds" for (a, b), bad in draws])

    assert share_that_holds(0.2) == 0
    assert share_that_holds(0) > 0.95


@pytest.mark.slow
def test_networks_tell_true_changes_from_false_ones_and_say_nothing_of_noise():
    rng = np.random.default_rng(0)
    x = rng.random((100, 4, 2))

    def find(y):
        only = ["permute", "reflect", "translate", "jitter"]
        return find_symmetries(KEY, x, y, inputs="points", outputs="label", only=only, steps=150)

    found = find(x[..., 0] == x[..., 0].max(axis=1, keepdims=True))
    assert (found.names, found.refuted) == (("permute", "translate"), ("reflect", "jitter"))
    assert find(rng.integers(2, size=(100, 4))).names == ()


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("hull", "permute permute_rest delete rotate turn_quarter stretch scale translate"),
        ("gravity", "flip_horizontal roll_horizontal recolour"),
    ],
)
def test_the_defaults_find_the_symmetries_of_a_built_in_task(name, expected):
    task = ARRAY_TASKS[name]
    found = find_symmetries(KEY, *task.examples(0, 100), inputs=task.inputs, outputs=task.outputs)
    assert found.names == tuple(expected.split())
