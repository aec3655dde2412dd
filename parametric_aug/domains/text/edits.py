"""Primitives that change a string's letter case, trim it, pad it or replace parts of it."""

import functools
import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein

from parametric_aug.domains.text.constants import PATTERN, Pattern
from parametric_aug.domains.text.idioms import by_pattern
from parametric_aug.domains.text.pieces import cheapest_terms, text_primitive
from parametric_aug.strings.patterns import graphemes, lexemes, spans
from parametric_aug.synthesis.pcfg import Production
from parametric_aug.synthesis.search.goals import Goal
from parametric_aug.synthesis.search.pieces import wanted_of
from parametric_aug.synthesis.terms import Term, apply, constant
from parametric_aug.values.types import STR

_EXAMINED, _BEAM, _MAX_EDITS, _REPLACEMENTS = 400, 3, 6, 10
"""How many sources are examined and edited, how often, and with how many replacements each time."""

_TRANSLATED = 12
"""How many sources are tried with a table of characters."""

_BITS_PER_EDIT = 2.0
"""A guess at what it costs to mend one more character. It only orders the search."""

method = text_primitive(inline=True, work=1)


def _turkish_letters(text: str) -> dict[Hashable, str]:
    """Returns each kind of I in Turkish text, and whether it starts a word.

    Turkish pairs the dotted capital with i, and I with the dotless small letter. Python does not.
    """
    if not re.search("[\u0130\u0131\u0307Ğğ]", text):
        return {}
    letters = re.finditer("[Ii\u0130\u0131\u0307]", text)
    return {(found[0], not text[: found.start()][-1:].isalpha()): found[0] for found in letters}


case_primitive = functools.partial(text_primitive, work=1, contested=_turkish_letters)


@case_primitive(inline=True)
def upper(text: str) -> str:
    return text.upper()


@case_primitive(inline=True)
def lower(text: str) -> str:
    return text.lower()


@case_primitive(inline=True)
def capitalize(text: str) -> str:
    return text.capitalize()


@case_primitive(work=10)
def title(text: str) -> str:
    return "".join(map(str.capitalize, lexemes(text)))


@case_primitive
def upper_first(text: str) -> str:
    return text[:1].upper() + text[1:]


@case_primitive
def lower_first(text: str) -> str:
    return text[:1].lower() + text[1:]


CASES = (upper, lower, title, capitalize)


def _without_stroke(character: str) -> str:
    """Turns Ł into L. Unicode has no mark for a stroke or a hook, and only names the letter so."""
    name = re.match(
        r"LATIN (CAPITAL|SMALL) LETTER (.) WITH (?!SMALL L)", unicodedata.name(character, "")
    )
    return character if not name else name[2] if name[1] == "CAPITAL" else name[2].lower()


def _letters_that_stay(text: str) -> dict[Hashable, str]:
    """Returns the letters that some people spell in ASCII, as ss for ß, and others leave alone.

    Letters of another script than Latin stand as that script's name. Those with a mark count
    apart, as the Cyrillic й is a letter of its own and ё is often written without its dots.
    """
    cases: dict[Hashable, str] = {}
    for letter in unicodedata.normalize("NFC", text):
        if letter.isalpha() and not without_accents(letter).isascii():
            script = unicodedata.name(letter, "").partition(" ")[0]
            is_special = script == "LATIN" or (
                script != "GREEK" and without_marks(letter) != letter
            )
            cases[letter.lower() if is_special else script] = letter
    return cases


@text_primitive(contested=_letters_that_stay)
def without_accents(text: str) -> str:
    """Also takes the strokes off Latin letters, and leaves the Cyrillic й as it is."""
    if text.isascii():
        return text
    parts = re.split("([\u0419\u0439])", unicodedata.normalize("NFC", text))
    parts[::2] = map(without_marks, parts[::2])
    return "".join(map(_without_stroke, "".join(parts)))


