"""JSON Lines, and JSON documents: arrays of examples, pandas' forms and files of many tasks.

Every form is first turned into a list of rows, which `json_rows` then reads.
"""

import dataclasses
import io
import itertools
import json
import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from experiments.io.reading.formats import json_rows
from experiments.io.reading.formats.fields import find_fields, naming_advice
from experiments.io.reading.formats.json_nodes import Node, parse
from experiments.io.reading.rows import (
    MAX_EXAMPLES,
    Cells,
    Content,
    LineError,
    Options,
    filled_lines,
    join_lines,
    too_many_rows,
)
from experiments.io.reading.text import peek

_ALIKE = "rows and columns look alike; name the columns input and output before you save it"

_UNNAMED = ["0", "1"]
"""The names that pandas gives to two unnamed columns."""


class _Table(NamedTuple):
    """The examples in a document.

    Attributes:
        rows: each row's line and JSON value.
        wrap: returns a document of the same form around other rows.
        task: whether it was chosen by `Options.task`.
        is_text: whether its form says that the cells are text.
    """

    rows: list[tuple[int, Any]]
    wrap: Callable[[list[Any]], Any]
    task: bool = False
    is_text: bool = False

    def inside(self, outer: Callable[[Any], Any]) -> "_Table":
        """Returns this table as a part of the document that `outer` builds."""
        return self._replace(wrap=lambda rows: outer(self.wrap(rows)))


def _examples_key(value: Any) -> str | None:
    items = value.items() if isinstance(value, dict) else ()
    return next((k for k, v in items if k.lower() == "examples" and isinstance(v, list)), None)


def _one_task(tasks: Iterable[tuple[str, Node]], options: Options) -> tuple[str, _Table]:
    named: dict[str, Node] = {}
    for name, node in tasks:
        named[f"{name} #{len(named) + 1}" if name in named else name] = node
    first = next(iter(named))
    if options.task is None and len(named) == 1:
        return first, _table(named[first], options)
    if options.task in named:
        inner = dataclasses.replace(options, task=None)
        return options.task, _table(named[options.task], inner)._replace(task=True)
    if len(named) == 1 and isinstance(named[first].value, list):  # As in {"tasks": [...]}.
        return first, _table(named[first], options)
    like = [name for name in named if (options.task or "").lower() in name.lower()] or list(named)
    problem = f"no task is named {options.task!r}" if options.task else f"{len(named)} tasks"
    raise LineError(
        named[first].line,
        f"{problem}; choose from {', '.join(like[:8])}{', ...' * (len(like) > 8)}, "
        f"as in --task_name={shlex.quote(like[0])}",
    )


def _is_task(value: Any, options: Options) -> bool:
    return bool(_examples_key(value)) and not find_fields(tuple(value), options)


def _sequence(nodes: list[Node], options: Options) -> _Table:
    """An array's items or a file's lines, which are examples or tasks."""
    if nodes and _is_task(nodes[0].value, options):
        names = [
            str(node.value.get("name", i) if isinstance(node.value, dict) else i)
            for i, node in enumerate(nodes)
        ]
        _, table = _one_task(zip(names, nodes, strict=True), options)
        return table.inside(lambda task: [task])
    return _Table([(node.line, node.value) for node in nodes], list)


def _is_column(value: Any) -> bool:
    """Whether an array holds whole lists or sentences, and not the tokens of one list."""
    return isinstance(value, list) and any(
        isinstance(item, list) or (isinstance(item, str) and " " in item) for item in value
    )


def _columns(node: Node, names: list[str]) -> _Table:
    """An object of columns. Each is an array, or an object from row labels to cells."""
    columns = [dict(node.child(name).children()) for name in names]
    if columns[0].keys() != columns[-1].keys():
        raise LineError(node.line, f"{' and '.join(names)} do not have the same rows")
    rows = [
        (cell.line, {n: column[label].value for n, column in zip(names, columns, strict=True)})
        for label, cell in columns[0].items()
    ]
    labelled = isinstance(node.value[names[0]], dict)

    def wrap(new: list[Any]) -> Any:
        cells = {name: [row[name] for row in new] for name in names}
        return {n: dict(enumerate(c)) for n, c in cells.items()} if labelled else cells

    return _Table(rows, wrap)


