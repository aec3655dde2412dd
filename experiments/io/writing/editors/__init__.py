"""Changes some cells of a user's table and nothing else. There is one editor for each format."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol, TypeAlias

Edits: TypeAlias = Mapping[tuple[int, int], str]
"""New cells by their line and column. A typed one is a `Cell`, and "" empties a cell."""


class Editor(Protocol):
    """What filling a table needs of its format."""

    def obstacle(self, line: int, column: int) -> str | None:
        """Returns what keeps a cell from being written, such as "a formula", or None."""

    def stored(self, answer: Any, column: int, labels: Sequence[str]) -> str:
        """Returns an answer as a cell like the `labels`, or else raises `ValueError`."""

    def saved(self, edits: Edits) -> bytes:
        """Returns the whole file, with the edits."""
