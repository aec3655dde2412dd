"""Templates: fields in a fixed sequence. One file may hold inputs of several."""

import itertools
import math
import operator
import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np

from parametric_aug.examples import Tokens
from parametric_aug.inputs.counts import CLOSED, could_miss, recurring_bits, unseen_share
from parametric_aug.inputs.fields import is_number, is_punctuation, lengths_of, sort_key
from parametric_aug.inputs.grouping import Row
from parametric_aug.inputs.pattern import EVIDENCE, RETRIES, Cut, Pattern, Priced, Shares, joined

FitField: TypeAlias = Callable[[Counter[Tokens]], Priced]

_COMPARISONS = {"=": operator.eq, "<": operator.lt, ">": operator.gt, "!=": operator.ne}
_SHUFFLES = 20
_INEQUALITY = 1.5
"""The bits that an inequality must save. A false one costs a little variety, and nothing else."""

_FEW = 2
"""A field with at most this many examples may borrow any other field that fits them."""


class Relation(NamedTuple):
    """A comparison between two fields that holds in every example, such as `=` or `<`."""

    first: int
    comparison: str
    second: int

    def holds(self, row: Row) -> bool:
        """Returns whether the pieces of a row obey it."""
        return _COMPARISONS[self.comparison](sort_key(row[self.first]), sort_key(row[self.second]))


@dataclass(frozen=True, eq=False)
class Template:
    """Fields that are independent, apart from some relations."""

    fields: Sequence[Pattern]
    relations: Sequence[Relation] = ()
    _shares: dict[int, Shares] = field(default_factory=dict, init=False)

    def shares(self, length: int) -> Shares:
        """Returns what shares a length out among the fields."""
        if length not in self._shares:
            self._shares[length] = Shares([part.lengths(length) for part in self.fields], length)
        return self._shares[length]

    def draw_row(self, rng: random.Random, length: int) -> list[Tokens] | None:
        """Returns a piece for each field, or `None` if no draw met the constraints."""
        for _ in range(RETRIES):
            sizes = self.shares(length).draw(rng)
            drawn = [part.draw(rng, size) for part, size in zip(self.fields, sizes, strict=True)]
            row = [piece for piece in drawn if piece is not None]
            if len(row) < len(drawn):
                # The field has tried often enough, and tries at each depth would multiply.
                return None
            for first, comparison, second in self.relations:
                if comparison == "=":
                    row[second] = row[first]
            if sum(map(len, row)) == length and all(r.holds(row) for r in self.relations):
                return row
        return None

    def matches(self, row: Row, loosely: bool) -> bool:
        """Returns whether the pieces fit. Loosely, only the relations of equality count."""
        return (
            len(row) == len(self.fields)
            and all(part.matches(x, loosely) for part, x in zip(self.fields, row, strict=True))
            and all(r.holds(row) for r in self.relations if r.comparison == "=" or not loosely)
        )

    def describe(self, glue: str) -> str:
        """Returns the fields in a row. A relation follows its second field, as in `(> earlier)`."""
        texts = [part.describe() for part in self.fields]
        words = {"=": "as before", "<": "larger", ">": "smaller", "!=": "another"}
        for second, comparison in {r.second: r.comparison for r in self.relations}.items():
            texts[second] += f"({words[comparison]})"
        return glue.join(filter(None, texts))


@dataclass(frozen=True, eq=False)
class Mixture(Pattern):
    """Inputs of one template or several.

    Attributes:
        cut: cuts an input into the pieces that fill the fields.
        counts: how many examples each template has.
        glue: what stands between fields in the description.
    """

    cut: Cut
    counts: Counter[Template]
    glue: str

    def _lengths(self, limit: int) -> np.ndarray:
        weights = [n * template.shares(limit).lengths for template, n in self.counts.items()]
        return np.sum(weights, axis=0) / self.counts.total()

    def draw(self, rng: random.Random, length: int) -> Tokens | None:
        """See `Pattern`."""
        weights = [n * t.shares(length).lengths[length] for t, n in self.counts.items()]
        row = rng.choices(list(self.counts), weights)[0].draw_row(rng, length)
        return None if row is None else joined(row)

    def matches(self, x: Tokens, loosely: bool = False) -> bool:
        """See `Pattern`. Where new templates keep turning up, anything matches loosely."""
        if loosely and unseen_share(self.counts) > CLOSED:
            return True
        row = self.cut(x)
        return any(template.matches(row, loosely) for template in self.counts)

    def describe(self) -> str:
        """See `Pattern`. The commonest template comes first."""
        texts = [template.describe(self.glue) for template, _ in self.counts.most_common()]
        return texts[0] if len(texts) == 1 else f"[{'] or ['.join(texts)}]"


