"""Which recipe a cell gets, and the parts that the recipes for images add."""

import shutil
from dataclasses import replace
from pathlib import Path

import jax
import numpy as np
import pytest
from absl import flags as absl_flags
from scipy.optimize import linear_sum_assignment
from scipy.special import log_softmax

from experiments import sorting
from experiments.io.reading.items.datasets import Split
from experiments.sorting import flags, planning
from experiments.sorting.recipes import CLASS_RECIPES, IMAGE_DEFAULTS, MODELS, Recipe
from experiments.sorting.saved import load_model
from experiments.sorting.training import FocusedTrainer, SequenceTrainer, _matched
from neural_sort import NOETS
from neural_sort.models.distortions import warp_images

KEY = jax.random.key(0)


@pytest.mark.parametrize(
    ("given", "recipes"),
    [
        ("--models=noets,nis,lstm", ["fading", "fading", "improved"]),
        ("--models=noets --recipe=improved", ["improved"]),
        ("--models=noets --dataset=symbols,mnist", ["improved", "fading"]),
        ("--benchmark=four_digits --models=rule,lexicographic", ["short", "warped"]),
        ("--benchmark=four_digits --models=lexicographic --recipe=short", ["short"]),
    ],
)
def test_each_model_gets_its_own_recipe_unless_one_is_named(tmp_path, write_images, given, recipes):
    values = absl_flags.FlagValues()
    flags.define_flags(values)
    values(
        ["", f"--data_dir={write_images(tmp_path / 'mnist')}", "--test_lengths=5", *given.split()]
    )
    assert [cell["recipe"] for cell in planning.from_flags(values)[1]] == recipes


@pytest.mark.slow
def test_a_stored_sweep_goes_on_with_its_own_recipe(tmp_path, write_images, read_rows, capsys):
    stored = Path(__file__).with_name("stored") / "v3/focused_sweep"
    folder, images = shutil.copytree(stored, tmp_path / "lr[0.1]"), write_images(tmp_path / "bands")
    command = [f"--data_dir={images}", f"--out_dir={folder}", "--models=noets", "--seeds=0,1"]
    command += ["--steps=2", "--batch_size=2", "--test_lengths=3", "--test_items=30"]
    assert sorting.main([*command, "--backend=serial"]) == 0
    assert {(row["recipe"], row["seed"]) for row in read_rows(folder)} == {
        ("focused", 0),
        ("focused", 1),
    }
    assert load_model(folder).module.members == 3
    assert sorting.main([*command, "--recipe=paper", "--seeds=0", "--backend=serial"]) == 0
    for more, left in [([], 0), (["--recipe=fading"], 2)]:
        assert sorting.main([*command, *more, "--dry_run"]) == 0
        assert f"{left} of 2 cells left" in capsys.readouterr().out


@pytest.mark.slow
def test_the_default_for_images_learns_through_the_sort_alone_and_ends_without_warps():
    recipe, rng = (
        replace(CLASS_RECIPES[IMAGE_DEFAULTS[0]], label_smoothing=0),
        np.random.default_rng(0),
    )
    model = MODELS["noets"].build(4, False, recipe, features=True)
    trainer, vectors = SequenceTrainer(model, recipe, (3,)), rng.normal(size=(3, 3, 5))
    params, labels = jax.jit(model.init)(KEY, vectors), np.array([[2, 0, 1]] * 3)
    assert not recipe.focus

    in_order = log_softmax(jax.jit(model.apply)(params, vectors), axis=2)
    expected = -np.trace(in_order, axis1=1, axis2=2).mean() / 3
    assert jax.jit(trainer.loss)(params, vectors, labels) == pytest.approx(expected)
    image = Split(rng.random((1, 16, 16, 1), np.float32), np.zeros(1, int))
    draw = jax.jit(lambda step: trainer.draw(KEY, image, (1,), step)[0])
    changes = [np.abs(draw(step) - image.inputs).mean() for step in (0, 2500, 3900, 4000)]
    assert changes[0] == changes[1] > changes[2] > changes[3] == 0


