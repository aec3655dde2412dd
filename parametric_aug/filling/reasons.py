"""Counts why answers are unsure. A reason may quote its row, so there may be one for each row."""

from collections import Counter
from collections.abc import Iterable

OTHER_REASONS = "there is another reason"

_SHOWN, _LONGEST = 5, 120
_MOST_HELD = 1000


def one_line(reason: str) -> str:
    """Returns a reason that is short and has no line break, whatever text it quotes."""
    line = "".join(c if c.isprintable() else repr(c)[1:-1] for c in reason)
    return line if len(line) <= _LONGEST else line[: _LONGEST - 3] + "..."


class Tally:
    """Counts reasons in bounded memory.

    The total is exact. Among more than a thousand different reasons the rare ones are forgotten,
    so part of one reason's count may then stand under `OTHER_REASONS`.

    >>> Tally(["too long", "too new", "too new"]).commonest()
    {'too new': 2, 'too long': 1}
    """

    def __init__(self, reasons: Iterable[str] = ()) -> None:
        self.total, self._counts = 0, Counter[str]()
        for reason in reasons:
            self.add(reason)

    def add(self, reason: str) -> None:
        """Counts one more row."""
        self.total += 1
        self._counts[reason] += 1
        if len(self._counts) > _MOST_HELD:
            self._counts = Counter(dict(self._counts.most_common(_MOST_HELD // 2)))

    def commonest(self) -> dict[str, int]:
        """Returns the counts of a few reasons, and then that of all the others together."""
        counts = Counter[str]()
        for reason, count in self._counts.most_common(_SHOWN):
            counts[one_line(reason)] += count
        if others := self.total - counts.total():
            counts[OTHER_REASONS] = others
        return dict(counts)
