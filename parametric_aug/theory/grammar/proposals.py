"""Makes new inputs by exchanging the words and phrases that play the same part in the examples."""

import random
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from parametric_aug.examples import Token, Tokens
from parametric_aug.theory.grammar.parsing import Precedence
from parametric_aug.theory.grammar.rules import JOIN, LEFT, RIGHT, Lexicon, Phrase, phrase_of

_EXCHANGE = 0.3
"""The chance that an argument gives way to another that was seen in the same part."""

_NOVELTY = 3
"""How much likelier a word is in a part where no example has it."""

_PATIENCE = 2000
"""After this many draws in a row bring nothing new, the inputs are taken to have run out."""


class _Node(NamedTuple):
    """One word of a parsed example.

    Attributes:
        word: the word.
        part: the operator whose argument it heads, and on which side. `()` heads the whole input.
        arguments: the indices of the nodes that head its own arguments, by side.
    """

    word: Token
    part: tuple[Token, ...]
    arguments: dict[int, int]


def _add_nodes(nodes: list[_Node], phrase: Phrase, precedence: Precedence) -> None:
    heads = {(start, stop): place for start, place, stop in precedence.parse(phrase)[0]}
    todo: list[tuple[int, int, _Node | None, int]] = [(0, len(phrase), None, 0)]
    while todo:
        start, stop, parent, side = todo.pop()
        if start < stop:
            place = heads.get((start, stop), start)
            node = _Node(phrase[place].word, (parent.word, side) if parent else (), {})
            if parent:
                parent.arguments[side] = len(nodes)
            nodes.append(node)
            todo += (start, place, node, LEFT), (place + 1, stop, node, RIGHT)


def _classes(nodes: Sequence[_Node], lexicon: Lexicon) -> dict[Token, tuple[Token, ...]]:
    """Returns, for each word, the words that can stand in for it.

    Two words can if they have one role, were seen in one part, and took a common argument on each
    side. A word with no output is no stand-in for one that has some.
    """
    contexts: dict[Token, defaultdict[int, set[Hashable]]] = {}
    for word, part, arguments in nodes:
        context = contexts.setdefault(word, defaultdict(set))
        context[0].add(part)
        for side, index in arguments.items():
            context[side].add(nodes[index].word)
    classes: dict[Token, tuple[Token, ...]] = {word: (word,) for word in contexts}
    for a, b in combinations([word for word in contexts if word is not JOIN], 2):
        if (
            classes[a] is not classes[b]
            and lexicon[a].role == lexicon[b].role
            and bool(lexicon[a].template) == bool(lexicon[b].template)
            and all(seen & contexts[b][side] for side, seen in contexts[a].items())
        ):
            merged = classes[a] + classes[b]
            classes.update(dict.fromkeys(merged, merged))
    return classes


def propose(
    lexicon: Lexicon, precedence: Precedence, rng: random.Random, inputs: Sequence[Tokens]
) -> Iterator[Tokens]:
    """Yields distinct well-formed inputs that are not among `inputs`, until they run out."""
    nodes: list[_Node] = []
    for x in dict.fromkeys(inputs):
        if phrase := phrase_of(x, lexicon):
            _add_nodes(nodes, phrase, precedence)
    classes = _classes(nodes, lexicon)
    attested = {(node.word, node.part) for node in nodes}

    def widen(part: tuple[Token, ...]) -> tuple[Token, ...]:
        return part and (classes[part[0]][0], part[1])

    fillers = defaultdict(list)
    for node in nodes:
        fillers[widen(node.part)].append(node)

    def draw(limit: int) -> Tokens | None:
        words: list[Token] = []
        # An entry is a node to write out in some part, or a word that is ready, with no node.
        todo: list[tuple[_Node | None, Token]] = [(rng.choice(fillers[()]), ())]
        while todo and len(words) <= limit and len(todo) <= 4 * limit:
            node, held = todo.pop()
            if node is None:
                words += [] if held is JOIN else [held]
                continue
            if rng.random() < _EXCHANGE:
                node = rng.choice(fillers[widen(held)])
            options = classes[node.word]
            weights = [1 if (word, held) in attested else _NOVELTY for word in options]
            (word,) = rng.choices(options, weights)
            left, right = (
                [(nodes[node.arguments[side]], (word, side))] if side in node.arguments else []
                for side in (LEFT, RIGHT)
            )
            todo += *right, (None, word), *left
        return tuple(words) if not todo and len(words) <= limit else None

    seen, stale = set(inputs), 0
    limit = 3 * max(map(len, inputs), default=0) // 2
    while nodes and stale < _PATIENCE:
        new = draw(limit)
        stale += 1
        if new is not None and new not in seen:
            seen.add(new)
            stale = 0
            yield new
