"""Word classes: which words take which roles, and how well a word suits a role that it never had.

A role is a kind of blank, such as a verb after `was` whose token comes before `theme`. Words whose
roles look drawn from one distribution form a class, as in a Dirichlet process mixture. Classes that
share roles form a category, such as the nouns.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import scipy  # It loads each subpackage on first use, which other data then never waits for.

from parametric_aug.examples import Token
from parametric_aug.proposers.classes.patterns import BLANK, Pattern, Slot

_CONTEXT = 2
"""How many of the output tokens after a word's own belong to its role."""

_STRAY = 0.05
"""A class has a role if it takes it at least this share as often as chance would have it. Fewer
uses are put down to wrong labels."""

_LINKING = 4
"""A role joins its classes into one category if it is used at least this often."""

_CONTRAST = 0.1
"""Of two roles that compete for a blank, the rarer must have this share of the uses."""

_SPREAD = 0.85
"""A role is usual for a class if it has this share of the takers that chance would give it."""

_VOUCHED = 4
"""A word that has several roles can bring this many into its class by one of them."""

_FOREIGN = 1e-6
"""The lift of a word in a role of another category."""


def role_keys(pattern: Pattern) -> list[str]:
    """Names the role of each blank, by its neighbours in the input and what follows its token."""
    frame, first = ((), *pattern.frame, ()), {later: first for first, later in pattern.ties}
    items = [BLANK if isinstance(item, Slot) else item for item in pattern.template]
    following = defaultdict(set)
    for index, item in enumerate(pattern.template, 1):
        if isinstance(item, Slot):
            following[item.at].add(ascii(items[index : index + _CONTEXT]))
    return [
        ascii([frame[at], frame[at + 2], *sorted(following[first.get(at, at)])])
        for at in pattern.blanks
    ]


