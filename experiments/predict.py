"""Answers new inputs, from a saved learner or straight from examples.

python -m experiments.predict --load=runs/sort --inputs=new.jsonl --out_dir=answers
python -m experiments.predict --examples=mine.csv --inputs=new.jsonl --out_dir=answers
python -m experiments.predict --examples=partly_filled.csv --out_format=same --out_dir=filled
"""

import itertools
import logging
import math
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace

from absl import flags

from experiments import augmenter_flags, cli
from experiments.augmenter_flags import THEORY_FLAGS, check_assumptions, searching, theory_options
from experiments.errors import UserError, check_choice
from experiments.fewshot.own_code import blamed
from experiments.io.reading import flags as file_flags
from experiments.io.reading.examples import ParsedFile, distinct_examples, for_inputs, read_source
from experiments.io.reading.rows import Options, Row
from experiments.io.storage.atomic import json_lines
from experiments.io.storage.paths import local_path, opened_folder
from experiments.io.writing import augmented
from experiments.io.writing.filling import filled, table_of, unfilled_lines
from experiments.io.writing.predictions import as_json
from experiments.runner.names import label
from experiments.text_or_tokens import AS_TEXT, could_be_text
from parametric_aug import Theory, infer
from parametric_aug.examples import Token, Tokens, columns_of, tokens_in
from parametric_aug.theory import Guess

FORMAT_VERSION = 1
TEXT_VERSION = 2
"""Rows of text have strings where those of version 1 have arrays of tokens."""

_COMMON_FLAGS = ("examples", "inputs", "out_dir", "out_format", "input_field", "output_field")
_NO_ANSWER = Guess(None, 0.0)
_NO_THEORY = "%s: no theory was found for the examples, so each output is null or a mere guess"
_WARNINGS_SHOWN = 10


def _define_flags(values: flags.FlagValues) -> None:
    for name, text in [
        ("load", "A folder in a few-shot sweep's models/, or a sweep of one cell."),
        ("examples", "Examples to infer a theory from, in place of --load."),
        ("inputs", 'Rows of {"input": [...]}, or any file of examples.'),
        ("out_dir", "Gets predictions.jsonl, or the filled table."),
    ]:
        flags.DEFINE_string(name, None, text, flag_values=values)
    flags.DEFINE_string(
        "out_format",
        "jsonl",
        "jsonl, or same: the table of --inputs or --examples, with its empty outputs filled.",
        flag_values=values,
    )
    augmenter_flags.define_theory_flags(values)
    file_flags.define_flags(values)


def _warn_of_unknown(unknown: Mapping[int, Token], places: Sequence[str], why: str) -> None:
    log = logging.getLogger(__name__)
    for index, token in itertools.islice(unknown.items(), _WARNINGS_SHOWN):
        log.warning("%s: unknown token %r, so its output is null; %s", places[index], token, why)
    if len(unknown) > _WARNINGS_SHOWN:
        log.warning("%d more inputs have an unknown token", len(unknown) - _WARNINGS_SHOWN)


def _first_unknown(inputs: Sequence[Tokens], known: Container[Token]) -> dict[int, Token]:
    """Returns the first unknown token of each input that has one, by the input's index."""
    unknown = ([token for token in x if token not in known] for x in inputs)
    return {index: tokens[0] for index, tokens in enumerate(unknown) if tokens}


def _from_saved(folder: str, inputs: Sequence[Tokens], places: Sequence[str]) -> list[Guess]:
    from experiments.fewshot.saved import load_learner  # A theory of examples needs no JAX.

    with opened_folder(folder, "load") as path:
        saved = load_learner(path)
    print(f"loaded {label(saved.cell)}")
    unknown = _first_unknown(inputs, set(saved.vocabulary.tokens))
    if isinstance(saved.model, Theory) and not saved.model.supported:
        logging.getLogger(__name__).warning(_NO_THEORY, folder)
    _warn_of_unknown(unknown, places, "the learner was not trained with it")
    with blamed(f"the learner {saved.cell['learner']} failed"):
        guesses = iter(saved.predict_all(x for i, x in enumerate(inputs) if i not in unknown))
    return [_NO_ANSWER if index in unknown else next(guesses) for index in range(len(inputs))]


