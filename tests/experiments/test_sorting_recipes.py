"""Which recipe a cell gets, and the parts that the recipes for images add."""

import jax
import numpy as np
import pytest
from absl import flags as absl_flags

from experiments.io.items import Split
from experiments.sorting import flags
from experiments.sorting.distortions import warp_images
from experiments.sorting.recipes import Recipe
from experiments.sorting.training import FocusedTrainer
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
