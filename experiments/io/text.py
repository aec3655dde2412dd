"""Text files that may be compressed: their names, and their bytes as text."""

import contextlib
import io
import itertools
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from fsspec.compression import compr

from experiments.errors import UserError
from experiments.io import sheets

_COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "xz", ".zip": "zip"}
_NOT_TEXT = "not UTF-8 text; save it as UTF-8 text, such as CSV"


def unpacked_name(path: Path) -> Path:
    """Returns `path` without the ending of a compressed file."""
    return path.with_suffix("") if path.suffix.lower() in _COMPRESSIONS else path


@contextlib.contextmanager
def _unpacked(path: Path) -> Iterator[BinaryIO]:
    """Opens a file's bytes, and turns a failure to unpack or decode them into one clear error."""
    if not path.is_file():
        raise UserError(f"{path}: no such file")
    compression = _COMPRESSIONS.get(path.suffix.lower())
    with path.open("rb") as file:
        try:
            if compression == "zip" and len(zipfile.ZipFile(file).namelist()) != 1:
                raise UserError(f"{path}: holds several files or none; unpack it and name one")
            yield compr[compression](file, mode="r")
        # The zipfile module raises RuntimeError for a password and for a method that it lacks.
        except (OSError, EOFError, RuntimeError, lzma.LZMAError, zlib.error, zipfile.error) as why:
            raise UserError(f"{path}: damaged, or not what its ending says ({why})") from why
        except UnicodeDecodeError as error:
            raise UserError(f"{path}: {_NOT_TEXT}") from error


def read_text(path: Path, max_bytes: int) -> str:
    """Returns a UTF-8 file's text. It stops unpacking as soon as `max_bytes` are passed."""
    too_large = UserError(
        f"{path}: its text is larger than the limit of {max_bytes // 2**20} MiB; "
        "keep fewer examples in it"
    )
    if sheets.is_sheet(path):
        buffer = io.StringIO()
        for line in sheets.as_csv(path):
            if buffer.write(line) and buffer.tell() > max_bytes:
                raise too_large
        return buffer.getvalue()
    with _unpacked(path) as file:
        if len(data := file.read(max_bytes + 1)) > max_bytes:
            raise too_large
        text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()
    if "\0" in text:
        raise UserError(f"{path}: {_NOT_TEXT}")
    # Files that were joined end to end keep a byte-order mark where each began.
    return text.replace("\n\ufeff", "\n")


def read_lines(path: Path, max_line: int) -> Iterator[str]:
    """Yields the lines of the text that `read_text` would return, from a file of any size."""
    if sheets.is_sheet(path):
        yield from itertools.chain.from_iterable(map(io.StringIO, sheets.as_csv(path)))
        return
    with _unpacked(path) as file:
        text = io.TextIOWrapper(file, encoding="utf-8-sig")
        while line := text.readline(max_line + 1):
            if len(line) > max_line:
                raise UserError(f"{path}: a line is longer than {max_line // 2**20} MiB")
            if "\0" in line:
                raise UserError(f"{path}: {_NOT_TEXT}")
            yield line.removeprefix("\ufeff")


def pack(name: str, text: str) -> bytes:
    """Returns the bytes of a file that holds `text`, compressed or converted as its name says."""
    if sheets.is_sheet(Path(name)):
        return sheets.from_csv(Path(name), text)
    compression = _COMPRESSIONS.get(Path(name).suffix.lower())
    data = text.encode(errors="backslashreplace")  # JSON can hold half of a surrogate pair.
    if compression is None:
        return data
    buffer = io.BytesIO()
    member = {"filename": Path(name).stem} if compression == "zip" else {}
    with compr[compression](buffer, mode="w", **member) as file:
        file.write(data)
    return buffer.getvalue()
