"""Solves one example for the words whose meaning is not known yet, under any grouping."""

from collections.abc import Iterator, Mapping
from typing import TypeAlias

from parametric_aug.examples import Token
from parametric_aug.proposers.grammar.rules import (
    JOIN,
    JOIN_TEMPLATES,
    LEFT,
    PRIMITIVE,
    RIGHT,
    Phrase,
    Rule,
    X,
    Y,
    fill,
    roots,
    rule_bits,
)

LONGEST_TEMPLATE = 10
"""The most arguments and tokens in one word's output. The work can double with each one more."""

Solution: TypeAlias = tuple[Rule, ...]
_Reading: TypeAlias = tuple[str, str | None, str | None]
"""A template and the outputs of its two arguments. `None` is an argument that it does not use."""


def _splits(phrase: Phrase) -> Iterator[tuple[Phrase, Rule, Phrase]]:
    """Yields each operator that could be applied last, between its arguments."""
    places = roots(phrase, 0, len(phrase))
    if all(rule.role == PRIMITIVE or rule.word is JOIN for rule in phrase):
        places = places[:1]  # Joining is associative, so one grouping stands for all.
    for place in places:
        yield phrase[:place], phrase[place], phrase[place + 1 :]


def _known(phrase: Phrase) -> bool:
    return all(rule.template is not None for rule in phrase)


def _bind(phrase: Phrase, solution: Solution) -> Phrase:
    if not solution:
        return phrase
    found = {rule.word: rule for rule in solution}
    return tuple([found.get(rule.word, rule) for rule in phrase])


class Groupings:
    """Finds what phrases of known words can give towards one example's output.

    Attributes:
        output: the example's output.
        steps: the work done so far.
    """

    def __init__(self, output: str) -> None:
        self.output, self.steps = output, 0.0
        self._outputs: dict[Phrase, dict[str | None, None]] = {(): {"": None}}

    def outputs(self, phrase: Phrase) -> dict[str | None, None]:
        """Returns, as keys, the outputs of all groupings. `None` is any that `output` lacks."""
        found = self._outputs.get(phrase)
        if found is None:
            texts = [phrase[0].template] if len(phrase) == 1 else []
            for left, operator, right in _splits(phrase):
                xs, ys = self.outputs(left), self.outputs(right)
                texts += [fill(operator.template, x, y) for x in xs for y in ys]
            self.steps += 2 + len(texts)
            found = self._outputs[phrase] = dict.fromkeys(
                text if text is None or text in self.output else None for text in texts
            )
        return found


