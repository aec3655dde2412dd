from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from experiments.errors import UserError
from experiments.saved import SavedModel, load_model
from experiments.sorting import main
from neural_sort import NOETS

HERE = ["--backend=serial", "--compilation_cache=", "--test_items=200", "--test_lengths=20"]


@pytest.mark.slow
@pytest.mark.trains
@pytest.mark.long
def test_clusters_in_any_units_are_learned_saved_and_sorted_again(
    tmp_path, read_rows, refused, capsys
):
    rng = np.random.default_rng(0)
    cluster = rng.integers(5, size=500)
    x = 5 * rng.normal(size=(5, 12))[cluster] + rng.normal(size=(500, 12))
    x, y = x * np.logspace(-4, 4, 12) + 1e5, np.array([-5, 1, 2, 10, 30])[cluster]
    # A file of this name must not be taken for the built-in symbols.
    np.savez(
        tmp_path / "symbols.npz", x_train=x[:300], y_train=y[:300], x_test=x[300:], y_test=y[300:]
    )
    data, first, second = f"--data={tmp_path}/symbols.npz", tmp_path / "first", tmp_path / "second"
    assert main([data, "--models=noets", "--steps=500", f"--out_dir={first}", *HERE]) == 0
    assert "Class order: -5 < 1 < 2 < 10 < 30" in capsys.readouterr().out
    edits = [row["levenshtein"] for row in read_rows(first)]
    assert len(edits) == 4 and max(edits) < 0.1

    model = load_model(first)
    assert y[300:][model.argsort(x[300:])].tolist() == sorted(y[300:])
    with pytest.raises(UserError, match="finite"):
        model.argsort(np.full((2, 12), np.nan))
    with pytest.raises(UserError, match="expected"):
        model.argsort(x[:, :11])

    assert main([data, f"--load={first}", f"--out_dir={second}", *HERE]) == 0
    assert [row["levenshtein"] for row in read_rows(second)] == edits
    assert "same --data" in refused(main, f"--load={first}", f"--out_dir={second}")
    assert "needs images" in refused(main, data, "--benchmark=four_digits", "--dry_run")
    np.savez(tmp_path / "symbols.npz", x_train=x, y_train=y, x_test=x, y_test=y)
    assert "data_fingerprint" in refused(main, data, "--steps=500", f"--out_dir={first}", *HERE)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--data=absent.npz"], "does not exist"),
        (["--data="], "a file or a folder"),
        (["--data=a.npz", "--data_dir=b"], "no --data_dir"),
        (["--data=a.npz", "--dataset=a,b"], "one data set"),
    ],
)
def test_wrong_data_flags_get_one_error(refused, flags, message):
    assert message in refused(main, *flags, "--dry_run")


def test_an_image_model_takes_files_of_any_size_and_arrays_in_any_layout(tmp_path):
    model = SavedModel(NOETS(), None, (16, 18, 1), {}, "")
    Image.new("RGB", (40, 9), "white").save(tmp_path / "white.png")
    expected = np.full((2, 16, 18, 1), 255, np.uint8)
    for inputs in (
        [tmp_path / "white.png", Image.new("1", (3, 3), 1)],
        expected[..., 0],
        expected.transpose(0, 3, 1, 2),
    ):
        np.testing.assert_array_equal(model.prepare(inputs), expected)
    assert model.argsort([]).tolist() == []


@pytest.mark.slow
def test_a_model_of_format_2_opens():
    model = load_model(Path(__file__).with_name("stored") / "v2/sorting_model")
    assert model.class_names == ("size2", "size9", "size10")
    assert model.argsort([[3000, 0.3], [1000, 0.1], [2000, 0.2]]).tolist() == [1, 2, 0]
