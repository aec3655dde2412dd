"""Reads a folder of image files that has one subfolder for each class."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from experiments.errors import UserError
from experiments.io.reading.items.datasets import Dataset, Split, own_dataset
from neural_sort.models.extractors import MIN_IMAGE_SIZE

MAX_SIDE = 64
"""Image files and tensorflow-datasets images that are larger than this are shrunk."""

_SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".jfif", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".avif"),
    *(".pgm", ".ppm", ".pbm"),
)
_TRAIN_NAMES = ("train", "training")
_TEST_NAMES = ("test", "testing", "val", "valid", "validation")
_TEST_SHARE = 0.2

Picture = str | os.PathLike | Image.Image
_Files = list[tuple[Path, str]]
"""Image files, each with its class."""


@contextmanager
def _opened(picture: Picture) -> Iterator[Image.Image]:
    is_open = isinstance(picture, Image.Image)
    try:
        with nullcontext(picture) if is_open else Image.open(picture) as image:  # type: ignore[arg-type]
            yield image  # type: ignore[misc]
    # Pillow raises SyntaxError for a damaged PNG.
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise UserError(f"cannot read the image {picture}: {error}") from error


def read_image(picture: Picture, height: int, width: int, channels: int) -> np.ndarray:
    """Returns an image, upright and stretched to `uint8[height, width, channels]`, grey or RGB."""
    with _opened(picture) as stored:
        image = ImageOps.exif_transpose(stored)
        if image.mode.startswith(("I", "F")):  # Pillow would clip their values at 255.
            deep = np.asarray(image)
            if image.mode == "F" or deep.min() < 0 or deep.max() > 65535:
                raise ValueError("its pixels have 32 bits; save such images in an .npz file")
            image = Image.fromarray(np.rint(deep / 257).astype(np.uint8))
        # Against grey, both black and white strokes of a transparent drawing stay visible.
        image = Image.alpha_composite(Image.new("RGBA", image.size, "grey"), image.convert("RGBA"))
        image = image.convert("L" if channels == 1 else "RGB").resize((width, height))
    return np.array(image).reshape(height, width, channels)


def _visible(folder: Path) -> list[Path]:
    """Leaves out what systems and notebooks leave behind, such as `._a.png` and `__MACOSX`."""
    return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "__")))


def _files_under(path: Path) -> list[Path]:
    return [f for inner in _visible(path) for f in _files_under(inner)] if path.is_dir() else [path]


def _by_class(folder: Path, skipped: list[Path]) -> _Files:
    found = []
    for entry in _visible(folder):
        for file in _files_under(entry):
            if file != entry and file.suffix.lower() in _SUFFIXES:
                found.append((file, entry.name))
            else:
                skipped.append(file)
    if not found:
        raise UserError(
            f"{folder} has no subfolder of images; give each class one, such as "
            f"{folder / 'small' / '1.png'}. For MNIST's four files, use --data_dir"
        )
    return found


def _hold_out(files: _Files) -> tuple[_Files, _Files]:
    """Sets a fifth of each class aside, the same for every seed."""
    rng, tested = np.random.default_rng(0), set[int]()
    for name in dict.fromkeys(name for _, name in files):
        mine = [file for file in files if file[1] == name]
        if len(mine) < 2:
            raise UserError(
                f"{mine[0][0]} is the only image of its class, which needs one to train on and "
                "one to test on"
            )
        count = max(1, round(_TEST_SHARE * len(mine)))
        tested.update(mine[index] for index in rng.permutation(len(mine))[:count])
    return [f for f in files if f not in tested], [f for f in files if f in tested]


def _find(folder: Path, skipped: list[Path]) -> tuple[_Files, _Files | None]:
    """Returns the training files, and the test files if the folder sets them apart."""
    inner = {path.name.lower(): path for path in _visible(folder) if path.is_dir()}
    train, test = (
        next((inner[name] for name in names if name in inner), None)
        for names in (_TRAIN_NAMES, _TEST_NAMES)
    )
    # A class may be called "train" too, but then it holds images and not subfolders.
    if train is None or (test is None and not any(path.is_dir() for path in _visible(train))):
        return _by_class(folder, skipped), None
    skipped += [path for path in _visible(folder) if path not in (train, test)]
    return _by_class(train, skipped), _by_class(test, skipped) if test else None


def _size(path: Path) -> tuple[int, int]:
    with _opened(path) as image:
        return image.size


def read_folder(folder: Path, holdout: int = 0) -> Dataset:
    """Reads `folder/CLASS/*`, or `folder/train/CLASS/*` with `folder/test/CLASS/*`."""
    skipped: list[Path] = []
    train, test = _find(folder, skipped)
    notes = []
    if test is None:
        train, test = _hold_out(train)
        notes.append("A fifth of each class is set aside for testing.")
    if skipped:
        first = skipped[0].relative_to(folder)
        notes.append(f"Skipped {len(skipped)} entries that are no class's images, such as {first}.")
    ((commonest, _),) = Counter(_size(path) for path, _ in train).most_common(1)
    width, height = (min(max(side, MIN_IMAGE_SIZE), MAX_SIDE) for side in commonest)

    def read(files: _Files, channels: int) -> Split:
        images = [read_image(path, height, width, channels) for path, _ in files]
        return Split(np.stack(images), np.array([name for _, name in files]))

    training = read(train, 3)
    if (training.inputs == training.inputs[..., :1]).all():
        training = training._replace(inputs=training.inputs[..., :1])
    testing = None if holdout else read(test, training.inputs.shape[-1])
    return own_dataset(str(folder), training, testing, holdout, notes)
