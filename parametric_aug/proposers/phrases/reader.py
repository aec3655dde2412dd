"""Reads a sentence: by a rule for the whole of it if there is one, and else by parsing it."""

import itertools
import math
import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from parametric_aug.examples import Token, Tokens
from parametric_aug.proposers.phrases.chart import LONGEST_SENTENCE, Chart
from parametric_aug.proposers.phrases.clauses import Clauses
from parametric_aug.proposers.phrases.counts import NO_RULE, Counts, Place
from parametric_aug.proposers.phrases.endings import KnownWords
from parametric_aug.proposers.phrases.ranking import Feature, Reading, ranked
from parametric_aug.proposers.phrases.rules import Meaning, Phrase, Rule, Template, filled
from parametric_aug.proposers.phrases.smoothing import numbering
from parametric_aug.proposers.phrases.weights import Weights
from parametric_aug.proposers.phrases.word_classes import LICENSED, WordClasses

_REGULAR = 0.03
"""With more held-out errors, the phrases may be cut wrongly, and a new role is not trusted."""

_DRAWS, _READINGS = 200, 30
"""How many parses are drawn, and how many of their outputs are kept."""

_CERTAIN = 0.998
"""No more are drawn once those that give one output have this chance in all."""


class WholeRule(NamedTuple):
    """A rule for a whole sentence: an example, with slots for the words of the lexicon.

    These save the time of parsing the commonest sentences, and hold the idioms that no smaller
    rules give.

    Attributes:
        frame: the input. A slot is `None`. A migrated table may also have `(at,)`, for a slot that
            must have the token of an earlier word.
        template: the output.
        places: the position of each slot, with the place whose words it takes.
        examples: how many examples have it.
    """

    frame: tuple[Token | tuple[int] | None, ...]
    template: Template
    places: tuple[tuple[int, Place], ...]
    examples: int


class Match(NamedTuple):
    """The output of the likeliest whole rule that fits a sentence.

    Attributes:
        chance: the output's share of the weight of all that fit.
        is_settled: whether its words suit their places so well that no parse is needed.
    """

    output: Tokens
    rule: WholeRule
    chance: float
    is_settled: bool


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value


