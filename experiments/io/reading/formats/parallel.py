"""Two files that match line by line, such as PCFG SET's `train.src` and `train.tgt`."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from experiments.errors import UserError
from experiments.io.reading.rows import Cells, Content, LineError, Options, Row, join_lines
from experiments.io.reading.text import unpacked_name

ENDINGS = (("src", "tgt"), ("src", "trg"), ("source", "target"))


def paths(path: Path, options: Options) -> list[Path]:
    """Returns the file of inputs and the file of outputs, given either."""
    plain = unpacked_name(path)
    ending, compression = plain.suffix[1:], path.name[len(plain.name) :]
    case = str.upper if ending.isupper() else str
    endings = [
        (options.input_field or case(x), options.output_field or case(y)) for x, y in ENDINGS
    ]
    pairs = [
        [path.with_name(f"{plain.stem}.{side}{compression}") for side in pair]
        for pair in endings
        if ending in pair
    ]
    if options.inputs_only:
        return pairs[0][:1] if pairs else [path]
    if not pairs:
        raise UserError(
            f"{path}: a pair of files must end in .src and .tgt; name other endings as in "
            "--input_field=en --output_field=de"
        )
    return next((pair for pair in pairs if all(map(Path.is_file, pair))), pairs[0])


def _rows(files: list[Iterator[str]]) -> Iterator[Row]:
    for line, cells in enumerate(itertools.zip_longest(*files), 1):
        if not any(cell and cell.strip() for cell in cells):
            continue
        if None in cells:
            ended = "inputs" if cells[0] is None else "outputs"
            raise LineError(
                line, f"the {ended} end before it; the two files must match line by line"
            )
        yield Row(line, *(cell.strip() for cell in cells))


def _render(cells: Cells) -> list[str]:
    return [join_lines(x for x, _ in cells), join_lines(y for _, y in cells)]


def read(files: list[Iterator[str]], options: Options) -> Content:
    """Reads the inputs from the first file, and the outputs from the second if there is one."""
    return Content(_rows(files), _render)
