import importlib.util
import os
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from experiments import report
from experiments.errors import UserError
from experiments.io.reading.items.images import Source, load
from experiments.saved import load_model
from experiments.sorting import main
from experiments.sorting.four_digits import side_by_side

ROOT = Path(__file__).parents[2]
MNIST = Path(os.environ.get("MNIST_DIR", ROOT.parent / "shared/data/mnist"))
HERE = ["--backend=serial", "--compilation_cache=", "--test_items=60"]


@pytest.mark.slow
@pytest.mark.trains
@pytest.mark.long
def test_a_rule_from_length_6_sorts_long_sequences_in_any_network(tmp_path, read_rows):
    assert (
        main(["--models=nis", "--steps=800", "--test_lengths=60", f"--out_dir={tmp_path}", *HERE])
        == 0
    )
    sharp = [row for row in read_rows(tmp_path) if row["sharp"]]
    assert [(row["split"], row["levenshtein"], row["floor"]) for row in sharp] == [
        ("train", 0, 0),
        ("test", 0, 0),
    ]
    model, symbols = load_model(tmp_path), np.random.default_rng(0).integers(10, size=300)
    assert symbols[model.argsort(symbols)].tolist() == sorted(symbols)
    with pytest.raises(UserError, match="between 0 and 9"):
        model.argsort([1, 10])


@pytest.mark.slow
@pytest.mark.trains
def test_a_saved_image_model_is_evaluated_again_and_sorts_new_images(
    tmp_path, write_images, read_rows, monkeypatch, capsys
):
    images = write_images(tmp_path / "bands")
    first, second, data = tmp_path / "first", tmp_path / "second", f"--data_dir={images}"
    assert (
        main(
            [data, "--models=noets", "--steps=150", "--test_lengths=6", f"--out_dir={first}", *HERE]
        )
        == 0
    )
    assert main([data, f"--load={first}", "--test_lengths=6,9", f"--out_dir={second}", *HERE]) == 0
    old, new = (
        [(r["dataset"], r["length"], r["levenshtein"]) for r in read_rows(f)]
        for f in (first, second)
    )
    assert [row for row in new if row[1] == 6] == old and len(new) == 8 and old[0][0] == "bands"
    assert main([data, f"--load={first}", "--holdout=9", f"--out_dir={tmp_path}/other"]) == 2
    assert "is not the bands that" in capsys.readouterr().err
    assert report.main([f"--out_dir={first}"]) == 0
    assert {path.stem for path in first.glob("figures/*.png")} == {"edit_distance", "layers"}

    test = load("bands", Source(images)).test
    np.save(tmp_path / "new.npy", test.inputs[:11, ..., 0])
    monkeypatch.setattr(sys, "argv", ["", str(first), str(tmp_path / "new.npy")])
    capsys.readouterr()
    runpy.run_path(str(ROOT / "examples/sort_images.py"))
    order = list(map(int, capsys.readouterr().out.split()))
    assert test.labels[order].tolist() == sorted(test.labels[:11])


@pytest.mark.slow
def test_a_baseline_has_no_sharp_result_and_no_floor(tmp_path, read_rows):
    flags = ["--models=lstm", "--recipe=paper", "--steps=2", "--batch_size=1", "--test_lengths=3"]
    assert main([*flags, f"--out_dir={tmp_path}", *HERE]) == 0
    assert [(row["sharp"], row["floor"]) for row in read_rows(tmp_path)] == [(False, None)] * 2


@pytest.mark.slow
@pytest.mark.trains
@pytest.mark.long
def test_four_digit_numbers_are_ordered_better_than_by_chance(tmp_path, write_images, read_rows):
    flags = [
        "--benchmark=four_digits",
        "--models=scalar,rule",
        "--steps=120",
        "--test_lengths=3",
        f"--out_dir={tmp_path}/out",
    ]
    assert main([*flags, f"--data_dir={write_images(tmp_path / 'bands')}", *HERE]) == 0
    rows = read_rows(tmp_path / "out")
    assert [row["model"] for row in rows] == ["scalar", "rule"]
    assert all(row["element_accuracy"] >= row["exact_match"] > 0.4 for row in rows)


@pytest.mark.slow
@pytest.mark.trains
@pytest.mark.long
def test_a_lexicographic_model_of_four_digits_sorts_eight(tmp_path, write_images, read_rows):
    flags = ["--benchmark=four_digits", "--models=lexicographic", "--steps=300", "--test_lengths=3"]
    data = f"--data_dir={write_images(tmp_path / 'bands')}"
    assert main([*flags, data, f"--out_dir={tmp_path}/out", *HERE]) == 0
    (row,) = read_rows(tmp_path / "out")
    assert row["exact_match"] >= 0.9 and row["exact_match_8_digits"] >= 0.9


def test_the_leftmost_digit_counts_most():
    digits = np.array([3, 0, 7, 1])
    image, value = side_by_side(digits.reshape(4, 1, 1, 1), digits)
    assert image.tolist() == [[[3], [0], [7], [1]]] and value == 3071


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("t10k-labels-idx1-ubyte", lambda file: file.unlink(), "has no t10k-labels"),
        (
            "train-images-idx3-ubyte.gz",
            lambda file: file.write_bytes(file.read_bytes()[:500]),
            "truncated",
        ),
        (
            "train-labels-idx1-ubyte",
            lambda file: file.write_bytes(file.read_bytes()[:-1]),
            "truncated",
        ),
        ("train-labels-idx1-ubyte", lambda file: file.write_bytes(b""), "truncated"),
        (
            "train-labels-idx1-ubyte",
            lambda file: file.write_bytes(file.with_name("t10k-labels-idx1-ubyte").read_bytes()),
            "200 train images but 60 labels",
        ),
    ],
)
def test_damaged_data_gets_one_error(tmp_path, write_images, refused, name, damage, message):
    damage(write_images(tmp_path / "data") / name)
    assert message in refused(main, f"--data_dir={tmp_path}/data", f"--out_dir={tmp_path}/out")


def test_without_the_extra_no_other_data_stands_in(refused, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "tensorflow", None)
    assert "[tfds]" in refused(main, "--dataset=mnist", f"--out_dir={tmp_path}")


@pytest.mark.skipif(
    not importlib.util.find_spec("tensorflow_datasets"), reason="needs the tfds extra"
)
@pytest.mark.skipif(not MNIST.is_dir(), reason="set MNIST_DIR to the four MNIST files")
def test_tensorflow_datasets_gives_the_images_of_the_idx_files(tmp_path):
    script = f"""
from pathlib import Path
from experiments.io.reading.items.images import Source, load
sources = Source(manual_dir=Path({str(MNIST)!r})), Source(data_dir=Path({str(MNIST)!r}))
for source in sources:
    data = load("mnist", source)
    splits = [sorted(zip(map(bytes, s.inputs), s.labels.tolist())) for s in data[:2]]
    print(data.classes, data.test.inputs.shape, [hash(tuple(s)) for s in splits])
"""
    environment = os.environ | {"TFDS_DATA_DIR": str(tmp_path), "NO_GCE_CHECK": "true"}
    result = subprocess.run(
        [sys.executable, "-c", script], env=environment, cwd=ROOT, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    prepared, raw = result.stdout.splitlines()[-2:]
    assert prepared == raw and raw.startswith("10 (10000, 28, 28, 1)")
