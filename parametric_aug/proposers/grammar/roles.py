"""Works out a syntax from counts: which tokens are copied, and what arguments the others take."""

import itertools
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import scipy  # It loads each subpackage on first use, which other data then never waits for.

from parametric_aug.examples import Pair, Token, Tokens
from parametric_aug.proposers.grammar.parsing import Level, Precedence
from parametric_aug.proposers.grammar.rules import (
    INFIX,
    JOIN,
    LEFT,
    POSTFIX,
    PREFIX,
    PRIMITIVE,
    RIGHT,
)
from parametric_aug.proposers.grammar.syntax import ANY_LENGTH, Syntax

MOST_WORDS = 40
"""The most words that are not copied. With more, the inputs are no small language."""

_AGREEING = 0.85
"""The share of the inputs on which a count has to come out right."""

_FALSE_WORDS = 0.005
"""How many copied tokens may be expected to pass for words, among those seen equally often."""


def _words(pairs: Sequence[Pair]) -> list[Token]:
    """Returns the tokens that are not copied, the commonest first.

    Operators drop tokens, so a copied token may be missing from all its outputs by chance. A word
    is a token for which that would be too much luck.
    """
    seen, kept = Counter[Token](), Counter[Token]()
    for x, y in pairs:
        seen.update(dict.fromkeys(x, 1))
        kept.update(set(x).intersection(y))
    rare = {token: n for token, n in seen.most_common() if kept[token] <= n / 10}
    if len(rare) == len(seen):
        return list(rare)
    copied = seen.keys() - rare.keys()
    rate = (sum(kept[t] for t in copied) + 1) / (sum(seen[t] for t in copied) + 2)
    peers = Counter(seen[token] for token in copied)
    return [
        t
        for t, n in rare.items()
        if (peers[n] + 0.5) * scipy.special.bdtr(kept[t], n, rate) < _FALSE_WORDS
    ]


def _roles(words: Sequence[Token], inputs: Sequence[Tokens]) -> dict[Token, int]:
    """Gives each word an argument on every side where it would never lack one."""
    bigrams = Counter(pair for x in inputs for pair in itertools.pairwise((JOIN, *x, JOIN)))
    strays, roles = len(inputs) // 100, dict[Token, int]()
    for word in words:
        lacks = {
            LEFT: sum(bigrams[w, word] for w in [JOIN, *(w for w in roles if roles[w] & RIGHT)]),
            RIGHT: sum(bigrams[word, w] for w in [JOIN, *(w for w in roles if roles[w] & LEFT)]),
        }
        lacks[INFIX] = lacks[LEFT] + lacks[RIGHT] + bigrams[word, word]
        fitting = (role for role in (INFIX, POSTFIX, PREFIX) if lacks[role] <= strays)
        roles[word] = min(fitting, key=lacks.__getitem__, default=PRIMITIVE)
    return roles


def _separators(syntax: Syntax, inputs: Sequence[Tokens]) -> dict[Token, Token]:
    """Returns the words that take two arguments, each with its separator.

    An input has one separator for each such word, so regression on the counts shows which they are.
    """
    counts = [Counter(node.word for node in syntax.nodes(x) or ()) for x in inputs]
    unary = [word for word, role in syntax.roles.items() if role in (PREFIX, POSTFIX)]
    between = [word for word, role in syntax.roles.items() if role == INFIX]
    table = np.array([[row[word] for word in unary] for row in counts], float)
    separators: dict[Token, Token] = {}
    for separator in [*between, JOIN] if unary else ():
        wanted = np.array([row[separator] for row in counts], float)
        is_binary = scipy.optimize.nnls(table, wanted)[0] > 0.5
        predicted = table @ is_binary
        if wanted.any() and (predicted == wanted)[predicted + wanted > 0].mean() >= _AGREEING:
            separators |= dict.fromkeys(itertools.compress(unary, is_binary), separator)
    return separators


def precedences(roles: Mapping[Token, int], separators: Mapping[Token, Token]) -> list[Precedence]:
    """Returns the precedences in which operators of one role bind alike, the likeliest first."""
    operators = [word for word in roles if word is not JOIN and word not in separators.values()]
    groups = [tuple(w for w in operators if roles[w] == role) for role in (INFIX, PREFIX, POSTFIX)]
    groups.append((JOIN,) * (JOIN in roles and JOIN not in separators.values()))
    orders = itertools.permutations(filter(None, groups))
    return [Precedence(map(Level, order), {}) for order in orders]


def guess_syntax(pairs: Sequence[Pair]) -> Syntax | None:
    """Returns a syntax with an operator under which most inputs are well-formed, or `None`."""
    inputs, words = [x for x, _ in pairs], _words(pairs)
    if len(words) > MOST_WORDS or not any((roles := _roles(words, inputs)).values()):
        return None
    # In a fixed format the same words always come together, and say nothing each on its own. One
    # word alone is a separator, which programs can split at.
    if not 1 < len(roles) <= len({tuple(filter(roles.__contains__, x)) for x in inputs}):
        return None
    runs = [
        len(list(run))
        for x in inputs
        for is_word, run in itertools.groupby(x, roles.__contains__)
        if not is_word
    ]
    candidates = []
    for length in dict.fromkeys([ANY_LENGTH, math.gcd(*runs)]) if runs else [None]:
        syntax = Syntax(roles, Precedence([], {}), {}, length)
        separators = _separators(syntax, inputs)
        joined = sum(any(node.word is JOIN for node in syntax.nodes(x) or ()) for x in inputs)
        has_joins = joined > len(inputs) // 100
        own = roles | {JOIN: INFIX} if has_joins or JOIN in separators.values() else roles
        syntax = replace(syntax, roles=own, separators=separators)
        is_operator = has_joins and JOIN not in separators.values()
        candidates.append(
            (is_operator, replace(syntax, precedence=precedences(own, separators)[0]))
        )
    # Where phrases side by side can be the arguments of some word, that explains their number too.
    _, syntax = min(candidates, key=lambda candidate: candidate[0])
    well_formed = sum(syntax.read(x) is not None for x in inputs)
    return syntax if well_formed >= _AGREEING * len(inputs) else None