def _split(node: Node) -> _Table:
    """What pandas writes with `orient="split"`."""
    names = [str(name) for name in node.value["columns"]]
    rows = []
    for _, row in node.child("data").children():
        if not isinstance(row.value, list) or len(row.value) != len(names):
            raise LineError(row.line, f"expected a row of {len(names)} columns")
        rows.append((row.line, dict(zip(names, row.value, strict=True))))

    def wrap(new: list[Any]) -> Any:
        index = {"index": list(range(len(new)))} if "index" in node.value else {}
        data = [[row.get(name) for name in names] for row in new]
        return {"columns": node.value["columns"], **index, "data": data}

    return _Table(rows, wrap)


def _with_schema(node: Node, options: Options) -> _Table:
    """What pandas writes with `orient="table"`."""
    table = _table(node.child("data"), options)
    model = table.rows[0][1] if table.rows else None

    def wrap(new: list[Any]) -> Any:
        blank = dict.fromkeys(model) if isinstance(model, dict) else {}
        index = [{"index": i} if "index" in blank else {} for i in range(len(new))]
        return node.value | {"data": [blank | i | row for i, row in zip(index, new, strict=True)]}

    return table._replace(wrap=wrap)


def _named_columns(node: Node, options: Options) -> _Table | None:
    """An object whose own keys name the input and the output."""
    keys = tuple(node.value)
    if not (places := find_fields(keys, options, node.line)):
        return None
    names = [keys[place] for place in places]
    sides = [node.value[name] for name in names]
    if not all(isinstance(side, list | dict) for side in sides):
        return _Table([(node.line, node.value)], list)
    numbered = isinstance(sides[0], dict) and all(map(str.isdigit, [*keys, *sides[0]]))
    if numbered and len(keys) > 2:
        raise LineError(node.line, _ALIKE)
    if isinstance(sides[0], list) and not any(map(_is_column, sides)):
        raise LineError(
            node.line,
            "this may be one example or a column of one-token examples; put one example in [ ], "
            "or each item of a column in [ ]",
        )
    return _columns(node, names)


def _object_of_objects(node: Node, options: Options) -> _Table | None:
    """Rows under their labels, as pandas writes with `orient="index"`, or unnamed columns."""
    document = node.value
    first = next(iter(document.values()))
    outer, inner = list(document), list(first)
    numbered = all(map(str.isdigit, outer))
    cells = [cell for row in document.values() for cell in row.values()]
    rows_named = find_fields(inner, options, node.line)
    if _examples_key(first) or (rows_named and not numbered and all(map(_is_column, cells))):
        return None
    if not rows_named:
        if outer == inner == _UNNAMED:
            raise LineError(node.line, _ALIKE)
        if outer == _UNNAMED and all(map(str.isdigit, inner)):
            return _columns(node, _UNNAMED)
        nested = any(isinstance(cell, dict) for cell in cells)
        if not nested and not (numbered and outer != _UNNAMED):
            raise LineError(
                node.line,
                f"cannot tell the input and output; if the outer keys name columns, "
                f"{naming_advice(outer, options)}; if they name rows, "
                f"{naming_advice(inner, options)}",
            )
    rows = [(row.line, row.value) for _, row in node.children()]
    prefix = "" if numbered else "new"
    return _Table(rows, lambda new: {f"{prefix}{i}": row for i, row in enumerate(new)})


def _holds_examples(value: Any) -> bool:
    if isinstance(value, dict):
        return bool(_examples_key(value)) or (bool(value) and all(map(_is_column, value.values())))
    rows = value if isinstance(value, list) else []
    return any(isinstance(row, dict) or _is_column(row) for row in rows[:100])


def _unwrapped(table: _Table, keys: Sequence[str]) -> _Table:
    """Returns a table without the array of one item that stands around these fields."""
    rows = [(line, row | {k: row[k][0] for k in keys if k in row}) for line, row in table.rows]

    def wrap(new: list[Any]) -> Any:
        return table.wrap([row | {key: [row[key]] for key in keys} for row in new])

    return table._replace(rows=rows, wrap=wrap)


def _is_prose(row: Any) -> bool:
    """The PROSE benchmarks write `{"Input": [a string for each column], "Output": a string}`."""
    if not isinstance(row, dict) or not isinstance(row.get("Input"), list):
        return False
    return all(isinstance(cell, str | None) for cell in (*row["Input"], row.get("Output")))


def _is_grid(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(row, list) for row in value)


