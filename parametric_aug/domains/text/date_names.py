"""Writes the name of a date's month or weekday in another language than English."""

import itertools
import re
from collections.abc import Iterator, Sequence

from parametric_aug.domains.text.constants import Language, NameStyle
from parametric_aug.domains.text.edits import capitalize, upper
from parametric_aug.domains.text.pieces import pieces_among, text_primitive
from parametric_aug.strings.dates import DAYS, MONTHS, Moment
from parametric_aug.strings.months import LANGUAGES, NAME_STYLES, foreign_name
from parametric_aug.synthesis.search.goals import Goal
from parametric_aug.synthesis.search.pieces import Piece, values_of, wanted_of
from parametric_aug.synthesis.terms import Term, apply, constant

_WORD = re.compile(r"[^\W\d_]{2,}")
_ENGLISH = {name.lower()[:size] for name in (*MONTHS, *DAYS) for size in (3, None)}
_ENGLISH |= {"am", "pm", "st", "nd", "rd", "th"}


@text_primitive(enumerated=False)
def show_name(moment: Moment, style: NameStyle, language: Language) -> str:
    if ("ymd" if style[0] == "E" else "m") not in moment[1]:
        raise ValueError("a part of the date was not given")
    return foreign_name(moment[0], style, language)


def _has_foreign_words(wanted: Sequence[str]) -> bool:
    """Whether some strings have words that no English date has, and that are not in them all."""
    words = [set(_WORD.findall(y.lower())) - _ENGLISH for y in wanted]
    return set.union(*words) != set.intersection(*words)


def _occurring_names(goal: Goal, date: Term) -> Iterator[Term]:
    """Yields the names of a date that nearly all the wanted strings hold, in any letter case."""
    rows = list(zip(values_of(goal, date), map(str.lower, wanted_of(goal)), strict=True))
    for style, language in itertools.product(NAME_STYLES, LANGUAGES):
        absent = 0
        for moment, y in rows:
            (name,) = show_name.run([[moment], [style], [language]], limit=1)
            if (absent := absent + (name is None or name.lower() not in y)) > goal.tolerance:
                break
        else:
            yield apply(show_name, date, constant(style), constant(language))
    goal.bank.space.spend(items=30 * len(LANGUAGES) * len(NAME_STYLES))


def foreign_names(goal: Goal, date: Term) -> Iterator[Piece]:
    """Yields the names of a date in other languages that occur in the wanted strings."""
    is_offered = goal.bank.space.grammar.instances.get((show_name, goal.hole.type))
    if not goal.is_main or not is_offered or not _has_foreign_words(wanted := wanted_of(goal)):
        return
    if (key := (show_name, date, tuple(wanted))) not in goal.bank.memo:
        goal.bank.memo[key] = list(_occurring_names(goal, date))
    for name in goal.bank.memo[key]:
        yield from pieces_among(goal, [name, apply(capitalize, name), apply(upper, name)])
