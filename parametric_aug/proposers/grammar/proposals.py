"""Makes new inputs by exchanging the words and phrases that play the same part in the examples."""

import itertools
import random
from collections import defaultdict
from collections.abc import Container, Hashable, Iterator, Sequence
from typing import NamedTuple

from parametric_aug.examples import Token, Tokens
from parametric_aug.proposers.grammar.rules import JOIN
from parametric_aug.proposers.grammar.syntax import RUN, Reading, Syntax

_EXCHANGE = 0.3
"""The chance that an argument gives way to another that was seen in the same part."""

_NOVELTY = 3
"""How much likelier a word is in a part where no example has it."""

_PATIENCE = 2000
"""After this many draws in a row bring nothing new, the inputs are taken to have run out."""


class _Phrase(NamedTuple):
    """A word of an example, with its arguments. A run of copied tokens has its `length`."""

    word: Token
    arguments: list["_Phrase"]
    length: int


_Part = tuple[Token, ...]
"""An operator and the index of one of its arguments. `()` is the whole input."""


def _phrases(reading: Reading) -> Iterator[tuple[_Phrase, _Part]]:
    """Yields each phrase of a tree, with the part that it plays."""
    stack: list[_Phrase] = []
    for word, arity, run in reading:
        arguments = [stack.pop() for _ in range(arity)][::-1]
        yield from ((argument, (word, index)) for index, argument in enumerate(arguments))
        stack.append(_Phrase(word, arguments, len(run)))
    yield stack[0], ()


def _classes(
    phrases: Sequence[tuple[_Phrase, _Part]], syntax: Syntax, silent: Container[Token]
) -> dict[Token, tuple[Token, ...]]:
    """Returns, for each word, the words that can stand in for it.

    Two words can if they have one role, were seen in one part, and took a common argument on each
    side. A word with no output is no stand-in for one that has some.
    """
    contexts: dict[Token, defaultdict[int, set[Hashable]]] = {}
    for (word, arguments, _), part in phrases:
        context = contexts.setdefault(word, defaultdict(set))
        context[-1].add(part)
        for index, argument in enumerate(arguments):
            context[index].add(argument.word)
    classes: dict[Token, tuple[Token, ...]] = {word: (word,) for word in contexts}
    kinds = {
        word: (syntax.roles[word], syntax.arity(word), word in silent)
        for word in contexts
        if word not in (JOIN, RUN)
    }
    for a, b in itertools.combinations(kinds, 2):
        if (
            classes[a] is not classes[b]
            and kinds[a] == kinds[b]
            and all(seen & contexts[b][side] for side, seen in contexts[a].items())
        ):
            merged = classes[a] + classes[b]
            classes.update(dict.fromkeys(merged, merged))
    return classes


def propose(
    syntax: Syntax, silent: Container[Token], rng: random.Random, inputs: Sequence[Tokens]
) -> Iterator[Tokens]:
    """Yields distinct well-formed inputs that are not among `inputs`, until they run out.

    Copied tokens are drawn anew. They repeat within an input only if they do in an example.
    """
    readings = list(filter(None, map(syntax.read, dict.fromkeys(inputs))))
    phrases = list(itertools.chain.from_iterable(map(_phrases, readings)))
    classes = _classes(phrases, syntax, silent)
    attested = {(phrase.word, part) for phrase, part in phrases}
    runs = [[token for node in reading for token in node.run] for reading in readings]
    copied = list(dict.fromkeys(itertools.chain(*runs)))
    repeats = any(len(set(tokens)) < len(tokens) for tokens in runs)
    layouts = {word: syntax.layout(word)[::-1] for word in classes if word != RUN}

    def widen(part: _Part) -> _Part:
        return part and (classes[part[0]][0], part[1])

    fillers = defaultdict(list)
    for phrase, part in phrases:
        fillers[widen(part)].append(phrase)

    def draw(limit: int) -> list[Token] | None:
        words: list[Token] = []
        # An entry is a phrase to write out in some part, or words that are ready.
        todo: list[tuple[_Phrase, _Part] | list[Token]] = [(rng.choice(fillers[()]), ())]
        while todo and len(words) <= limit and len(todo) <= 4 * limit:
            if isinstance(entry := todo.pop(), list):
                words += entry
                continue
            phrase, part = entry
            if rng.random() < _EXCHANGE:
                phrase = rng.choice(fillers[widen(part)])
            options = classes[phrase.word]
            weights = [1 if (word, part) in attested else _NOVELTY for word in options]
            (word,) = rng.choices(options, weights)
            for item in layouts.get(word, [[RUN] * phrase.length]):
                todo.append(
                    item if isinstance(item, list) else (phrase.arguments[item], (word, item))
                )
        return words if not todo and len(words) <= limit else None

    seen, stale = set(inputs), 0
    limit = 3 * max(map(len, inputs), default=0) // 2
    while phrases and stale < _PATIENCE:
        words, stale = draw(limit), stale + 1
        if words is None or ((count := words.count(RUN)) > len(copied) and not repeats):
            continue
        tokens = rng.choices(copied, k=count) if repeats else rng.sample(copied, count)
        if (new := tuple(tokens.pop() if word == RUN else word for word in words)) not in seen:
            seen.add(new)
            stale = 0
            yield new
