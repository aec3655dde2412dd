"""Scores a network and an augmenter on arrays, and keeps a few examples to draw."""

from collections.abc import Callable, Sequence
from typing import Any

import jax
import numpy as np

from parametric_aug import Symmetries
from parametric_aug.symmetries.changes import Change, combined_on_host
from parametric_aug.symmetries.examples import Example, Space, output_mask, without_padding
from parametric_aug.symmetries.learner import Network
from parametric_aug.symmetries.questions import Question, agrees

SCALAR_TOLERANCE = 0.1
"""A predicted scalar is right within this share of the test outputs' standard deviation."""

_CHECKED_LABELS, _SAMPLES = 500, 3


def _sample(example: Example, space: Space) -> dict[str, Any]:
    """Returns an example as JSON, in which a missing edge is 0 and never infinity."""
    x, y = without_padding(example, space)
    return {"x": np.nan_to_num(x, posinf=0, neginf=0).tolist(), "y": y.tolist()}


def scores(network: Network, test: Example) -> tuple[dict[str, float], list[dict[str, Any]]]:
    """Returns the shares of examples and of labels that are right, and the first predictions."""
    space, predicted = network.space, np.asarray(network.predict(test.x, test.mask))
    right = predicted == test.y
    if space.outputs == "scalar":
        right = abs(predicted - test.y) <= SCALAR_TOLERANCE * test.y.std()
    real = np.broadcast_to(output_mask(test.mask, space.outputs), right.shape)
    measures = {
        "accuracy": float((right | ~real).reshape(len(right), -1).all(axis=1).mean()),
        "item_accuracy": float(right[real].mean()),
    }
    samples = [
        _sample(test.take(row), space)
        | {"predicted": _sample(test._replace(y=predicted).take(row), space)["y"]}
        for row in range(min(_SAMPLES, len(right)))
    ]
    return measures, samples


def overlap(train: Example, test: Example, space: Space) -> float:
    """Returns the share of the test inputs that are also training inputs."""

    def inputs(batch: Example) -> list[tuple]:
        arrays = (without_padding(batch.take(row), space)[0] for row in range(len(batch.x)))
        return [(x.shape, x.tobytes()) for x in arrays]

    seen = set(inputs(train))
    return float(np.mean([x in seen for x in inputs(test)]))


def label_precision(
    key: jax.Array, train: Example, space: Space, changes: Sequence[Change], function: Callable
) -> float:
    """Returns the share of new examples that are wholly right. One that has no output is wrong."""
    copies = train.take(np.arange(_CHECKED_LABELS) % len(train.x))
    new = combined_on_host(key, copies, space, changes)

    def is_right(row: int) -> bool:
        made = Question(*without_padding(new.take(row), space))
        try:
            return agrees(function(made.input.copy()), made, space)
        except Exception:
            return False

    return float(np.mean(list(map(is_right, range(_CHECKED_LABELS)))))


def changed_samples(key: jax.Array, train: Example, found: Symmetries) -> list[dict[str, Any]]:
    """Returns the first example, and then what each candidate makes of it, with its verdict."""
    first, changes = train.take([0]), list(found.changes.values())
    samples = [_sample(first.take(0), found.space) | {"title": "an example"}]
    for name, chances in zip(found.changes, np.eye(len(changes), dtype=np.float32), strict=True):
        changed = combined_on_host(key, first, found.space, changes, chances).take(0)
        title = f"{name}\n{found.evidence[name].verdict}"
        samples.append(_sample(changed, found.space) | {"title": title})
    return samples