@pytest.mark.slow
def test_a_warp_moves_all_channels_together_and_each_image_its_own_way():
    image = np.zeros((20, 24, 2), np.uint8)
    image[7:13, 9:15] = 255
    images = np.stack([image] * 50)
    np.testing.assert_allclose(warp_images(KEY, images, 0.0), images / 255, atol=1e-6)
    warped = np.asarray(warp_images(KEY, images, 0.15))
    np.testing.assert_array_equal(warped[..., 0], warped[..., 1])
    assert len({each.tobytes() for each in warped}) == 50
    assert warped[:, 10, 12].min() > 0.5 and warped[:, 0].max() == 0


@pytest.mark.slow
def test_shifted_views_are_the_mean_over_five_images():
    image = np.zeros((16, 16, 1), np.float32)
    image[2:-2, 2:-2] = np.random.default_rng(0).random((12, 12, 1))
    params = jax.jit(NOETS().init)(KEY, image[None, None].repeat(2, axis=1))
    moves = [(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)]
    views = np.stack([np.roll(image, move, (0, 1)) for move in moves])
    mean = NOETS().apply(params, views, method="extract").mean(axis=0)
    ours = NOETS(shifted_views=True).apply(params, image[None], method="extract")[0]
    np.testing.assert_allclose(ours, mean / np.sqrt(np.mean(mean**2)), atol=1e-4)


@pytest.mark.slow
def test_focused_training_draws_the_doubtful_items():
    data = Split(np.arange(1000) % 4, np.arange(1000) % 4)
    trainer = FocusedTrainer(NOETS(4, images=False), Recipe(batch_size=2), (3,))
    state = trainer.init(KEY, data)
    state = state._replace(doubts=(np.arange(1000) >= 900).astype(np.float32))
    after = jax.jit(trainer.step)(state, KEY, 0, data)
    drawn = np.flatnonzero(after.doubts != state.doubts)
    assert len(drawn) >= 5 and drawn.min() >= 900


@pytest.mark.slow
def test_an_ensemble_averages_members_that_differ():
    vectors = np.random.default_rng(0).normal(size=(1, 3, 5)).astype(np.float32)
    model = NOETS(features=True, members=3)
    params = jax.jit(model.init)(KEY, vectors)
    each = np.stack([model.apply(params, vectors, member, method="extract") for member in range(3)])
    assert np.abs(each - np.roll(each, 1, axis=0)).max(axis=(1, 2, 3)).min() > 0.1
    mean = each.mean(axis=0)
    expected = mean / np.sqrt(np.mean(mean**2, axis=-1, keepdims=True))
    np.testing.assert_allclose(model.apply(params, vectors, method="extract"), expected, atol=1e-5)
    with pytest.raises(ValueError, match="members must be at least 1"):
        NOETS(features=True, members=0).init(KEY, vectors)


@pytest.mark.slow
def test_matching_finds_the_assignment_that_scipy_finds():
    rng = np.random.default_rng(0)
    logits, labels = rng.normal(size=(20, 6, 10)).astype(np.float32), rng.integers(10, size=(20, 6))
    ours = np.asarray(_matched(logits, labels))
    for given, classes, found in zip(logits, np.sort(labels), ours, strict=True):
        fits = log_softmax(given, axis=1)[:, classes]
        best = fits[linear_sum_assignment(fits, maximize=True)].sum()
        assert log_softmax(found, axis=1)[np.arange(6), classes].sum() == pytest.approx(best, 1e-5)
    # Only the sorted classes supervise: which item has which label makes no difference.
    np.testing.assert_array_equal(_matched(logits, rng.permuted(labels, axis=1)), ours)


@pytest.mark.slow
def test_a_model_of_format_3_opens():
    model = load_model(Path(__file__).with_name("stored") / "v3/sorting_model")
    assert (model.module.members, model.module.shifted_views) == (3, True)
    images = np.zeros((4, 16, 16), np.uint8)
    for image, band in zip(images, [2, 0, 3, 1], strict=True):
        image[4 * band : 4 * band + 4] = 255
    assert model.argsort(images).tolist() == [1, 3, 0, 2]
