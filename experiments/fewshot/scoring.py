"""Scores what a cell learned: its row, the details for figures, and every test prediction."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from experiments.fewshot.examples import CellExamples
from experiments.fewshot.networks import Network
from experiments.fewshot.spelled import SpelledExamples
from experiments.io.reading.values.json_form import json_value
from experiments.io.writing.predictions import VALUES_VERSION, as_json
from experiments.runner.interface import Row
from parametric_aug import Augmentation
from parametric_aug.examples import Pair, Tokens
from parametric_aug.theory import Guess, Theory

PREDICTIONS_VERSION = 1
_PREDICTIONS_SHOWN = 3

Outputs = Sequence[Tokens | None]


def label_precision(pairs: Sequence[Pair], split: CellExamples) -> float | None:
    """The share of `pairs` that the true function confirms, if there are both."""
    if split.function is None or not pairs:
        return None
    return sum(split.agrees(split.function(list(x)), y) for x, y in pairs) / len(pairs)


def decoding_limit(network: Network, test: Sequence[Pair]) -> int:
    """Returns a number of steps at which greedy decoding scores as it would without a limit.

    It is past the longest true output, so no right answer is cut off, and no answer that fails to
    stop is made right by the cut.
    """
    return max(network.output_width, *(len(y) for _, y in test)) + 1


def result_row(split: CellExamples, new: Augmentation, outputs: Outputs) -> Row:
    """Returns the cell's measures. An input with no answer counts as wrong."""
    right = defaultdict(list)
    for (x, y), predicted in zip(split.test, outputs, strict=True):
        right[split.size(x)].append(split.agrees(predicted, y))
    trained_on = {x for x, _ in [*split.train, *new.pairs]}
    return {
        "accuracy": sum(map(sum, right.values())) / len(split.test),
        "accuracy_by_length": {str(n): float(np.mean(right[n])) for n in sorted(right)},
        "label_precision": label_precision(new.pairs, split),
        "train_examples": len(split.train),
        "new_examples": len(new.examples),
        "test_examples": len(split.test),
        "test_overlap": sum(x in trained_on for x, _ in split.test) / len(split.test),
        "fell_back": new.fell_back,
        "report": new.report,
    }


def details(split: CellExamples, new: Augmentation, outputs: Outputs) -> dict[str, Any]:
    """Returns the augmenter's details, a few predictions and the lengths that were trained on."""
    shown = np.unique(np.linspace(0, len(outputs) - 1, _PREDICTIONS_SHOWN).astype(int))
    return {
        **new.details,
        "predictions": [
            [x, y, y if split.agrees(outputs[i], y) else outputs[i]]
            for i in shown
            for x, y in [split.test[i]]
        ],
        "given_lengths": sorted({split.size(x) for x, _ in split.train}),
        "augmented_lengths": sorted({split.size(x) for x, _ in new.pairs}),
    }


def confusion(
    split: CellExamples, vocab_size: int, answer: Callable[[list[Tokens]], Outputs]
) -> dict[str, Any]:
    """The paper's Figure 1: which two-item list each two-item list is mapped to."""
    lists: list[Tokens] = list(itertools.product(range(vocab_size), repeat=2))
    number: dict[Tokens | None, int] = {tokens: index for index, tokens in enumerate(lists)}
    return {
        "predicted": [number.get(output) for output in answer(lists)],
        "trained": [number[x] for x, _ in split.train if len(x) == 2],
    }


def _test_predictions(model: Network | Theory, split: CellExamples) -> Sequence[Guess]:
    inputs = [x for x, _ in split.test]
    if not isinstance(model, Network):
        return split.guesses(model, inputs)
    return model.guesses(inputs, decoding_limit(model, split.test))


def prediction_rows(model: Network | Theory, split: CellExamples) -> Iterator[dict[str, Any]]:
    """Yields a network's or a theory's answer to each test example, beside the true output."""
    for (x, y), guess in zip(split.test, _test_predictions(model, split), strict=True):
        is_right, version = split.agrees(guess.output, y), PREDICTIONS_VERSION
        if isinstance(split, SpelledExamples):
            spelling, version = split.spelling, VALUES_VERSION
            x, y = spelling.input(x), spelling.output(y)
            guess = spelling.guess(guess)
        yield as_json(x, guess) | {
            "true_output": json_value(y),
            "right": is_right,
            "format_version": version,
        }
