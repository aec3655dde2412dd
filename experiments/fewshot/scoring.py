"""Scores what a cell learned: its row, the details for figures, and every test prediction."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from experiments.fewshot.examples import CellExamples
from experiments.fewshot.networks import Network
from experiments.io.writing.predictions import as_json
from experiments.runner.interface import Row
from parametric_aug import Augmentation
from parametric_aug.examples import Pair, Tokens
from parametric_aug.theory import Guess, Theory

PREDICTIONS_VERSION = 1
_PREDICTIONS_SHOWN = 3

Outputs = Sequence[Tokens | None]


def label_precision(pairs: Sequence[Pair], function: Callable | None) -> float | None:
    """The share of `pairs` that the function confirms, if there are both."""
    if function is None or not pairs:
        return None
    return sum(tuple(function(list(x))) == y for x, y in pairs) / len(pairs)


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
        right[len(x)].append(predicted == y)
    trained_on = {x for x, _ in [*split.train, *new.pairs]}
    return {
        "accuracy": sum(map(sum, right.values())) / len(split.test),
        "accuracy_by_length": {str(n): float(np.mean(right[n])) for n in sorted(right)},
        "label_precision": label_precision(new.pairs, split.function),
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
        "predictions": [[*split.test[i], outputs[i]] for i in shown],
        "given_lengths": sorted({len(x) for x, _ in split.train}),
        "augmented_lengths": sorted({len(x) for x, _ in new.pairs}),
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


def _test_predictions(model: Network | Theory, test: Sequence[Pair]) -> Sequence[Guess]:
    inputs = [x for x, _ in test]
    if not isinstance(model, Network):
        return model.predict_all(inputs)
    limit = decoding_limit(model, test)
    outputs = [y if len(y) < limit else None for y in model.decode(inputs, limit)]
    return model.with_confidence(inputs, outputs)


def prediction_rows(model: Network | Theory, test: Sequence[Pair]) -> Iterator[dict[str, Any]]:
    """Yields a network's or a theory's answer to each test example, beside the true output."""
    for (x, y), predicted in zip(test, _test_predictions(model, test), strict=True):
        yield as_json(x, predicted) | {
            "true_output": y,
            "right": predicted.output == y,
            "format_version": PREDICTIONS_VERSION,
        }