@text_primitive(contested=_letters_that_stay)
def without_marks(text: str) -> str:
    """Drops the combining accents and nothing else, as many programs do."""
    parts = unicodedata.normalize("NFD", text)
    return unicodedata.normalize("NFC", "".join([c for c in parts if not "\u0300" <= c < "\u0370"]))


@method
def strip(text: str) -> str:
    return text.strip()


@method
def squeeze(text: str) -> str:
    return " ".join(text.split())


@text_primitive
def trim_start(text: str, pattern: Pattern) -> str:
    cut = 0
    for start, stop in spans(text, pattern):
        cut = stop if start == cut else cut
    return text[cut:]


@text_primitive
def trim_end(text: str, pattern: Pattern) -> str:
    cut = len(text)
    for start, stop in reversed(spans(text, pattern)):
        cut = start if stop == cut else cut
    return text[:cut]


@text_primitive(enumerated=False)
def pad_start(text: str, width: int, fill: str) -> str:
    return fill * (width - len(graphemes(text))) + text


@text_primitive(enumerated=False)
def pad_end(text: str, width: int, fill: str) -> str:
    return text + fill * (width - len(graphemes(text)))


@text_primitive(work=5, idiom=by_pattern("{0}.replace({1}, {2})", None))
def replace(text: str, old: Pattern, new: str) -> str:
    ends = [0, *itertools.chain(*spans(text, old)), len(text)]
    return new.join([text[ends[i] : ends[i + 1]] for i in range(0, len(ends), 2)])


@text_primitive(work=5)
def keep(text: str, pattern: Pattern) -> str:
    return "".join([text[start:stop] for start, stop in spans(text, pattern)])


@text_primitive(inline=True, enumerated=False)
def translated(text: str, olds: str, news: str) -> str:
    return text.translate(str.maketrans(olds, news))


@translated.witness
def _translated(goal: Goal, production: Production) -> Iterator[Term]:
    """A source has the wanted lengths, and each of its characters always becomes the same one."""
    wanted = wanted_of(goal)
    for entry, _, values in cheapest_terms(goal, STR, _TRANSLATED) if goal.depth > 1 else ():
        rows = [(v, y) for v, y in zip(values, wanted, strict=True) if v and len(v) == len(y)]
        counts = Counter(pair for v, y in rows for pair in zip(v, y, strict=True))
        table = dict(sorted(counts, key=counts.__getitem__))  # The commonest pair wins.
        changes = sorted((old, new) for old, new in table.items() if old != new)
        # The changes have to recur, or any two strings of one length would have a table.
        recur = sum(map(counts.__getitem__, changes)) >= 2 * len(changes) > 2
        if recur and len(rows) >= len(wanted) - goal.tolerance:
            olds, news = (constant("".join(side)) for side in zip(*changes, strict=True))
            yield apply(translated, goal.bank.term(STR, entry), olds, news)


@pad_start.witness
@pad_end.witness
def _pad(goal: Goal, production: Production) -> Iterator[Term]:
    """The shortest wanted string has the width, and a padded one shows the fill at its end."""
    wanted, member = wanted_of(goal), production.primitive
    widths = sorted(len(graphemes(y)) for y in wanted)
    width, end = widths[min(goal.tolerance, len(widths) - 1)], -(member is pad_end)
    if widths.count(width) < 2 or width < 2:
        return
    fills = Counter(y[end] for y in wanted if y and (y[end] == "0" or not y[end].isalnum()))
    for fill, _ in fills.most_common(1):
        for entry, _, values in cheapest_terms(goal, STR, _EXAMINED):
            padded = [value and member.function(value, width, fill) for value in values]
            if sum(map(str.__ne__, wanted, (p or "" for p in padded))) <= goal.tolerance:
                yield apply(member, goal.bank.term(STR, entry), constant(width), constant(fill))


class _Edited(NamedTuple):
    """A term, and the edit distance from its values to the wanted strings."""

    score: float
    distance: int
    term: Term
    values: Sequence[str]