def _arc(node: Node, options: Options) -> _Table | None:
    """A task of ARC. Its examples are under "train", and its new inputs under "test"."""
    parts = {key: node.value.get(key) for key in ("train", "test")}
    rows = [row for part in parts.values() if isinstance(part, list) for row in part]
    if not rows or not all(isinstance(r, dict) and _is_grid(r.get("input")) for r in rows):
        return None
    part = options.task or ("test" if options.inputs_only and parts["test"] else "train")
    if not isinstance(parts.get(part), list):
        raise LineError(node.line, f"it has no {part!r}; give --task_name=train or =test")
    table = _table(node.child(part), options).inside(lambda new: node.value | {part: new})
    grids = [row[side] for row in rows for side in ("input", "output") if side in row]
    if all(_is_grid(grid) and len(grid) == 1 for grid in grids):  # As in 1D-ARC, they are lists.
        table = _unwrapped(table, ("input", "output"))
    return table._replace(task=True)


def _object(node: Node, options: Options) -> _Table:
    document = node.value
    if found := _arc(node, options):
        return found
    if key := _examples_key(document):
        table = _table(node.child(key), options).inside(lambda rows: document | {key: rows})
        if key == "Examples" and all(_is_prose(row) for _, row in table.rows):
            is_single = all(len(row["Input"]) == 1 for _, row in table.rows)
            table = _unwrapped(table, ["Input"] * is_single)._replace(is_text=True)
        return table._replace(task=table.task or document.get("name") == options.task)
    if isinstance(document.get("data"), list):
        if isinstance(document.get("columns"), list):
            return _split(node)
        if "schema" in document:
            return _with_schema(node, options)
    if found := _named_columns(node, options):
        return found
    nested = document and all(isinstance(value, dict) for value in document.values())
    if nested and (found := _object_of_objects(node, options)):
        return found
    if tasks := [(name, child) for name, child in node.children() if _holds_examples(child.value)]:
        name, table = _one_task(tasks, options)
        return table.inside(lambda task: {name: task})
    raise LineError(
        node.line,
        'expected an array of examples, or an object with one under "examples"; for an object of '
        f"columns, {naming_advice(list(document), options)}",
    )


def _table(node: Node, options: Options) -> _Table:
    if isinstance(node.value, dict):
        return _object(node, options)
    if isinstance(node.value, list):
        if len(node.value) > MAX_EXAMPLES:
            raise too_many_rows(node.line)
        return _sequence([child for _, child in node.children()], options)
    raise LineError(node.line, "expected an array of examples")


def _content(table: _Table, options: Options, dump: Callable[[Any], str]) -> Content:
    if options.task is not None and not table.task and not options.inputs_only:
        raise LineError(1, f"no task is named {options.task!r}; leave out --task_name")

    def render(cells: Cells) -> list[str]:
        line, model = table.rows[0]
        found = json_rows.all_routes(model, line, options)
        return [dump(table.wrap([json_rows.new_row(model, found, pair) for pair in cells]))]

    rows = (json_rows.read_row(row, line, options) for line, row in table.rows)
    return Content(rows, render, is_text=table.is_text)


def _dump_lines(values: Iterable[Any]) -> str:
    return join_lines(json.dumps(value, ensure_ascii=False) for value in values)


def _is_document(text: str, options: Options) -> bool:
    try:
        rows = _table(parse(text, ""), options).rows
        return bool(rows and json_rows.find_routes(rows[0][1], 1, options))
    except ValueError:
        return False


def read_lines(files: list[Iterator[str]], options: Options) -> Content:
    """Reads one example, or one task, from each line."""
    top, lines = peek(files[0], 1)
    nodes = (parse(text, "not one JSON value on a line", n) for n, text in filled_lines(lines))
    try:
        first = list(itertools.islice(nodes, 1))
        holds_tasks = first and _is_task(first[0].value, options)
        table = _sequence([*first, *nodes] if holds_tasks else first, options)
        for line, row in table.rows[:1]:
            json_rows.routes(row, line, options)
    except LineError as error:
        if _is_document(top + "".join(lines), options):
            raise LineError(1, "this is JSON, not JSON Lines; give --format=json") from error
        raise
    content = _content(table, options, _dump_lines)
    others = (json_rows.read_row(node.value, node.line, options) for node in nodes)
    return content._replace(rows=itertools.chain(content.rows, others))


def read_document(files: list[Iterator[str]], options: Options) -> Content:
    """Reads a JSON document, or JSON Lines, which pandas and others also save as `.json`."""
    text = "".join(files[0])
    try:
        node = parse(text.rstrip(), "not valid JSON")
    except LineError as error:
        if "Extra data" in str(error) and error.line == 2:
            return read_lines([io.StringIO(text)], options)
        raise
    return _content(_table(node, options), options, lambda document: _dump_lines([document]))