def _from_examples(
    values: flags.FlagValues, source: ParsedFile, inputs: Sequence[Tokens], places: Sequence[str]
) -> list[Guess]:
    given = distinct_examples(source)
    check_assumptions(
        values.assume, given.pairs, f"{values.examples}: ", given.lines, values.trust_labels
    )
    with searching("searching") as progress:
        theory = infer(given.pairs, progress=progress, **theory_options(values))
    guesses = theory.predict_all(inputs)
    print(theory.describe())
    if theory.suspects:
        lines = ", ".join(str(given.lines[index]) for index in theory.suspects)
        print(f"Suspect labels in {values.examples}, on lines {lines}")
    if theory.unexplained:
        lines = ", ".join(str(given.lines[index]) for index in theory.unexplained)
        print(f"Not explained, though they may well be right: lines {lines}")
    if not theory.supported:
        logging.getLogger(__name__).warning(
            _NO_THEORY + f"; {AS_TEXT}" * could_be_text(source), values.examples
        )
    if not theory.supported or theory.is_text:
        return guesses
    # A theory can often place a new token, as when it only moves tokens or compares numbers.
    unknown = {
        index: token
        for index, token in _first_unknown(inputs, tokens_in(given.pairs)).items()
        if guesses[index].output is None or theory.is_unlike_examples(inputs[index])
    }
    _warn_of_unknown(unknown, places, f"no example in {values.examples} has it")
    return [_NO_ANSWER if index in unknown else guess for index, guess in enumerate(guesses)]


def _read(values: flags.FlagValues, fills: bool) -> tuple[ParsedFile | None, ParsedFile]:
    """Returns the file of examples, if there is one, and the file of inputs, read alike."""
    options, examples = Options(**file_flags.from_flags(values), skips_empty=fills), None
    if values.examples:
        path = local_path(values.examples, "examples")
        examples = augmenter_flags.read_for_theory(path, options, values, prefer_text=fills)
        options = replace(options, tokens=examples.options.tokens)
    path = local_path(values.inputs, "inputs") if values.inputs else path
    pool = read_source(path, for_inputs(path, options))
    if pool.is_text and not (examples and examples.is_text):
        raise UserError(f"{path}: {augmenter_flags.FOR_TOKENS.format('what was learned')}")
    if examples and examples.is_text:
        counts = [len(columns_of(source.rows[0].input)) for source in (pool, examples)]
        if counts[0] != counts[1]:
            raise UserError(
                f"{path}: its inputs have {counts[0]} columns, and the examples {counts[1]}"
            )
    return examples, pool


def _filled_table(
    pool: ParsedFile, examples: ParsedFile | None, rows: Sequence[Row], guesses: Sequence[Guess]
) -> bytes:
    column = examples.columns[1] if examples else pool.columns[0]
    answers = {
        # Rounding down keeps an answer from passing a threshold that it misses.
        row.line: (
            str(column.join(output)),
            math.floor(1000 * confidence) / 1000 if confidence >= 0 else "",
        )
        for row, (output, confidence) in zip(rows, guesses, strict=True)
        if output is not None
    }
    labels = [str(column.join(row.output)) for row in examples.rows] if examples else []
    return filled(pool, answers, labels)


def _command(values: flags.FlagValues) -> int:
    if bool(values.load) == bool(values.examples):
        raise UserError("give either --load=DIR or --examples=FILE")
    fills = check_choice("--out_format", values.out_format, ("jsonl", "same")) == "same"
    if not values.inputs and not (fills and values.examples):
        raise UserError("--inputs is needed, or --out_format=same to fill the table of --examples")
    if not values.out_dir:
        raise UserError("--out_dir is needed")
    for name in THEORY_FLAGS:
        if values[name].value and values.load:
            raise UserError(f"--{name} goes with --examples, not with --load")
    examples, pool = _read(values, fills)
    rows, files = pool.rows, [*pool.paths, *(examples.paths if examples else ())]
    if fills:
        empty = unfilled_lines(table_of(pool))
        if not (rows := [row for row in rows if row.line in empty]):
            raise UserError(f"{files[0]}: no output cell is empty, so there is nothing to fill")
    inputs = [row.input for row in rows]
    places = [f"{values.inputs or values.examples}, line {row.line}" for row in rows]
    with opened_folder(values.out_dir, "out_dir") as folder:
        target = folder / (files[0].name if fills else "predictions.jsonl")
        augmented.check_targets([pool], [[target]], files)
        if examples:
            guesses = _from_examples(values, examples, inputs, places)
        else:
            guesses = _from_saved(values.load, inputs, places)
        folder.mkdir(parents=True, exist_ok=True)
        if fills:
            augmented.write_stamped(target, _filled_table(pool, examples, rows, guesses))
        else:
            version = {"format_version": TEXT_VERSION if pool.is_text else FORMAT_VERSION}
            answers = zip(rows, guesses, strict=True)
            made = (as_json(r.input, g) | {"line": r.line} | version for r, g in answers)
            augmented.write_stamped(target, json_lines(made))
    answered = sum(guess.output is not None for guess in guesses)
    print(f"answered {answered} of {len(rows)} inputs in {values.out_dir}/{target.name}")
    return 0


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    return cli.run(__doc__, _define_flags, _command, arguments, _COMMON_FLAGS)


if __name__ == "__main__":
    cli.start(main)