def _log_evidence(counts: np.ndarray, priors: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """Returns the Dirichlet-multinomial log probability of some counts under each of some priors.

    Args:
        counts: `[used]`, those that are not zero.
        priors: `[classes, used]`, the pseudocounts for the same roles.
        sums: `[classes]`, the total pseudocounts of all roles.
    """
    terms = scipy.special.gammaln(priors + counts) - scipy.special.gammaln(priors)
    return (
        terms.sum(axis=1) + scipy.special.gammaln(sums) - scipy.special.gammaln(sums + counts.sum())
    )


def _matrix(uses: Mapping[Token, Mapping[str, int]]) -> tuple[dict[str, int], np.ndarray]:
    """Returns the index of each role, and `[words, roles]` counts."""
    roles = dict.fromkeys(role for counts in uses.values() for role in counts)
    rows = [[counts.get(role, 0) for role in roles] for counts in uses.values()]
    return {role: index for index, role in enumerate(roles)}, np.array(rows, float)


def contrasts(counts: Mapping[Pattern, int]) -> list[tuple[str, str]]:
    """Returns pairs of roles between which the word alone decides, as in `it froze` and `it slept`.

    Both must be common, as wrong labels make rare roles of their own.
    """
    rivals: dict[tuple, Counter[str]] = defaultdict(Counter)
    for pattern, count in counts.items():
        roles = role_keys(pattern)
        for index, role in enumerate(roles):
            rivals[pattern.frame, index, *roles[:index], *roles[index + 1 :]][role] += count
    uses: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for roles_seen in rivals.values():
        for pair in itertools.combinations(sorted(roles_seen), 2):
            uses[pair].update({role: roles_seen[role] for role in pair})
    return [pair for pair, n in uses.items() if min(n.values()) >= max(2, _CONTRAST * n.total())]


def cluster(
    uses: Mapping[Token, Mapping[str, int]], apart: Sequence[tuple[str, str]]
) -> list[list[Token]]:
    """Returns the classes. Each word, commonest first, joins the likeliest or starts a new one.

    It joins none that leans the other way between two roles that are `apart`.
    """
    numbers, counts = _matrix(uses)
    words, base = list(uses), counts.sum(axis=0) / counts.sum()
    first, second = ([numbers[pair[side]] for pair in apart] for side in (0, 1))
    classes: list[list[Token]] = []
    totals, sums = np.zeros_like(counts), np.zeros(len(words))
    for index in np.argsort(-counts.sum(axis=1), kind="stable"):
        own, used, options = counts[index], counts[index] > 0, slice(len(classes) + 1)
        scores = _log_evidence(own[used], totals[options, used] + base[used], sums[options] + 1)
        scores += np.log([*map(len, classes), 1])
        leanings = (totals[options, first] - totals[options, second]) * (own[first] - own[second])
        scores[(leanings < 0).any(axis=1)] = -np.inf
        if (best := int(scores.argmax())) == len(classes):
            classes.append([])
        classes[best].append(words[index])
        totals[best] += own
        sums[best] += own.sum()
    return [part for members in classes for part in _without_strangers(members, uses)]


def _without_strangers(
    members: list[Token], uses: Mapping[Token, Mapping[str, int]]
) -> Iterator[list[Token]]:
    """Splits off the words of a class that have one role, if few of its other words have that.

    `split` is both a past tense and an infinitive, but that does not make `freeze` a past tense.
    """
    only, vouching = defaultdict(list), Counter[str]()
    for word in members:
        if len(uses[word]) == 1:
            only[next(iter(uses[word]))].append(word)
        else:
            vouching.update(uses[word].keys())
    strangers = [
        words for role, words in only.items() if len(words) > _VOUCHED * vouching[role] > 0
    ]
    yield [word for word in members if not any(word in words for words in strangers)]
    yield from strangers


def _is_spread(counts: np.ndarray) -> np.ndarray:
    """Returns which roles have about as many takers as by chance. `counts` is `[words, roles]`."""
    shares, uses = counts.sum(axis=0) / counts.sum(), counts.sum(axis=1, keepdims=True)
    takers = (counts > 0).sum(axis=0)
    return takers >= _SPREAD * (1 - (1 - shares) ** uses).sum(axis=0)


class Roles:
    """Says how well each word suits each role.

    Attributes:
        uses: how often each word has had each role.
        classes: the words of each class, the commonest first.
        index: numbers the roles.
        category: numbers the category of each word.
        role_category: `int[roles]`, the same for each role.
        membership: for each word, `[classes]` chances that it belongs there.
        class_lift: `[classes, roles]`, how many times likelier the role is in the class.
        lift: the same for each word, `[roles]`.
        licence: for each word, `[roles]` chances that its class has the role.
        usual: the same, where the role is not confined to some words of the class.
    """

    def __init__(
        self, uses: Mapping[Token, Mapping[str, int]], classes: Sequence[Sequence[Token]]
    ) -> None:
        self.uses, self.classes = uses, classes
        self.index, counts = _matrix(uses)
        rows, overall = dict(zip(uses, counts, strict=True)), counts.sum(axis=0)
        base = overall / overall.sum()
        totals = np.array([sum(rows[word] for word in words) for words in classes])
        has = totals > _STRAY * totals.sum(axis=1, keepdims=True) * base
        links = has & (overall >= _LINKING)
        links[totals.argmax(axis=0), np.arange(len(base))] = True
        graph = scipy.sparse.bmat(
            [[None, scipy.sparse.csr_array(links)], [scipy.sparse.csr_array(links.T), None]]
        )
        labels = scipy.sparse.csgraph.connected_components(graph)[1]
        self.role_category = labels[len(classes) :]
        self.category = {w: int(labels[c]) for c, words in enumerate(classes) for w in words}
        is_near = labels[: len(classes), None] == self.role_category
        smoothed = totals + np.where(is_near, base / (is_near @ base + _FOREIGN)[:, None], 0)
        self.class_lift = smoothed / smoothed.sum(axis=1, keepdims=True) / base + _FOREIGN
        usual = has & np.array([_is_spread(np.array([rows[w] for w in c])) for c in classes])
        self.membership, self.lift, self.licence, self.usual = {}, {}, {}, {}
        sums, sizes = totals.sum(axis=1), np.array([len(words) for words in classes])
        for own, words in zip(np.eye(len(classes)), classes, strict=True):
            for word in words:
                # The word is left out of its class. A role that no other word has says nothing.
                row, has_had = rows[word], rows[word] > 0
                used = has_had & (row < overall)
                priors = totals[:, used] - np.outer(own, row[used]) + base[used]
                evidence = _log_evidence(row[used], priors, sums - own * row.sum() + 1)
                chances = scipy.special.softmax(evidence + np.log(np.maximum(sizes - own, 1)))
                chances *= chances >= chances.max() / 1000
                self.membership[word], near = chances, chances > 0
                self.lift[word] = chances[near] @ self.class_lift[near]
                self.licence[word] = np.maximum(chances[near] @ has[near], has_had)
                self.usual[word] = np.maximum(chances[near] @ usual[near], has_had)

    def categories(self) -> list[list[Token]]:
        """Returns the words of each category. The commonest come first, within and among them."""
        counts = Counter({word: sum(roles.values()) for word, roles in self.uses.items()})
        groups = defaultdict(list)
        for word, _ in counts.most_common():
            groups[self.category[word]].append(word)
        return sorted(groups.values(), key=lambda words: -sum(counts[word] for word in words))

    def to_json(self) -> Any:
        """Returns the roles' names, and each class's words with their counts by role number."""
        return {
            "roles": list(self.index),
            "classes": [
                [[w, [[self.index[r], n] for r, n in self.uses[w].items()]] for w in words]
                for words in self.classes
            ],
        }

    @classmethod
    def from_json(cls, stored: Any) -> "Roles":
        """The inverse of `to_json`."""
        names, classes = stored["roles"], stored["classes"]
        uses = {w: {names[r]: n for r, n in counts} for words in classes for w, counts in words}
        return cls(uses, [[word for word, _ in words] for words in classes])
