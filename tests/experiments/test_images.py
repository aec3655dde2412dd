import numpy as np
import pytest

from experiments import images
from experiments.images.examples import read_examples
from parametric_aug import ImageModel

QUICK = ("--backend=serial", "--compilation_cache=")


@pytest.fixture
def write(tmp_path):
    def save(**changes):
        x, y = np.random.default_rng(0).normal(size=(60, 3, 4)), np.arange(60) % 3
        arrays = {"x_train": x, "y_train": y, "x_test": x[:2], "y_test": y[:2]} | changes
        np.savez(tmp_path / "mine.npz", **arrays)
        return tmp_path / "mine.npz"

    return save


@pytest.mark.slow
@pytest.mark.long
def test_a_sweep_finds_the_program_and_trains_its_baselines(tmp_path, read_rows):
    rng = np.random.default_rng(0)
    y = rng.integers(5, 9, size=900)
    x = 500 + 30 * rng.normal(size=(9, 6))[y] + 3 * rng.normal(size=(900, 6))
    np.savez(
        tmp_path / "items.npz", x_train=x[:600], y_train=y[:600], x_test=x[600:], y_test=y[600:]
    )
    flags = [f"--data={tmp_path}/items.npz", "--task=reverse", "--rows=200", "--steps=400"]
    lengths = ["--train_lengths=2-3", "--test_lengths=3,6"]
    assert images.main([*QUICK, *flags, *lengths, f"--out_dir={tmp_path}/out"]) == 0
    found = {(r["method"], r["length"]): r["accuracy"] for r in read_rows(tmp_path / "out")}
    assert found["program", 6] == found["ceiling", 6] == 1
    assert found["lstm", 3] > 0.5 > found["lstm", 6]
    (saved,) = tmp_path.glob("out/models/*/model.msgpack")
    model = ImageModel.from_bytes(saved.read_bytes())
    assert list(model.predict(x[-5:]).output) == y[:-6:-1].tolist()
    with pytest.raises(ValueError, match="in the same units"):
        model.predict(x[-5:] / 500)
    assert (tmp_path / "out/figures/accuracy.png").exists()


def test_a_file_may_have_masks_padded_lists_and_whole_floats(write):
    y = np.array([[2.0, -1], [-1, -1]])
    mask = np.array([[1, 0, 0], [1, 1, 1]])
    _, test = read_examples(write(y_train=np.tile(y, (30, 1)), y_test=y, mask_test=mask))
    assert test.outputs == [(2,), ()] and list(map(len, test.lists())) == [1, 3]


@pytest.mark.parametrize(
    ("changes", "flag", "message"),
    [
        ({"y_test": np.zeros(3)}, "--seeds=0", "in its test arrays: x has shape"),
        ({"y_test": np.array([0.5, 1])}, "--seeds=0", "must be an integer"),
        ({"mask_test": np.zeros((2, 3))}, "--seeds=0", "one or more"),
        ({"y_test": np.array([[-2, -1]] * 2)}, "--seeds=0", "told from padding"),
        ({}, "--methods=ceiling", "takes a --task"),
        ({}, "--task=sum", "does not go with --examples"),
    ],
)
def test_bad_files_and_flags_get_one_line(changes, flag, message, write, refused):
    assert message in refused(images.main, f"--examples={write(**changes)}", flag, "--dry_run")
