"""Asks you for the most useful labels, one at a time, until the theory has no more questions.

python -m experiments.ask --inputs=dates.txt --answers=labels.jsonl
python -m experiments.ask --examples=mine.csv --inputs=new.csv --answers=labels.jsonl

Each answer is saved at once. Stop with Ctrl-C or Ctrl-D, and run the same command to go on.
"""

import dataclasses
import functools
import json
import random
from collections import Counter
from collections.abc import Callable, Container, Sequence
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
from parametric_aug.filling.pool import spread_sample
from parametric_aug.filling.rows import answer_all, takes
from parametric_aug.theory.confidence.pool import MAX_POOL
from parametric_aug.values.frozen import frozen

_INSTRUCTIONS = "Type each output. [] is the empty one, Enter alone skips, and Ctrl-D stops."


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


def _theory(
    answers: Path, unlabelled: Sequence[Value], values: flags.FlagValues
) -> tuple[Theory, list[str]]:
    """Returns the theory of the saved answers, and a warning for each one that it overrules."""
    pairs, lines = read_answers(answers)
    if not pairs:
        return Theory((), (), [], 0.0, False), []
    check_assumptions(values.assume, pairs, f"{answers}: ", lines, values.trust_labels)
    with searching("searching") as progress:
        theory = infer(pairs, unlabelled=unlabelled, progress=progress, **theory_options(values))
    return theory, [
        f"{answers}, line {lines[index]} {warning}"
        for indices, warning in [
            (theory.suspects, "may be mislabelled; you can correct it there"),
            (theory.unexplained, "is overruled by the theory, but may be right; please check it"),
        ]
        for index in indices
    ]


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


def _question(theory: Theory, inputs: Sequence[Value], skipped: Container[Value]) -> Value | None:
    """Returns the input to ask about. One of a kind that the labels have not shown comes first.

    The inputs are shuffled, so the first are a sample. The rest wait until those need no label.
    """
    labelled = dict(theory.pairs)
    waiting = [x for x in inputs if x not in labelled and x not in skipped]
    for part in filter(None, (waiting[:MAX_POOL], waiting[MAX_POOL:])):
        x = next((x for x in part if not takes(theory, x)), None)
        if x is not None or (x := theory.ask(part)) is not None:
            return x
    return None


def _standing(theory: Theory, inputs: Sequence[Value], skipped: Container[Value]) -> Counter[str]:
    """Counts the inputs that are labelled, sure, skipped and unsure. Each is one of these."""
    labelled, counts = dict(theory.pairs), Counter(labelled=0, sure=0, skipped=0, unsure=0)
    for x, answer in zip(inputs, answer_all(theory, inputs), strict=True):
        if x in labelled:
            counts["labelled"] += 1
        elif x in skipped:
            counts["skipped"] += 1
        else:
            counts["sure" if answer.sure else "unsure"] += 1
    return counts


def _listed(counts: Counter[str], has_question: bool) -> str:
    """Puts counts in words. With a question left, sure answers may yet change, and it says so."""
    listed = ", ".join(f"{count} {state}" for state, count in counts.items())
    return listed + "; it still has a question" * has_question


def _ask_all(pool: ParsedFile, answers: Path, values: flags.FlagValues) -> None:
    """Asks until the theory has no question or the user stops, and then says how things stand."""
    inputs, skipped = list(dict.fromkeys(row.input for row in pool.rows)), set[Value]()
    random.Random(0).shuffle(inputs)
    unlabelled, sample = spread_sample(row.input for row in pool.rows), inputs[:MAX_POOL]
    counted = f"{'a sample of ' * (len(sample) < len(inputs))}{len(sample)} inputs"
    theory, warnings = _theory(answers, unlabelled, values)
    print(*warnings, _INSTRUCTIONS, sep="\n")
    x = _question(theory, inputs, skipped)
    while x is not None:
        try:
            y = _answer(x, theory, pool)
        except EOFError:
            print("\nStopped. The same command goes on from here.")
            break
        if y is None:
            skipped.add(x)
            x = _question(theory, inputs, skipped)
            continue
        append_answers(answers, [(x, y)], pool.is_values)
        earlier = warnings
        theory, warnings = _theory(answers, unlabelled, values)
        x = _question(theory, inputs, skipped)
        standing = _listed(_standing(theory, sample, skipped), x is not None)
        progress = f"  saved label {len(theory.pairs)}; of {counted}: {standing}"
        print(progress, *(f"  {new}" for new in warnings if new not in earlier), sep="\n")

    counts = _standing(theory, inputs, skipped)
    print(theory.summary(), *warnings, sep="\n")
    if x is not None:
        print(f"Of {len(inputs)} inputs: {_listed(counts, True)}.")
    else:
        settled = f"{counts['labelled'] + counts['sure']} of {len(inputs)} inputs"
        print(f"{settled} have a label or a sure answer: {_listed(counts, False)}.")
    if warnings:
        print("If a label that it overrules is right, sure answers for like inputs may be wrong.")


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
    _ask_all(pool, answers, values)
    print(f"The labels are in {values.answers}.")
    return 0


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    return cli.run(__doc__, _define_flags, _command, arguments, ("inputs", "answers", "examples"))


if __name__ == "__main__":
    cli.start(main)
