"""JSON values that know their line, so that errors and new examples can name it."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from experiments.io.reading.lists import LONG_INTEGER
from experiments.io.reading.rows import LineError

_DECODER = json.JSONDecoder()
_BETWEEN_VALUES = re.compile(r"[\s,:]*")


class Node(NamedTuple):
    """A JSON value, which starts on `line`, at `offset` in `text`."""

    value: Any
    line: int
    text: str
    offset: int

    def children(self) -> Iterator[tuple[Any, "Node"]]:
        """Yields an object's keys or an array's indices, each with its node."""
        parts = self._parts()
        if isinstance(self.value, dict):
            return ((key.value, next(parts)) for key in parts)
        return enumerate(parts)

    def child(self, key: str) -> "Node":
        """Returns an object's node under `key`."""
        return dict(self.children())[key]

    def _parts(self) -> Iterator["Node"]:
        """Yields the values inside the brackets, keys too. The text is known to be valid JSON."""
        line, counted, end = self.line, self.offset, self.offset + 1
        while self.text[start := _next_value(self.text, end)] not in "]}":
            value, end = _DECODER.raw_decode(self.text, start)
            line, counted = line + self.text.count("\n", counted, start), start
            yield Node(value, line, self.text, start)


def _next_value(text: str, offset: int) -> int:
    gap = _BETWEEN_VALUES.match(text, offset)
    return gap.end() if gap else offset


def parse(text: str, problem: str, line: int = 1) -> Node:
    """Parses JSON that starts on `line`, or raises a `LineError` that starts with `problem`."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        too_large = "it is nested too deeply" if isinstance(error, RecursionError) else LONG_INTEGER
        reason = getattr(error, "msg", too_large)
        raise LineError(line + getattr(error, "lineno", 1) - 1, f"{problem} ({reason})") from error
    start = _next_value(text, 0)
    return Node(value, line + text.count("\n", 0, start), text, start)
