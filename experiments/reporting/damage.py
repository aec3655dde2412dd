"""Names the cell file that a table or a figure cannot be made from, as after an edit by hand."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from experiments.errors import UserError
from experiments.io.storage.versioned import damaged
from experiments.runner.folder import Record
from experiments.runner.names import cell_name

_DEPTH = 5


def _file(record: Record) -> str:
    return f"cells/{cell_name(record['cell'])}.json"


def _types(value: Any, route: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], type]]:
    """Yields the type at each place in a JSON value. All the items of an array share a place."""
    if value is not None and len(route) <= _DEPTH:
        yield route, float if type(value) is int else type(value)
        if isinstance(value, dict):
            yield from (found for k, v in value.items() for found in _types(v, (*route, k)))
        elif isinstance(value, list):
            yield from (found for item in value for found in _types(item, (*route, "[]")))


@contextmanager
def blaming_records(records: Sequence[Record], measures: Sequence[str]) -> Iterator[None]:
    """Checks that the measures are numbers, and turns an error of type in the block into one line.

    The line names the file that has the rarest type in a place where the files disagree.
    """
    for record in records:
        for name in measures:
            if any(type(row.get(name)) not in (int, float, type(None)) for row in record["rows"]):
                raise damaged(_file(record), f"its {name} is no number")
    try:
        yield
    except UserError:
        raise
    except (TypeError, ValueError, LookupError, AttributeError) as error:
        found = [(entry, record) for record in records for entry in set(_types(record))]
        counts = Counter(entry for entry, _ in found)
        kinds = Counter(route for route, _ in counts)
        if odd := [(entry, record) for entry, record in found if kinds[entry[0]] > 1]:
            (route, _), record = min(odd, key=lambda each: (counts[each[0]], each[0][0]))
            why = f"its {'.'.join(route)} has another type than in other cells"
            raise damaged(_file(record), why) from error
        raise UserError(
            f"cannot show these results ({type(error).__name__}: {error}); if a file in cells/ "
            "was edited, move it away and run the sweep again"
        ) from error
