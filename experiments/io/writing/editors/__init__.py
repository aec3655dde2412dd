"""Changes some cells of a user's table and nothing else. There is one editor for each format."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, Protocol, TypeAlias

Edits: TypeAlias = Mapping[tuple[int, int], str]
"""New cells by their line and column. A typed one is a `Cell`, and "" empties a cell."""


def by_line(edits: Edits) -> defaultdict[int, dict[int, str]]:
    """Returns each line's new cells, by their columns."""
    lines = defaultdict[int, dict[int, str]](dict)
    for (line, column), cell in edits.items():
        lines[line][column] = cell
    return lines


def width_of(edits: Edits) -> int:
    """Returns how many columns a table needs to hold the edits."""
    return max((column + 1 for _, column in edits), default=0)


class Editor(Protocol):
    """What filling a table needs of its format."""

    def obstacle(self, line: int, column: int) -> str | None:
        """Returns what keeps a cell from being written, such as "a formula", or None."""

    def stored(self, answer: Any, column: int, labels: Sequence[str]) -> str:
        """Returns an answer as a cell like the `labels`, or else raises `ValueError`."""

    def saved(self, edits: Edits) -> bytes:
        """Returns the whole file, with the edits."""
