"""From labelled rows and unlabelled ones to a theory, and an answer for each unlabelled row."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from parametric_aug.examples import Pair, Value
from parametric_aug.filling.pool import spread_sample
from parametric_aug.theory import SURE, Answer, Guess, Theory, infer
from parametric_aug.values.frozen import frozen, leaves

EMPTY_INPUT = Answer(None, 0.0, "the input is empty")
_OTHER_KIND = Answer(None, 0.0, "the input is of another kind than the examples")


class Filled(NamedTuple):
    """The theory of the labelled rows, and an answer for each of the others."""

    theory: Theory
    answers: list[Answer]


def _taken(theory: Theory, x: Any) -> Value | None:
    """Returns an input in the theory's own form, or `None` if it is of another kind."""
    try:
        return theory.kinds.input.take(x)
    except (TypeError, ValueError):
        return None


def takes(theory: Theory, x: Any) -> bool:
    """Whether an input is of the examples' kind. A few examples may show too narrow a kind."""
    return _taken(theory, x) is not None


def is_blank(x: Any) -> bool:
    """Whether an input is text with nothing in it but spaces, in all of its columns."""
    cells = list(leaves(x))
    return bool(cells) and all(isinstance(cell, str) and not cell.strip() for cell in cells)


def _identity(value: Value) -> Hashable:
    """Returns a key for a frozen value. To `==`, noon in London is one o'clock in Paris."""
    times = (leaf for leaf in leaves(value) if isinstance(leaf, datetime.datetime))
    return value, tuple(time.utcoffset() for time in times)


def answer_all(theory: Theory, inputs: Sequence[Any]) -> list[Answer]:
    """Returns `theory.answer`, with no output for each input that the theory does not take."""
    taken = [_taken(theory, x) for x in inputs]
    keys = list(map(_identity, taken))
    distinct = {key: x for key, x in zip(keys, taken, strict=True) if x is not None}
    answers = dict(zip(distinct, theory.answer(distinct.values()), strict=True))
    return [answers.get(key, _OTHER_KIND) for key in keys]


def guess_all(theory: Theory, inputs: Sequence[Any]) -> list[Guess]:
    """Returns `answer_all` without the reasons."""
    return [Guess(answer.output, answer.confidence) for answer in answer_all(theory, inputs)]


def _commonest_label(theory: Theory, labels: Sequence[Value]) -> Answer:
    """Answers an input from its own labels. The confidence is the share of them that agree."""
    [(label, _)] = Counter(labels).most_common(1)
    share = sum(theory.kinds.output.same(other, label) for other in labels) / len(labels)
    reason = None if share >= SURE else "other rows give this input different labels"
    return Answer(theory.kinds.output.give(label), share, reason)


def fill_rows(pairs: Sequence[Pair], inputs: Sequence[Any], **options: Any) -> Filled:
    """Infers a theory with `inputs` as its pool, and answers them.

    An input that has a label gets that label, whatever the theory says. One that is blank text
    gets no output.

    Args:
        pairs: the labelled rows, of plain Python values. Copies of a row are one example, so the
            indices in `theory.suspects` count distinct rows.
        inputs: the inputs of the rows to answer.
        **options: for `infer`.

    >>> pairs = [("a-b", "b"), ("c-de", "de"), ("f-g", "g"), ("hi-j", "j")]
    >>> [answer.output for answer in fill_rows(pairs, ["x-y", "a-b", " ", 7]).answers]
    ['y', 'b', None, None]
    """
    examples = {_identity(frozen(pair)): pair for pair in pairs}
    pool = spread_sample(x for x in inputs if not is_blank(x))
    theory = infer(examples.values(), unlabelled=pool, **options)

    labels = defaultdict(list)
    for x, y in pairs:
        labels[_identity(theory.kinds.input.take(x))].append(theory.kinds.output.take(y))
    known = {key: _commonest_label(theory, outputs) for key, outputs in labels.items()}
    answers = [
        known.get(_identity(_taken(theory, x)), EMPTY_INPUT if is_blank(x) else answer)
        for x, answer in zip(inputs, answer_all(theory, inputs), strict=True)
    ]
    return Filled(theory, answers)
