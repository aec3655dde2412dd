"""Answers the rows of a file, from a saved learner or from a theory, and reports on the answers."""

import itertools
import logging
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from absl import flags

from experiments.augmenter_flags import check_assumptions, searching, theory_options
from experiments.guessing import NO_ANSWER, guess_all, takes
from experiments.io.reading.examples import distinct_examples
from experiments.io.reading.parsing import ParsedFile
from experiments.io.reading.rows import Row
from experiments.io.reading.values.json_form import json_value
from experiments.io.storage.paths import opened_folder
from experiments.runner.names import label
from experiments.runner.user_code import blamed
from experiments.text_or_tokens import AS_TEXT, could_be_text
from parametric_aug import Theory, infer
from parametric_aug.examples import Token, Tokens, tokens_in
from parametric_aug.theory import SURE, Guess
from parametric_aug.values.frozen import leaves

if TYPE_CHECKING:
    from experiments.fewshot.saved import SavedLearner

_NO_THEORY = "%s: no theory was found for the examples, so each output is null or a mere guess"
_WARNINGS_SHOWN, _RIVALS_SHOWN = 10, 3
_ROWS_TO_LABEL, _ROWS_TO_CHOOSE_FROM = 3, 2000


class Answers(NamedTuple):
    """A guess for each of some rows, and the theory behind them if there is one."""

    guesses: list[Guess]
    theory: Theory | None = None


def _warn_of_unknown(
    unknown: Mapping[int, Token], rows: Sequence[Row], file: str, why: str
) -> None:
    log = logging.getLogger(__name__)
    for index, token in itertools.islice(unknown.items(), _WARNINGS_SHOWN):
        place = f"{file}, line {rows[index].line}"
        log.warning("%s: unknown token %r, so its output is null; %s", place, token, why)
    if len(unknown) > _WARNINGS_SHOWN:
        log.warning("%d more inputs have an unknown token", len(unknown) - _WARNINGS_SHOWN)


def _first_unknown(inputs: Sequence[Tokens], known: Container[Token]) -> dict[int, Token]:
    """Returns the first unknown token of each input that has one, by the input's index."""
    unknown = ([token for token in x if token not in known] for x in inputs)
    return {index: tokens[0] for index, tokens in enumerate(unknown) if tokens}


def load(folder: str) -> "SavedLearner":
    """Returns the learner that is saved in `folder`, and says which it is."""
    from experiments.fewshot.saved import load_learner  # A theory of examples needs no JAX.

    with opened_folder(folder, "load") as path:
        saved = load_learner(path)
    print(f"loaded {label(saved.cell)}")
    if isinstance(saved.model, Theory) and not saved.model.supported:
        logging.getLogger(__name__).warning(_NO_THEORY, folder)
    return saved


def from_saved(saved: "SavedLearner", rows: Sequence[Row], file: str) -> Answers:
    """Answers the rows of `file` with a saved learner."""
    inputs = [row.input for row in rows]
    unknown = _first_unknown(list(map(saved.tokens_of, inputs)), set(saved.vocabulary.tokens))
    _warn_of_unknown(unknown, rows, file, "the learner was not trained with it")
    with blamed(f"the learner {saved.cell['learner']} failed"):
        guesses = iter(saved.predict_all(x for i, x in enumerate(inputs) if i not in unknown))
    return Answers([NO_ANSWER if i in unknown else next(guesses) for i in range(len(inputs))])


def _theory_of(source: ParsedFile, values: flags.FlagValues) -> Theory:
    """Infers the theory of a file's examples, and prints it."""
    given, file = distinct_examples(source), values.examples
    check_assumptions(values.assume, given.pairs, f"{file}: ", given.lines, values.trust_labels)
    with searching("searching") as progress:
        theory = infer(given.pairs, progress=progress, **theory_options(values))
    print(theory.summary())
    if theory.uses_input_model:
        print(f"inputs: {theory.input_model}")
    for rival in theory.rivals[:_RIVALS_SHOWN]:
        print(f"rival ({rival.weight:.1%}): {rival.description}")
    for heading, indices in [
        (f"Suspect labels in {file}, on lines", theory.suspects),
        ("Not explained, though they may well be right: lines", theory.unexplained),
    ]:
        if indices:
            print(heading, ", ".join(str(given.lines[index]) for index in indices))
    if not theory.supported:
        advice = f"; {AS_TEXT}" * could_be_text(source)
        logging.getLogger(__name__).warning(_NO_THEORY + advice, file)
    return theory


def from_examples(
    source: ParsedFile, values: flags.FlagValues, rows: Sequence[Row], file: str
) -> Answers:
    """Answers the rows of `file` from examples. An input that is an example gets its label."""
    theory, inputs = _theory_of(source, values), [row.input for row in rows]
    guesses = guess_all(theory, inputs) if source.is_values else theory.predict_all(inputs)
    labels = dict(theory.pairs)
    if source.is_text:  # A row with an empty input asks nothing.
        guesses = [
            guess if "".join(x).strip() else NO_ANSWER
            for x, guess in zip(inputs, guesses, strict=True)
        ]
    elif theory.supported and not source.is_values:
        # A theory can often place a new token, as when it only moves tokens or compares numbers.
        unknown = {
            index: token
            for index, token in _first_unknown(inputs, tokens_in(theory.pairs)).items()
            if guesses[index].output is None or theory.is_unlike_examples(inputs[index])
        }
        _warn_of_unknown(unknown, rows, file, f"no example in {values.examples} has it")
        guesses = [NO_ANSWER if index in unknown else guess for index, guess in enumerate(guesses)]
    known = (Guess(labels[x], 1.0) if x in labels else None for x in inputs)
    return Answers([own or guess for own, guess in zip(known, guesses, strict=True)], theory)


def _to_label(doubtful: Sequence[tuple[Row, Guess]], theory: Theory | None) -> list[Row]:
    """Returns a few rows whose labels would help most, no two of them doubted alike."""
    waiting = sorted(doubtful, key=lambda pair: pair[1].confidence)[:_ROWS_TO_CHOOSE_FROM]
    chosen: list[Row] = []
    while waiting and len(chosen) < _ROWS_TO_LABEL:
        x = theory and theory.ask(row.input for row, _ in waiting if takes(theory, row.input))
        row, guess = next((pair for pair in waiting if pair[0].input == x), waiting[0])
        chosen.append(row)
        waiting = [
            (other, its)
            for other, its in waiting
            if other is not row and round(its.confidence, 3) != round(guess.confidence, 3)
        ]
    return chosen


def report(rows: Sequence[Row], answers: Answers, left: Mapping[int, str]) -> list[str]:
    """Returns lines that count the answers, and name the rows to label next.

    Args:
        rows: the rows that were to be answered.
        answers: a guess for each.
        left: for the line of each guess that could not be written, the reason.
    """
    written = [pair for pair in zip(rows, answers.guesses, strict=True) if pair[0].line not in left]
    answered = [guess for _, guess in written if guess.output is not None]
    sure = sum(guess.confidence >= SURE for guess in answered)
    lines = [
        f"{sure} sure, {len(answered) - sure} to check (a confidence under {SURE}), "
        f"{len(rows) - len(answered)} with no answer"
    ]
    lines += (f"{count} not written, as {why}" for why, count in Counter(left.values()).items())
    doubtful = [
        (row, guess)
        for row, guess in written
        if (guess.output is None or not guess.confidence >= SURE)
        and any(map(str, leaves(row.input)))
    ]
    next_rows = _to_label(doubtful, answers.theory)
    return lines + [f"label line {row.line} next: {json_value(row.input)!r}" for row in next_rows]
