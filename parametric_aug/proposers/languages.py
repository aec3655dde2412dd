"""Selects, by the examples' types, the languages in which programs are looked for.

A language is a DSL with one way to read the examples. Each part of the DSL that covers the examples
alone is a language. If none does, the parts that the types call for are joined into one.
"""

import functools
import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from parametric_aug.domains.concatenation import concat, single
from parametric_aug.domains.records import arguments_of, record_primitives
from parametric_aug.domains.sequences import first, item
from parametric_aug.domains.spelled_text import are_character_lists, code_points, term_for_lists
from parametric_aug.domains.text.fields import characters, joined
from parametric_aug.strings.patterns import graphemes
from parametric_aug.synthesis.constants import Constants, Signature
from parametric_aug.synthesis.dsl import DSL
from parametric_aug.synthesis.evaluation import Scope
from parametric_aug.synthesis.prior import Prior
from parametric_aug.synthesis.terms import INPUT, Term, apply, constant, variable
from parametric_aug.values.kind import Kind
from parametric_aug.values.noise import Dataset
from parametric_aug.values.recognition import kinds_by_structure, recognise
from parametric_aug.values.records import Variants
from parametric_aug.values.types import BOOL, FLOAT, INT, STR, TOKEN, Type, list_of, type_of_class

_READING_BITS = 8.0
"""The cost of reading text as a list of characters, or tokens as text, and not as given."""

_CHARACTERS_AS_TEXT = 0.5
"""The odds that a function of a list of characters is one of the string that they spell."""

_WORDS_AS_TEXT, _WORD_EXAMPLES = 0.1, 50
"""The odds that a function of a list of words looks inside the words, and how many examples that
search reads. Large sets of sentences would otherwise be slow to spell out."""


class Language(NamedTuple):
    """Where to look for programs.

    Attributes:
        prior: has the DSL, and the examples as its programs see them.
        promise: the odds that the program is in this language, against the others.
        bits: what it costs to read the examples so.
        on_the_examples: turns one of its programs into a function of the examples' own inputs.
    """

    prior: Prior
    promise: float = 1.0
    bits: float = 0.0
    on_the_examples: Callable[[Term], Term] = lambda term: term


def _zipped(data: Dataset, arguments: Sequence[tuple[Term, Type]]) -> Iterator[tuple[Term, Type]]:
    """Yields `ys[i]` for each list argument that is as long as another in every example."""
    scope = Scope([x for x, _ in data.pairs])
    lists = [(term, type_) for term, type_ in dict.fromkeys(arguments) if type_.depth]
    lengths = [[len(xs or ()) for xs in scope(term)] for term, _ in lists]
    for (term, type_), own in zip(lists, lengths, strict=True):
        if lengths.count(own) > 1:
            yield apply(item, term, variable("i")), type_.item


def _arguments_in_a_list(given: Kind) -> Iterator[tuple[Term, Type]]:
    """Yields `[a, b, c]` if there are three arguments or more, and all are integers."""
    arguments = list(arguments_of(given))
    if len(arguments) >= 3 and all(type_ == INT for _, type_ in arguments):
        singles = (apply(single, term) for term, _ in arguments)
        yield functools.reduce(functools.partial(apply, concat), singles), list_of(INT)


