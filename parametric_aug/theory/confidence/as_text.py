"""Lets the checks for text see a list of characters as the string that it spells."""

from collections.abc import Sequence
from typing import NamedTuple

from parametric_aug.domains.spelled_text import are_character_lists, is_wrapped, term_for_strings
from parametric_aug.examples import Pair, Value
from parametric_aug.proposers.hypothesis import Hypothesis
from parametric_aug.proposers.program import Program
from parametric_aug.theory.label_kinds import spelled
from parametric_aug.values.recognition import Kinds
from parametric_aug.values.text import Text


class AsText(NamedTuple):
    """A hypothesis and its kinds as the checks see them.

    Attributes:
        joins: whether lists of characters become strings. If not, nothing is changed.
    """

    best: Hypothesis | None
    kinds: Kinds
    joins: bool = False

    def of(self, value: Value) -> Value:
        """Returns an input or an output as the checks see it."""
        return spelled(value) if self.joins else value


def as_text(
    best: Hypothesis | None, kinds: Kinds, right: Sequence[Pair], has_format: bool
) -> AsText:
    """Returns a program on lists of characters as one on strings, and anything else unchanged.

    That holds for a program on text, such as `list(''.join(x).upper())`, and for any program whose
    inputs have a format, such as `x[:4]` on dates. The others may run in `sample` under `jit`,
    where no check for text can be made.
    """
    if not isinstance(best, Program) or not are_character_lists(kinds, right):
        return AsText(best, kinds)
    if not has_format and not is_wrapped(best.term):
        return AsText(best, kinds)
    strings = Kinds(Text(), Text())
    return AsText(Program(term_for_strings(best.term), strings), strings, joins=True)
