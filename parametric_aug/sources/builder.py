"""Splits of a theory's examples as a builder of tensorflow-datasets."""

import dataclasses
import hashlib
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from parametric_aug.sources.splits import Column, Source

_VERSION = "1.0.0"
_DESCRIPTION = "Inputs made up by parametric-aug, and labelled by a theory of a few examples."


def _feature(tfds: Any, column: Column) -> Any:
    if column.dtype in ("str", "json"):
        item = tfds.features.Text()
    else:
        # With the default encoding, a float would be stored in single precision.
        encoding = "bytes" if column.dtype == "float64" else "none"
        item = tfds.features.Tensor(shape=(), dtype=np.dtype(column.dtype).type, encoding=encoding)
    return tfds.features.Sequence(item) if column.is_list else item


def tfds_builder(name: str, splits: Mapping[str, Source], **options: Any) -> Any:
    """Returns a `tfds.core.DatasetBuilder`, whose `download_and_prepare` writes the splits.

    Its config is named by a checksum of the rows, so files of other rows are never taken for
    them. Unlike most builders, it does not look for a prepared copy in Google's cloud storage.

    Args:
        name: the data set's name, such as `my_task`.
        splits: what `make_splits` returned.
        **options: the builder's own, such as `data_dir` and `file_format`.
    """
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise ValueError(f"a data set's name is lower-case letters, digits and _, not {name!r}")
    sources = list(splits.values()) if isinstance(splits, Mapping) else []
    if not sources or not all(isinstance(source, Source) for source in sources):
        raise TypeError("expected the dict of sources that make_splits returns")
    if any(source.columns != sources[0].columns for source in sources):
        raise ValueError("the splits have different columns; make them in one call of make_splits")
    try:
        import tensorflow_datasets as tfds
    except ImportError as error:
        raise ImportError("tfds_builder needs the tfds extra: pip install '.[tfds]'") from error

    features = {key: _feature(tfds, column) for key, column in sources[0].columns.items()}

    class LocalInfo(tfds.core.DatasetInfo):  # type: ignore[name-defined]
        def initialize_from_bucket(self) -> None:
            """Does nothing. A builder's constructor calls it, whatever `try_download_gcs` is."""

    class LocalBuilder(tfds.dataset_builders.AdhocBuilder, skip_registration=True):  # type: ignore
        def _info(self) -> Any:
            return LocalInfo(builder=self, description=_DESCRIPTION, features=self._feature_spec)

        def download_and_prepare(self, *, download_config: Any = None, **others: Any) -> None:
            config = download_config or tfds.download.DownloadConfig()
            local = dataclasses.replace(config, try_download_gcs=False)
            super().download_and_prepare(download_config=local, **others)

        def _split_generators(self, dl_manager: Any) -> dict[str, Any]:
            return {split: enumerate(source) for split, source in splits.items()}

    return LocalBuilder(
        name=name,
        version=_VERSION,
        config=hashlib.sha256(repr(sorted(splits.items())).encode()).hexdigest()[:16],
        features=tfds.features.FeaturesDict(features),
        split_datasets=splits,
        **options,
    )
