"""The cases of text and numbers that a program handles in a way that no example has tested."""

from collections.abc import Iterator, Sequence

from parametric_aug.examples import Pair, Value
from parametric_aug.proposers.program import Program
from parametric_aug.theory.confidence.as_text import AsText
from parametric_aug.theory.confidence.close_calls import CloseCalls
from parametric_aug.theory.confidence.conventions import OpenConventions
from parametric_aug.theory.confidence.letters import contested_letters
from parametric_aug.theory.label_kinds import LabelKind
from parametric_aug.values.types import STR


class UntestedCases:
    """Knows what a program's `right` examples leave open, such as a tie or a century."""

    def __init__(self, checked: AsText, right: Sequence[Pair]) -> None:
        self._checked, best, kinds = checked, checked.best, checked.kinds
        term = best.term if isinstance(best, Program) and not kinds.are_tokens else None
        right = [(checked.of(x), checked.of(y)) for x, y in right]
        inputs = [x for x, _ in right]
        self._letters = contested_letters(term, inputs) if term else []
        self._close_calls = CloseCalls(term, kinds.output, inputs) if term else None
        self._conventions = OpenConventions(term, right) if term else None
        self._labels = LabelKind([y for _, y in right]) if kinds.output.type == STR else None

    def needs_other_order(self, x: Value) -> bool:
        """Whether an input has an answer only with day and month exchanged."""
        return bool(self._conventions and self._conventions.needs_other_order(self._checked.of(x)))

    def reasons(self, x: Value, output: Value, has_mixed_orders: bool) -> Iterator[str]:
        """Yields a line for each untested case on which an answer hangs.

        Args:
            x: the input.
            output: the answer.
            has_mixed_orders: whether many unlabelled inputs need the other order of day and month.
        """
        x, output = self._checked.of(x), self._checked.of(output)
        if not all(letters.is_settled(x) for letters in self._letters):
            yield "no example shows what becomes of some of the input's letters"
        if self._close_calls and self._close_calls.include(x):
            yield "no example settles the tie, the threshold or the digits on which it hangs"
        if conventions := self._conventions:
            yield from conventions.reasons(x, output)
            if has_mixed_orders and conventions.fits_both_orders(x):
                yield "many rows have day and month the other way round, and so may this one"
        if self._labels and not self._labels.is_possible(output):
            yield "the answer is no real date or address, unlike the labels"
