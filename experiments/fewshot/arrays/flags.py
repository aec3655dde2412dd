"""The flags for functions on arrays. It imports nothing slow, so that `--help` is quick."""

from typing import Any

from absl import flags

ALL = "arrays"
"""As a `--task`, it stands for all the built-in tasks on arrays."""

AUGMENTERS = ("none", "random", "symmetries", "oracle")
SHOTS = 100
OWN_FLAGS = ("input_kind", "output_kind", "known", "changes")


def define_flags(values: flags.FlagValues) -> None:
    """Declares `OWN_FLAGS`."""
    on: dict[str, Any] = {"flag_values": values}
    flags.DEFINE_string("input_kind", None, "In an .npz file: points, graph or grid.", **on)
    flags.DEFINE_string(
        "output_kind", None, "In an .npz file: label, pointer, edges, grid, class or scalar.", **on
    )
    flags.DEFINE_list("known", "", "Symmetries of arrays that you know, such as rotate.", **on)
    flags.DEFINE_list("changes", "", "Candidate changes of your own, as MODULE:FUNCTION.", **on)
