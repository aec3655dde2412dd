"""Answers new inputs, from a saved learner or straight from examples.

python -m experiments.predict --load=runs/sort --inputs=new.jsonl --out_dir=answers
python -m experiments.predict --examples=mine.csv --inputs=new.jsonl --out_dir=answers
"""

import itertools
import json
import logging
from collections.abc import Container, Mapping, Sequence
from pathlib import Path

from absl import flags

from experiments import augmenter_flags, cli
from experiments.augmenter_flags import THEORY_FLAGS, check_assumptions, searching, theory_options
from experiments.errors import UserError
from experiments.fewshot.networks import as_json
from experiments.fewshot.own_code import blamed
from experiments.fewshot.saved import load_learner
from experiments.io import flags as file_flags
from experiments.io.atomic import write_json_lines
from experiments.io.examples import read_examples, read_inputs
from experiments.io.paths import local_path, opened_folder
from experiments.runner.names import label
from parametric_aug import Theory, infer
from parametric_aug.examples import Token, Tokens, tokens_in
from parametric_aug.theory import Guess

FORMAT_VERSION = 1
_KEYS = ("input", "output", "confidence", "line", "format_version")
_NO_ANSWER = Guess(None, 0.0)
_NO_THEORY = "%s: no theory was found for the examples, so each output is null or a mere guess"
_WARNINGS_SHOWN = 10


def _define_flags(values: flags.FlagValues) -> None:
    for name, text in [
        ("load", "A folder in a few-shot sweep's models/, or a sweep of one cell."),
        ("examples", "Examples to infer a theory from, in place of --load."),
        ("inputs", 'Rows of {"input": [...]}, or any file of examples.'),
        ("out_dir", "Gets predictions.jsonl."),
    ]:
        flags.DEFINE_string(name, None, text, flag_values=values)
    augmenter_flags.define_theory_flags(values)
    file_flags.define_flags(values)


def _is_ours(path: Path) -> bool:
    with path.open("rb") as file:
        first = file.readline()
    try:
        row = json.loads(first)
        return tuple(row) == _KEYS and row["format_version"] <= FORMAT_VERSION
    except (ValueError, TypeError):
        return not first


def _check_target(target: Path, sources: Sequence[Path]) -> None:
    if not target.exists():
        return
    if any(source.exists() and target.samefile(source) for source in sources):
        raise UserError(f"{target} is an input and would be overwritten; use another --out_dir")
    if not _is_ours(target):
        raise UserError(f"{target} exists and this command did not write it; use another --out_dir")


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
    values: flags.FlagValues, inputs: Sequence[Tokens], places: Sequence[str]
) -> list[Guess]:
    given = read_examples(local_path(values.examples, "examples"), **file_flags.from_flags(values))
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
        logging.getLogger(__name__).warning(_NO_THEORY, values.examples)
        return guesses
    # A theory can often place a new token, as when it only moves tokens or compares numbers.
    unknown = {
        index: token
        for index, token in _first_unknown(inputs, tokens_in(given.pairs)).items()
        if guesses[index].output is None or theory.is_unlike_examples(inputs[index])
    }
    _warn_of_unknown(unknown, places, f"no example in {values.examples} has it")
    return [_NO_ANSWER if index in unknown else guess for index, guess in enumerate(guesses)]


def _command(values: flags.FlagValues) -> int:
    if bool(values.load) == bool(values.examples):
        raise UserError("give either --load=DIR or --examples=FILE")
    for name in ("inputs", "out_dir"):
        if not values[name].value:
            raise UserError(f"--{name} is needed")
    for name in THEORY_FLAGS:
        if values[name].value and values.load:
            raise UserError(f"--{name} goes with --examples, not with --load")
    files = [local_path(text, f) for f in ("inputs", "examples") if (text := values[f].value)]
    inputs, lines = read_inputs(files[0], **file_flags.from_flags(values))
    places = [f"{values.inputs}, line {line}" for line in lines]
    with opened_folder(values.out_dir, "out_dir") as folder:
        target = folder / "predictions.jsonl"
        _check_target(target, files)
        if values.load:
            predictions = _from_saved(values.load, inputs, places)
        else:
            predictions = _from_examples(values, inputs, places)
        rows = [
            as_json(x, p) | {"line": line, "format_version": FORMAT_VERSION}
            for x, p, line in zip(inputs, predictions, lines, strict=True)
        ]
        folder.mkdir(parents=True, exist_ok=True)
        write_json_lines(target, rows)
    answered = sum(p.output is not None for p in predictions)
    print(f"answered {answered} of {len(rows)} inputs in {values.out_dir}/{target.name}")
    return 0


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    return cli.run(__doc__, _define_flags, _command, arguments)


if __name__ == "__main__":
    cli.start(main)
