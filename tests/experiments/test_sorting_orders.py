"""Sequences that come with their order alone, and the model that reads whole images."""

import itertools
import math
from pathlib import Path

import numpy as np
import pytest

from experiments.saved import load_model
from experiments.sorting import main
from neural_sort.models.strip import counting_attention


def write(tmp_path, x, values, **changes):
    order, cut = np.argsort(values), len(x) * 4 // 5
    arrays = {
        "x_train": x[:cut],
        "order_train": order[:cut],
        "x_test": x[cut:],
        "order_test": order[cut:],
    }
    np.savez(tmp_path / "mine.npz", **arrays | changes)
    return [
        f"--data={tmp_path}/mine.npz",
        f"--out_dir={tmp_path}/out",
        "--backend=serial",
        "--compilation_cache=",
    ]


def test_attention_is_the_chance_of_being_the_kth_marked_column():
    marks, expected = np.random.default_rng(0).random(5), np.zeros((5, 5))
    for chosen in itertools.product([False, True], repeat=5):
        for k, column in enumerate(np.flatnonzero(chosen)):
            expected[k, column] += math.prod(np.where(chosen, marks, 1 - marks))
    np.testing.assert_allclose(
        counting_attention(np.float32([marks]), 3)[0], expected[:3], atol=1e-6
    )


@pytest.mark.slow
def test_vectors_are_sorted_by_their_argsort_and_the_model_is_saved(tmp_path, read_rows):
    x = np.random.default_rng(0).normal(500, 100, size=(300, 4, 3))
    assert main([*write(tmp_path, x, -x[..., 1]), "--steps=500"]) == 0
    (row,) = read_rows(tmp_path / "out")
    assert row["model"] == "score" and row["exact_match"] > 0.8
    new = [[500, 400, 500], [500, 600, 500], [500, 500, 500]]
    assert load_model(tmp_path / "out").argsort(new).tolist() == [1, 2, 0]


def bars(digits, places):
    """Draws each digit as a dash at a height of its own."""
    image = np.zeros((16, 48), np.uint8)
    for digit, place in zip(digits, places, strict=True):
        image[1 + 5 * digit : 4 + 5 * digit, place : place + 6] = 255
    return image


@pytest.mark.slow
@pytest.mark.trains
@pytest.mark.long
def test_the_strip_finds_parts_at_any_places(tmp_path, read_rows):
    rng = np.random.default_rng(0)
    values = np.array([rng.permutation(9)[:4] for _ in range(400)])
    x = np.array(
        [bars(divmod(v, 3), rng.integers(12, size=2) + np.array([0, 28])) for v in values.flat]
    )
    assert main([*write(tmp_path, x.reshape(400, 4, 16, 48), values), "--steps=500"]) == 0
    assert read_rows(tmp_path / "out")[0]["exact_match"] > 0.9


@pytest.mark.slow
def test_the_stored_strip_sorts_new_images():
    model = load_model(Path(__file__).parent / "stored" / "ranker_v4")
    numbers = [bars(digits, (5, 33)) for digits in [(2, 0), (0, 2), (1, 1), (0, 1)]]
    assert model.argsort(np.array(numbers)).tolist() == [3, 1, 2, 0]


@pytest.mark.parametrize(
    ("changes", "flag", "message"),
    [
        ({"order_test": np.array([[1, 2, 3]] * 2)}, "--seeds=0", "is no argsort"),
        ({"order_test": np.array([[0, 1]] * 2)}, "--seeds=0", "they must be"),
        ({}, "--models=strip", "these are vectors"),
        ({}, "--test_lengths=9", "does not go with"),
    ],
)
def test_bad_orders_and_flags_get_one_line(changes, flag, message, tmp_path, refused):
    x = np.random.default_rng(0).normal(size=(10, 3, 2))
    assert message in refused(main, *write(tmp_path, x, x[..., 0], **changes), flag)
