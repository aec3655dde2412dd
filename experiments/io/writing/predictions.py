"""What the rows of `experiments.predict` and a sweep's test predictions share."""

import math
from typing import Any

from experiments.io.reading.values.json_form import json_value
from parametric_aug.examples import Value
from parametric_aug.theory import Answer, Guess

VALUES_VERSION = 3
"""Rows of typed values, in their JSON form."""


def as_json(x: Value, guess: Guess | Answer) -> dict[str, Any]:
    """Returns the first keys of a row of predictions. An unknown confidence is null."""
    confidence = None if math.isnan(guess.confidence) else guess.confidence
    return {"input": json_value(x), "output": json_value(guess.output), "confidence": confidence}
