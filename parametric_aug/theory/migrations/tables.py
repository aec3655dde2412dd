"""Turns a table of sentence patterns, of versions 5 to 8, into a grammar of whole rules.

A table had a lexicon, classes of words, and patterns whose blanks each had a *role*. A pattern
becomes a rule for a whole sentence, and a role becomes a place. The table also had reductions for
longer sentences, whose answers were never sure. Rules for phrases take their part, and are induced
from the stored examples.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from parametric_aug.examples import Pair, Token
from parametric_aug.proposers.phrases.counts import NO_RULE, Place
from parametric_aug.proposers.phrases.induction.lexicon import find_lexicon
from parametric_aug.proposers.phrases.induction.patterns import find_patterns
from parametric_aug.proposers.phrases.induction.search import induce
from parametric_aug.proposers.phrases.reader import Reader, WholeRule

_STRAY = 0.05
"""A class had a role if it took it at least this share as often as chance would have it."""


def _whole_rule(pattern: dict[str, Any], roles: dict[str, int]) -> WholeRule:
    """Names each blank's role as a table did: by its neighbours, and by what follows its token."""
    template = tuple(tuple(i) if isinstance(i, list) else i for i in pattern["template"])
    blanked = [None if isinstance(item, tuple) else item for item in template]
    following = defaultdict(set)
    for after, item in enumerate(template, 1):
        if isinstance(item, tuple):
            following[item[0]].add(ascii(blanked[after : after + 2]))
    padded, tied = ((), *pattern["frame"], ()), {later: first for first, later in pattern["ties"]}
    names = {
        at: ascii([padded[at], padded[at + 2], *sorted(following[tied.get(at, at)])])
        for at, word in enumerate(pattern["frame"])
        if word is None
    }
    frame = tuple((tied[at],) if at in tied else w for at, w in enumerate(pattern["frame"]))
    places = tuple((at, (NO_RULE, roles[name])) for at, name in names.items())
    return WholeRule(frame, template, places, pattern["examples"])


def _uses(classes: list) -> Iterator[tuple[tuple[Place, Token], float]]:
    """Yields each word's own uses, and as many again that are spread as its class's are."""
    totals = [sum((Counter(dict(uses)) for _, uses in words), Counter[int]()) for words in classes]
    overall = sum(totals, Counter[int]())
    for words, of_class in zip(classes, totals, strict=True):
        shares = {role: count / of_class.total() for role, count in of_class.items()}
        for word, uses in words:
            own = Counter(dict(uses))
            for role, share in shares.items():
                if own[role] or share > _STRAY * overall[role] / overall.total():
                    yield ((NO_RULE, role), word), round(own[role] + own.total() * share, 6)


def as_reader(table: dict[str, Any], pairs: Sequence[Pair]) -> Reader:
    """Returns the grammar for a stored table and the examples that it got right."""
    roles = {name: number for number, name in enumerate(table["roles"])}
    whole_rules = [_whole_rule(pattern, roles) for pattern in table["patterns"]]
    whole_rules += [WholeRule((word,), tuple(y), (), 1) for word, y in table["alone"]]
    lexicon = find_lexicon(pairs)
    reader, _ = induce(pairs, lexicon, find_patterns(pairs, lexicon))
    words = reader.counts.words + Counter(dict(_uses(table["classes"])))
    return replace(
        reader,
        lexicon={**reader.lexicon, **dict(table["lexicon"])},
        counts=reader.counts._replace(words=words),
        whole_rules=whole_rules,
    )
