"""What the rows of `experiments.predict` and a sweep's test predictions share."""

import math
from typing import Any

from parametric_aug.examples import Tokens
from parametric_aug.theory import Guess


def as_json(x: Tokens, guess: Guess) -> dict[str, Any]:
    """Returns the first keys of a row of predictions. An unknown confidence is null."""
    confidence = None if math.isnan(guess.confidence) else guess.confidence
    return {"input": x, "output": guess.output, "confidence": confidence}
