"""A theory as a data source for Grain, Hugging Face `datasets` and tensorflow-datasets.

None of the three is a dependency. docs/pipelines.md shows each in use.
"""

from parametric_aug.sources.builder import tfds_builder
from parametric_aug.sources.splits import Source, make_splits

__all__ = ["Source", "make_splits", "tfds_builder"]
