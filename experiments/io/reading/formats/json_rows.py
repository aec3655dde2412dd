"""One example in JSON: an object with named fields, which may be nested, or an array."""

import functools
import operator
from collections.abc import Iterator
from typing import Any

from experiments.io.reading.formats.fields import find_fields, naming_advice, numbered_fields
from experiments.io.reading.rows import VALUES_MODE, LineError, Options, Row

Route = tuple[Any, ...]
"""The keys or indices that lead from a row to one of its fields."""

_EXPECTED = 'expected an example such as {"input": [1, 2], "output": [2, 1]}'
_MAX_DEPTH = 8


def _leaves(row: dict[str, Any], above: Route = ()) -> Iterator[Route]:
    for key, value in row.items():
        if isinstance(value, dict) and len(above) < _MAX_DEPTH:
            yield from _leaves(value, (*above, key))
        else:
            yield (*above, key)


def _named_routes(row: dict[str, Any], line: int, options: Options) -> list[Route] | None:
    names = tuple(row)
    if places := find_fields(names, options, line):
        return [(names[place],) for place in places]
    if names in (("0", "1"), ("index", "0", "1")) and not (
        options.input_field or options.output_field
    ):
        return [("0",), ("1",)]  # These are the names that pandas gives to unnamed columns.
    leaves = list(_leaves(row))
    if places := find_fields(tuple(map(".".join, leaves)), options, line):
        return [leaves[place] for place in places]
    return None


def _array_routes(row: list[Any], options: Options) -> list[Route] | None:
    if places := numbered_fields(len(row), options):
        return [(place,) for place in places]
    if any(isinstance(item, dict) for item in row):
        # An object is one side of an example, unless it is a whole example itself.
        are_sides = not any(type(item) is dict and _named_routes(item, 1, options) for item in row)
        return (
            [(0,), (1,)] if options.tokens == VALUES_MODE and len(row) == 2 and are_sides else None
        )
    if options.inputs_only and not any(isinstance(item, list | str) for item in row):
        return [()]
    # Two numbers are more likely one list than an example, and so are two words among inputs.
    numbers = all(isinstance(item, int | float) for item in row)
    words = options.inputs_only and all(isinstance(i, str) and " " not in i for i in row)
    named = options.input_field or options.output_field
    return [(0,), (1,)] if len(row) == 2 and not (numbers or words or named) else None


def find_routes(row: Any, line: int, options: Options) -> list[Route] | None:
    """Returns the routes to a row's input and output, or None if it is not an example."""
    if isinstance(row, dict):
        return _named_routes(row, line, options)
    if isinstance(row, list):
        return _array_routes(row, options)
    return [()] if options.inputs_only and isinstance(row, str) else None


def routes(row: Any, line: int, options: Options) -> list[Route]:
    """Returns what `find_routes` finds, or raises an error that lists the row's fields."""
    if found := find_routes(row, line, options):
        return found
    names = list(map(".".join, _leaves(row))) if isinstance(row, dict) else []
    if isinstance(row, list) and not any(isinstance(item, dict) for item in row):
        names = [str(i) for i in range(len(row))]
    advice = f"; or {naming_advice(names, options)}" if len(names) > 1 - options.inputs_only else ""
    raise LineError(line, _EXPECTED + advice)


def all_routes(row: Any, line: int, options: Options) -> list[Route]:
    """Returns the routes to each column of the input, and then any to the output."""
    found = [routes(row, line, each) for each in options.for_each_input]
    return [each[0] for each in found] + found[0][1:]


def read_row(row: Any, line: int, options: Options) -> Row:
    """Returns a row's input and output."""
    found = all_routes(row, line, options) if options.more_inputs else routes(row, line, options)
    sides = [functools.reduce(operator.getitem, route, row) for route in found]
    count = 1 + len(options.more_inputs)
    return Row(line, sides[:count] if options.more_inputs else sides[0], *sides[count:])


def new_row(model: Any, found: list[Route], example: tuple[Any, Any]) -> Any:
    """Returns a row that holds an example where `model` holds its input and output."""
    pair = [*example[0], example[1]] if len(found) > 2 else example
    if isinstance(model, list):
        sides = dict(zip(found, pair, strict=True))
        return [sides.get((i,)) for i in range(len(model))]
    row: dict[str, Any] = {}
    for (*parents, last), value in zip(found, pair, strict=True):
        place = row
        for key in parents:
            place = place.setdefault(key, {})
        place[last] = value
    return row