def _differences(values: Sequence[str], wanted: Sequence[str]) -> list[tuple[str, str]]:
    """Returns the commonest replacements in alignments of lexemes and of characters."""
    counts = Counter[tuple[str, str]]()
    for value, y in zip(values, wanted, strict=True):
        found = []
        for old, new in ((lexemes(value), lexemes(y)), (graphemes(value), graphemes(y))):
            for tag, i, j, k, m in Levenshtein.opcodes(old, new).as_list():
                if tag == "insert" and i:  # An insertion replaces what stands before it.
                    found.append((old[i - 1], old[i - 1] + "".join(new[k:m])))
                elif tag != "equal" and j > i:
                    found += [("".join(old[i:j]), "".join(new[k:m])), (old[i], "".join(new[k:m]))]
            # All that lies between two matches may be one replacement, as `@` by ` [at] `.
            blocks = Indel.opcodes(old, new)
            for a, b in itertools.pairwise(blocks.as_matching_blocks()):
                if gone := "".join(old[a.a + a.size : b.a]):
                    found.append((gone, "".join(new[a.b + a.size : b.b])))
            for block in blocks:
                found += [
                    (part, "")
                    for part in old[block.src_start : block.src_end]
                    if block.tag == "delete"
                ]
        counts.update(dict.fromkeys(found, 1))
    return [pair for pair, _ in counts.most_common(_REPLACEMENTS)]


def _is_table(term: Term, values: Sequence[str]) -> bool:
    """Whether each value is wholly one of several replacements.

    No example then shows that other text passes through, so a lookup table should say it.
    """
    news = set()
    while term.primitive is replace:
        news.add(term.arguments[2].value)
        term = term.arguments[0]
    return len(news) > 1 and news.issuperset(values)


@replace.witness
def _replace(goal: Goal, production: Production) -> Iterator[Term]:
    """A source is near the wanted strings, and each replacement brings it nearer."""
    wanted, space = wanted_of(goal), goal.bank.space
    patterns = space.prior.constants.values[PATTERN]

    def distance(values: Sequence[str | None]) -> int:
        distances = sorted(map(Indel.distance, (value or "" for value in values), wanted))
        return sum(distances[: len(distances) - goal.tolerance]) + sum(map(bool, distances))

    near = sorted(
        (bits + _BITS_PER_EDIT * distance(values), entry, values)
        for entry, bits, values in cheapest_terms(goal, STR, _EXAMINED * goal.depth // 2)
    )
    space.spend(items=len(near) * (4 + len(wanted)))
    beam = [
        _Edited(score, distance(values), goal.bank.term(STR, entry), [v or "" for v in values])
        for score, entry, values in near[:_BEAM]
        if 0 < distance(values) < sum(map(len, wanted))
    ]
    for _ in range(_MAX_EDITS if goal.depth > 1 else 1):
        better: dict[tuple, _Edited] = {}
        for source in beam:
            pairs = _differences(source.values, wanted)
            news = list(dict.fromkeys(["", *(new for _, new in pairs[:3])]))
            for old, new in dict.fromkeys([*pairs, *itertools.product(patterns, news)]):
                values = [replace.function(value, old, new) for value in source.values]
                if (left := distance(values)) < source.distance:
                    term = apply(replace, source.term, constant(old), constant(new))
                    if (bits := space.prior.cost(term, goal.hole)) > goal.bound:
                        continue
                    fits = sum(map(str.__ne__, values, wanted)) <= goal.tolerance
                    if fits and not _is_table(term, values):
                        yield term
                    edited = _Edited(bits + _BITS_PER_EDIT * left, left, term, values)
                    if left and edited.score < better.get(tuple(values), [goal.bound * 9])[0]:
                        better[tuple(values)] = edited
            space.spend(items=len(wanted) * (60 + 6 * (len(pairs) + len(patterns) * len(news))))
        beam = sorted(better.values(), key=lambda edited: edited.score)[: _BEAM - 1]
        if goal.is_late:
            return
