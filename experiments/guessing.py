"""A theory's answers for inputs that may be of a wider kind than its few examples showed."""

from collections.abc import Sequence

from parametric_aug.examples import Value
from parametric_aug.theory import Guess, Theory

NO_ANSWER = Guess(None, 0.0)


def takes(theory: Theory, x: Value) -> bool:
    """Whether an input is of the examples' kind. A dict may have keys that none of them has."""
    return theory.kinds.input.admitted(x) is not None


def guess_all(theory: Theory, inputs: Sequence[Value]) -> list[Guess]:
    """Returns `theory.predict_all`, with no answer for each input that the theory does not take."""
    taken = [takes(theory, x) for x in inputs]
    guesses = iter(theory.predict_all([x for x, ok in zip(inputs, taken, strict=True) if ok]))
    return [next(guesses) if ok else NO_ANSWER for ok in taken]
