"""Answers new inputs, from a saved learner or straight from examples.

python -m experiments.predict --load=runs/sort --inputs=new.jsonl --out_dir=answers
python -m experiments.predict --examples=mine.csv --inputs=new.jsonl --out_dir=answers
python -m experiments.predict --examples=partly_filled.csv --out_format=same --out_dir=filled
"""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from absl import flags

from experiments import answering, augmenter_flags, cli
from experiments.augmenter_flags import THEORY_FLAGS
from experiments.errors import UserError, check_choice
from experiments.io.reading import flags as file_flags
from experiments.io.reading.examples import read_source, warn_of
from experiments.io.reading.opening import for_inputs
from experiments.io.reading.parsing import ParsedFile
from experiments.io.reading.rows import Options, Row
from experiments.io.reading.values.cells import CellWriter
from experiments.io.storage.atomic import json_lines
from experiments.io.storage.paths import local_path, opened_folder
from experiments.io.writing import augmented
from experiments.io.writing.filling import Filling, labelled_records
from experiments.io.writing.predictions import VALUES_VERSION, as_json
from parametric_aug.examples import Value, columns_of
from parametric_aug.theory import Answer

if TYPE_CHECKING:
    from experiments.fewshot.saved import SavedLearner

FORMAT_VERSION = 1
TEXT_VERSION = 2
"""Rows of text have strings where those of version 1 have arrays of tokens."""

_LABELS_SEEN = 100
"""So many labels show what type the answers are to have."""

_COMMON_FLAGS = ("examples", "inputs", "out_dir", "out_format", "input_field", "output_field")


class _Output(NamedTuple):
    """The files as they are read for one output: the examples, if any, and the inputs."""

    examples: ParsedFile | None
    pool: ParsedFile
    saved: "SavedLearner | None"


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


def _read(values: flags.FlagValues, options: Options) -> _Output:
    examples, saved = None, None
    if values.load:
        saved = answering.load(values.load)
        if saved.spelling:
            options = replace(options.as_values, kinds=saved.spelling.kinds)
    else:
        path = local_path(values.examples, "examples")
        examples = augmenter_flags.read_for_theory(path, options, values)
        options = examples.alike(options)
    path = local_path(values.inputs, "inputs") if values.inputs else path
    pool = read_source(path, for_inputs(path, options))
    if values.inputs:
        warn_of(path, pool.notes)
    if not (options.kinds if pool.is_values else examples and examples.is_text):
        augmenter_flags.check_tokens(pool, "what was learned")
    if examples and examples.is_text:
        counts = [len(columns_of(source.rows[0].input)) for source in (pool, examples)]
        if counts[0] != counts[1]:
            raise UserError(
                f"{path}: its inputs have {counts[0]} columns, and the examples {counts[1]}"
            )
    return _Output(examples, pool, saved)


def _read_each_output(values: flags.FlagValues, fills: bool) -> list[_Output]:
    """Commas part the names of several outputs, unless one column has the whole name."""
    options = Options(**file_flags.from_flags(values), skips_empty=fills)
    names = list(dict.fromkeys(map(str.strip, (options.output_field or "").split(","))))
    try:
        return [_read(values, options)]
    except UserError as error:
        if len(names) == 1 or not all(names):
            raise
        if not fills or not values.examples:
            several = "several outputs need --examples and --out_format=same"
            raise UserError(f"{error}; {several}") from error
    return [_read(values, replace(options, output_field=name)) for name in names]


def _answers(values: flags.FlagValues, output: _Output, rows: Sequence[Row]) -> answering.Answers:
    file = values.inputs or values.examples
    if output.saved:
        return answering.from_saved(output.saved, rows, file)
    assert output.examples
    return answering.from_examples(output.examples, values, rows, file)


def _cell_writer(output: _Output) -> Callable[[Value], Any]:
    """Returns what turns an answer into a cell that is written like the labels."""
    examples, pool, _ = output
    if pool.is_values and (not examples or examples.options.is_json):
        return CellWriter([]).cell
    return (examples.columns[1] if examples else pool.columns[0]).join