class Equation:
    """Finds rules for unknown words, such that some grouping of a phrase gives an output.

    Attributes:
        steps: the work done so far. Past `limit`, only some of the solutions are found.
    """

    def __init__(
        self,
        groupings: Groupings,
        emits: Mapping[Token, frozenset[str]],
        *,
        plain: bool,
        naming_bits: float,
        keep: int,
        limit: float,
    ) -> None:
        """Sets up the equation of one example.

        Args:
            groupings: holds the example's output.
            emits: the output tokens that each word may bring in.
            plain: whether each operator has to use all its arguments, and nothing else.
            naming_bits: the cost of naming one output token.
            keep: how many solutions to keep for each part of the phrase, cheapest first.
            limit: the most steps to take.
        """
        self._groupings, self._emits, self._plain = groupings, emits, plain
        self._naming_bits, self._keep, self._limit = naming_bits, keep, limit
        self._solutions: dict[tuple[Phrase, str], list[Solution]] = {}
        self._bounds: dict[Phrase, tuple[set[str], set[str]]] = {}
        self.steps = 0.0

    def solve(self, phrase: Phrase, target: str | None) -> list[Solution]:
        """Returns the ways in which `phrase` gives `target`. `None` is any output."""
        if target is None:
            return [()]
        self.steps += 1
        if _known(phrase):
            return [()] if target in self._groupings.outputs(phrase) else []
        if (phrase, target) not in self._solutions:
            found = list(dict.fromkeys(self._search(phrase, target)))
            if len(found) > self._keep:
                found.sort(key=lambda rules: sum(rule_bits(r, self._naming_bits) for r in rules))
                self.steps += len(found)
            self._solutions[phrase, target] = found[: self._keep]
        return self._solutions[phrase, target]

    def _search(self, phrase: Phrase, target: str) -> Iterator[Solution]:
        least, most = self._tokens(phrase)
        if not least <= set(target) <= most:
            return
        if len(phrase) == 1 and len(target) <= LONGEST_TEMPLATE:
            yield (Rule(phrase[0].word, PRIMITIVE, target),)
        for left, operator, right in _splits(phrase):
            for template, x, y in self._readings(left, operator, right, target):
                if self.steps > self._limit:
                    return
                own: Solution = ()
                if operator.template is None:
                    own = (Rule(operator.word, operator.role, template),)
                self.steps += 1
                for first in self.solve(_bind(left, own), x):
                    for second in self.solve(_bind(right, own + first), y):
                        self.steps += 0.5
                        yield own + first + second

    def _tokens(self, phrase: Phrase) -> tuple[set[str], set[str]]:
        """Returns the tokens that the phrase's output has to hold, and those that it may."""
        if phrase not in self._bounds:
            known = set("".join([rule.template or "" for rule in phrase])) - {X, Y}
            free = [
                self._emits[word]
                for word, role, template in phrase
                if template is None and word is not JOIN and not (role and self._plain)
            ]
            self._bounds[phrase] = known if self._plain else set(), known.union(*free)
            self.steps += 1
        return self._bounds[phrase]

    def _starts(self, phrase: Phrase, target: str, at: int) -> list[str]:
        """Returns the outputs, other than the empty one, that `phrase` may have at `at`."""
        if _known(phrase):
            outputs = self._groupings.outputs(phrase)
            return [text for text in outputs if text and target.startswith(text, at)]
        least, most = self._tokens(phrase)
        missing, texts = set(least), []
        for end in range(at, len(target)):
            if target[end] not in most or (len(phrase) == 1 and end - at == LONGEST_TEMPLATE):
                break
            missing.discard(target[end])
            if not missing:
                texts.append(target[at : end + 1])
        self.steps += 1 + len(texts) / 4
        return texts

    def _readings(
        self, left: Phrase, operator: Rule, right: Phrase, target: str
    ) -> Iterator[_Reading]:
        """Yields the ways to read `target` as the operator's template around two outputs."""
        if operator.template is None and operator.word is not JOIN:
            yield from self._templates(left, operator, right, target)
            return
        for template in JOIN_TEMPLATES if operator.template is None else [operator.template]:
            yield from self._match(left, template, right, target)

    def _match(self, left: Phrase, template: str, right: Phrase, target: str) -> Iterator[_Reading]:
        """Yields the arguments under which a known template gives `target`."""
        at = min((template.index(c) for c in (X, Y) if c in template), default=None)
        if at is None:
            yield from [(template, None, None)] * (template == target)
            return
        # The argument that comes first is tried at each length, which fixes that of the other.
        lead, other = (X, Y) if template[at] == X else (Y, X)
        for text in ("", *self._starts(left if lead == X else right, target, at)):
            self.steps += 0.5
            rest = template.replace(lead, text)
            other_text = None
            if uses := rest.count(other):
                start, size = rest.index(other), (len(target) - len(rest)) // uses + 1
                other_text = target[start : start + max(size, 0)]
            if rest.replace(other, other_text or "") == target:
                yield (template, text, other_text) if lead == X else (template, other_text, text)

    def _templates(
        self, left: Phrase, operator: Rule, right: Phrase, target: str
    ) -> Iterator[_Reading]:
        """Yields the templates that can give `target`, shortest first, with their arguments."""
        constants = frozenset() if self._plain else self._emits[operator.word]
        partial: list[tuple[int, str, str | None, str | None]] = [(0, "", None, None)]
        for at, template, x, y in partial:  # The list grows as it is read.
            self.steps += 0.5
            if self.steps > self._limit:
                return
            if at == len(target):
                for with_x, x_text in self._hidden(template, X, x, left, operator.role & LEFT):
                    for whole, y_text in self._hidden(with_x, Y, y, right, operator.role & RIGHT):
                        yield whole, x_text, y_text
            elif len(template) < LONGEST_TEMPLATE:
                for text in self._starts(left, target, at) if x is None else [x]:
                    if target.startswith(text, at):
                        partial.append((at + len(text), template + X, text, y))
                for text in self._starts(right, target, at) if y is None else [y]:
                    if target.startswith(text, at):
                        partial.append((at + len(text), template + Y, x, text))
                if target[at] in constants:
                    partial.append((at + 1, template + target[at], x, y))

    def _hidden(
        self, template: str, symbol: str, text: str | None, phrase: Phrase, taken: int
    ) -> Iterator[tuple[str, str | None]]:
        """Accounts for an argument that does not show: it is unused, or its output is empty."""
        if text is not None or not taken or not self._plain:
            yield template, text
        if text is None and taken and self.solve(phrase, ""):
            for at in range(len(template) + 1):
                yield template[:at] + symbol + template[at:], ""
