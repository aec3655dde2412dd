"""`InputModel`: the format of some inputs, which draws more of them and knows a stranger."""

import itertools
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from parametric_aug.examples import Tokens, Value
from parametric_aug.inputs.text.relations import FunctionFinder

if TYPE_CHECKING:
    from parametric_aug.inputs.lists import ListModel

_RETRIES = 500
"""Drawing ends after so many failures in a row."""


@dataclass
class Fitting:
    """What the models of all the parts of an input share while they are fitted.

    Attributes:
        lists: gives the model of some flat lists over an alphabet. That takes a search, so a saved
            theory stores what it found.
        alphabet: the tokens or the characters that new inputs may hold. Other values have none.
        trees: the model of each kind of dataclass, which its own fields may need again.
    """

    lists: "Callable[[Sequence[Tokens], Tokens], ListModel]"
    alphabet: Tokens = ()
    trees: dict[Any, Any] = field(default_factory=dict)


class InputModel:
    """A distribution of inputs. The kind of the inputs fits one, from the models of its parts.

    Attributes:
        given: the inputs that it was fitted to.
        uniform: whether inputs are lists of tokens with no format, so that JAX can draw them.
        is_complete: whether the examples seem to show every template that inputs can have.
    """

    uniform = is_complete = False

    def __init__(self, given: Sequence[Value]) -> None:
        self.given = given

    def one(self, rng: random.Random, length: int | None) -> Value | None:
        """Returns a random input, or `None` if this draw broke a constraint."""
        return None

    def draw(self, rng: random.Random, length: int | None = None) -> Iterator[Value]:
        """Yields random inputs, which may repeat, of one length or of the examples' lengths.

        It never ends, unless the format allows next to no input of the length.
        """
        failures = 0
        while failures < _RETRIES:
            failures += 1
            if (x := self.one(rng, length)) is not None:
                failures = 0
                yield x

    def has_length(self, length: int) -> bool:
        """Returns whether an input of the format can be this long."""
        return next(self.draw(random.Random(0), length), None) is not None

    def is_familiar(self, x: Value) -> bool:
        """Returns whether `x` is like the examples, though its fields may hold new values."""
        return True

    def vouched_for(self, explained: Sequence[Value]) -> "InputModel":
        """Returns the model that says what is familiar, given the inputs that a theory explains."""
        return self

    def stranger(self, rng: random.Random, x: Value) -> Value:
        """Returns an input with one small change, which may take it out of the format."""
        return x

    def probes(self, count: int) -> list[Value]:
        """Returns the same well-formed inputs every time, on which hypotheses are compared."""
        return list(dict.fromkeys(itertools.islice(self.draw(random.Random(0)), count // 2)))

    def strangers(self, count: int) -> list[Value]:
        """Returns the same odd inputs every time, as users ask about more than the format."""
        rng = random.Random(0)
        drawn = itertools.islice(self.draw(rng), count // 3)
        return list(dict.fromkeys(self.stranger(rng, x) for x in drawn))

    def for_new_rows(self, find: FunctionFinder, outputs: Sequence[str]) -> "InputModel":
        """Returns the model for a training set, whose draws keep relations and copy no one's name.

        Args:
            find: looks for a field that is a function of the others.
            outputs: the text in each example's output.
        """
        return self

    def names_someone(self, text: str) -> bool:
        """Whether some text holds a value of the examples that `for_new_rows` would not copy."""
        return False

    def describe(self) -> str:
        """Returns the format in one line. docs/inputs.md explains the notation."""
        return "any value"

    def __str__(self) -> str:
        return self.describe()
