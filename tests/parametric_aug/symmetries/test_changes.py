"""The candidates and `apply`. With the true function at hand, no network is trained."""

import dataclasses
import functools
import json
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from parametric_aug import Symmetries, find_symmetries
from parametric_aug.symmetries import ARRAY_TASKS, ArrayTask, as_examples
from parametric_aug.symmetries.examples import Example, Space, without_padding
from parametric_aug.symmetries.questions import Question, by_answers, by_function
from parametric_aug.symmetries.tasks import distances, random_grid, uniform_points

KEY = jax.random.key(0)
STORED = Path(__file__).parents[2] / "experiments/stored/symmetries_v1/found.json"
ITEMS = "permute permute_rest"

# Inputs of several sizes, and what commutes with each function by its definition.
CASES = {
    "hull": (
        lambda rng: uniform_points(rng, rng.integers(5, 9)),
        f"{ITEMS} delete rotate turn_quarter stretch scale translate",
    ),
    "shortest_paths": (
        lambda rng: ARRAY_TASKS["shortest_paths"].draw(rng, rng.integers(4, 8)),
        "permute_rest delete scale",
    ),
    "gravity": (
        lambda rng: random_grid(rng)[: rng.integers(3, 7), : rng.integers(3, 7)],
        "flip_horizontal roll_horizontal recolour",
    ),
    "life": (
        lambda rng: random_grid(rng, colours=1)[: rng.integers(3, 7), : rng.integers(3, 7)],
        "flip_vertical flip_horizontal transpose turn_half turn_quarter roll roll_vertical "
        "roll_horizontal",
    ),
}


@functools.cache
def case(name):
    built_in = ARRAY_TASKS[name]
    task = ArrayTask(built_in.inputs, built_in.outputs, built_in.function, CASES[name][0])
    x, y = task.examples(0, 16)
    kinds = {"inputs": task.inputs, "outputs": task.outputs}
    return (
        task,
        as_examples(x, y, **kinds),
        find_symmetries(KEY, x, y, function=task.function, **kinds),
    )


def stated(x, y, inputs, outputs, known, **more):
    return find_symmetries(KEY, x, y, inputs=inputs, outputs=outputs, known=known, only=(), **more)


@pytest.mark.parametrize("name", CASES)
def test_the_function_settles_every_candidate(name):
    found = case(name)[2]
    assert found.names == tuple(CASES[name][1].split())
    assert found.not_settled == ()


@pytest.mark.parametrize("name", CASES)
def test_changed_examples_are_new_and_right(name):
    task, batch, found = case(name)
    new = Example(*jax.jit(found.apply)(KEY, *batch))
    assert (new.x != batch.x).any(axis=(1, 2)).mean() > 0.8
    for row in range(len(batch.x)):
        x, y = without_padding(new.take(row), found.space)
        np.testing.assert_array_equal(task.function(x), y)


def test_a_scalar_is_scaled_as_what_it_measures():
    x = np.random.default_rng(0).random((12, 4, 2))

    def diameter(points):
        return distances(points).max()

    found = find_symmetries(
        KEY,
        x,
        list(map(diameter, x)),
        inputs="points",
        outputs="scalar",
        function=diameter,
        only=["scale", "scale_as_length", "scale_as_area"],
    )
    assert found.names == ("scale_as_length",)


def test_apply_runs_under_vmap_and_grad_on_other_sizes():
    x = np.random.default_rng(0).normal(size=(3, 2, 20, 2)).astype(np.float32)
    found = stated(x[0, :, :5], np.zeros((2, 5)), "points", "label", ["rotate", "delete"])
    labels = np.zeros((3, 2, 20), bool)

    def changed(x):
        new, y = jax.vmap(found.apply)(jax.random.split(KEY, 3), x, labels)
        assert (new.shape, y.shape, y.dtype) == (x.shape, labels.shape, bool)
        return new

    def size(x):
        return ((changed(x) - jnp.array([[[found.space.centre]]])) ** 2).sum() / 2

    assert abs(jax.jit(changed)(x) - x).mean() > 0.3
    expected = x - np.array(found.space.centre)  # A rotation keeps the distance from the centre.
    np.testing.assert_allclose(jax.jit(jax.grad(size))(x), expected, atol=1e-5)


