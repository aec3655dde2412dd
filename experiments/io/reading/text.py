"""Text files that may be compressed: their names, and their bytes as text."""

import io
import itertools
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, BinaryIO

from fsspec.compression import compr

from experiments.errors import UserError
from experiments.io.reading import sheets

_COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "xz", ".zip": "zip"}
_NO_USER_FILE = re.compile(r"^__MACOSX/|(?:^|/)\.(?:_|DS_Store$)|/$")
_NOT_TEXT = "not UTF-8 text; save it as UTF-8 text, such as CSV"


def unpacked_name(path: Path) -> Path:
    """Returns `path` without the ending of a compressed file."""
    return path.with_suffix("") if path.suffix.lower() in _COMPRESSIONS else path


def _unpacked(path: Path, file: BinaryIO) -> IO[bytes]:
    compression = _COMPRESSIONS.get(path.suffix.lower())
    if compression != "zip":
        return compr[compression](file, mode="r")
    archive = zipfile.ZipFile(file)
    # macOS adds its own notes on each file, under __MACOSX/ or in names that start with a dot.
    names = [name for name in archive.namelist() if not _NO_USER_FILE.search(name)]
    if len(names) != 1:
        raise UserError(f"{path}: holds several files or none; unpack it and name one")
    return archive.open(names[0])


def read_lines(path: Path, max_line: int) -> Iterator[str]:
    """Yields the lines of a UTF-8 file of any size, or of a sheet as CSV."""
    if not path.is_file():
        raise UserError(f"{path}: no such file")
    if sheets.is_sheet(path):
        yield from itertools.chain.from_iterable(map(io.StringIO, sheets.as_csv(path)))
        return
    with path.open("rb") as file:
        try:
            text = io.TextIOWrapper(_unpacked(path, file), encoding="utf-8")
            while line := text.readline(max_line + 1):
                if "\0" in line:
                    raise UserError(f"{path}: {_NOT_TEXT}")
                if len(line) > max_line:
                    raise _too_large(path, max_line)
                # Files that were joined end to end keep a byte-order mark where each began.
                yield line.removeprefix("\ufeff")
        # The zipfile module raises RuntimeError for a password and for a method that it lacks.
        except (OSError, EOFError, RuntimeError, lzma.LZMAError, zlib.error, zipfile.error) as why:
            raise UserError(f"{path}: damaged, or not what its ending says ({why})") from why
        except UnicodeDecodeError as error:
            raise UserError(f"{path}: {_NOT_TEXT}") from error


def _too_large(path: Path, limit: int) -> UserError:
    return UserError(
        f"{path}: its text is larger than the limit of {limit // 2**20} MiB; "
        "keep fewer examples in it"
    )


def read_text(path: Path, max_bytes: int) -> str:
    """Returns all that `read_lines` yields. It stops unpacking once `max_bytes` are passed."""
    text, size = io.StringIO(), 0
    for line in read_lines(path, max_bytes):
        if (size := size + len(line.encode(errors="replace"))) > max_bytes:
            raise _too_large(path, max_bytes)
        text.write(line)
    return text.getvalue()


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
