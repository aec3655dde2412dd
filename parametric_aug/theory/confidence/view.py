"""Lets the checks for text see a list of characters as the string that it spells."""

from collections.abc import Sequence
from typing import NamedTuple

from parametric_aug.domains.spelled_text import code_points, on_strings, spell_text
from parametric_aug.examples import Pair, Value
from parametric_aug.proposers.hypothesis import Hypothesis
from parametric_aug.proposers.program import Program
from parametric_aug.theory.label_kinds import spelled
from parametric_aug.values.recognition import Kinds
from parametric_aug.values.text import Text


class View(NamedTuple):
    """A hypothesis and its kinds as the checks see them, and whether lists became strings."""

    best: Hypothesis | None
    kinds: Kinds
    is_spelled: bool = False

    def of(self, value: Value) -> Value:
        """Returns an input or an output as the checks see it."""
        return spelled(value) if self.is_spelled else value


def view_of(best: Hypothesis | None, kinds: Kinds, right: Sequence[Pair], has_format: bool) -> View:
    """Returns strings for a program on characters that have a format, or that it joins itself.

    Any other program on tokens may run under `jit`, where `sample` could not make those checks.
    """
    if not isinstance(best, Program) or not spell_text(kinds, right):
        return View(best, kinds)
    if not has_format and best.term.primitive is not code_points:
        return View(best, kinds)
    strings = Kinds(Text(), Text())
    return View(Program(on_strings(best.term), strings), strings, is_spelled=True)
