"""What one word means, and what that costs to write down.

Outputs are held as strings with one character for each token, because the search spends its time
joining them and looking for one inside another.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from parametric_aug.examples import Token, Tokens
from parametric_aug.values.kind import integer_bits


@dataclass(frozen=True)
class Costs:
    """What the parts of a grammar cost, in bits.

    Attributes:
        primitive: a word being a piece of output, as about half are.
        piece: each further token of that piece.
        operator: a word being an operator, with the sides that it takes.
        prefix: an operator coming before its one argument, which is rarer.
        silent: a word that adds nothing to the output.
        constant: a template holding a token where an argument is likelier, apart from naming it.
        unused: an operator ignoring an argument.
        join: phrases standing side by side with no operator between them.
        reversed_join: their outputs coming in the opposite order.
        margin: a grammar this far behind the best has too little weight to keep.
    """

    primitive: float = 1.0
    piece: float = 2.0
    operator: float = 2.0
    prefix: float = 1.0
    silent: float = 5.0
    constant: float = 3.0
    unused: float = 3.0
    join: float = 2.0
    reversed_join: float = 1.0
    margin: float = 12.0


COSTS = Costs()

MOST_WRONG = 1 / 3
"""A grammar that gets a larger share of the examples wrong is not put forward."""

SETTLED = 0.03
"""A search ends once a grammar gets at most this share of the examples wrong."""

LEFT, RIGHT = 1, 2
"""The sides on which a word may take an argument. Its role is the sum of its sides."""

PRIMITIVE, POSTFIX, PREFIX, INFIX = 0, LEFT, RIGHT, LEFT + RIGHT

X, Y = "\0", "\1"
"""Stand in a template for the output of the left argument, and of the right one."""

JOIN = None
"""The unwritten infix operator between two phrases that stand side by side."""

JOIN_TEMPLATES = (X + Y, Y + X)


class Rule(NamedTuple):
    """The meaning of one word.

    Attributes:
        word: an input token, or `JOIN`.
        role: the sides on which the word takes an argument.
        template: the word's output, made of `X`, `Y` and tokens. `None` if it is unknown.
    """

    word: Token
    role: int
    template: str | None


Lexicon: TypeAlias = Mapping[Token, Rule]
Phrase: TypeAlias = tuple[Rule, ...]
"""A well-formed run of words, with `JOIN` written out."""


class Spelling:
    """Gives each output token a character other than `X` and `Y`."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        self._characters = {token: chr(i) for i, token in enumerate(dict.fromkeys(tokens), 2)}
        self._tokens = {character: token for token, character in self._characters.items()}

    def __len__(self) -> int:
        return len(self._tokens)

    def write(self, tokens: Iterable[Token]) -> str:
        """Returns the tokens as a string."""
        return "".join(map(self._characters.__getitem__, tokens))

    def read(self, text: str) -> Tokens:
        """The inverse of `write`."""
        return tuple(map(self._tokens.__getitem__, text))


def fill(template: str | None, x: str | None, y: str | None) -> str | None:
    """Returns the template with its arguments put in, or `None` if it needs an unknown one."""
    if template is None or (x is None and X in template) or (y is None and Y in template):
        return None
    return template.replace(X, x or "").replace(Y, y or "")


def phrase_of(words: Tokens, lexicon: Lexicon) -> Phrase | None:
    """Returns the rules of `words`, or `None` if one is unknown or lacks an argument."""
    phrase, waiting = [], True
    for word in words:
        rule = lexicon.get(word)
        if rule is None or (waiting and rule.role & LEFT):
            return None
        if not waiting and not rule.role & LEFT:
            if JOIN not in lexicon:
                return None
            phrase.append(lexicon[JOIN])
        phrase.append(rule)
        waiting = bool(rule.role & RIGHT)
    return None if waiting else tuple(phrase)


def roots(phrase: Phrase, start: int, stop: int) -> list[int]:
    """Returns the places of the operators that could be applied last in `phrase[start:stop]`."""
    places = [start] if phrase[start].role == PREFIX else []
    places += [place for place in range(start + 1, stop - 1) if phrase[place].role == INFIX]
    if phrase[stop - 1].role == POSTFIX:
        places.append(stop - 1)
    return places


def rule_bits(rule: Rule, naming_bits: float) -> float:
    """Returns the cost of a rule, where naming one output token costs `naming_bits`."""
    word, role, template = rule
    if word is JOIN:
        return COSTS.join + (template == Y + X) * COSTS.reversed_join
    if template is None:
        return COSTS.operator
    if role == PRIMITIVE:
        size = COSTS.piece * (len(template) - 1) if template else COSTS.silent
        return COSTS.primitive + size + len(template) * naming_bits
    arity, uses = role.bit_count(), (template.count(X), template.count(Y))
    return (
        COSTS.operator
        + (role == PREFIX) * COSTS.prefix
        + (integer_bits(len(template)) if len(template) > 1 else COSTS.silent)
        + sum(uses) * math.log2(arity)
        + (len(template) - sum(uses)) * (COSTS.constant + naming_bits)
        + (arity - sum(map(bool, uses))) * COSTS.unused
    )
