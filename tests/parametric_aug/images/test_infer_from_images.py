"""On clusters of feature vectors, which train in seconds."""

import functools
from pathlib import Path

import flax.linen as nn
import jax
import numpy as np
import pytest

from parametric_aug import ImageModel, infer_from_images
from parametric_aug.images.reader import Reader
from parametric_aug.images.rows import as_rows

KEY = jax.random.key(0)
CENTRES = 3 * np.random.default_rng(0).normal(size=(5, 8))
STORED = Path(__file__).parents[2] / "experiments/stored/images_v1/model.msgpack"


def rows_of(function, lengths, seed):
    rng = np.random.default_rng(seed)
    classes = [rng.integers(5, size=n).tolist() for n in lengths]
    return [(CENTRES[x] + 0.3 * rng.normal(size=(len(x), 8)), function(x)) for x in classes]


def odd_ones_sorted(xs):
    return tuple(sorted(x for x in xs if x % 2))


@functools.cache
def model_of(function, **options):
    pairs = rows_of(function, [2, 3, 4] * 100, 0)
    return infer_from_images(KEY, pairs, steps=600, budget=100_000, **options)


def accuracy(model, function):
    rows, outputs = zip(*rows_of(function, [8] * 30, 1), strict=True)
    guesses = model.predict_all(rows)
    return np.mean([np.array_equal(g.output, y) for g, y in zip(guesses, outputs, strict=True)])


@pytest.mark.slow
def test_a_program_is_found_with_merged_symbols_and_is_saved():
    model = model_of(odd_ones_sorted)
    assert accuracy(model, odd_ones_sorted) == 1
    read = model.read(CENTRES)
    assert read[1::2] == (1, 3) and len(set(read[::2])) == 1
    loaded, clear = ImageModel.from_bytes(model.to_bytes()), CENTRES[[3, 0, 1]]
    assert loaded.predict(clear) == model.predict(clear)
    assert all(model.predict(strange).confidence < 0.1 for strange in (clear + 9, 4 * clear))
    blends = [clear + share * (CENTRES[[1, 0, 1]] - clear) for share in np.linspace(0, 1, 41)]
    confidences = [guess.confidence for guess in model.predict_all(blends)]
    assert confidences[0] > 0.9 and min(confidences) < 0.7


@pytest.mark.slow
@pytest.mark.long
def test_a_sum_is_found_with_an_extractor_of_ones_own():
    model = model_of(sum, extractor=nn.Dense(16))
    assert model.read(CENTRES) == (0, 1, 2, 3, 4) and accuracy(model, sum) == 1
    with pytest.raises(ValueError, match="pass `extractor`"):
        ImageModel.from_bytes(model.to_bytes())
    with pytest.raises(ValueError, match="not the one"):
        ImageModel.from_bytes(
            model.to_bytes(),
            nn.Dense(16, use_bias=False, dot_general=lambda *a, **k: -jax.lax.dot_general(*a, **k)),
        )
    assert accuracy(ImageModel.from_bytes(model.to_bytes(), nn.Dense(16)), sum) == 1


@pytest.mark.slow
def test_outputs_that_the_images_do_not_explain_get_no_sure_answer():
    rng = np.random.default_rng(0)
    pairs = rows_of(lambda x: rng.integers(5, size=2).tolist(), [3] * 100, 0)
    model = infer_from_images(KEY, pairs, steps=100, budget=20_000)
    assert max(guess.confidence for guess in model.predict_all(x for x, _ in pairs)) < 0.3


def test_the_stored_model_still_sorts_the_odd_ones():
    guess = ImageModel.from_bytes(STORED.read_bytes()).predict(CENTRES[[3, 0, 1, 4, 1]])
    assert guess.output == (1, 1, 3) and guess.confidence > 0.9


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ((np.zeros((2, 7)), [1]), "row 60 has items of shape"),
        ((np.full((2, 8), np.nan), [1]), "NaN"),
        ((np.zeros((0, 8)), [1]), "one or more"),
        ((np.zeros((2, 8)), [0.5]), "must be an integer"),
        ((np.zeros((2, 8)), 1), "only one is a list"),
    ],
)
def test_bad_examples_are_named(last, message):
    with pytest.raises(ValueError, match=message):
        infer_from_images(KEY, [*rows_of(sorted, [2] * 60, 0), last])


def test_images_keep_their_pixels_in_any_layout_and_other_units_are_refused():
    images = np.random.default_rng(0).integers(256, size=(2, 3, 16, 20), dtype=np.uint8)

    def prepared(trained_on, given):
        return Reader.of(as_rows(trained_on)).prepare(as_rows(given)).items

    plain = prepared(images, images)
    assert plain.shape == (2, 3, 16, 20, 1)
    np.testing.assert_array_equal(prepared(images[:, :, None], images[:, :, None]), plain)
    np.testing.assert_array_equal(prepared(images[..., None], images), plain)
    for trained_on, given in [(images, images / 255), (images / 255, images)]:
        with pytest.raises(ValueError, match="in the same units"):
            prepared(trained_on, given)
