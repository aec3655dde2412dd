"""Asks you for the most useful labels, one at a time, until the theory is sure of all the inputs.

python -m experiments.ask --inputs=dates.txt --answers=labels.jsonl
python -m experiments.ask --examples=mine.csv --inputs=new.csv --answers=labels.jsonl

Each answer is saved at once. Stop with Ctrl-C or Ctrl-D, and run the same command to go on.
"""

import functools
import random
from collections.abc import Callable, Sequence
from pathlib import Path

from absl import flags

from experiments import augmenter_flags, cli
from experiments.augmenter_flags import (
    FOR_TOKENS,
    check_assumptions,
    read_for_theory,
    searching,
    theory_options,
)
from experiments.errors import UserError
from experiments.io.reading import flags as file_flags
from experiments.io.reading.columns import Column
from experiments.io.reading.examples import distinct_examples, read_and_warn
from experiments.io.reading.opening import for_inputs
from experiments.io.reading.parsing import MAX_CHARACTERS, MAX_LENGTHS, ParsedFile
from experiments.io.reading.rows import TEXT_MODE, Options
from experiments.io.reading.unlabelled import check_spelled_alike
from experiments.io.storage.paths import local_path
from experiments.io.writing.answers import append_answers, read_answers
from parametric_aug import Theory, infer
from parametric_aug.examples import Tokens, Value, tokens_in
from parametric_aug.values.recognition import recognise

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


def _copy_examples(source: ParsedFile, answers: Path) -> None:
    """Adds the examples that the answers lack, so that this one file holds every label."""
    given, saved = distinct_examples(source), read_answers(answers)
    outputs = {x: (y, line) for (x, y), line in zip(*saved, strict=True)}
    for (x, y), line in zip(*given, strict=True):
        if x in outputs and outputs[x][0] != y:
            raise UserError(
                f"{source.paths[0]}, line {line} and {answers}, line {outputs[x][1]} give one "
                "input two outputs; make them agree"
            )
    append_answers(answers, [(x, y) for x, y in given.pairs if x not in outputs])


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
    """Returns the tokens of a typed answer, or raises `ValueError`."""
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


def _answer(x: Tokens, theory: Theory, pool: ParsedFile) -> Tokens | None:
    """Asks for one label until it can be read. Returns `None` if the user skips the input."""
    shown, tokens = str(pool.columns[0].join(x)), pool.columns[0].tokens
    while text := input(f"{shown if shown.isprintable() else repr(shown)} -> "):
        try:
            return _parse(text, x, theory, tokens)
        except ValueError as error:
            print(f"That cannot be read: {error}")
    return None


def _ask_until_sure(pool: ParsedFile, answers: Path, values: flags.FlagValues) -> None:
    inputs, skipped = list(dict.fromkeys(row.input for row in pool.rows)), set[Tokens]()
    random.Random(0).shuffle(inputs)
    theory = _theory(answers, values)
    print("Type each output. [] is the empty one, Enter alone skips, and Ctrl-D stops.")
    while True:
        waiting = [x for x in inputs if x not in skipped]
        if (x := theory.ask(waiting[:_SAMPLE])) is None:
            x = theory.ask(waiting[_SAMPLE:])
        if x is None:
            break
        if (y := _answer(x, theory, pool)) is None:
            skipped.add(x)
            continue
        append_answers(answers, [(x, y)])
        theory = _theory(answers, values)
        given, sample = dict(theory.pairs), inputs[:_SAMPLE]
        sure = sum(
            y is not None or x in given for x, y in zip(sample, theory.label(sample), strict=True)
        )
        print(
            f"  saved label {len(theory.pairs)}; sure of {sure * 100 // len(sample)}% of the inputs"
        )
    unsure = theory.label(skipped).count(None)
    print(theory.summary())
    print(f"{len(inputs) - unsure} of {len(inputs)} inputs have a label or a sure answer.")


def _command(values: flags.FlagValues) -> int:
    for name in ("inputs", "answers"):
        if not values[name].value:
            raise UserError(f"--{name} is needed")
    inputs, answers = local_path(values.inputs, "inputs"), local_path(values.answers, "answers")
    options = Options(**file_flags.from_flags(values))
    if answers.exists() and answers.samefile(inputs):
        raise UserError("--answers and --inputs name the same file")
    saved = read_answers(answers)
    if recognise(saved.pairs)[0].are_text:
        options = options.as_text
    # The first file that has labels settles whether all are text.
    read: Callable[[Path, Options], ParsedFile] = (
        read_and_warn if saved.pairs else functools.partial(read_for_theory, values=values)
    )
    source = read(local_path(values.examples, "examples"), options) if values.examples else None
    if source:
        options, read = source.alike(options), read_and_warn
    pool = read(inputs, for_inputs(inputs, options))
    if saved.pairs and pool.is_text != recognise(saved.pairs)[0].are_text:
        raise UserError(f"{answers} was made with another --tokens; give that, or other --answers")
    if pool.is_text and (values.assume or values.uniform_inputs):
        raise UserError(FOR_TOKENS.format("--assume, like --uniform_inputs,"))
    check_assumptions(values.assume, saved.pairs, f"{answers}: ", saved.lines, values.trust_labels)
    check_spelled_alike(inputs, pool.rows, saved.pairs)
    if source:
        check_spelled_alike(inputs, pool.rows, [row[1:] for row in source.rows])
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
