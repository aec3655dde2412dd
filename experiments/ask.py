"""Asks you for the most useful labels, one at a time, until the theory is sure of all the inputs.

python -m experiments.ask --inputs=dates.txt --answers=labels.jsonl
python -m experiments.ask --examples=mine.csv --inputs=new.csv --answers=labels.jsonl

Each answer is saved at once. Stop with Ctrl-C or Ctrl-D, and run the same command to go on.
"""

import dataclasses
import functools
import json
import random
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from absl import flags

from experiments import augmenter_flags, cli
from experiments.augmenter_flags import (
    check_assumptions,
    check_tokens,
    flag_for_tokens,
    read_for_theory,
    searching,
    theory_options,
)
from experiments.errors import UserError
from experiments.guessing import takes
from experiments.io.reading import flags as file_flags
from experiments.io.reading.columns import Column
from experiments.io.reading.examples import ExampleFile, distinct_examples, read_source, warn_of
from experiments.io.reading.opening import for_inputs
from experiments.io.reading.parsing import MAX_LENGTHS, ParsedFile
from experiments.io.reading.rows import MAX_CHARACTERS, TEXT_MODE, VALUES_MODE, Options
from experiments.io.reading.unlabelled import check_spelled_alike
from experiments.io.reading.values.cells import typed_answer
from experiments.io.reading.values.json_form import json_value
from experiments.io.reading.values.rows import check_addition
from experiments.io.storage.paths import local_path
from experiments.io.writing.answers import append_answers, read_answers, reading_of
from parametric_aug import Theory, infer
from parametric_aug.examples import Tokens, Value, tokens_in
from parametric_aug.values.frozen import frozen

_SAMPLE = 2000
"""A question comes from this many of the inputs, for as long as one of them needs a label."""


def _define_flags(values: flags.FlagValues) -> None:
    for name, text in [
        ("inputs", "The unlabelled inputs. docs/files.md has the formats."),
        ("answers", "A .jsonl file that gets each answer, and that augment takes as --examples."),
        ("examples", "Examples to start from, if you have any. They are copied to --answers."),
    ]:
        flags.DEFINE_string(name, None, text, flag_values=values)
    augmenter_flags.define_theory_flags(values)
    file_flags.define_flags(values)


def _check_like_answers(source: ParsedFile, saved: ExampleFile) -> None:
    """Refuses values of another kind than the answers so far, which would make those unreadable."""
    for at, side in enumerate(("input", "output")[: 2 - source.options.inputs_only]):
        try:
            new = [row[1 + at] for row in source.rows]
            check_addition(side, new, [pair[at] for pair in saved.pairs])
        except ValueError as error:
            raise UserError(f"{source.paths[0]} is unlike --answers: {error}") from error


def _copy_examples(source: ParsedFile, answers: Path) -> None:
    """Adds the examples that the answers lack, so that this one file holds every label."""
    given, saved = distinct_examples(source), read_answers(answers)
    outputs = {x: (y, line) for (x, y), line in zip(frozen(saved.pairs), saved.lines, strict=True)}
    pairs = frozen(given.pairs)
    for (x, y), line in zip(pairs, given.lines, strict=True):
        if x in outputs and not source.same_output(outputs[x][0], y):
            raise UserError(
                f"{source.paths[0]}, line {line} and {answers}, line {outputs[x][1]} give one "
                "input two outputs; make them agree"
            )
    append_answers(answers, [(x, y) for x, y in pairs if x not in outputs], source.is_values)


def _theory(answers: Path, values: flags.FlagValues) -> Theory:
    """Infers the theory of the saved answers, and says which of them it doubts."""
    pairs, lines = read_answers(answers)
    if not pairs:
        return Theory((), (), [], 0.0, False)
    check_assumptions(values.assume, pairs, f"{answers}: ", lines, values.trust_labels)
    with searching("searching") as progress:
        theory = infer(pairs, progress=progress, **theory_options(values))
    for index in theory.suspects:
        print(f"{answers}, line {lines[index]} may be mislabelled; you can correct it there")
    return theory


def _parse(text: str, x: Tokens, theory: Theory, tokens: str | None) -> Value:
    """Returns the answer that the user typed, or raises `ValueError`."""
    if tokens == VALUES_MODE:
        outputs = [y for _, y in theory.pairs]
        value = typed_answer(text, bool(outputs) and isinstance(outputs[0], str))
        check_addition("output", [value], outputs)
        return value
    if tokens == TEXT_MODE:
        if len(text) > MAX_CHARACTERS:
            raise ValueError(f"it has {len(text)} characters, and the limit is {MAX_CHARACTERS}")
        return "" if text == "[]" else text
    column = Column([text], tokens)
    typed = () if text.strip() == "[]" else column.split(text, column)
    if len(typed) > MAX_LENGTHS["output"]:
        raise ValueError(f"it has {len(typed)} tokens, and the limit is {MAX_LENGTHS['output']}")
    # Typing cannot show whether 14 is a number or a word, so it is the one that the files hold.
    spelled = {str(token): token for token in (*tokens_in(theory.pairs), *x)}
    return tuple(spelled.get(str(token), token) for token in typed)


