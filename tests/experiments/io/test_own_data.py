import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from experiments.errors import UserError
from experiments.io.reading.items.datasets import in_order
from experiments.io.reading.items.image_folders import read_folder, read_image
from experiments.io.reading.items.npz import read_npz

RNG = np.random.default_rng(0)
IMAGES = RNG.integers(256, size=(12, 16, 18, 3), dtype=np.uint8)
VECTORS = RNG.normal(size=(12, 4))
LABELS = np.arange(12) % 3


@pytest.fixture
def read(tmp_path):
    def read(x=VECTORS, y=LABELS, holdout=0, **changes):
        arrays = {"x_train": x[:9], "y_train": y[:9], "x_test": x[9:], "y_test": y[9:]} | changes
        np.savez(tmp_path / "d.npz", **{k: v for k, v in arrays.items() if v is not None})
        return read_npz(tmp_path / "d.npz", holdout)

    return read


@pytest.mark.parametrize(
    "saved",
    [
        IMAGES,
        IMAGES.astype(np.int64),
        IMAGES.astype(">f4"),
        IMAGES / 255,
        (IMAGES / 255).astype(np.float16),
        np.asfortranarray(IMAGES),
        IMAGES.transpose(0, 3, 1, 2),
    ],
)
def test_ordinary_images_are_the_same_however_they_are_saved(read, saved):
    data = read(saved)
    assert data.has_images and data.train.inputs.dtype == np.uint8
    np.testing.assert_array_equal(data.test.inputs, IMAGES[9:])
    assert data.fingerprint() == read(IMAGES).fingerprint()


@pytest.mark.parametrize(
    "saved", [IMAGES / 127.5 - 1, IMAGES.astype(np.uint16) * 16, IMAGES * 1e-7, IMAGES + 1000.0]
)
def test_other_pixel_ranges_are_stretched_from_0_to_1(read, saved):
    np.testing.assert_allclose(read(saved).test.inputs, IMAGES[9:] / 255, atol=1e-5)


def test_masks_need_no_channel_axis(read):
    masks = IMAGES[..., 0] > 127
    np.testing.assert_array_equal(read(masks).test.inputs, masks[9:, ..., None])


def test_features_are_standardised_by_the_training_split_whatever_their_units(read):
    saved = np.column_stack([VECTORS * [1e-12, 1, 1e45, 3] + [0, 1e9, 0, -7], np.full(12, 0.1)])
    expected = (VECTORS[9:] - VECTORS[:9].mean(axis=0)) / VECTORS[:9].std(axis=0)
    np.testing.assert_allclose(
        read(saved).test.inputs, np.pad(expected, [(0, 0), (0, 1)]), atol=1e-5
    )


@pytest.mark.parametrize(
    ("saved", "names"),
    [
        (LABELS + 1, "1 2 3"),
        (np.array([-1, 7, 10**12])[LABELS], "-1 7 1000000000000"),
        (LABELS / 2, "0 0.5 1"),
        (LABELS[:, None].astype(np.uint8), "0 1 2"),
        (np.eye(3)[LABELS], "0 1 2"),
        (np.array(["-3", "2", "10"])[LABELS], "-3 2 10"),
        (np.array([b"a", b"B2", b"b10"])[LABELS], "a B2 b10"),
    ],
)
def test_labels_of_any_kind_keep_their_order(read, saved, names):
    data = read(y=saved)
    assert data.train.labels.tolist() == LABELS[:9].tolist()
    assert (data.classes, data.class_names) == (3, tuple(names.split()))


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.sets(st.integers(0, 10**6)), st.sampled_from(["", "class_", "级"]))
def test_numbered_names_go_by_number(numbers, prefix):
    assert in_order(f"{prefix}{n}" for n in numbers) == [f"{prefix}{n}" for n in sorted(numbers)]


def test_a_holdout_needs_no_test_arrays_and_is_not_the_last_class(read):
    x, y = np.arange(60.0)[:, None], np.arange(60) // 20
    data = read(x_train=None, X_train=x, y_train=y, x_test=None, y_test=None, holdout=15)
    assert set(data.test.labels) == {0, 1, 2}
    assert len({*data.train.inputs.ravel(), *data.test.inputs.ravel()}) == 60


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"y_test": None}, "lacks y_test; it has x_train, y_train, x_test"),
        ({"x": VECTORS[:, 0]}, r"x_train has shape \(9,\)"),
        ({"x": IMAGES[:, :8, :8, 0]}, "16 pixels each way"),
        ({"x_test": VECTORS[:0]}, r"x_test has shape \(0, 4\)"),
        ({"x_test": VECTORS[9:, :3]}, "must have one shape"),
        ({"y_train": LABELS}, r"y_train has shape \(12,\), but there are 9"),
        ({"y": np.ones((12, 3))}, "one-hot"),
        (
            {"x": np.where(np.arange(12)[:, None] == 10, np.inf, VECTORS)},
            r"x_test.*\[1, 0\] is inf",
        ),
        ({"y": np.where(LABELS, LABELS, np.nan)}, "y_train must be finite"),
        ({"x": VECTORS.astype(str)}, "real numbers"),
        ({"y": LABELS.astype(object)}, "y_train holds Python objects"),
        ({"y": LABELS * 0}, "has 1 to train on"),
        ({"y_test": [1, 2, 3]}, r"test labels \[3\]"),
        ({"x": IMAGES / 127.5 - 1, "x_test": IMAGES[9:]}, "scale them alike"),
        ({"x": IMAGES * 257.0, "x_test": IMAGES[9:] / 255}, "scale them alike"),
        ({"holdout": 9}, "too few for --holdout"),
    ],
)
def test_wrong_arrays_get_an_error_that_names_the_cause(read, changes, message):
    with pytest.raises(UserError, match=message):
        read(**changes)