def _labels(output: _Output, answers: answering.Answers) -> list[str]:
    """Returns cells that show the answers' type. Those of a sheet, and values, are typed."""
    examples, write = output.examples, _cell_writer(output)
    table = examples and examples.table
    if output.pool.is_values and (not table or table.delimiter):
        given = [row.output for row in (examples.rows if examples else answers.each)]
        return [write(y) for y in given[-_LABELS_SEEN:] if y is not None]
    if not examples:
        return []
    if table and (column := table.layout.output) is not None:
        return [record.exact(column) for record in labelled_records(examples)][-_LABELS_SEEN:]
    return [str(write(row.output)) for row in examples.rows[-_LABELS_SEEN:]]


def _own_labels(pool: ParsedFile) -> dict[Value, str]:
    """Returns the outputs that the user has typed into a table of inputs, as they stand."""
    inputs = {row.line: row.input for row in pool.rows}
    column = pool.table and pool.table.layout.output
    return {inputs[record.line]: record.cell(column or 0) for record in labelled_records(pool)}


def _print_result(values: flags.FlagValues, target: Path, answered: int, total: int) -> None:
    print(f"answered {answered} of {total} inputs in {values.out_dir}/{target.name}")


def _fill(values: flags.FlagValues, outputs: Sequence[_Output], target: Path) -> None:
    filling = Filling([output.pool for output in outputs])
    lines, answered, total = list[str](), 0, 0
    for output in outputs:
        pool = output.pool
        rows = [row for row in pool.rows if pool.table and row.line in pool.table.unlabelled]
        answers, write = _answers(values, output, rows), _cell_writer(output)
        labels = _labels(output, answers)
        own, cells = _own_labels(pool) if values.inputs else {}, {}
        for index, (row, (y, confidence, _)) in enumerate(zip(rows, answers.each, strict=True)):
            cells[row.line] = None if y is None else write(y), confidence
            if row.input in own:
                cells[row.line] = own[row.input], 1.0
                answers.each[index] = Answer(own[row.input], 1.0, None)
        left = filling.add(pool, cells, labels)
        answered += sum(y is not None and line not in left for line, (y, _) in cells.items())
        total += len(rows)
        name = f"{pool.options.output_field}: " * (len(outputs) > 1)
        lines += (name + line for line in answering.report(rows, answers, left))
    content = filling.saved()
    target.parent.mkdir(parents=True, exist_ok=True)
    augmented.write_stamped(target, content)
    _print_result(values, target, answered, total)
    print(textwrap.indent("\n".join(lines), "  "))


def _write_predictions(values: flags.FlagValues, output: _Output, target: Path) -> None:
    rows = output.pool.rows
    answers = _answers(values, output, rows)
    number = TEXT_VERSION if output.pool.is_text else FORMAT_VERSION
    version = {"format_version": VALUES_VERSION if output.pool.is_values else number}
    made = (
        as_json(row.input, answer)
        | ({} if answer.sure else {"reason": answer.reason})
        | {"line": row.line}
        | version
        for row, answer in zip(rows, answers.each, strict=True)
    )
    target.parent.mkdir(parents=True, exist_ok=True)
    augmented.write_stamped(target, json_lines(made))
    _print_result(values, target, sum(a.output is not None for a in answers.each), len(rows))
    print(textwrap.indent("\n".join(answering.report(rows, answers, {})), "  "))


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
    outputs = _read_each_output(values, fills)
    examples, pool, _ = outputs[0]
    with opened_folder(values.out_dir, "out_dir") as folder:
        target = folder / (pool.paths[0].name if fills else "predictions.jsonl")
        augmented.check_targets([pool], [[target]], examples.paths if examples else ())
        if fills:
            _fill(values, outputs, target)
        else:
            _write_predictions(values, outputs[0], target)
    return 0


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    return cli.run(__doc__, _define_flags, _command, arguments, _COMMON_FLAGS)


if __name__ == "__main__":
    cli.start(main)
