"""Which of a row's named fields are the input and the output."""

import functools
import itertools
import shlex
from collections.abc import Sequence

from experiments.io.reading.rows import LineError, Options

PAIRED_NAMES = (
    ("input", "output"),
    ("inputs", "outputs"),
    ("i", "o"),
    ("x", "y"),
    ("source", "target"),
    ("src", "tgt"),
    ("src", "trg"),
    ("commands", "actions"),
)
USUAL_NAMES = tuple(
    dict.fromkeys([*PAIRED_NAMES, *itertools.product(*zip(*PAIRED_NAMES, strict=True))])
)
"""The names that need no flag. Where a row has several pairs, the first here wins."""

Places = tuple[int, ...]
"""The index of the input among a row's fields, then that of the output if there is one."""


def _matches(names: Sequence[str], wanted: str) -> list[int]:
    exact = [i for i, name in enumerate(names) if name == wanted]
    plain = wanted.strip().lower()
    loose = [i for i, name in enumerate(names) if name.strip().lower() == plain]
    return exact if exact and wanted != plain else loose


@functools.lru_cache(maxsize=256)
def _candidates(names: tuple[str, ...], options: Options) -> list[list[int]]:
    """Returns the fields that may be the input, and those that may be the output."""
    wanted: list[tuple[str, ...]] = [
        (options.input_field or x, options.output_field or y) for x, y in USUAL_NAMES
    ]
    if options.inputs_only:
        wanted += [*(pair[:1] for pair in wanted), ("input",)]
    for fields in wanted:
        found = [_matches(names, field) for field in fields]
        if all(found) and found[:1] != found[1:]:
            return found
    return []


def find_fields(names: Sequence[str], options: Options, line: int = 1) -> Places | None:
    """Returns where the input and the output stand among `names`, or None if they do not."""
    found = _candidates(tuple(names), options)
    for places in found:
        if len(places) > 1:
            raise LineError(line, f"{names[places[0]]} is named twice; rename one")
    return tuple(places[0] for places in found) or None


def numbered_fields(width: int, options: Options) -> Places | None:
    """Returns the places that the flags give by number, for rows whose fields have no names."""
    if options.input_field is None and options.output_field is None:
        return None
    numbers = [str(i) for i in range(width)]
    x, y = options.input_field or "0", options.output_field or "1"
    if x in numbers and y in numbers and x != y:
        return int(x), int(y)
    return (int(x),) if x in numbers and options.inputs_only else None


def naming_advice(names: Sequence[str], options: Options) -> str:
    """Says how to choose among `names`, with flags that can be pasted into a shell."""
    usable = [name[:60] for name in names if name.strip()]
    count = 1 if options.inputs_only else 2
    if len(usable) < count:
        return "an example needs an input and an output"
    # An index or an id usually comes first, and is a poor suggestion.
    likely = [n for n in usable if not n.lower().startswith(("id", "index", "unnamed"))]
    chosen = (likely if len(likely) >= count else usable)[:count]
    sides = zip(("input", "output"), chosen, strict=False)
    flags = " ".join(f"--{side}_field={shlex.quote(name)}" for side, name in sides)
    several = " (several can be joined by commas in --input_field)" * (len(likely) > 2)
    return f"choose from {', '.join(usable[:12])}{several}, as in {flags}"
