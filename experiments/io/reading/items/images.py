"""Finds the sorter's data: IDX files, tensorflow-datasets, a user's own data, or symbols."""

import functools
import gzip
import os
import zlib
from dataclasses import dataclass
from pathlib import Path

import idx2numpy
import numpy as np

from experiments.errors import UserError
from experiments.io.reading.items.datasets import SYMBOLS, Dataset, Split
from experiments.io.reading.items.image_folders import MAX_SIDE, read_folder
from experiments.io.reading.items.npz import read_npz
from neural_sort.models.extractors import MIN_IMAGE_SIZE

_SYMBOL_CLASSES = 10


@dataclass(frozen=True)
class Source:
    """Where items come from.

    Attributes:
        data_dir: a folder of IDX files. Without one, names go to tensorflow-datasets.
        manual_dir: files that were downloaded by hand for tensorflow-datasets.
        holdout: test on this many images from the end of the training split, and train on the rest.
            Of `data`, a fixed random sample is taken.
        data: a user's own `.npz` file, or folder of class subfolders.
    """

    data_dir: Path | None = None
    manual_dir: Path | None = None
    holdout: int = 0
    data: Path | None = None


def _read_idx(folder: Path, stem: str, rank: int) -> np.ndarray:
    # Some mirrors write the name with a dot before "idx".
    names = [f"{stem}{joint}idx{rank}-ubyte{end}" for joint in "-." for end in (".gz", "")]
    path = next((folder / name for name in names if (folder / name).is_file()), None)
    if path is None:
        raise UserError(
            f"{folder} has no {names[1]} (or .gz); --data_dir needs the four IDX files, "
            "{train,t10k}-images-idx3-ubyte and {train,t10k}-labels-idx1-ubyte"
        )
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
            array = idx2numpy.convert_from_string(file.read())
    except (idx2numpy.FormatError, ValueError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise UserError(
            f"{path} is truncated or not an IDX file ({error}); get it again"
        ) from error
    if array.ndim != rank or array.dtype != np.uint8:
        raise UserError(
            f"{path} holds {array.dtype} of shape {array.shape}, not bytes with {rank} axes; "
            "check that the files have the right names"
        )
    return array


def _from_idx(folder: Path, prefix: str) -> Split:
    images = _read_idx(folder, f"{prefix}-images", 3)
    labels = _read_idx(folder, f"{prefix}-labels", 1)
    if len(images) != len(labels):
        raise UserError(
            f"{folder} has {len(images)} {prefix} images but {len(labels)} labels; "
            "use four files of one data set"
        )
    return Split(images[..., None], labels.astype(np.int32))


def _from_tfds(name: str, manual_dir: Path | None) -> tuple[Split, Split]:
    os.environ.setdefault("NO_GCE_CHECK", "true")
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    try:
        import tensorflow as tf
        import tensorflow_datasets as tfds
    except ImportError as error:
        raise UserError(
            f"--dataset={name} needs tensorflow-datasets: install the extra with "
            f"pip install '.[tfds]', or give --data_dir with four IDX files, or use {SYMBOLS}"
        ) from error
    tf.config.set_visible_devices([], "GPU")
    # Or the builder would ask cloud storage for its metadata.
    tfds.core.utils.gcs_utils._is_gcs_disabled = True
    try:
        builder = tfds.builder(name)
        features = builder.info.features
        image, label = builder.info.supervised_keys or ("image", "label")
        kinds = (tfds.features.Image, tfds.features.ClassLabel)
        if not all(
            k in features and isinstance(features[k], t)
            for k, t in zip((image, label), kinds, strict=True)
        ):
            raise ValueError(f"it has {', '.join(features.keys())}, not an image and a class label")
        config = tfds.download.DownloadConfig(manual_dir=manual_dir, try_download_gcs=False)
        builder.download_and_prepare(download_config=config)
    except Exception as error:  # The library raises many kinds, with no common base.
        reason = (str(error).strip().splitlines() or [type(error).__name__])[0]
        raise UserError(
            f"cannot load {name!r} from tensorflow-datasets: {reason} Check the name and the "
            "network, or give --manual_dir with its downloaded files, or --data_dir with IDX files"
        ) from error

    def fit(row: dict) -> tuple:
        pixels = row[image]
        if any(side is None or side > MAX_SIDE for side in features[image].shape[:2]):
            pixels = tf.cast(tf.image.resize(pixels, (MAX_SIDE,) * 2, antialias=True), pixels.dtype)
        return tf.image.convert_image_dtype(pixels, tf.uint8), row[label]

    def read(*candidates: str) -> Split:
        for split in (s for s in candidates if s in builder.info.splits):
            batches = tfds.as_numpy(builder.as_dataset(split=split).map(fit).batch(4096))
            images, labels = map(np.concatenate, zip(*batches, strict=True))
            if labels.min() >= 0:  # Hidden test labels are -1.
                return Split(images, labels.astype(np.int32))
        raise UserError(f"{name} has no labelled split named {' or '.join(candidates)}")

    return read("train"), read("test", "validation")


@functools.cache
def load(name: str, source: Source) -> Dataset:
    """Returns the named data, or raises an error. No other data ever stands in for it."""
    if name == SYMBOLS:
        symbols = np.tile(np.arange(_SYMBOL_CLASSES, dtype=np.int32), 1000)
        return Dataset(Split(symbols, symbols), Split(symbols, symbols), _SYMBOL_CLASSES)
    if source.data:
        if not source.data.exists():
            raise UserError(f"{source.data} does not exist; --data takes an .npz file or a folder")
        return (read_folder if source.data.is_dir() else read_npz)(source.data, source.holdout)
    if source.data_dir:
        train, test = _from_idx(source.data_dir, "train"), _from_idx(source.data_dir, "t10k")
    else:
        train, test = _from_tfds(name, source.manual_dir)
    shape = train.inputs.shape[1:]
    if test.inputs.shape[1:] != shape:
        raise UserError(
            f"{name} has training images of {shape} and test images of {test.inputs.shape[1:]}; "
            "use the files of one data set"
        )
    if min(shape[:2]) < MIN_IMAGE_SIZE:
        raise UserError(
            f"{name} has images of {shape}; they must be at least {MIN_IMAGE_SIZE} wide"
        )
    if source.holdout >= len(train.labels) or not len(test.labels):
        raise UserError(
            f"{name} has too few images for a test split with --holdout={source.holdout}"
        )
    if source.holdout:
        test = Split(*(array[-source.holdout :] for array in train))
        train = Split(*(array[: -source.holdout] for array in train))
    if unseen := sorted(set(test.labels.tolist()) - set(train.labels.tolist())):
        raise UserError(
            f"{name} has test labels {unseen[:5]} that no training image has; "
            "use the files of one data set"
        )
    return Dataset(train, test, int(train.labels.max()) + 1)
