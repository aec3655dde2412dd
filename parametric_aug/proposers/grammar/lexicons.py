"""A beam search for what the words mean. It reads the examples one at a time, easiest first."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from parametric_aug.examples import Token
from parametric_aug.proposers.grammar.corpus import Corpus, Example, explains, syllabus
from parametric_aug.proposers.grammar.equations import Equation
from parametric_aug.proposers.grammar.rules import (
    INFIX,
    JOIN,
    LEFT,
    POSTFIX,
    PREFIX,
    PRIMITIVE,
    RIGHT,
    Lexicon,
    Rule,
    phrase_of,
    rule_bits,
)
from parametric_aug.synthesis.search.budget import Budget

# These three only rank the beam. The lexicons that come out of it get their cost from the data.
_SKIP_BITS = 16.0
"""Passing over an example. It is more than most rules cost, so learning a word is preferred."""

_PENDING_BITS = 8.0
"""What a word of unknown meaning is expected to cost later."""

_BEHIND_BITS = 50.0
"""How far behind the best a lexicon may fall: three wrong labels that another lexicon explains."""

_CHECKS = 12
"""How many examples check the beam after each that brings new words."""


class Scope(NamedTuple):
    """How widely one pass of the search looks.

    Attributes:
        operators: whether words may be operators. If not, the outputs are word for word.
        plain: whether each operator has to use all its arguments, and nothing else.
        share: a word may bring in a token that is in this share of its examples' outputs.
        strays: how many examples a word's role may leave ill-formed.
        width: how many lexicons the beam holds.
        repeats: whether examples that repeat a word may come first. They bring few new words, but
            `x after x` does not show the order of the arguments.
    """

    operators: bool
    plain: bool
    share: float
    strays: int
    width: int
    repeats: bool = True


class Draft(NamedTuple):
    """A lexicon in the beam, with its rank and the number of examples that it passed over."""

    bits: float
    lexicon: Lexicon
    skipped: int


class Beam:
    """Learns words within one scope."""

    def __init__(self, corpus: Corpus, scope: Scope, budget: Budget) -> None:
        self._corpus, self._scope, self._budget = corpus, scope, budget
        self._emits = corpus.emits(scope.share)
        self._strays = scope.strays + len(corpus.examples) // 100
        self._price = cache(
            lambda rule: (
                _PENDING_BITS if rule.template is None else rule_bits(rule, corpus.naming_bits)
            )
        )

    def learn(self, given: Lexicon, examples: Sequence[Example], steps: float) -> list[Draft]:
        """Extends `given` to the words of `examples`.

        Returns:
            The lexicons, best first. There are none if most examples resist, or `steps` run out.
        """
        beam, seen = [Draft(0.0, given, 0)], set(given) - {JOIN}
        stop = min(self._budget.used + steps, self._budget.steps)
        lessons = syllabus(examples, given, _CHECKS, self._scope.repeats)
        self._budget.spend(len(examples))
        for count, example in enumerate(lessons, 1):
            seen.update(example.words)
            # One hard example may take a third of what is left, so that it cannot end the pass.
            ranked = []
            for lexicon, skipped in self._extend(beam, example, (stop - self._budget.used) / 3):
                pending = len(seen) - len(lexicon) + (JOIN in lexicon)
                bits = sum(map(self._price, lexicon.values()))
                bits += pending * _PENDING_BITS + skipped * _SKIP_BITS
                ranked.append(Draft(bits, lexicon, skipped))
            self._budget.spend(len(ranked) * (1 + len(seen) / 10) + len(examples) / 50)
            ranked.sort(key=lambda draft: draft.bits)
            distinct: dict[frozenset[Rule], Draft] = {}
            for draft in ranked:
                behind = draft.bits - ranked[0].bits
                if len(distinct) == self._scope.width or behind > _BEHIND_BITS:
                    break
                distinct.setdefault(frozenset(draft.lexicon.values()), draft)
            beam = list(distinct.values())
            hopeless = min(draft.skipped for draft in beam) > 2 + count // 4
            if hopeless or self._budget.used >= stop:
                return []
        return beam

    def _extend(
        self, beam: Sequence[Draft], example: Example, steps: float
    ) -> Iterator[tuple[Lexicon, int]]:
        """Yields each way to explain or pass over the example, with the count of those passed."""
        groupings, words = example.groupings, list(dict.fromkeys(example.words))
        equation = Equation(
            groupings,
            self._emits,
            plain=self._scope.plain,
            naming_bits=self._corpus.naming_bits,
            keep=4 * self._scope.width,
            limit=steps,
        )
        for _, lexicon, skipped in beam:
            right, work = explains(lexicon, example)
            self._budget.spend(work)
            yield lexicon, skipped + (not right)
            if right:
                continue
            before = equation.steps + groupings.steps
            new = [word for word in words if word not in lexicon]
            for cast in self._cast({JOIN: Rule(JOIN, INFIX, None), **lexicon}, new, example):
                if equation.steps > steps:
                    break
                equation.steps += 2 + len(new)
                phrase = phrase_of(example.words, cast)
                if phrase is None:
                    continue
                for solution in equation.solve(phrase, groupings.output):
                    yield {**lexicon, **{rule.word: rule for rule in phrase + solution}}, skipped
            self._budget.spend(equation.steps + groupings.steps - before)

    def _cast(self, lexicon: Lexicon, new: Sequence[Token], example: Example) -> Iterator[Lexicon]:
        """Yields each way to give the `new` words roles that leave the examples well-formed."""
        if not new:
            yield lexicon
            return
        word = new[0]
        for role in self._roles(word, lexicon, example):
            yield from self._cast({**lexicon, word: Rule(word, role, None)}, new[1:], example)

    def _roles(self, word: Token, lexicon: Lexicon, example: Example) -> list[int]:
        if not self._scope.operators:
            return [PRIMITIVE]
        if self._scope.plain:  # Only a primitive brings in a token, so its only source is one.
            others = [self._emits[other] for other in example.words if other != word]
            if self._emits[word].intersection(example.groupings.output).difference(*others):
                return [PRIMITIVE]
        corpus, rules = self._corpus, lexicon.values()
        bigrams = corpus.bigrams
        lacks = {
            LEFT: corpus.starts[word] + sum(bigrams[r.word, word] for r in rules if r.role & RIGHT),
            RIGHT: corpus.ends[word] + sum(bigrams[word, r.word] for r in rules if r.role & LEFT),
        }
        lacks[INFIX] = lacks[LEFT] + lacks[RIGHT] + bigrams[word, word]
        return [PRIMITIVE, *(r for r in (INFIX, POSTFIX, PREFIX) if lacks[r] <= self._strays)]