def _relations(rows: Sequence[Row]) -> tuple[list[Relation], float]:
    """Returns the relations that chance does not explain, and the bits that they save on a row."""
    keys = [list(map(sort_key, column)) for column in zip(*rows, strict=True)]
    varied = [i for i, column in enumerate(keys) if any(key != column[0] for key in column)]
    numeric = {i for i in varied if all(len(key) == 1 and not key[0][0] for key in keys[i])}
    pairs = [
        (i, j)
        for i, j in itertools.combinations(varied, 2)
        if min(keys[i]) <= max(keys[j]) and min(keys[j]) <= max(keys[i])
    ]
    relations, saved, copies = [], 0.0, set[int]()
    for first, second in (pair for pair in pairs if copies.isdisjoint(pair)):
        a, b = keys[first], keys[second]
        for name, compare in _COMPARISONS.items():
            if (name in "<>" and not numeric >= {first, second}) or not all(map(compare, a, b)):
                continue
            # Pieces of different rows show how often independent fields would obey it.
            shifts = range(1, min(len(rows), _SHUFFLES + 1))
            obeying = sum(sum(map(compare, a, b[shift:] + b[:shift])) for shift in shifts)
            bits = (len(rows) - 1) * math.log2((len(shifts) * len(rows) + 1) / (obeying + 1))
            bits -= math.log2(len(pairs))
            # Separators that always agree, as in 1.2.3 and 1-2-3, need no more evidence.
            agreeing = name == "=" and is_punctuation(row[first] for row in rows)
            if agreeing or bits > (EVIDENCE if name == "=" else _INEQUALITY):
                relations.append(Relation(first, name, second))
                saved += 0 if name == "=" else max(bits - EVIDENCE, 0) / len(rows)
                copies |= {second} if name == "=" else set()
            break
    return relations, saved


def _contexts(rows: Sequence[Row], index: int) -> set[Row]:
    """Returns, for each value of an open field, the two words before it and the one after it.

    Names seldom recur, so two fields of names may share none. They do share their surroundings.
    """
    closed = unseen_share(Counter(row[index] for row in rows)) <= CLOSED
    if closed or is_punctuation(row[index - 1] for row in rows if index):
        return set()
    return {(*row[max(index - 2, 0) : index], joined(row[index + 1 : index + 2])) for row in rows}


def _share_a_context(first: set[Row], second: set[Row]) -> bool:
    """`call` at the start agrees with `please call`, but `fly to` does not with `write to`."""
    return any(
        context in other or context[1:] in other
        for own, other in ((first, second), (second, first))
        for context in own
    )


def _with_classes(groups: Sequence[Sequence[Row]], fit: FitField) -> list[Priced]:
    """Fits each field with those of the same words or context, unless it clearly has fewer words.

    That is how a word which fills a field of one template comes to fill it in another.
    """
    columns = [Counter(column) for rows in groups for column in zip(*rows, strict=True)]
    contexts = [_contexts(rows, index) for rows in groups for index in range(len(rows[0]))]
    alone = list(map(fit, columns))
    varied = [
        i for i, column in enumerate(columns) if len(column) > 1 and not is_punctuation(column)
    ]
    # Numbers that overlap, as months and days do, are seldom of one class.
    has_words = [not all(map(is_number, column)) for column in columns]
    linked = [
        {i for i in varied if columns[i].keys() & column or _share_a_context(contexts[i], context)}
        if words
        else set()
        for column, context, words in zip(columns, contexts, has_words, strict=True)
    ]
    fitted = []
    for index, (column, own) in enumerate(zip(columns, alone, strict=True)):
        words, related = has_words[index], sorted(linked[index])
        if contexts[index]:  # Each open field shows few of its words, so a link's links count too.
            related += [j for i in related for j in linked[i] if contexts[i] and contexts[j]]
        if not related and column.total() <= _FEW:
            fitting = [
                i
                for i in varied
                if (words or lengths_of(columns[i]).keys() == lengths_of(column).keys())
                and all(map(alone[i].pattern.matches, column))
            ]
            related = sorted(fitting, key=lambda i: min(alone[i].bits.values()))[:1]
        pooled = Counter[Tokens]()
        for other in sorted({index, *related}):
            pooled.update(columns[other])
        shared = fit(pooled)
        better = unseen_share(column) > CLOSED and shared.total(column) < own.total(column)
        alike = could_miss(len(column), len(pooled), column.total())
        fitted.append(shared if better or alike else own)
    return fitted


def fit_mixture(
    cut: Cut, groups: Sequence[Sequence[Row]], fit: FitField, otherwise: Priced, glue: str
) -> Priced:
    """Fits a template to each group of rows.

    Args:
        cut: what made the rows.
        groups: the rows of each template.
        fit: fits one field.
        otherwise: prices a value whose template no other value has.
        glue: what stands between fields in the description.
    """
    fitted = iter(_with_classes(groups, fit))
    sizes = {number: len(rows) for number, rows in enumerate(groups)}
    choice = recurring_bits(sizes, {n: 0.0 if size == 1 else math.inf for n, size in sizes.items()})
    counts, bits = Counter[Template](), {}
    for number, rows in enumerate(groups):
        parts, (relations, saved) = [next(fitted) for _ in rows[0]], _relations(rows)
        counts[Template([part.pattern for part in parts], relations)] = len(rows)
        copies = {relation.second for relation in relations if relation.comparison == "="}
        for row in rows:
            own = sum(parts[i].bits[piece] for i, piece in enumerate(row) if i not in copies)
            value = joined(row)
            bits[value] = choice[number] + (
                max(own - saved, 0) if len(rows) > 1 else otherwise.bits[value]
            )
    return Priced(Mixture(cut, counts, glue), bits)
