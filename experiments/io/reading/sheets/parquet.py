"""The rows of a Parquet file, through pyarrow."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from experiments.io.reading.rows import Options, Record
from experiments.io.reading.sheets.cells import Cell, as_text
from experiments.io.reading.text import damaged

_BATCH = 4096


def cells_of(column: pa.Array, is_date: bool = False) -> list[str]:
    """Returns a column's cells. With `is_date`, a timestamp is shown without its time."""
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    is_single = pa.types.is_float32(column.type)
    if pa.types.is_floating(column.type):
        # By way of text, a float32 keeps the digits that it was given, and gains none.
        column = column.cast(pa.string()).cast(pa.float64())
    if pa.types.is_temporal(column.type):  # Python's own types cannot hold nanoseconds.
        shown = pc.replace_substring_regex(column.cast(pa.string()), r"\.0+($|[Z+-])", r"\1")
        texts = [text or "" for text in shown.to_pylist()]
        return [text.partition(" ")[0] for text in texts] if is_date else texts
    values = column.to_pylist()
    pairs = zip(values, map(as_text, values), strict=True)
    cells = [Cell(v, text) if text and not isinstance(v, str) else text for v, text in pairs]
    for cell in cells if is_single else ():
        if isinstance(cell, Cell):
            cell.is_single = True
    return cells


def _holds_dates(file: pq.ParquetFile, field: pa.Field) -> bool:
    """Whether a column has timestamps that are all at midnight, which is how pandas saves dates."""
    if not pa.types.is_timestamp(field.type) or field.type.tz:
        return False
    columns = (batch.column(0) for batch in file.iter_batches(columns=[field.name]))
    return not any(pc.any(pc.not_equal(c, pc.floor_temporal(c, 1, "day"))).as_py() for c in columns)


def _nested_names(schema: pa.Schema, options: Options) -> list[str]:
    """Returns the input fields that name a part of a struct, as `person.name` does."""
    structs = {field.name for field in schema if pa.types.is_struct(field.type)}
    asked = (name.strip() for name in (options.input_field or "").split(","))
    return [n for n in asked if n not in schema.names and n.partition(".")[0] in structs]


def _part(batch: pa.RecordBatch, dotted: str) -> pa.Array:
    name, *path = dotted.split(".")
    return pc.struct_field(batch.column(name), path)


def records(path: Path, options: Options) -> Iterator[Record]:
    """Yields the names as line 1, and then the rows, a batch at a time."""
    try:
        with pq.ParquetFile(path) as file:
            schema, line = file.schema_arrow, 1
            nested, are_dates = (
                _nested_names(schema, options),
                [_holds_dates(file, f) for f in schema],
            )
            yield Record.of(line, [*schema.names, *nested])
            for batch in file.iter_batches(_BATCH):
                columns = list(map(cells_of, batch.columns, are_dates))
                columns += (cells_of(_part(batch, name)) for name in nested)
                for cells in zip(*columns, strict=True):
                    line += 1
                    if any(map(str.strip, cells)):
                        yield Record.of(line, list(cells))
    except (OSError, ValueError, pa.ArrowException) as why:
        raise damaged(path, why) from why
