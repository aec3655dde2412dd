"""Answers the rows of a file, from a saved learner or from a theory, and reports on the answers."""

import itertools
import logging
import math
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from absl import flags

from experiments.augmenter_flags import check_assumptions, searching, theory_options
from experiments.io.reading.examples import distinct_examples
from experiments.io.reading.parsing import ParsedFile
from experiments.io.reading.rows import Row
from experiments.io.reading.values.json_form import json_value
from experiments.io.storage.paths import opened_folder
from experiments.runner.names import label
from experiments.runner.user_code import blamed
from experiments.text_or_tokens import AS_TEXT, could_be_text
from parametric_aug.examples import Token, Tokens, tokens_in
from parametric_aug.filling.pool import spread_sample
from parametric_aug.filling.reasons import Tally, one_line
from parametric_aug.filling.rows import answer_all, fill_rows, is_blank, takes
from parametric_aug.theory import SURE, Answer, Guess, Theory

if TYPE_CHECKING:
    from experiments.fewshot.saved import SavedLearner

_NO_THEORY = "%s: no theory was found for the examples, so each output is null or a mere guess"
_WARNINGS_SHOWN, _RIVALS_SHOWN = 10, 3
_ROWS_TO_LABEL = 3


class Answers(NamedTuple):
    """An answer for each of some rows, and the theory behind them if there is one."""

    each: list[Answer]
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


def _unanswered(token: Token) -> Answer:
    return Answer(None, 0.0, f"the token {token!r} is unknown")


def _with_reason(guess: Guess) -> Answer:
    """Returns a network's guess as an answer. A network cannot say what it doubts."""
    if guess.output is None:
        return Answer(*guess, "the learner gives no output")
    if math.isnan(guess.confidence):
        return Answer(*guess, "the learner gives no confidence")
    return Answer(*guess, None if guess.confidence >= SURE else "the learner is not confident")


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
    unknown = _first_unknown(list(map(saved.tokens_of, inputs)), set(saved.known))
    _warn_of_unknown(unknown, rows, file, "the learner was not trained with it")
    known, theory = [x for index, x in enumerate(inputs) if index not in unknown], None
    with blamed(f"the learner {saved.cell['learner']} failed"):
        if isinstance(saved.model, Theory):
            theory = saved.model.with_pool(spread_sample(known))
            answers = iter(answer_all(theory, known))
        else:
            answers = map(_with_reason, saved.predict_all(known))
    each = [_unanswered(unknown[i]) if i in unknown else next(answers) for i in range(len(rows))]
    return Answers(each, theory)


def _print_theory(theory: Theory, source: ParsedFile, lines: Sequence[int], file: str) -> None:
    """Prints the theory of a file, whose examples are on `lines`."""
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
            print(heading, ", ".join(str(lines[index]) for index in indices))
    if not theory.supported:
        advice = f"; {AS_TEXT}" * could_be_text(source)
        logging.getLogger(__name__).warning(_NO_THEORY + advice, file)


def from_examples(
    source: ParsedFile, values: flags.FlagValues, rows: Sequence[Row], file: str
) -> Answers:
    """Answers the rows of `file` from examples. An input that is an example gets its label."""
    given, inputs = distinct_examples(source), [row.input for row in rows]
    place = f"{values.examples}: "
    check_assumptions(values.assume, given.pairs, place, given.lines, values.trust_labels)
    with searching("searching") as progress:
        theory, each = fill_rows(given.pairs, inputs, progress=progress, **theory_options(values))
    _print_theory(theory, source, given.lines, values.examples)
    if theory.supported and not source.is_text and not source.is_values:
        # A theory can often place a new token, as when it only moves tokens or compares numbers.
        unknown = {
            index: token
            for index, token in _first_unknown(inputs, tokens_in(theory.pairs)).items()
            if each[index].output is None or theory.is_unlike_examples(inputs[index])
        }
        _warn_of_unknown(unknown, rows, file, f"no example in {values.examples} has it")
        for index, token in unknown.items():
            each[index] = _unanswered(token)
    return Answers(each, theory)


def _to_label(
    answered: Sequence[tuple[Row, Answer]], theory: Theory | None
) -> list[tuple[Row, Answer]]:
    """Returns a few rows whose labels would help most, no two of them for the same reason."""
    # A row with a label of its own has a confidence of 1.
    waiting = [(row, a) for row, a in answered if a.confidence != 1 and not is_blank(row.input)]
    chosen: list[tuple[Row, Answer]] = []
    while len(chosen) < _ROWS_TO_LABEL:
        # The theory counts the rows that a label would help, so it is shown sure rows too.
        sample = spread_sample(waiting)
        x = theory and theory.ask(row.input for row, _ in sample if takes(theory, row.input))
        unsure = (pair for pair in waiting if not pair[1].sure)
        least_sure = min(unsure, key=lambda pair: pair[1].confidence, default=None)
        if not (best := next((pair for pair in waiting if pair[0].input == x), least_sure)):
            break
        chosen.append(best)
        waiting = [pair for pair in waiting if pair[1].reason != best[1].reason]
    return chosen


def report(rows: Sequence[Row], answers: Answers, left: Mapping[int, str]) -> list[str]:
    """Returns lines that count the answers, say why some are unsure, and name rows to label next.

    Args:
        rows: the rows that were to be answered.
        answers: an answer for each.
        left: for the line of each answer that could not be written, the reason.
    """
    written = [pair for pair in zip(rows, answers.each, strict=True) if pair[0].line not in left]
    answered = [answer for _, answer in written if answer.output is not None]
    sure = sum(answer.sure for answer in answered)
    lines = [
        f"{sure} sure, {len(answered) - sure} to check (a confidence under {SURE}), "
        f"{len(rows) - len(answered)} with no answer"
    ]
    lines += (f"{count} not written, as {why}" for why, count in Counter(left.values()).items())
    doubts = Tally(answer.reason for _, answer in written if answer.reason)
    lines += (f"{count} not sure, as {why}" for why, count in doubts.commonest().items())
    for row, answer in _to_label(written, answers.theory):
        why = one_line(answer.reason or "no row like it has a label")
        lines.append(f"label line {row.line} next: {json_value(row.input)!r} ({why})")
    return lines