def test_a_damaged_file_gets_an_error(read, tmp_path):
    read()
    whole = (tmp_path / "d.npz").read_bytes()
    for content in (b"", b"x,y\n1,2\n", whole[:-40], whole[:300] + b"?" + whole[301:]):
        (tmp_path / "d.npz").write_bytes(content)
        with pytest.raises(UserError, match=r"not a whole \.npz|is damaged"):
            read_npz(tmp_path / "d.npz")


def write(path, shade=0, size=(20, 16), mode="L"):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("L", size, shade).convert(mode).save(path)


def test_a_folder_may_mix_sizes_modes_and_stray_files(tmp_path):
    for name, shade in (("10", 250), ("2", 10)):
        write(tmp_path / name / "a.png", shade)
        write(tmp_path / name / "b.JPG", shade, mode="RGB")
        write(tmp_path / name / "more/c.png", shade, (300, 7), "RGBA")
        write(tmp_path / name / "d.gif", shade, (5, 5))
        Image.fromarray(np.full((16, 20), shade * 257, np.uint16)).save(tmp_path / name / "e.tif")
    for stray in ("README.md", "2/Thumbs.db", "2/._a.png", ".DS_Store"):
        (tmp_path / stray).write_text("stray")
    write(tmp_path / "__MACOSX/2/a.png")
    write(tmp_path / "2/.ipynb_checkpoints/a.png")
    data = read_folder(tmp_path)
    assert data.class_names == ("2", "10") and "Skipped 2 " in data.notes[1]
    assert data.train.inputs.shape == (8, 16, 20, 1) and sorted(data.test.labels) == [0, 1]
    for inputs, labels in (data.train, data.test):
        assert (inputs == np.array([10, 250])[labels, None, None, None]).all()


def test_a_folder_may_bring_its_own_test_split(tmp_path):
    for name in ("Train/cat", "Train/dog", "val/dog"):
        (tmp_path / name).mkdir(parents=True)
        Image.new("RGB", (200, 100), "red").save(tmp_path / name / "a.png")
    data = read_folder(tmp_path)
    assert data.class_names == ("cat", "dog") and data.test.labels.tolist() == [1]
    assert data.test.inputs.shape == (1, 64, 64, 3) and (data.test.inputs == [255, 0, 0]).all()


def test_a_class_may_be_called_train(tmp_path):
    for name in ("car/1", "car/2", "train/1", "train/2"):
        write(tmp_path / f"{name}.png")
    assert read_folder(tmp_path).class_names == ("car", "train")


def test_photographs_are_turned_upright_and_transparent_drawings_stay_visible(tmp_path):
    turned, exif = Image.fromarray(np.rot90(IMAGES[0])), Image.Exif()
    exif[0x0112] = 6  # The orientation tag: turn clockwise to view.
    turned.save(tmp_path / "a.png", exif=exif)
    np.testing.assert_array_equal(read_image(tmp_path / "a.png", 16, 18, 3), IMAGES[0])
    drawing = Image.fromarray(np.uint8([[[0, 255], [0, 0], [255, 255]]]))
    assert read_image(drawing, 1, 3, 1).ravel().tolist() == [0, 128, 255]


def test_wrong_folders_get_an_error_that_names_the_cause(tmp_path):
    write(tmp_path / "loose.png")
    with pytest.raises(UserError, match="no subfolder of images"):
        read_folder(tmp_path)
    for name in ("a/1", "a/2", "b/1"):
        write(tmp_path / f"{name}.png")
    with pytest.raises(UserError, match=r"1\.png is the only image"):
        read_folder(tmp_path)
    (tmp_path / "b/2.png").write_bytes((tmp_path / "b/1.png").read_bytes()[:45])
    with pytest.raises(UserError, match=r"cannot read the image .*2\.png"):
        read_folder(tmp_path)
