"""UniMorph's and SIGMORPHON's files: a lemma, its inflected form and tags, separated by tabs.

The input is the lemma's characters and then the tags. A tag is written `<V>`, so that it never
equals a character.
"""

import re
from collections.abc import Iterator

from experiments.io.reading.rows import (
    Cells,
    Content,
    LineError,
    Options,
    Row,
    filled_lines,
    join_lines,
    tab_cells,
)
from experiments.io.reading.text import peek

_TAGS = re.compile(r"[A-Z][A-Z.]*;[A-Z0-9]|pos=")


def looks_like_tags(cell: str) -> bool:
    """Whether a cell starts as `V;PST` does, or as the `pos=V,tense=PST` of SIGMORPHON 2016."""
    return bool(_TAGS.match(cell))


def _separator(tags: str) -> str:
    return "," if tags.startswith("pos=") else ";"


def _split(tags: str) -> list[str]:
    """A separator inside brackets is part of its tag, so `N;GEN(INDF;PL)` has two tags."""
    found, separator = list[str](), _separator(tags)
    for part in tags.split(separator):
        is_open = found and sum(map(found[-1].count, "([{")) > sum(map(found[-1].count, ")]}"))
        found.append(found.pop() + separator + part if is_open else part)
    return found


def _rows(lines: Iterator[str], options: Options, tags_at: int) -> Iterator[Row]:
    for line, content in filled_lines(lines):
        cells = tab_cells(content)
        if cells[0].lower() == "lemma" and {"form", "tags", "features"} & {
            cell.lower() for cell in cells[1:]
        }:
            continue
        if len(cells) == 2 and options.inputs_only:  # A shared task's test file has no forms.
            cells.insert(3 - tags_at, "")
        if len(cells) != 3:
            raise LineError(
                line,
                f"expected a lemma, a form and tags with tabs between, and found {len(cells)} "
                "columns; mend or remove the line",
            )
        lemma, form, tags = cells[0], cells[3 - tags_at], cells[tags_at]
        if not lemma or not tags or not (form or options.inputs_only):
            raise LineError(line, "a column is empty; fill it in or remove the line")
        if looks_like_tags(lemma) or looks_like_tags(form):
            raise LineError(line, "the columns are out of order; write the lemma, form and tags")
        marked = [f"<{tag.strip()}>" for tag in _split(tags) if tag.strip()]
        yield Row(line, [*lemma, *marked], list(form))


def read(files: list[Iterator[str]], options: Options) -> Content:
    """Reads one file. Some shared tasks put the tags before the form, which the cells show."""
    top, lines = peek(files[0], 100_000)
    sample = [tab_cells(content) for _, content in filled_lines(top.split("\n"))]
    second, third = (sum(any(map(looks_like_tags, c[i : i + 1])) for c in sample) for i in (1, 2))
    tags_at = 1 if second > third else 2

    def line(x: list[str], y: list[str]) -> str:
        tags = [token[1:-1] for token in x if len(token) > 1]
        cells = ["".join(token for token in x if len(token) == 1), "".join(y)]
        cells.insert(tags_at, _separator("".join(tags[:1])).join(tags))
        return "\t".join(cells)

    def render(cells: Cells) -> list[str]:
        return [join_lines(line(x, y) for x, y in cells)]

    return Content(_rows(lines, options, tags_at), render)
