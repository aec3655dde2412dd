"""Traces: the steps of a hypothesis, and the loop in which a network takes such steps by itself.

A network learns a trace as *rewrites*, which are pairs of token lists like any other example. What
it writes may hold *calls*, from a token that starts with `⟦` to the matching `⟧`. `run` gives each
innermost call back to the network, and puts the reply in its place, until no call is left:

    3 1 2   ->   ⟦reverse ⟦sort 3 1 2 ⟧ ⟧   ->   ⟦reverse 1 2 3 ⟧   ->   3 2 1

`run` only matches brackets. It knows no theory, and this module imports none.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from parametric_aug.examples import Pair, Token, Tokens, Value

OPEN, CLOSE = "⟦", "⟧"
LEFT, RIGHT = "⟨", "⟩"
"""These enclose a list inside a list, or a phrase that has been worked out. `run` ignores them."""

SEPARATOR = "¦"
"""This parts the arguments of a call."""

_ROUNDS_PER_TOKEN = 16
_LONGEST_STATE = 2**14


class Step(NamedTuple):
    """One step of a trace.

    Attributes:
        expression: a part of the program as Python, or a phrase of the input.
        value: what it comes to.
    """

    expression: str
    value: Value


class Run(NamedTuple):
    """What `run` made of one input.

    Attributes:
        output: the last state, or `None` if the network wrote unmatched brackets or did not end.
        rewrites: each different thing that the network was given, in order, with its reply.
    """

    output: Tokens | None
    rewrites: dict[Tokens, Tokens | None]


def opens(token: Token) -> bool:
    """Whether a token starts a call."""
    return isinstance(token, str) and token.startswith(OPEN)


def is_mark(token: Token) -> bool:
    """Whether a token has a meaning in rewrites, so that data cannot hold it."""
    return opens(token) or token in (CLOSE, LEFT, RIGHT, SEPARATOR)


def _innermost(state: Tokens) -> list[tuple[int, int]]:
    """Returns the places of the two brackets of each call that holds no other."""
    spans, start = [], None
    for place, token in enumerate(state):
        if token == CLOSE and start is not None:
            spans.append((start, place))
            start = None
        elif opens(token):
            start = place
    return spans


def _replaced(state: Tokens, spans: Sequence[tuple[int, int]], replies: Sequence[Tokens]) -> Tokens:
    new, done = list[Token](), 0
    for (start, end), reply in zip(spans, replies, strict=True):
        new += [*state[done:start], *reply]
        done = end + 1
    return (*new, *state[done:])


def _is_balanced(reply: Tokens) -> bool:
    depth = 0
    for token in reply:
        if (depth := depth + opens(token) - (token == CLOSE)) < 0:
            return False
    return depth == 0


def run(
    rewrite: Callable[[list[Tokens]], Iterable[Tokens | None]],
    inputs: Sequence[Tokens],
    longest_call: Callable[[Tokens], int] = lambda x: _LONGEST_STATE,
) -> list[Run]:
    """Rewrites each input until it has no call left.

    Args:
        rewrite: the network. It gets a batch of inputs or calls, the latter without their `⟧`, and
            gives a reply or `None` for each. It is never asked the same thing twice.
        inputs: lists of tokens.
        longest_call: gives the most tokens that a call of an input may have.

    Returns:
        A `Run` for each input. One is given up after about 16 rounds for each of its tokens, or
        when a call is too long or its state passes 16,384 tokens.

    >>> rules = {(1, 2): ("⟦last", 1, 2, "⟧", 1), ("⟦last", 1, 2): (2,)}
    >>> run(lambda calls: map(rules.get, calls), [(1, 2)])[0].output
    (2, 1)
    """
    known: dict[Tokens, Tokens | None] = {}

    def ask(calls: Iterable[Tokens]) -> None:
        if new := [call for call in dict.fromkeys(calls) if call not in known]:
            if len(replies := list(rewrite(new))) != len(new):
                raise ValueError(f"`rewrite` gave {len(replies)} replies to {len(new)} calls")
            for call, reply in zip(new, replies, strict=True):
                known[call] = tuple(reply) if reply is not None and _is_balanced(reply) else None

    inputs = list(map(tuple, inputs))
    ask(inputs)
    runs = [Run(None, {x: known[x]}) for x in inputs]
    states = {row: state for row, x in enumerate(inputs) if (state := known[x]) is not None}
    rounds = 0
    while states:
        spans = {row: _innermost(state) for row, state in states.items()}
        calls = {row: [states[row][start:end] for start, end in spans[row]] for row in states}
        for row, of_row in calls.items():
            if max(map(len, of_row), default=0) > longest_call(inputs[row]):
                del states[row]
        ask(call for row in states for call in calls[row])
        rounds, earlier, states = rounds + 1, states, {}
        for row, state in earlier.items():
            replies = [reply for call in calls[row] if (reply := known[call]) is not None]
            runs[row].rewrites.update((call, known[call]) for call in calls[row])
            may_go_on = rounds <= _ROUNDS_PER_TOKEN * (len(inputs[row]) + 1)
            if not calls[row]:
                runs[row] = runs[row]._replace(output=state)
            elif len(replies) == len(calls[row]) and may_go_on and len(state) <= _LONGEST_STATE:
                states[row] = _replaced(state, spans[row], replies)
    return runs


def _without_outliers(pairs: list[Pair]) -> list[Pair]:
    """Leaves out rewrites over 1.5 times the 90th percentile, as all would be padded to them."""
    sizes = sorted(len(given) + len(reply) for given, reply in pairs)
    return [(x, y) for x, y in pairs if len(x) + len(y) <= 1.5 * sizes[len(sizes) * 9 // 10]]


def balanced(rewrites: Iterable[Pair], count: int) -> list[Pair]:
    """Returns about `count` rewrites to train on, with an equal share for each kind of call.

    A loop makes a call for each item, and would otherwise crowd out the steps that are taken once.
    The rewrites of a kind are spread evenly over those given, and repeated if they are too few.
    The few that are far longer than the rest of their kind are left out.
    """
    kinds: dict[Token, list[Pair]] = defaultdict(list)
    for given, reply in rewrites:
        kinds[given[0] if given and opens(given[0]) else None].append((given, reply))
    kinds = {kind: _without_outliers(pairs) for kind, pairs in kinds.items()}
    share = max(1, count // len(kinds))
    return [pairs[i * len(pairs) // share] for pairs in kinds.values() for i in range(share)]
