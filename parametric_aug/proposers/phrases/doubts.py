"""The reasons to doubt a grammar's answer for one sentence."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from parametric_aug.examples import Token, Tokens
from parametric_aug.proposers.phrases.counts import NO_RULE, Place
from parametric_aug.proposers.phrases.ranking import Reading
from parametric_aug.proposers.phrases.reader import Match, Reader
from parametric_aug.proposers.phrases.rules import HOLE, Phrase
from parametric_aug.proposers.phrases.word_classes import LICENSED
from parametric_aug.proposers.signs import Doubt, Sign

_NEW_WORD = Doubt(Sign.UNLIKE, 1.0, "the input has a word that no example has")
_AMBIGUOUS = "the sentence has more than one reading"
_FALLIBLE = "the grammar gets some of the examples wrong when it has not seen them"


def _untested(reason: str) -> Doubt:
    return Doubt(Sign.UNTESTED_CASE, 1.0, reason)


class Doubts:
    """Compares the rules that an answer uses with what the examples show of them.

    Depth is no reason for doubt, and in a regular language nor is a new role for a phrase.
    """

    def __init__(self, reader: Reader) -> None:
        self._reader = reader

    @cached_property
    def _wordings(self) -> set[tuple]:
        """Those that each meaning has had in each order."""
        rules = self._reader.rules
        return {(*rules[rule][:2], wording) for rule, wording in self._reader.counts.wordings}

    @cached_property
    def _converses(self) -> set[Token]:
        """The words that share an output token with another word, but none of its rules.

        `A follows B` gives `after ( A , B )` and `A precedes B` gives `after ( B , A )`, so both
        verbs are among them. Two words are compared only where they fill the same position in
        rules with equally many slots. Rare synonyms can qualify too, which only adds doubt.
        """
        reader, uses = self._reader, defaultdict[tuple, dict[Token, set]](dict)
        for (rule, slot), word in reader.counts.words:
            if rule != NO_RULE:
                meaning, order, _ = reader.rules[rule]
                setting = reader.lexicon[word], len(order), order.index(slot)
                uses[setting].setdefault(word, set()).add((meaning, order))
        return {
            word
            for rules_of in uses.values()
            for word, other in itertools.permutations(rules_of, 2)
            if rules_of[word].isdisjoint(rules_of[other])
        }

    def _of_word(self, word: Token, place: Place) -> Iterator[Doubt]:
        classes = self._reader.classes
        is_foreign = word not in classes.words or classes.lift(word, place) < LICENSED
        if word in self._converses:  # It is no form of the other word, and cannot borrow its roles.
            is_foreign |= classes.own_lifts[classes.words[word], classes.places[place]] < LICENSED
        if is_foreign and word in self._reader.known_words:
            yield _untested("a word has a role that none of its class has")

    def _of_child(self, parent: Phrase, slot: int, child: Phrase) -> Iterator[Doubt]:
        weights, counts, place = self._reader.weights, self._reader.counts, (parent.rule, slot)
        is_open = child.has_hole() and not parent.meaning.is_filled(slot)
        if is_open and (place, child.meaning == HOLE) not in counts.holes:
            yield _untested("no example moves a phrase from this place")
        if child.meaning == HOLE or (place, child.meaning) in counts.phrases:
            return
        if weights.phrase_lifts[weights.places[place], weights.meanings[child.meaning]] < LICENSED:
            yield _untested("a phrase has a role that none of its class has")
        elif {
            weights.meanings[parent.meaning],
            weights.meanings[child.meaning],
        } <= weights.modifiers:
            yield _untested("no example shows to which word such a phrase attaches")
        elif not self._reader.is_regular:
            yield _untested("no example has such a phrase in this role")
        # A notation may repeat only the head of a phrase. With positions, that is settled.
        elif (
            parent.meaning.is_filler(slot)
            and (slot,) in parent.meaning.template
            and not self._reader.clauses
        ):
            yield _untested("no example shows how such a phrase is written a second time")

    def _of_new_wording(self) -> Iterator[Doubt]:
        """In a language with few held-out errors, a new wording suggests a wrong parse."""
        reason = "no example puts a phrase in quite these words"
        yield _untested(reason)
        yield Doubt(Sign.OUTVOTED, max(0.5 - 2 * self._reader.error, 0), reason)

    def _of_parse(self, x: Tokens, tree: Phrase) -> Iterator[Doubt]:
        for phrase in (phrase for phrase in tree.walk() if phrase.meaning != HOLE):
            is_known = self._reader.known_words.__contains__
            wording = tuple(tuple(filter(is_known, gap)) for gap in phrase.wording)
            if (phrase.meaning, phrase.order, wording) not in self._wordings:
                yield from self._of_new_wording()
            for slot, child in enumerate(phrase.children):
                if isinstance(child, Phrase):
                    yield from self._of_child(phrase, slot, child)
                else:
                    yield from self._of_word(x[child], (phrase.rule, slot))

    def of(self, x: Tokens, answer: Match | Reading) -> Iterator[Doubt]:
        """Yields the doubts about an answer."""
        if not all(word in self._reader.known_words for word in x):
            yield _NEW_WORD
            x = self._reader.known_words.respelled(x)
        against = max(1 - answer.chance, 0)
        yield Doubt(Sign.OUTVOTED, against, _AMBIGUOUS)
        yield Doubt(Sign.DISSENT, against**0.5, _AMBIGUOUS)
        if isinstance(answer, Reading):
            yield Doubt(Sign.NEW_PATTERN, self._reader.error, _FALLIBLE)
            yield from self._of_parse(x, answer.phrase)
            if not self._reader.is_delimited:
                yield _untested("no brackets show the outputs' phrases, and this pattern is new")
            return
        for at, place in answer.rule.places:
            yield from self._of_word(x[at], place)
