"""Parses examples with weights that have not seen them, to learn from the errors."""

import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import scipy  # It loads each subpackage on first use, which other data then never waits for.

from parametric_aug.examples import Tokens
from parametric_aug.proposers.phrases.counts import Counts
from parametric_aug.proposers.phrases.induction.patterns import Pattern
from parametric_aug.proposers.phrases.ranking import SHARE, Feature, features_of
from parametric_aug.proposers.phrases.reader import Reader
from parametric_aug.proposers.phrases.rules import Phrase, filled

_FOLDS, _MOST_HELD_OUT = 8, 600

_NEGLIGIBLE = 0.05
"""With a smaller share of errors, there is too little for a ranking to learn."""

_RIDGE = 2.0

_LEAST_USES = 2
"""A feature gets a weight if it tells a right output from a wrong one in so many examples."""


def _fitted(choices: Sequence[Sequence[Mapping[Feature, float]]]) -> dict[Feature, float]:
    """Returns the weights under which the first reading of each choice is likeliest."""
    rows, uses = [], Counter[Feature]()
    for right, *wrong in choices:
        rows.append([{f: one.get(f, 0) - right.get(f, 0) for f in (*one, *right)} for one in wrong])
        uses.update(dict.fromkeys((f for one in rows[-1] for f, n in one.items() if n), 1))
    columns = {f: at for at, f in enumerate(f for f, n in uses.items() if n >= _LEAST_USES)}
    if SHARE not in columns:
        return {}
    cells = [
        (count, row, columns[feature])
        for row, features in enumerate(itertools.chain(*rows))
        for feature, count in features.items()
        if count and feature in columns
    ]
    values, *indices = zip(*cells, strict=True)
    owners = np.repeat(np.arange(len(rows)), list(map(len, rows)))
    matrix = scipy.sparse.csr_array((values, indices), (len(owners), len(columns)))
    start = np.array([float(feature == SHARE) for feature in columns])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(np.minimum(matrix @ weights, 100))
        totals, shift = 1 + np.bincount(owners, odds, len(rows)), weights - start
        gradient = matrix.T @ (odds / totals[owners]) + _RIDGE * shift
        return np.log(totals).sum() + _RIDGE * shift @ shift / 2, gradient

    fitted = scipy.optimize.minimize(loss, start, jac=True, method="L-BFGS-B").x.round(3)
    return {feature: w for feature, w in zip(columns, fitted.tolist(), strict=True) if w}


def validated(reader: Reader, examples: Sequence[tuple[Pattern, Phrase]]) -> Reader:
    """Returns the reader with its share of errors on new patterns, and a ranking."""
    sample, errors, choices = examples[:: 1 + len(examples) // _MOST_HELD_OUT], 0, []
    for fold in filter(None, (sample[at::_FOLDS] for at in range(_FOLDS))):
        held = Counts.of([(tree, pattern.inputs) for pattern, tree in fold])
        rest = replace(reader, counts=reader.counts.without(held))
        for pattern, _ in fold:
            x: Tokens = pattern.inputs[0]
            readings, y = rest.readings(x), filled(pattern.template, reader.tokens(x))
            errors += not readings or readings[0].output != y
            readings.sort(key=lambda reading, y=y: reading.output != y)  # type: ignore[misc]
            if len(readings) > 1 and readings[0].output == y:
                choices.append([features_of(x, reading, rest.weights) for reading in readings])
    error = errors / len(sample)
    return replace(reader, error=error, ranking=_fitted(choices) if error > _NEGLIGIBLE else {})