class _JoinedConstants(Constants):
    """The constants of several DSLs, and the types of a task that needs them all."""

    def __init__(self, parts: Sequence[DSL], data: Dataset) -> None:
        self._parts = [part.constants(data) for part in parts]
        self._members = {member for part in parts for member in part.primitives}
        kinds, values = defaultdict[Type, dict](dict), defaultdict[Type, dict](dict)
        for part in self._parts:
            for type_, names in part.signature.kinds:
                kinds[type_] |= dict.fromkeys(names)
                values[type_] |= dict.fromkeys(part.values.get(type_, ()))
        if BOOL in (kind.type for kind in data.kinds.output.walk()):
            kinds[BOOL], values[BOOL] = {"#truth": None}, {False: None, True: None}
        self.values = {type_: list(found) for type_, found in values.items()}
        self.signature = self._signature(data, {t: tuple(names) for t, names in kinds.items()})

    def _signature(self, data: Dataset, kinds: dict[Type, tuple[str, ...]]) -> Signature:
        given, wanted = data.kinds
        present = [kind.type for kind in data.kinds.walk()]
        in_lists = [type_.item for type_ in present if type_.depth]
        # A type variable stands for what the task computes with, but not for a mere holder of
        # arguments, nor for a test.
        items = [t for t in present if not t.arguments and t != BOOL]
        items += [t for t in in_lists if t.depth != 1] + [t.item for t in in_lists if t.depth]
        tokens = [INT, *(t for t in (STR, FLOAT, TOKEN) if t in present)]
        aliases = [
            (type_of_class(base), kind.type)
            for kind in data.kinds.walk()
            if isinstance(kind, Variants)
            for cls in kind.records
            for base in cls.__mro__[:-1]
        ]
        # Lists of lists are slow to enumerate beside the many primitives on text.
        depth = max(1 if STR in present else 2, *(type_.depth for type_ in present))
        arguments = list(arguments_of(given)) or [(INPUT, given.type)]
        offered = (argument for part in self._parts for argument in part.signature.arguments)
        arguments += (argument for argument in offered if argument[0].primitive in self._members)
        if {concat, single} <= self._members:
            arguments += _arguments_in_a_list(given)
        lags = (lag for part in self._parts for lag in part.signature.lags)
        return Signature(
            given.type,
            wanted.type,
            tuple(kinds.items()),
            tuple(tokens),
            tuple(dict.fromkeys(items)),
            arguments=tuple(dict.fromkeys(arguments)),
            zipped=tuple(_zipped(data, arguments)) if item in self._members else (),
            aliases=tuple(aliases),
            depth=depth,
            lags=tuple((t, bits) for t, bits in lags if t not in (INT, BOOL)),
            sparse=any(part.signature.sparse for part in self._parts),
        )

    def chances(self, value: Any, type_: Type) -> dict[str, float]:
        found = {"#truth": 0.5} if type_ == BOOL else {}
        for part in self._parts:
            if type_ in dict(part.signature.kinds):
                found |= part.chances(value, type_)
        return found


@functools.lru_cache(maxsize=32)  # The same DSL comes back, so its grammar is built only once.
def _within(part: DSL, whole: DSL) -> DSL:
    """Returns a part with the primitives that were added to the whole, and none that it lost."""
    if part is whole:
        return part
    kept = [member for member in part.primitives if member in whole.primitives]
    added = [member for member in whole.primitives if member in whole.added]
    return replace(part, primitives=tuple(dict.fromkeys(kept + added)), added=whole.added)


def _with_records(dsl: DSL, data: Dataset) -> DSL:
    if not (members := record_primitives(data.kinds)):
        return dsl
    return replace(dsl, primitives=(*dsl.primitives, *members), added=dsl.added.union(members))


def _joining(dsl: DSL, data: Dataset) -> list[DSL]:
    """Returns the parts that the examples' types call for."""
    types = {kind.type for kind in data.kinds.walk()}
    return [part for part in dsl.parts or [dsl] if part.subject.joins(types)]


def _views(dsl: DSL, data: Dataset) -> list[str | None]:
    """Returns the views among those parts, for each of which they are joined once."""
    views = dict.fromkeys(part.subject.view for part in _joining(dsl, data))
    return list(filter(None, views)) or [None]


def joined_dsl(dsl: DSL, data: Dataset, view: str | None) -> DSL:
    """Returns the one DSL of the parts that the examples' types call for, under one view."""
    parts = [_within(p, dsl) for p in _joining(dsl, data) if p.subject.view in (None, view)]
    counts: dict[str, Counter] = defaultdict(Counter)
    for source in dict.fromkeys([*parts, dsl]):
        for slot, row in source.counts.items():
            counts[slot].update(row)
    whole = DSL(
        tuple(dict.fromkeys(itertools.chain(*(part.primitives for part in parts)))),
        counts,
        dsl.smoothing,
        dsl.added,
        functools.partial(_JoinedConstants, parts),
        witnesses=tuple(itertools.chain(*(part.witnesses for part in parts))),
    )
    return _with_records(whole, data)