def test_infinite_and_equal_weights_keep_gradients_finite_and_are_saved_as_valid_json():
    x = np.where(np.eye(3), np.inf, np.random.default_rng(0).random((8, 3, 3))).astype(np.float32)
    x[0][np.isfinite(x[0])] = 1
    found = stated(x, np.zeros(8), "graph", "class", ["warp", "scale", "jitter", "shift"])

    def total(x):
        return found.apply(KEY, x, np.zeros(8))[0].sum(where=jnp.isfinite(x))

    assert np.isfinite(jax.jit(jax.grad(total))(x)).all()
    text = dataclasses.replace(found, asked={"warp": [Question(x[1], np.array(0))]}).to_json()
    json.loads(text, parse_constant=pytest.fail)
    np.testing.assert_array_equal(Symmetries.from_json(text).questions("warp"), x[1:2])


def test_an_own_change_that_takes_no_mask_leaves_padded_examples_alone():
    x, y = np.random.default_rng(0).normal(size=(40, 3, 2)).astype(np.float32), np.zeros(40)
    kinds, own = {"inputs": "points", "outputs": "class"}, {"back": lambda k, x, y: (x[::-1], y)}
    found = find_symmetries(KEY, x, y, **kinds, changes=own, known=["back"], only=())
    mask = np.arange(3) < np.repeat([2, 3], 20)[:, None]
    is_changed = (found.apply(KEY, x, y, mask)[0] != x).any(axis=(1, 2))
    assert not is_changed[:20].any() and is_changed[20:].any()


def test_own_changes_are_tested_and_must_be_passed_to_load():
    x = np.random.default_rng(0).normal(size=(8, 4, 2))
    own = {"negate": lambda key, x, y: (-x, 1 - y), "wrong": lambda key, x, y: (-x, y)}
    found = find_symmetries(
        KEY,
        x,
        x[..., 0] > 0,
        inputs="points",
        outputs="label",
        changes=own,
        only=(),
        function=lambda points: points[:, 0] > 0,
    )
    assert (found.names, found.refuted) == (("negate",), ("wrong",))
    assert Symmetries.from_json(found.to_json(), own).to_json() == found.to_json()
    with pytest.raises(ValueError, match="'negate' is your own change"):
        Symmetries.from_json(found.to_json())


def test_a_stated_change_that_is_refuted_is_warned_of():
    x = np.random.default_rng(0).normal(size=(8, 4, 2))
    with pytest.warns(UserWarning, match="translate is applied as known"):
        find_symmetries(
            KEY,
            x,
            x[..., 0] > 0,
            inputs="points",
            outputs="label",
            known="translate",
            only=(),
            function=lambda points: points[:, 0] > 0,
        )


def test_a_stored_finding_of_version_1_opens_and_its_questions_settle_it():
    found, function = Symmetries.from_json(STORED.read_text()), ARRAY_TASKS["hull"].function
    assert (found.names, found.refuted) == (("rotate",), ("reflect",))
    assert json.loads(found.to_json())["candidates"] == json.loads(STORED.read_text())["candidates"]
    answers = {name: list(map(function, found.questions(name))) for name in found.changes}
    assert "all 12" in found.answer("rotate", answers["rotate"]).evidence["rotate"].reason
    assert found.answer("rotate", answers["rotate"][:3]).evidence == found.evidence
    assert found.answer("rotate", [np.roll(answers["rotate"][0], 1)]).names == ()
    assert "input 1 is another" in str(found.answer("reflect", answers["reflect"][:1]))
    with pytest.raises(ValueError, match="later release"):
        Symmetries.from_json(
            STORED.read_text().replace('"format_version": 1', '"format_version": 2')
        )


