"""Turns the flags of `experiments.images` into an experiment and its grid."""

from absl import flags

from experiments import cli
from experiments.errors import UserError, check_choice
from experiments.images.examples import FUNCTIONS, class_values, find_function, read_examples
from experiments.images.experiment import OnImages
from experiments.images.flags import FOR_TASKS, METHODS
from experiments.io.reading.items.images import Source, load
from experiments.io.storage.paths import local_path
from experiments.runner.names import Cell, digest
from experiments.runner.sweep import grid
from parametric_aug.images.rows import MAX_ITEMS
from parametric_aug.images.search import MIN_ROWS


def from_flags(values: flags.FlagValues) -> tuple[OnImages, list[Cell]]:
    """Checks the flags, and returns the experiment and its cells."""
    file, data_dir, data = (
        local_path(text, name).resolve() if (text := values[name].value) else None
        for name in ("examples", "data_dir", "data")
    )
    source = Source(data_dir, None, values.holdout, data)
    if file:
        if others := [name for name in FOR_TASKS if values[name].present]:
            raise UserError(f"--{others[0]} does not go with --examples")
        values.set_default("methods", "program,lstm")
        parts = read_examples(file)
        if len(parts[0].outputs) < MIN_ROWS:
            raise UserError(
                f"{file} has {len(parts[0].outputs)} training rows; it takes {MIN_ROWS}"
            )
        tasks, fingerprint = [file.stem], digest([part.fingerprint() for part in parts])
    elif not values.task or bool(data_dir) == bool(data):
        raise UserError("give --examples, or a --task with one of --data_dir and --data")
    else:
        named = (FUNCTIONS if name == "all" else [name] for name in cli.names(values, "task"))
        tasks = list(dict.fromkeys(name for names in named for name in names))
        for task in tasks:
            find_function(task)
        load.cache_clear()  # The files may have changed since an earlier call in this process.
        items = load("the data", source)
        fingerprint, names = items.fingerprint(), items.class_names
        if names and names != tuple(map(str, numbers := class_values(items).tolist())):
            pairs = (f"{name} is {number}" for name, number in zip(names, numbers, strict=True))
            print("To the tasks,", ", ".join(pairs))
    methods = [check_choice("method", name, METHODS) for name in cli.names(values, "methods")]
    if file and "ceiling" in methods:
        raise UserError("the ceiling needs the classes and the function, so it takes a --task")
    lengths = (cli.lengths(values, f"{p}_lengths", MAX_ITEMS) for p in ("train", "test"))
    experiment = OnImages(
        source, file, fingerprint, values.rows, next(lengths), next(lengths), values.steps
    )
    # The ceilings of one seed come together, as they share a training.
    cells = grid(method=methods, seed=cli.integers(values, "seeds", 0), task=tasks)
    return experiment, [{axis: cell[axis] for axis in ("task", "method", "seed")} for cell in cells]
