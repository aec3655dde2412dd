"""Which recipe a cell gets, and the parts that the recipes for images add."""

from pathlib import Path

import jax
import numpy as np
import pytest
from absl import flags as absl_flags
from scipy.optimize import linear_sum_assignment
from scipy.special import log_softmax

from experiments.io.items import Split
from experiments.sorting import flags
from experiments.sorting.distortions import warp_images
from experiments.sorting.recipes import Recipe
from experiments.sorting.saved import load_model
from experiments.sorting.training import FocusedTrainer, _matched
from neural_sort import NOETS

KEY = jax.random.key(0)


@pytest.mark.parametrize(
    ("given", "recipes"),
    [
        ("--models=noets,nis,lstm", ["focused", "focused", "improved"]),
        ("--models=noets --recipe=improved", ["improved"]),
        ("--models=noets --dataset=symbols,mnist", ["improved", "focused"]),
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
    assert [cell["recipe"] for cell in flags.from_flags(values)[1]] == recipes


def test_a_warp_moves_all_channels_together_and_each_image_its_own_way():
    image = np.zeros((20, 24, 2), np.uint8)
    image[7:13, 9:15] = 255
    images = np.stack([image] * 50)
    np.testing.assert_allclose(warp_images(KEY, images, 0.0), images / 255, atol=1e-6)
    warped = np.asarray(warp_images(KEY, images, 0.15))
    np.testing.assert_array_equal(warped[..., 0], warped[..., 1])
    assert len({each.tobytes() for each in warped}) == 50
    assert warped[:, 10, 12].min() > 0.5 and warped[:, 0].max() == 0


def test_shifted_views_are_the_mean_over_five_images():
    image = np.zeros((16, 16, 1), np.float32)
    image[2:-2, 2:-2] = np.random.default_rng(0).random((12, 12, 1))
    params = jax.jit(NOETS().init)(KEY, image[None, None].repeat(2, axis=1))
    moves = [(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)]
    views = np.stack([np.roll(image, move, (0, 1)) for move in moves])
    mean = NOETS().apply(params, views, method="extract").mean(axis=0)
    ours = NOETS(shifted_views=True).apply(params, image[None], method="extract")[0]
    np.testing.assert_allclose(ours, mean / np.sqrt(np.mean(mean**2)), atol=1e-4)


def test_focused_training_draws_the_doubtful_items():
    data = Split(np.arange(1000) % 4, np.arange(1000) % 4)
    trainer = FocusedTrainer(NOETS(4, images=False), Recipe(batch_size=2), (3,))
    state = trainer.init(KEY, data)
    state = state._replace(doubts=(np.arange(1000) >= 900).astype(np.float32))
    after = jax.jit(trainer.step)(state, KEY, 0, data)
    drawn = np.flatnonzero(after.doubts != state.doubts)
    assert len(drawn) >= 5 and drawn.min() >= 900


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


def test_a_model_of_format_3_opens():
    model = load_model(Path(__file__).with_name("stored") / "v3/sorting_model")
    assert (model.module.members, model.module.shifted_views) == (3, True)
    images = np.zeros((4, 16, 16), np.uint8)
    for image, band in zip(images, [2, 0, 3, 1], strict=True):
        image[4 * band : 4 * band + 4] = 255
    assert model.argsort(images).tolist() == [1, 3, 0, 2]
