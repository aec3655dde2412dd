"""Draws languages of nested list functions, like PCFG SET (Hupkes et al. 2020).

The functions are plain Python, and the interpreter shares no code with the search.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any, NamedTuple

from parametric_aug.examples import Pair, Token, Tokens

UNARY: dict[str, Callable[[list], list]] = {
    "copy": lambda x: x,
    "reverse": lambda x: x[::-1],
    "shift": lambda x: x[1:] + x[:1],
    "echo": lambda x: x + x[-1:],
    "swap_first_last": lambda x: x[-1:] + x[1:-1] + x[:1] if len(x) > 1 else x,
    "repeat": lambda x: x + x,
    "unshift": lambda x: x[-1:] + x[:-1],
    "stutter": lambda x: x[:1] + x,
    "mirror": lambda x: x + x[::-1],
    "double": lambda x: [v for v in x for _ in range(2)],
    "tail": lambda x: x[1:] or x,
    "init": lambda x: x[:-1] or x,
    "odd_places": lambda x: x[::2],
    "first_two": lambda x: x[:2],
    "last_three": lambda x: x[-3:],
    "swap_first_two": lambda x: x[1::-1] + x[2:],
    "swap_halves": lambda x: x[len(x) // 2 :] + x[: len(x) // 2],
    "deal": lambda x: x[::2] + x[1::2],
    "dedupe": lambda x: list(dict.fromkeys(x)),
    "ends": lambda x: x[:1] + x[-1:],
}
BINARY: dict[str, Callable[[list, list], list]] = {
    "append": lambda x, y: x + y,
    "prepend": lambda x, y: y + x,
    "remove_first": lambda x, y: y,
    "remove_second": lambda x, y: x,
    "zip": lambda x, y: list(chain(*zip(x, y, strict=False))),
    "interleave": lambda x, y: [v for v in chain(*zip_longest(x, y)) if v is not None],
    "surround": lambda x, y: x + y + x,
    "insert": lambda x, y: x[:1] + y + x[1:],
    "append_reversed": lambda x, y: x + y[::-1],
    "replace_first": lambda x, y: y + x[1:],
}
PCFG_SET = (*list(UNARY)[:6], *list(BINARY)[:4])

NOTATIONS = ("prefix", "postfix", "prefix, no separator", "postfix, no separator", "Polish")
_LONGEST_OUTPUT, _TOKENS = 200, 500


@dataclass(frozen=True)
class Language:
    """Some functions, and how they are written.

    Attributes:
        names: the token for each function, and for the separator ",".
        tokens: those that are copied.
        notation: one of `NOTATIONS`. With no separator, an operator stands between any two runs of
            tokens. Polish notation is prefix with no separator, and each run is a single token.
    """

    names: dict[str, Token]
    tokens: Sequence[Token]
    notation: str = "prefix"

    @property
    def _is_prefix(self) -> bool:
        return "postfix" not in self.notation

    @property
    def _separator(self) -> list[Token]:
        return [self.names[","]] * (self.notation in ("prefix", "postfix"))

    def draw(self, rng: random.Random, depth: int) -> tuple[list, list]:
        """Returns an input whose functions nest this deeply, and its output."""
        if not depth:
            run = rng.sample(self.tokens, 1 if self.notation == "Polish" else rng.randint(2, 5))
            return run, run
        needs_operator = "no separator" in self.notation
        names = [n for n in self.names if n in UNARY or (n in BINARY and depth > needs_operator)]
        name, depths = rng.choice(names), [depth - 1]
        if name in BINARY:
            depths = rng.sample([depth - 1, rng.randint(0, rng.randrange(depth))], 2)
            depths[self._is_prefix] = max(depths[self._is_prefix], int(needs_operator))
        parts = [self.draw(rng, inner) for inner in depths]
        written = parts[0][0] + (self._separator + parts[1][0] if name in BINARY else [])
        word, function = [self.names[name]], (UNARY | BINARY)[name]
        x = word + written if self._is_prefix else written + word
        return x, function(*(output for _, output in parts))

    def examples(self, rng: random.Random, count: int, depths: Sequence[int]) -> list[Pair]:
        """Returns distinct examples, each of one of the depths."""
        pairs: dict[Tokens, Tokens] = {}
        while len(pairs) < count:
            x, y = self.draw(rng, rng.choice(depths))
            if len(y) <= _LONGEST_OUTPUT:
                pairs[tuple(x)] = tuple(y)
        return list(pairs.items())

    def interpret(self, x: Tokens) -> Tokens | None:
        """Returns the output of an input, or `None` if it is not in the language."""
        meaning = {token: name for name, token in self.names.items()}
        is_prefix = self._is_prefix
        todo = list(reversed(x) if is_prefix else x)

        def phrase() -> list:
            name = meaning.get(todo[-1])
            if name is None:
                run = [todo.pop()]
                while todo and todo[-1] not in meaning and self.notation != "Polish":
                    run.append(todo.pop())
                return run if is_prefix else run[::-1]
            todo.pop()
            parts: Any = [phrase()]
            if name in BINARY:
                if self._separator and meaning[todo.pop()] != ",":
                    raise KeyError(",")
                parts.insert(is_prefix, phrase())
            return (UNARY | BINARY)[name](*parts)

        try:
            output = phrase()
        except LookupError:
            return None
        return None if todo else tuple(output)


class Puzzle(NamedTuple):
    """Examples, others that are nested more deeply, and their language."""

    train: list[Pair]
    test: list[Pair]
    language: Language


def draw_puzzle(seed: int, notation: str = "prefix", examples: int = 300) -> Puzzle:
    """Returns a language of 6 + 4 random functions. Odd seeds name all its tokens by integers."""
    rng = random.Random(seed)
    names = [*rng.sample(sorted(UNARY), 6), *rng.sample(sorted(BINARY), 4), ","]
    numbers = rng.sample(range(1000), len(names) + _TOKENS)
    tokens = [number if seed % 2 else f"w{number}" for number in numbers]
    language = Language(dict(zip(names, tokens, strict=False)), tokens[len(names) :], notation)
    train = language.examples(rng, examples, (1, *[2, 3, 4] * 8))
    return Puzzle(train, language.examples(rng, 200, (5, 6, 7, 8)), language)