def _covering(dsl: DSL, data: Dataset) -> Iterator[Language]:
    """Yields each part that covers the examples alone. One that the user named is always tried."""
    for part in dsl.parts or [dsl]:
        if not part.subject.covers(data):
            continue
        if promise := part.subject.promise(data) if dsl.parts else 1.0:
            yield Language(Prior(_with_records(_within(part, dsl), data), data), promise)


def _string_as_characters(dsl: DSL, data: Dataset) -> Iterator[Language]:
    """Yields the languages of lists, for a string as the list of its characters."""
    is_bare = data.kinds.input.type == STR
    if data.kinds.are_text and (is_bare or len(data.pairs[0][0]) == 1):
        pairs = [(tuple(graphemes("".join(x))), tuple(graphemes(y))) for x, y in data.pairs]
        source = apply(characters, INPUT if is_bare else apply(first, INPUT))

        def split_and_joined(term: Term) -> Term:
            return apply(joined, term.of(source), constant(""))

        for prior, promise, *_ in _covering(dsl, Dataset(pairs, noisy=data.noisy)):
            yield Language(prior, promise, _READING_BITS, split_and_joined)


def _characters_as_string(dsl: DSL, data: Dataset) -> Iterator[Language]:
    """Yields the language of text, for a list of characters as the string that it spells."""
    if code_points in dsl.primitives and are_character_lists(data.kinds, data.pairs):
        kinds, pairs = recognise([("".join(x), "".join(y)) for x, y in data.pairs])
        for prior, *_ in _covering(dsl, Dataset(pairs, noisy=data.noisy, kinds=kinds)):
            yield Language(prior, _CHARACTERS_AS_TEXT, _READING_BITS, term_for_lists)


def _words_as_strings(dsl: DSL, data: Dataset) -> Iterator[Language]:
    """Yields the joined language for lists of words, in which each word is a string."""
    if not data.kinds.are_tokens or not dsl.parts:
        return
    pairs = [data.pairs[index] for index in data.order[:: 1 + len(data.order) // _WORD_EXAMPLES]]
    inputs, outputs = ([list(pair[side]) for pair in pairs] for side in (0, 1))
    sides = [set(map(type, itertools.chain(*lists))) for lists in (inputs, outputs)]
    has_words = any(isinstance(t, str) and len(t) > 1 for x, y in pairs for t in x + y)
    if has_words and all(len(classes) == 1 for classes in sides):
        kinds = kinds_by_structure(inputs, outputs)
        if kinds.input.type.depth == kinds.output.type.depth == 1:
            typed = Dataset(pairs, noisy=data.noisy, kinds=kinds)
            whole = joined_dsl(dsl, typed, _views(dsl, typed)[0])
            yield Language(Prior(whole, typed), _WORDS_AS_TEXT, _READING_BITS)


def _under_other_views(dsl: DSL, data: Dataset, found: Sequence[Language]) -> Iterator[Language]:
    """Yields the joined languages that see text in another way than the part which covers it."""
    taken = {language.prior.grammar.dsl.subject.view for language in found}
    for view in _views(dsl, data) if not data.kinds.are_tokens else ():
        if view and view not in taken:
            yield Language(Prior(joined_dsl(dsl, data, view), data), bits=_READING_BITS)


def languages(dsl: DSL, data: Dataset) -> list[Language]:
    """Returns the languages for some examples, or raises `TypeError` if the DSL has none."""
    readings = _covering, _string_as_characters, _characters_as_string, _words_as_strings
    if found := [language for read in readings for language in read(dsl, data)]:
        return [*found, *_under_other_views(dsl, data, found)]
    if not _joining(dsl, data):
        raise TypeError(
            f"this DSL cannot turn {data.kinds.input} into {data.kinds.output}; leave dsl out, or "
            "add your primitives to VALUES"
        )
    return [Language(Prior(joined_dsl(dsl, data, view), data)) for view in _views(dsl, data)]