POINTS, ZEROS = np.random.default_rng(0).random((8, 3, 2)), np.zeros((8, 3))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"inputs": "cloud"}, "inputs must be one of"),
        ({"outputs": "grid"}, "outputs for points must be"),
        ({"y": ZEROS[1:]}, "8 inputs and 7 outputs"),
        ({"y": ZEROS[:, 1:]}, r"needs \(3,\)"),
        ({"y": ZEROS - 1}, "points to itself"),
        ({"y": ZEROS + 0.5}, "whole numbers"),
        ({"y": ZEROS + 2, "mask": [[1, 1, 0]] * 8}, "points to padding"),
        ({"x": POINTS * np.nan}, "must be finite"),
        ({"x": POINTS + 1e7}, "float32 cannot resolve"),
        ({"x": np.zeros((8, 65, 2))}, "the limit for points is 64"),
        ({"x": POINTS[[0] * 8]}, "8 different inputs, not 1"),
        ({"known": ["rotation"]}, "the candidates for these examples are permute"),
        ({"changes": {"cut": lambda key, x, y: (x[1:], y)}}, "it must keep shapes"),
        ({"function": lambda x: [1, 1, 1], "only": ["reflect"]}, "the function gives"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    usual = {"x": POINTS, "y": ZEROS, "inputs": "points", "outputs": "pointer"}
    with pytest.raises(ValueError, match=message):
        find_symmetries(KEY, **usual | arguments)


def shuffling(**options):
    x, y = np.random.default_rng(0).normal(size=(8, 3, 2)), np.zeros((8, 3), int)
    kinds = {"inputs": "points", "outputs": "pointer", "known": ["permute"], "only": []}
    return find_symmetries(KEY, x, y, **kinds | options), x, y


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda x, y: ((x * 2**40).astype(np.int64), y), "would wrap"),
        (lambda x, y: (x + 5e6, y), "float32 cannot resolve"),
        (lambda x, y: (x * 1e-5 + 10 * np.arange(8)[:, None, None], y), "float32 cannot resolve"),
        (lambda x, y: (x, y - 1), "points to itself"),
    ],
)
def test_what_a_change_would_spoil_is_refused_by_the_search_and_by_apply(spoil, message):
    found, x, y = shuffling()
    with pytest.raises(ValueError, match=message):
        found.apply(KEY, *spoil(x, y))
    with pytest.raises(ValueError, match=message):
        find_symmetries(KEY, *spoil(x, y), inputs="points", outputs="pointer")


def test_apply_takes_pointers_as_floats_and_names_the_cure_for_ragged_lists():
    found, x, y = shuffling()
    np.testing.assert_array_equal(found.apply(KEY, x, 1.0 * y)[1], found.apply(KEY, x, y)[1])
    with pytest.raises(ValueError, match="as_examples"):
        found.apply(KEY, [x[0], x[1, :2]], [y[0], y[1, :2]])


@pytest.mark.parametrize("change", [lambda key, x, y: x, lambda key, x, y: (np.asarray(x), y)])
def test_a_change_that_is_no_pure_function_of_a_pair_is_named(change):
    with pytest.raises(ValueError, match="mine must be a pure JAX function"):
        shuffling(changes={"mine": change})


def test_an_impossible_answer_is_refused_and_wrong_ones_are_counted():
    space, question = Space("points", "label"), Question(np.zeros((2, 2)), np.array([0, 1]))
    with pytest.raises(ValueError, match="whole numbers from 0"):
        by_answers([question], [[-1, 1]], space)
    questions = [question, question._replace(output=np.array([1, 1])), question]
    assert by_function(questions, lambda x: [0, 1], space).reason.startswith("1 of 3 ")