def _answer(x: Value, theory: Theory, pool: ParsedFile) -> Value | None:
    """Asks for one label until it can be read. Returns `None` if the user skips the input."""
    column, tokens = pool.columns[0], pool.columns[0].tokens
    shown = json.dumps(json_value(x), ensure_ascii=False) if pool.is_values else str(column.join(x))
    while text := input(f"{shown if shown.isprintable() else repr(shown)} -> "):
        try:
            return _parse(text, x, theory, tokens)
        except ValueError as error:
            print(f"That cannot be read: {error}")
    return None


def _question(theory: Theory, waiting: Sequence[Value]) -> Value | None:
    """Returns the input to ask about. One of a kind that the labels have not shown comes first."""
    for inputs in (waiting[:_SAMPLE], waiting[_SAMPLE:]):
        x = next((x for x in inputs if not takes(theory, x)), None)
        if x is not None or (x := theory.ask(inputs)) is not None:
            return x
    return None


def _count_sure(theory: Theory, inputs: Iterable[Value]) -> int:
    """Counts the inputs that have a label or a sure answer."""
    given, taken = dict(theory.pairs), [x for x in inputs if takes(theory, x)]
    return sum(y is not None or x in given for x, y in zip(taken, theory.label(taken), strict=True))


def _ask_until_sure(pool: ParsedFile, answers: Path, values: flags.FlagValues) -> None:
    inputs, skipped = list(dict.fromkeys(row.input for row in pool.rows)), set[Value]()
    random.Random(0).shuffle(inputs)
    theory = _theory(answers, values)
    print("Type each output. [] is the empty one, Enter alone skips, and Ctrl-D stops.")
    while True:
        waiting = [x for x in inputs if x not in skipped]
        if (x := _question(theory, waiting)) is None:
            break
        if (y := _answer(x, theory, pool)) is None:
            skipped.add(x)
            continue
        append_answers(answers, [(x, y)], pool.is_values)
        theory = _theory(answers, values)
        sure = _count_sure(theory, sample := inputs[:_SAMPLE])
        print(
            f"  saved label {len(theory.pairs)}; sure of {sure * 100 // len(sample)}% of the inputs"
        )
    unsure = len(skipped) - _count_sure(theory, skipped)
    print(theory.summary())
    print(f"{len(inputs) - unsure} of {len(inputs)} inputs have a label or a sure answer.")


def _read(path: Path, options: Options) -> ParsedFile:
    source = read_source(path, options)
    warn_of(path, source.notes)
    return source


def _command(values: flags.FlagValues) -> int:
    for name in ("inputs", "answers"):
        if not values[name].value:
            raise UserError(f"--{name} is needed")
    inputs, answers = local_path(values.inputs, "inputs"), local_path(values.answers, "answers")
    options = Options(**file_flags.from_flags(values))
    if answers.exists() and answers.samefile(inputs):
        raise UserError("--answers and --inputs name the same file")
    saved = read_answers(answers)
    theory_options(values)  # A candidate that cannot be imported shows before any question.
    reading = reading_of(answers) if saved.pairs else None
    if reading and not options.tokens:
        options = dataclasses.replace(options, tokens=reading, is_implied=True)
    # The first file that has labels settles whether all are tokens, text or values.
    read: Callable[[Path, Options], ParsedFile] = (
        _read if saved.pairs else functools.partial(read_for_theory, values=values)
    )
    source = read(local_path(values.examples, "examples"), options) if values.examples else None
    if source:
        options, read = source.alike(options), _read
    pool = read(inputs, for_inputs(inputs, options))
    if saved.pairs and reading != (pool.options.tokens if pool.options.keeps_cells_whole else None):
        raise UserError(f"{answers} was made with another --tokens; give that, or other --answers")
    if flag := flag_for_tokens(values):
        check_tokens(pool, flag)
    check_assumptions(values.assume, saved.pairs, f"{answers}: ", saved.lines, values.trust_labels)
    if pool.is_values:
        for file in filter(None, (source, pool)):
            _check_like_answers(file, saved)
    else:
        check_spelled_alike(inputs, pool.rows, saved.pairs)
        check_spelled_alike(inputs, pool.rows, [row[1:] for row in source.rows] if source else [])
    if source:
        _copy_examples(source, answers)
    append_answers(answers, [])  # If the file cannot be written, that shows before any question.
    try:
        _ask_until_sure(pool, answers, values)
    except EOFError:
        print("\nStopped. The same command goes on from here.")
    print(f"The labels are in {values.answers}.")
    return 0


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    return cli.run(__doc__, _define_flags, _command, arguments, ("inputs", "answers", "examples"))


if __name__ == "__main__":
    cli.start(main)
