"""A table of patterns as a hypothesis: it answers, describes itself, and is saved and loaded."""

import itertools
import math
import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

from parametric_aug.examples import Pair, Token, Tokens
from parametric_aug.proposers.classes import export
from parametric_aug.proposers.classes.clauses import Notation
from parametric_aug.proposers.classes.nesting import Nesting, Shape
from parametric_aug.proposers.classes.patterns import (
    BLANK,
    Entry,
    Frame,
    Pattern,
    Slot,
    Template,
    written,
)
from parametric_aug.proposers.classes.roles import Roles, role_keys
from parametric_aug.proposers.hypothesis import Hypothesis
from parametric_aug.proposers.signs import Doubt, Sign

_POSSIBLE, _LIKELY = 0.05, 0.5
"""The least chance that a word's class has a role: for a sure answer, and for a new example. A
sentence that a user brings is itself evidence that its words can take their roles."""

_UNKNOWN_ROLE = 1e-3
"""The lift of any word in a role that no pattern has."""

_PATIENCE = 2000
"""After this many draws in a row bring nothing new, the inputs are taken to have run out."""

_SHOWN = 6


class _Match(NamedTuple):
    weight: float
    output: Tokens
    entry: Entry


class PatternTable(Hypothesis):
    """A sentence that is a swap of a known one has the swapped output.

    Attributes:
        lexicon: the output token of each word that can be swapped.
        counts: how many examples have each pattern, the commonest first.
        roles: says which words suit which blanks.
        alone: the outputs of the words that were seen alone. A class does not settle them, as one
            verb takes an object there and another does not.
        noise: the share of the labels that seem wrong.
    """

    tag = "patterns"
    on_words = True
    knows_inputs = True

    def __init__(
        self,
        lexicon: Mapping[Token, Token],
        counts: Mapping[Pattern, int],
        roles: Roles,
        alone: Mapping[Token, Tokens],
        noise: float,
    ) -> None:
        self.lexicon, self.counts, self.roles = lexicon, counts, roles
        self.alone, self.noise = alone, noise
        self._entries: dict[Frame, list[Entry]] = {}
        for pattern, count in counts.items():
            self._entries.setdefault(pattern.frame, []).append(self._entry(pattern, count))
        self._fixed = {word for frame in self._entries for word in frame}

    def _entry(self, pattern: Pattern, count: int) -> Entry:
        roles = map(self.roles.index.get, role_keys(pattern))
        return Entry(pattern, count, list(zip(pattern.blanks, roles, strict=True)))

    def _shapes(self) -> list[tuple[Shape, Template]]:
        """Returns the sentence patterns without ties, with the category of each blank's role."""
        shapes = []
        for pattern, _, roles in itertools.chain(*self._entries.values()):
            marks = {at: (int(self.roles.role_category[role]),) for at, role in roles}
            shape = tuple(marks.get(at, word) for at, word in enumerate(pattern.frame))
            shapes += [] if pattern.ties or len(shape) < 2 else [(shape, pattern.template)]
        return shapes

    @cached_property
    def nesting(self) -> Nesting:
        """Derives patterns for longer sentences."""
        shapes = self._shapes()
        return Nesting(Notation.of([template for _, template in shapes]), shapes)

    @cached_property
    def _copying(self) -> list[Token]:
        """The rarest word of each category whose words stand for themselves, as names do."""
        categories = (words for words in self.roles.categories() if len(words) > _SHOWN)
        return [
            words[-1]
            for words in categories
            if sum(self.lexicon[word] != word for word in words) <= len(words) / 20
        ]

    def _matches(self, x: Tokens, tokens: Tokens, entries: Sequence[Entry]) -> list[_Match]:
        lift, matches = self.roles.lift, []
        for entry in entries:
            if (output := entry.pattern.fill(tokens)) is not None:
                lifts = (_UNKNOWN_ROLE if r is None else lift[x[at]][r] for at, r in entry.roles)
                weight = math.log(max(entry.examples, 1)) + sum(map(math.log, lifts))
                matches.append(_Match(weight, output, entry))
        return sorted(matches, key=lambda match: -match.weight)

    def _is_licensed(self, x: Tokens, entry: Entry) -> bool:
        """Returns whether each word may belong to a class that has its role."""
        return all(self.roles.licence[x[at]][role] >= _POSSIBLE for at, role in entry.roles)

    def _is_foreign(self, x: Tokens, entry: Entry) -> bool:
        """Returns whether a word stands in a blank of another category, as a noun for a verb."""
        roles = self.roles
        return any(roles.category[x[at]] != roles.role_category[r] for at, r in entry.roles)

    def _read(self, x: Tokens, nest: bool = True) -> tuple[Tokens | None, Doubt | None]:
        """Returns the output, and any doubt. An unknown word is tried as one that is copied."""
        if len(x) == 1 and x[0] in self.alone:
            return self.alone[x[0]], None
        tokens = tuple(map(self.lexicon.get, x, x))
        new = [word for word in x if word not in self.lexicon and word not in self._fixed]
        if not new:
            return self._choose(x, tokens, nest)[1:]
        readings = [
            self._choose(tuple(swaps.get(word, word) for word in x), tokens, nest)
            for words in itertools.islice(itertools.product(self._copying, repeat=len(new)), 16)
            for swaps in [dict(zip(new, words, strict=True))]
        ]
        _, output, _ = max(readings, key=lambda reading: reading[0], default=(0, None, None))
        return output, Doubt(Sign.UNLIKE, 1.0, "the input has a word that no example has")

    def _choose(
        self, x: Tokens, tokens: Tokens, nest: bool
    ) -> tuple[float, Tokens | None, Doubt | None]:
        """Returns the log weight of the best pattern for known words, its output and any doubt."""
        frame = tuple([BLANK if word in self.lexicon else word for word in x])
        matches = self._matches(x, tokens, self._entries.get(frame, ()))
        if nest and not (matches and self._is_licensed(x, matches[0].entry)):
            shape = tuple((self.roles.category[w],) if w in self.lexicon else w for w in x)
            derived = [self._entry(Pattern(frame, t), 0) for t in self.nesting.derive(shape)]
            matches = self._matches(x, tokens, [*(match.entry for match in matches), *derived])
        if not matches:
            return -math.inf, None, None
        weight, output, (_, examples, _) = best = matches[0]
        if not examples:
            return (
                weight,
                output,
                Doubt(Sign.UNTESTED_CASE, 1.0, "no example has the sentence's structure"),
            )
        if not self._is_licensed(x, best.entry):
            sign = Sign.UNLIKE if self._is_foreign(x, best.entry) else Sign.UNTESTED_CASE
            return weight, output, Doubt(sign, 1.0, "a word has a role that none of its class has")
        odds = [(math.exp(m.weight - weight), m.output == output) for m in matches]
        share = sum(odd * agrees for odd, agrees in odds) / sum(odd for odd, _ in odds)
        # A pattern that only one example has is as right as that example's label.
        against = 1 - share * (1 - self.noise * (examples == 1))
        reason = "examples of its pattern differ in their outputs"
        return weight, output, Doubt(Sign.OUTVOTED, against, reason)

    def answer(self, x: Tokens, nest: bool = True) -> Tokens | None:
        """Returns the output, or `None` if no pattern fits. With `nest`, one may be derived."""
        return self._read(x, nest)[0]

    def doubt(self, x: Tokens) -> Doubt | None:
        """Doubts a new structure, a word out of its roles, and a close choice between patterns."""
        return self._read(x)[1]

    def describe(self) -> str:
        """Returns a line that stands alone, and then the categories and the commonest pattern."""
        categories, classes = self.roles.categories(), self.roles.classes
        lines = [
            f"a table of {len(self.counts)} sentence patterns, in which {len(self.lexicon)} words "
            f"of {len(categories)} categories can be swapped"
        ]
        for words in categories[:_SHOWN]:
            shown = (
                f"{w} -> {t}" if (t := self.lexicon[w]) != w else f"{w}" for w in words[:_SHOWN]
            )
            count = sum(members[0] in words for members in classes)
            sizes = f"{len(words)} words in {count} class{'es' * (count > 1)}"
            lines.append(f"  {sizes}: {', '.join(shown)}{', ...' * (len(words) > _SHOWN)}")
        frame, template, _ = next(iter(self.counts))
        x = (f"[{at}]" if word is BLANK else str(word) for at, word in enumerate(frame))
        y = (f"[{item.at}]" if isinstance(item, Slot) else str(item) for item in template)
        lines.append(f"  the commonest pattern: {' '.join(x)} -> {' '.join(y)}")
        if count := len(self.nesting.reductions):
            lines.append(
                f"  {count} reductions cut longer sentences down to these, with less trust"
            )
        return "\n".join(lines)

    def propose(self, rng: random.Random, pairs: Sequence[Pair]) -> Iterator[Tokens]:
        """Yields known patterns with new words. A rare word is drawn as often as a common one."""
        fillers = defaultdict(list)
        for word, chances in self.roles.usual.items():
            for role in (chances >= _LIKELY).nonzero()[0].tolist():
                fillers[role].append(word)
        entries = [
            entry
            for entry in itertools.chain(*self._entries.values())
            if not entry.pattern.ties
            and len(entry.pattern.frame) > 1
            and entry.examples > (self.noise > 0)
            and all(role in fillers for _, role in entry.roles)
        ]
        weights = list(itertools.accumulate(math.sqrt(entry.examples) for entry in entries))
        seen, stale = {x for x, _ in pairs}, 0
        while entries and stale < _PATIENCE:
            ((pattern, _, roles),) = rng.choices(entries, cum_weights=weights)
            words = {at: rng.choice(fillers[role]) for at, role in roles}
            new = tuple(words.get(at, word) for at, word in enumerate(pattern.frame))
            stale += 1
            if new not in seen and len({self.lexicon[w] for w in words.values()}) == len(words):
                seen.add(new)
                stale = 0
                yield new

    def to_python(self) -> str:
        """Returns a module with the table. It derives no pattern, as such an answer is not sure."""
        return export.to_python(self.lexicon, self.alone, self._entries, self.roles)

    def to_json(self) -> Any:
        """Returns the table. A blank is `null`, and a slot is a list that holds its index."""
        patterns = [
            {"frame": frame, "template": written(template, list), "ties": ties, "examples": count}
            for (frame, template, ties), count in self.counts.items()
        ]
        return {
            "lexicon": list(self.lexicon.items()),
            "patterns": patterns,
            "alone": list(self.alone.items()),
            "noise": self.noise,
            "nesting": self.nesting.to_json(),
        } | self.roles.to_json()

    @classmethod
    def from_json(cls, stored: Any) -> Self:
        """The inverse of `to_json`."""
        counts = {
            Pattern(
                tuple(row["frame"]),
                tuple(Slot(*item) if isinstance(item, list) else item for item in row["template"]),
                tuple(map(tuple, row["ties"])),
            ): row["examples"]
            for row in stored["patterns"]
        }
        lexicon, alone = dict(stored["lexicon"]), {w: tuple(y) for w, y in stored["alone"]}
        table = cls(lexicon, counts, Roles.from_json(stored), alone, stored["noise"])
        table.nesting = Nesting.from_json(stored["nesting"], table._shapes())
        return table
