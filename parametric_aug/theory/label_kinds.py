"""Tells a new label that is of another kind than all the given ones, such as month 13."""

from collections.abc import Sequence

from parametric_aug.examples import Value
from parametric_aug.inputs.strings import shape_of
from parametric_aug.inputs.text.fields import IPV4, calendar_of
from parametric_aug.inputs.text.form import MAX_TEMPLATES

_ENOUGH_FOR_A_SHAPE = 10


def spelled(value: Value) -> str:
    """Returns a string, or a list of characters, as one string."""
    return value if isinstance(value, str) else "".join(map(str, value))


class LabelKind:
    """What some labels, or other texts, all have in common: dates, addresses and a shape."""

    def __init__(self, labels: Sequence[Value]) -> None:
        texts = sorted(set(map(spelled, labels)))
        self._calendar = calendar_of(texts[:: 1 + len(texts) // MAX_TEMPLATES])
        self._dates = min(map(self._calendar.count, texts), default=0)
        self._addresses = min((len(IPV4.findall(text)) for text in texts), default=0)
        shapes = set(map(shape_of, texts))
        self._shape = (
            shapes.pop() if len(shapes) == 1 and len(texts) >= _ENOUGH_FOR_A_SHAPE else None
        )

    def is_possible(self, label: Value) -> bool:
        """Whether a label has as many real dates and addresses as each of the given ones."""
        text = spelled(label)
        has_dates = not self._dates or self._calendar.count(text) >= self._dates
        return has_dates and (not self._addresses or len(IPV4.findall(text)) >= self._addresses)

    def is_usual(self, label: Value) -> bool:
        """Whether it is possible, and has the given ones' shape if they all have one."""
        return self._shape in (None, shape_of(spelled(label))) and self.is_possible(label)
