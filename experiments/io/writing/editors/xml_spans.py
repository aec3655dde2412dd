"""Finds where XML elements lie in their document's bytes, so that one can be replaced alone.

A library that parses a document and writes it again changes prefixes, quotes and spaces. Excel
depends on some of those, such as the prefixes that `mc:Ignorable` lists.
"""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple
from xml.parsers import expat
from xml.sax.saxutils import quoteattr

_TAG = re.compile(rb"""<(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")


class Element(NamedTuple):
    """One element of a document.

    Attributes:
        tag: its name, with any prefix.
        attributes: its attributes, by their names as written.
        start: where its first tag starts.
        inside: where its first tag ends.
        end: where its last tag ends.
    """

    tag: str
    attributes: dict[str, str]
    start: int
    inside: int
    end: int

    @property
    def name(self) -> str:
        """Its name without a prefix."""
        return self.tag.rpartition(":")[2]

    @property
    def prefix(self) -> str:
        """What stands before its name, colon included."""
        return self.tag.removesuffix(self.name)


Splice = tuple[int, int, str]
"""The text to put in place of the bytes from a start to an end."""


def children(document: bytes, parent: Element | None = None) -> list[Element]:
    """Returns the elements just inside `parent`, or inside the document's root."""
    offset, end = (parent.start, parent.end) if parent else (0, len(document))
    parser, found = expat.ParserCreate(), list[Element]()
    opened: list[tuple[int, dict[str, str]]] = []

    def end_of_tag(start: int) -> int:
        tag = _TAG.match(document, start)
        assert tag
        return tag.end()

    def on_end(tag: str) -> None:
        start, attributes = opened.pop()
        if len(opened) == 1:
            inside, close = end_of_tag(start), offset + parser.CurrentByteIndex
            is_empty = document[inside - 2 : inside] == b"/>"
            found.append(
                Element(tag, attributes, start, inside, inside if is_empty else end_of_tag(close))
            )

    parser.StartElementHandler = lambda _, given: opened.append(
        (offset + parser.CurrentByteIndex, given)
    )
    parser.EndElementHandler = on_end
    parser.Parse(document[offset:end], True)
    return found


def first_named(name: str, elements: Iterable[Element]) -> Element | None:
    """Returns the first of the elements that has this name."""
    return next((element for element in elements if element.name == name), None)


def start_tag(tag: str, attributes: Mapping[str, str], is_empty: bool = False) -> str:
    """Returns an element's first tag, which with `is_empty` is the whole element."""
    written = "".join(f" {name}={quoteattr(value)}" for name, value in attributes.items())
    return f"<{tag}{written}{'/' * is_empty}>"


def spliced(document: bytes, splices: Iterable[Splice]) -> bytes:
    """Returns the document with the splices, which must not overlap. Insertions stay in order."""
    parts, done = [], 0
    for start, end, text in sorted(splices, key=lambda splice: splice[:2]):
        parts += [document[done:start], text.encode()]
        done = end
    return b"".join([*parts, document[done:]])