@dataclass(frozen=True, eq=False)
class Reader:
    """All that a grammar has learned.

    Attributes:
        lexicon: the token of each word that can fill a slot.
        rules: those for phrases.
        counts: what the examples show of them.
        clauses: the notation, if the outputs refer to positions in the input.
        whole_rules: those for whole sentences.
        ranking: the weights that choose among a sentence's likeliest outputs.
        error: the share of new patterns that it is expected to get wrong, before any ranking.
        is_delimited: whether brackets or positions showed where the outputs' phrases end.
    """

    lexicon: Mapping[Token, Token]
    rules: Sequence[Rule]
    counts: Counts
    clauses: Clauses | None = None
    whole_rules: Sequence[WholeRule] = ()
    ranking: Mapping[Feature, float] = field(default_factory=dict)
    error: float = 0.0
    is_delimited: bool = True

    @property
    def is_regular(self) -> bool:
        """Whether it errs so seldom that its classes can be trusted beyond the examples."""
        return self.error <= _REGULAR

    @cached_property
    def classes(self) -> WordClasses:
        """Says which words suit which places."""
        return WordClasses(self.counts.words, self.lexicon)

    @cached_property
    def weights(self) -> Weights:
        """Those of the rules for phrases."""
        return Weights(self.rules, self.counts, self.classes)

    @cached_property
    def known_words(self) -> KnownWords:
        """The words that it knows."""
        uses = Counter(self.lexicon.keys())
        uses.update(w for rule in self.whole_rules for w in rule.frame if isinstance(w, int | str))
        for (_, word), count in self.counts.words.items():
            uses[word] += count
        for (_, wording), count in self.counts.wordings.items():
            uses.update(dict.fromkeys(itertools.chain(*wording), count))
        return KnownWords(uses, self.lexicon)

    def tokens(self, x: Tokens) -> list[Token]:
        """Returns each word's token. An unknown word is taken to stand for itself."""
        return list(map(self.lexicon.get, x, x))  # type: ignore[arg-type]

    def written(self, phrase: Phrase) -> Template | None:
        """Returns a phrase's output in the examples' notation, with slots for the tokens."""
        return self.clauses.written(phrase.template()) if self.clauses else phrase.template()

    def readings(self, x: Tokens) -> list[Reading]:
        """Returns the likeliest outputs that parsing gives, in order."""
        if not self.counts.wordings or not 0 < len(x) <= LONGEST_SENTENCE:
            return []
        outputs, tokens = dict[Phrase, Tokens | None](), self.tokens(x)
        parses, draws = defaultdict[Any, dict[Phrase, float]](dict), defaultdict[Any, int](int)
        # The seed is fixed, so that a sentence always gets the same answer.
        for phrase, chance in itertools.islice(
            Chart(self.weights, x).parses(random.Random(0)), _DRAWS
        ):
            if phrase not in outputs:
                template = self.written(phrase)
                outputs[phrase] = None if template is None else filled(template, tokens)
            parses[output := outputs[phrase]][phrase] = chance
            draws[output] += 1
            if output is not None and sum(parses[output].values()) >= _CERTAIN:
                return [Reading(output, max(parses[output], key=parses[output].__getitem__), 1.0)]
        found = [
            Reading(output, max(its, key=its.__getitem__), draws[output] / _DRAWS)
            for output, its in parses.items()
            if output is not None
        ]
        found.sort(key=lambda reading: -reading.chance)
        return ranked(x, found[:_READINGS], self.weights, self.ranking)

    def parse_giving(self, x: Tokens, y: Tokens) -> Phrase | None:
        """Returns a sentence's likeliest parse, if its output is `y`."""
        readings = self.readings(x)
        return readings[0].phrase if readings and readings[0].output == y else None

    def blanked(self, words: Sequence[Any]) -> tuple[Token | None, ...]:
        """Returns a sentence or a frame with `None` for each slot and each word of the lexicon."""
        return tuple([None if isinstance(w, tuple) or w in self.lexicon else w for w in words])

    @cached_property
    def _by_frame(self) -> dict[tuple, list[WholeRule]]:
        found = defaultdict(list)
        for rule in self.whole_rules:
            found[self.blanked(rule.frame)].append(rule)
        return dict(found)

    def match(self, x: Tokens) -> Match | None:
        """Returns what the whole rules make of a sentence."""
        tokens, classes, found = self.tokens(x), self.classes, []
        for rule in self._by_frame.get(self.blanked(x), ()):
            if all(
                item is None
                or (tokens[item[0]] == token if isinstance(item, tuple) else item == word)
                for item, word, token in zip(rule.frame, x, tokens, strict=True)
            ):
                lifts = [classes.lift(x[at], place) for at, place in rule.places]
                weight = rule.examples * math.prod(lifts)
                found.append((weight, filled(rule.template, tokens), rule, min(lifts, default=1)))
        if not found:
            return None
        # A rule for just this sentence is an exception to the others.
        found = [entry for entry in found if not entry[2].places] or found
        _, output, rule, least = max(found, key=lambda entry: entry[0])
        chance = sum(entry[0] for entry in found if entry[1] == output) / sum(e[0] for e in found)
        # A parse knows as much as a rule that came from a tree, and more about a word's class.
        is_seen = all(p[0] == NO_RULE or (p, x[at]) in self.counts.words for at, p in rule.places)
        return Match(output, rule, chance, is_seen and least >= LICENSED)

    def read(self, x: Tokens) -> Match | Reading | None:
        """Returns the best answer for a sentence, or `None` if no rules fit it."""
        match = self.match(x := self.known_words.respelled(x))
        return match if match and match.is_settled else next(iter(self.readings(x)), match)

    def to_json(self) -> Any:
        """Returns JSON values. A rule names its meaning by an index, and a tuple is a list."""
        meanings = numbering(rule.meaning for rule in self.rules)
        wordings, phrases, words, holes = self.counts
        return {
            "lexicon": list(self.lexicon.items()),
            "meanings": list(meanings),
            "rules": [(meanings[meaning], *rest) for meaning, *rest in self.rules],
            "wordings": list(wordings.items()),
            "phrases": [((place, meanings[meaning]), n) for (place, meaning), n in phrases.items()],
            "words": list(words.items()),
            "holes": list(holes.items()),
            "clauses": self.clauses,
            "whole_rules": self.whole_rules,
            "ranking": list(self.ranking.items()),
            "error": self.error,
            "is_delimited": self.is_delimited,
        }

    @classmethod
    def from_json(cls, stored: Any) -> "Reader":
        """The inverse of `to_json`."""
        stored = {name: _frozen(value) for name, value in stored.items()}
        meanings = [Meaning(*meaning) for meaning in stored["meanings"]]
        stored["phrases"] = [((place, meanings[at]), n) for (place, at), n in stored["phrases"]]
        return cls(
            dict(stored["lexicon"]),
            [Rule(meanings[at], *rest) for at, *rest in stored["rules"]],
            Counts(*(Counter(dict(stored[name])) for name in Counts._fields)),
            stored["clauses"] and Clauses(*stored["clauses"]),
            [WholeRule(*rule) for rule in stored["whole_rules"]],
            dict(stored["ranking"]),
            stored["error"] + 0.0,
            bool(stored["is_delimited"]),
        )
