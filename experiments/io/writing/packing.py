"""Turns text into the bytes of a file, and keeps a spreadsheet from running it."""

import io
import re
from collections.abc import Iterable
from pathlib import Path

from fsspec.compression import compr

from experiments.errors import UserError
from experiments.io.reading.text import COMPRESSIONS

FORMULA = re.compile(r"[=+\-@\t\r](?![\d.,]*$)")
"""What a spreadsheet would run, if a CSV file's cell started so. A signed number is harmless."""


def formula_starts(cells: Iterable[str]) -> set[str]:
    """Returns the first characters of the user's own formulas. New cells may start with those."""
    return {cell[0] for cell in cells if FORMULA.match(cell)}


def pack(name: str, text: str, encoding: str | None = None) -> bytes:
    """Returns the bytes of a file that holds `text`, compressed if its name says so."""
    try:
        # JSON can hold half of a surrogate pair, which UTF-8 cannot.
        data = text.encode(encoding) if encoding else text.encode(errors="backslashreplace")
    except UnicodeEncodeError as error:
        raise UserError(
            f"{name}: {encoding} cannot hold {text[error.start]!r}; save the file as UTF-8"
        ) from error
    compression = COMPRESSIONS.get(Path(name).suffix.lower())
    if compression is None:
        return data
    buffer = io.BytesIO()
    member = {"filename": Path(name).stem} if compression == "zip" else {}
    with compr[compression](buffer, mode="w", **member) as file:
        file.write(data)
    return buffer.getvalue()
