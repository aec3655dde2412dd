"""The flags of `experiments.images`. It imports nothing slow, so that `--help` is quick."""

from typing import Any

from absl import flags

METHODS = ("program", "lstm", "ceiling")
COMMON = ("task", "data_dir", "examples", "methods", "seeds")
FOR_TASKS = ("task", "data_dir", "data", "rows", "train_lengths", "test_lengths", "holdout")


def define_flags(values: flags.FlagValues) -> None:
    """Declares the experiment's flags."""
    on: dict[str, Any] = {"flag_values": values}
    for name, default, text in [
        ("task", None, "all, tasks of experiments.fewshot, sum, product, or MODULE:FUNCTION."),
        ("methods", ",".join(METHODS), "The ceiling is given the classes and the function."),
        ("seeds", "0", "Each draws its own rows and initial weights."),
        ("train_lengths", "3-6", "How many images a training row has."),
        ("test_lengths", "5,12", "The same for the test rows."),
    ]:
        flags.DEFINE_list(name, default, text, **on)
    for name, text in [
        ("data_dir", "A folder with four IDX files, such as MNIST's. A task takes their classes."),
        ("data", "In place of --data_dir, labelled items as for experiments.sorting."),
        ("examples", "In place of --task, an .npz file of x_train, y_train, x_test and y_test."),
    ]:
        flags.DEFINE_string(name, None, text, **on)
    flags.DEFINE_integer("rows", 2000, "Training rows.", 50, 100_000, **on)
    flags.DEFINE_integer("steps", 4000, "Training steps of each method.", 10, **on)
    flags.DEFINE_integer("holdout", 0, "For tuning: test on this many training images.", 0, **on)
