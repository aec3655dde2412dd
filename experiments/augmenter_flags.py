"""The flags that steer an augmenter, in every command that runs one."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from absl import flags
from tqdm import tqdm

from experiments.candidates import find_candidates
from experiments.choosing import read_in_best_way
from experiments.errors import UserError
from experiments.io.reading.examples import read_by_form, warn_of
from experiments.io.reading.parsing import ParsedFile
from experiments.io.reading.rows import Options
from parametric_aug.examples import Pair
from parametric_aug.theory import check_stated
from parametric_aug.theory.inference import check_consistent

TAKE_ASSUMPTIONS = ("laws", "symmetries")
"""The augmenters that `THEORY_FLAGS` and --inputs apply to."""

THEORY_FLAGS = ("assume", "uniform_inputs", "trust_labels", "candidates")
"""The flags that are options of `infer` and of `Laws`, under the same names."""

_SECONDS_BEFORE_PROGRESS = 2.0
_SECONDS_BETWEEN_LINES = 10.0


def define_theory_flags(values: flags.FlagValues) -> None:
    """Declares `THEORY_FLAGS`."""
    on: dict[str, Any] = {"flag_values": values}
    flags.DEFINE_list("assume", "", "Laws that you know, such as increasing,any_order.", **on)
    flags.DEFINE_bool("uniform_inputs", False, "Take any list for an input, of any format.", **on)
    flags.DEFINE_bool("trust_labels", False, "No label is wrong, so allow no exceptions.", **on)
    flags.DEFINE_list(
        "candidates",
        "",
        "Your own functions, to compete as hypotheses: MODULE:FUNCTION, MODULE:LIST of them, or "
        "MODULE for all its public ones.",
        **on,
    )


def theory_options(values: flags.FlagValues) -> dict[str, Any]:
    """Returns the values of `THEORY_FLAGS`, with the candidates imported."""
    if values.assume and values.candidates:
        raise UserError("--assume allows nothing but laws, and so no --candidates; omit one")
    options = {name: values[name].value for name in THEORY_FLAGS}
    candidates = find_candidates(values.candidates)
    return options | {"assume": tuple(values.assume), "candidates": candidates}


def flag_for_tokens(values: flags.FlagValues) -> str | None:
    """Returns a flag that was given and that only lists of tokens have a use for."""
    return next((f"--{name}" for name in ("assume", "uniform_inputs") if values[name].value), None)


def check_tokens(source: ParsedFile, subject: str) -> None:
    """Refuses a file of text or values for a `subject` that needs lists of tokens."""
    problem = f"{source.paths[0]}: {subject} works on lists of tokens"
    if source.is_text:
        raise UserError(f"{problem}, not on text; give --tokens=characters or --tokens=words")
    if source.is_values:
        raise UserError(f"{problem}, not on typed values; leave it out")


def read_for_theory(path: Path, options: Options, values: flags.FlagValues) -> ParsedFile:
    """Reads a file as tokens, text or values, whichever suits it and `THEORY_FLAGS`."""
    candidates = theory_options(values)["candidates"]
    if flag := flag_for_tokens(values):
        check_tokens(source := read_by_form(path, options), flag)
    else:
        source = read_in_best_way(path, options, candidates)
    warn_of(path, source.notes)
    return source


def define_flags(values: flags.FlagValues) -> None:
    """Declares those, --inputs, --per_length and --fill_lengths."""
    define_theory_flags(values)
    on: dict[str, Any] = {"flag_values": values}
    flags.DEFINE_string("inputs", None, "Unlabelled inputs, for laws to label where sure.", **on)
    flags.DEFINE_integer("per_length", 1000, "New examples for each length.", 1, 100_000, **on)
    flags.DEFINE_bool("fill_lengths", False, "Let laws fill in lengths between the given.", **on)


@contextlib.contextmanager
def searching(title: str) -> Iterator[Callable[[float], object]]:
    """Yields a `progress` for slow work. It shows a bar on a terminal, and lines in a log."""
    layout, delay, said = "{l_bar}{bar}| {elapsed}", _SECONDS_BEFORE_PROGRESS, time.monotonic()

    def progress(share: float) -> None:
        nonlocal said
        bar.update(min(share, 1.0) - bar.n)
        if bar.disable and time.monotonic() - said >= _SECONDS_BETWEEN_LINES:
            print(f"{title}: {min(share, 1.0):.0%}", file=sys.stderr)
            said = time.monotonic()

    with tqdm(None, title, 1.0, leave=False, bar_format=layout, delay=delay, disable=None) as bar:
        yield progress


def check_assumptions(
    laws: Sequence[str],
    pairs: Sequence[Pair],
    prefix: str,
    lines: Sequence[int] = (),
    trust_labels: bool = False,
) -> None:
    """Turns a misspelt or refuted law, or trusted labels that clash, into a one-line error."""
    try:
        if trust_labels:
            check_consistent(pairs)
        if laws:
            check_stated(laws, pairs)
    except ValueError as error:
        shown = [lines[i] for i in getattr(error, "counterexample", ()) if lines][-6:]
        where = f" (lines {', '.join(map(str, shown))})" if shown else ""
        raise UserError(f"{prefix}{error}{where}") from error
