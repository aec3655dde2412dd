"""Keeps text in any script legible in a figure.

Given several font families, Matplotlib takes each character from the first that has it. We list the
installed families that help, and write the code point of a character that none has.
"""

import contextlib

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text

NOTE = "No installed font has the characters that are written as U+ and a code point."


def _lacking(characters: set[str], family: str) -> set[str]:
    font = font_manager.get_font(
        font_manager.findfont(font_manager.FontProperties(family=[family]))
    )
    return {character for character in characters if not font.get_char_index(ord(character))}


def _installed() -> list[str]:
    manager = font_manager.fontManager
    # Matplotlib's cached list would miss a font that was installed after its first use.
    for path in set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}:
        with contextlib.suppress(OSError, RuntimeError):  # It is damaged, or made of bitmaps.
            manager.addfont(path)
    # A last-resort font has every character, as a box, and TeX's put signs in others' places.
    names = sorted(manager.get_font_names())
    return [n for n in names if not n.replace(" ", "").startswith(("LastResort", "cm", "STIXNon"))]


def make_legible(figure: Figure) -> bool:
    """Repairs all text of a figure. Returns whether some character is written as a code point."""
    axes = [axis for panel in figure.axes for axis in (panel.xaxis, panel.yaxis)]
    ticks = {axis: [label.get_text() for label in axis.get_majorticklabels()] for axis in axes}
    texts, families = figure.findobj(Text), ["sans-serif"]
    lacking = _lacking({c for text in texts for c in text.get_text()} - {"\n"}, families[0])
    for family in _installed() if lacking else ():
        if lacking and (left := _lacking(lacking, family)) != lacking:
            lacking, families = left, [*families, family]
    spelled = {ord(character): f"<U+{ord(character):04X}>" for character in lacking}
    for text in texts:
        text.set(
            text=text.get_text().translate(spelled), family=[*text.get_fontfamily(), *families[1:]]
        )
    for axis, labels in ticks.items():  # An axis writes its labels anew each time that it is drawn.
        if lacking.intersection("".join(labels)):
            axis.set_ticks(axis.get_majorticklocs(), [label.translate(spelled) for label in labels])
    return bool(lacking)
