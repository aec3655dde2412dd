"""Fits a table of patterns: the lexicon, the patterns, the classes, and the wrong labels."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from parametric_aug.examples import Pair, Token
from parametric_aug.proposers.classes.lexicon import align
from parametric_aug.proposers.classes.patterns import BLANK, Pattern, Slot, pattern_of
from parametric_aug.proposers.classes.roles import Roles, cluster, contrasts, role_keys
from parametric_aug.proposers.classes.table import PatternTable
from parametric_aug.proposers.hypothesis import MOST_WRONG, Fit
from parametric_aug.values.noise import Dataset

_Groups: TypeAlias = dict[Pattern, list[int]]
"""The indices of the examples that have each pattern."""

_SHARING = 1 / 3
"""The least share of the examples that must be swaps of an earlier one."""

_UNSWAPPED, _CHANCES = 0.9, 4
"""A word is fixed if it keeps its place in this share of its chances to be swapped, and has had at
least so many."""

_MOST_CELLS = 5_000_000
"""The most words times roles. It bounds the memory; COGS has about 70,000."""

_REPEATED = 3
"""A pattern that so many examples have is no accident, even if it ignores a word."""


def _grouped(pairs: Sequence[Pair], lexicon: Mapping[Token, Token]) -> _Groups:
    groups = defaultdict(list)
    for index, (x, y) in enumerate(pairs):
        groups[pattern_of(x, y, lexicon)].append(index)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def _swappable(pairs: Sequence[Pair]) -> dict[Token, Token]:
    """Returns the lexicon without the words that no other replaces, such as `the` for `*`."""
    lexicon, chances, stayed = align(pairs), Counter[Token](), Counter[Token]()
    for pattern, rows in _grouped(pairs, lexicon).items():
        for at in pattern.blanks if len(rows) > 1 else ():
            counts = Counter(pairs[index][0][at] for index in rows)
            chances.update(counts)
            stayed.update({word: n for word, n in counts.items() if n == len(rows)})
    return {
        word: token
        for word, token in lexicon.items()
        if stayed[word] < max(_UNSWAPPED * chances[word], _CHANCES)
    }


def _uses_all_words(pattern: Pattern) -> bool:
    slots = {item.at for item in pattern.template if isinstance(item, Slot)}
    return len(slots) + len(pattern.ties) == len(pattern.blanks)


def _table(
    pairs: Sequence[Pair], lexicon: Mapping[Token, Token], groups: _Groups
) -> PatternTable | None:
    uses: dict[Token, Counter[str]] = defaultdict(Counter)
    for pattern, rows in groups.items():
        for at, role in zip(pattern.blanks, role_keys(pattern), strict=True):
            for word, count in Counter(pairs[index][0][at] for index in rows).items():
                uses[word][role] += count
    if not 0 < len(set().union(*uses.values())) * len(uses) <= _MOST_CELLS:
        return None
    alone = {x[0]: y for x, y in pairs if len(x) == 1}
    counts = {pattern: len(rows) for pattern, rows in groups.items()}
    classes = cluster(uses, contrasts(counts))
    roles = Roles({word: uses[word] for words in classes for word in words}, classes)
    noise = 1 - sum(counts.values()) / len(pairs)
    return PatternTable({word: lexicon[word] for word in roles.uses}, counts, roles, alone, noise)


def search_classes(data: Dataset) -> list[Fit]:
    """Returns the table of patterns, if many examples are swaps of others.

    The table costs one output for each pattern, and a token for each word that is no copy.

    >>> said = {"ate": "EAT", "slept": "SLEEP", "ran": "RUN"}
    >>> rows = [(who, verb) for who in ("Ann", "Bob", "Cy") for verb in said][1:]
    >>> data = Dataset([((who, verb, "."), (said[verb], "(", who, ")")) for who, verb in rows])
    >>> search_classes(data)[0].hypothesis.answer(("Ann", "ate", "."))
    ('EAT', '(', 'Ann', ')')
    """
    pairs = [data.pairs[index] for index in data.order]
    lexicon = _swappable(pairs)
    groups = _grouped(pairs, lexicon)
    # With no fixed or translated word, this is a list function that commutes with any swap. The
    # tables of laws say that better.
    is_text = any(word is not BLANK for pattern in groups for word in pattern.frame)
    is_text |= any(word != token for word, token in lexicon.items())
    if not is_text or len(groups) > (1 - _SHARING) * len(pairs):
        return []
    groups = {p: rows for p, rows in groups.items() if len(rows) >= _REPEATED or _uses_all_words(p)}
    if not (first := _table(pairs, lexicon, groups)):
        return []
    # A pattern that loses to another on its own examples came from wrong labels.
    right = [first.answer(x, nest=False) == y for x, y in pairs]
    kept = {p: rows for p, rows in groups.items() if 2 * sum(right[i] for i in rows) > len(rows)}
    table = first if len(kept) == len(groups) else _table(pairs, lexicon, kept)
    if not table or table.noise > MOST_WRONG:
        return []
    bits = sum(data.literal_bits[data.order[rows[0]]] for rows in kept.values())
    bits += sum(1 + data.naming_bits * (word != token) for word, token in table.lexicon.items())
    wrong = data.wrong(data.order, table.answer_all([x for x, _ in pairs]))
    return [Fit(table, bits, wrong)]
