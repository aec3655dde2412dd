"""`experiments.fewshot` on points, graphs and grids."""

import types

import numpy as np
import pytest

from experiments import report
from experiments.fewshot import main
from experiments.fewshot.arrays import scoring
from parametric_aug import Symmetries
from parametric_aug.symmetries import as_examples
from parametric_aug.symmetries.examples import Space

pytestmark = pytest.mark.usefixtures("in_scratch")
KINDS = ["--input_kind=points", "--output_kind=label"]
X = np.random.default_rng(0).normal(size=(40, 3, 2))
Y = X[..., 0] > 0


@pytest.mark.slow
def test_a_file_is_learned_with_a_known_symmetry_and_reported(tmp_path, read_rows):
    np.savez("mine.npz", x=X, y=Y)
    every = "permute,permute_rest,stretch,scale"
    flags = ["--examples=mine.npz", *KINDS, "--augmenters=symmetries", f"--known={every}"]
    assert main([*flags, "--steps=60", "--batch_size=8", "--out_dir=run"]) == 0
    (row,) = read_rows(tmp_path / "run")
    assert row["item_accuracy"] > 0.85 and row["test_overlap"] == 0
    assert row["train_examples"] + row["test_examples"] == len(X)
    (saved,) = tmp_path.glob("run/models/*/symmetries.json")
    assert list(Symmetries.from_json(saved.read_text()).names) == row["applied"]
    assert set(every.split(",")) <= set(row["applied"]) and "translate" not in row["applied"]
    assert report.main(["--out_dir=run"]) == 0
    drawn = {path.stem for path in tmp_path.glob("run/figures/*.png")}
    assert drawn == {"accuracy", "predictions", "changes"}


def test_padding_is_not_scored():
    test = as_examples([X[0, :2], X[1]], [[1, 1], [1, 1, 0]], "points", "label")
    space = Space.of(test, "points", "label")
    network = types.SimpleNamespace(space=space, predict=lambda x, mask: np.ones((2, 3), int))
    assert scoring.scores(network, test)[0] == {"accuracy": 0.5, "item_accuracy": 0.8}


@pytest.mark.parametrize(
    ("arrays", "flags", "message"),
    [
        ({}, ["--task=hull,sort"], "run them apart"),
        ({}, ["--task=hull", "--learners=lstm"], "is for lists and text"),
        ({}, ["--task=hull", "--known=roll"], "the candidates for these examples are"),
        ({}, ["--task=hull", "--shots=5"], "needs 8 different examples"),
        ({"x": X, "y": Y}, [], "needs --input_kind"),
        ({"x": X, "y": Y}, [*KINDS, "--augmenters=oracle"], "needs the true function"),
        ({"x": X, "y": Y[:, :2]}, KINDS, "output 0 has shape (2,)"),
        ({"x": X, "y": Y, "masks": Y}, KINDS, "masks"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(arrays, flags, message, refused, tmp_path):
    np.savez("mine.npz", **arrays)
    assert message in refused(
        main, *flags, *["--examples=mine.npz"] * bool(arrays), "--out_dir=run"
    )
    assert not (tmp_path / "run").exists()
