"""Text files that may be compressed: their names, and their bytes as lines of text."""

import io
import itertools
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, BinaryIO

from fsspec.compression import compr

from experiments.errors import UserError

COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "xz", ".zip": "zip"}
MARK = "\ufeff"
"""The byte-order mark, by which Excel knows that a file is UTF-8."""

_NO_USER_FILE = re.compile(r"^__MACOSX/|(?:^|/)\.(?:_|DS_Store$)|/$")


def damaged(path: Path, why: Exception) -> UserError:
    """Returns the error for a file that the library for its ending cannot read."""
    return UserError(f"{path}: damaged, or not what its ending says ({why})")


def unpacked_name(path: Path) -> Path:
    """Returns `path` without the ending of a compressed file."""
    return path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path


def _unpacked(path: Path, file: BinaryIO) -> IO[bytes]:
    compression = COMPRESSIONS.get(path.suffix.lower())
    if compression != "zip":
        return compr[compression](file, mode="r")
    archive = zipfile.ZipFile(file)
    # macOS adds its own notes on each file, under __MACOSX/ or in names that start with a dot.
    names = [name for name in archive.namelist() if not _NO_USER_FILE.search(name)]
    if len(names) != 1:
        raise UserError(f"{path}: holds several files or none; unpack it and name one")
    return archive.open(names[0])


def _not_text(path: Path, encoding: str | None) -> UserError:
    return UserError(
        f'{path}: not {encoding or "UTF-8"} text; save it as UTF-8 (in Excel, "CSV UTF-8"), or '
        "name its encoding, as in --encoding=cp1252 or --encoding=utf-16"
    )


def _too_large(path: Path, limit: int) -> UserError:
    return UserError(
        f"{path}: its text is larger than the limit of {limit // 2**20} MiB; "
        "keep fewer examples in it"
    )


def lines_as_saved(path: Path, encoding: str | None, max_line: int) -> Iterator[str]:
    """Yields a file's lines, with their own line ends and any byte-order mark."""
    if not path.is_file():
        raise UserError(f"{path}: no such file")
    with path.open("rb") as file:
        try:
            text = io.TextIOWrapper(_unpacked(path, file), encoding or "utf-8", newline="")
            while line := text.readline(max_line + 1):
                if "\0" in line:
                    raise _not_text(path, encoding)
                if len(line) > max_line:
                    raise _too_large(path, max_line)
                yield line
        # The zipfile module raises RuntimeError for a password and for a method that it lacks.
        except (OSError, EOFError, RuntimeError, lzma.LZMAError, zlib.error, zipfile.error) as why:
            raise damaged(path, why) from why
        except UnicodeError as error:
            raise _not_text(path, encoding) from error
        except LookupError as error:
            raise UserError(f"--encoding={encoding} is unknown; try cp1252 or utf-16") from error


def read_lines(
    path: Path, encoding: str | None, limit: int, streams: bool = False
) -> Iterator[str]:
    """Yields lines that end in LF. `limit` is on the file, or on each line of a stream."""
    size = 0
    for line in lines_as_saved(path, encoding, limit):
        if not streams and (size := size + len(line.encode(errors="replace"))) > limit:
            raise _too_large(path, limit)
        # Files that were joined end to end keep a byte-order mark where each began.
        yield line.removeprefix(MARK).rstrip("\r\n") + "\n"


def peek(lines: Iterable[str], size: int) -> tuple[str, Iterator[str]]:
    """Returns some `size` characters from the top, not counting blank lines, and all the lines."""
    remaining, top = iter(lines), []
    for line in remaining:
        top.append(line)
        if (size := size - len(line.strip())) <= 0:
            break
    return "".join(top), itertools.chain(top, remaining)
