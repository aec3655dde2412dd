"""The flags of `experiments.sorting`. It imports nothing slow, so that `--help` is quick."""

from typing import Any

from absl import flags

from experiments.io.reading.items.datasets import SYMBOLS
from experiments.sorting.recipes import (
    CLASS_RECIPES,
    FOUR_DIGIT_RECIPES,
    MODELS,
    ORDER_MODELS,
    RANKERS,
)

DEFAULTS = {
    "classes": {"models": "noets,nis", "recipe": "improved", "test_lengths": "6,10,20,50,100"},
    "four_digits": {"models": "strip", "recipe": "short", "test_lengths": "5,15"},
}

COMMON = ("models", "data", "data_dir", "dataset", "recipe", "test_lengths", "seeds")
"""The flags that `--help` lists first."""


def define_flags(values: flags.FlagValues) -> None:
    """Declares the experiment's flags."""
    on: dict[str, Any] = {"flag_values": values}
    flags.DEFINE_enum(
        "benchmark",
        "classes",
        list(DEFAULTS),
        "Sort single items by class as in the paper, or order four-digit numbers.",
        **on,
    )
    for name, text in [
        (
            "models",
            f"From {', '.join(MODELS)}. For four_digits, {', '.join(RANKERS)}. "
            f"For ordered sequences, {' or '.join(ORDER_MODELS)}.",
        ),
        (
            "recipe",
            f"From {', '.join(CLASS_RECIPES)}. For four_digits, {', '.join(FOUR_DIGIT_RECIPES)}. "
            "For ordered sequences, long or still. Unless it is given, strip gets long, "
            "lexicographic warped, and noets and nis fading on images that are not from --data.",
        ),
        ("test_lengths", "Lengths to test. For four_digits, each also has its own training."),
    ]:
        defaults = " and ".join(table[name] for table in DEFAULTS.values())
        flags.DEFINE_list(name, None, f"{text} The defaults are {defaults}.", **on)
    flags.DEFINE_list(
        "dataset",
        None,
        f"{SYMBOLS} (the default), a tensorflow-datasets name, or a name for your own data.",
        **on,
    )
    flags.DEFINE_list("seeds", "0", "One training for each.", **on)
    flags.DEFINE_string(
        "data",
        None,
        "Your own data: an .npz file of x_train, y_train, x_test and y_test, or a folder of images "
        "with a subfolder for each class. A file of whole sequences has order_train and "
        "order_test, their argsorts, in place of the labels.",
        **on,
    )
    flags.DEFINE_string("data_dir", None, "A folder with the four IDX files.", **on)
    flags.DEFINE_string("manual_dir", None, "Downloaded files for tensorflow-datasets.", **on)
    flags.DEFINE_string("load", None, "Evaluate this folder's saved models; train nothing.", **on)
    flags.DEFINE_integer("steps", None, "Overrides the recipe.", lower_bound=1, **on)
    flags.DEFINE_integer("batch_size", None, "Overrides the recipe.", lower_bound=1, **on)
    flags.DEFINE_float("learning_rate", None, "Overrides the recipe.", 0, 1e30, **on)
    flags.DEFINE_string("rule", None, "Overrides the recipe, as with mlp or multilinear.", **on)
    flags.DEFINE_integer("test_items", 10_000, "Items to test at each length.", lower_bound=1, **on)
    flags.DEFINE_integer(
        "holdout", 0, "For tuning: test on this many training items.", lower_bound=0, **on
    )
