"""One code prices everything in bits: hypotheses, their exceptions, and having no theory at all.

A hypothesis is worth what it saves: the cost of writing the outputs down with no theory, less the
cost of the hypothesis and of the examples that it gets wrong. Its posterior weight is `2 ** -bits`.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rapidfuzz.distance import Levenshtein

from parametric_aug.examples import Pair, Token, Tokens, token_order, tokens_in


@dataclass(frozen=True)
class Prices:
    """The constants of the code, in bits. Each stage and law states its own price.

    Attributes:
        no_theory: the prior against outputs that follow no rule. Users bring functions, not noise.
        length_rule: saying how an output's length follows from its input's.
        noisy: saying that some labels are wrong. Most data sets have none.
        edit: saying what kind of edit a wrong label has suffered, apart from its place and token.
        piece: each further piece of a concatenation. Two or three pieces are common.
        head: choosing a head other than concatenation, among the handful that there are.
        split: a case split, apart from its condition and its two sides.
        argument: taking a stage's argument from the list, where a constant is as likely.
        idle: a stage that changes no example's output. People choose examples that show what
            happens.
        table: being a table and not a composition, as users' functions mostly have a closed form.
        primitive: a word being a piece of output, as about half are.
        operator: a word being an operator, with the sides that it takes.
        prefix: an operator coming before its one argument, which is rarer.
        silent: a word that adds nothing to the output.
        constant: a template holding a token where an argument is likelier, apart from naming it.
        unused: an operator ignoring an argument.
        join: phrases standing side by side with no operator between them.
        reversed_join: their outputs coming in the opposite order.
        margin: a hypothesis this far behind the best has too little weight to keep.
        search_penalty: the share of its own price that a hypothesis pays again to be believed.
            The code of no theory misses some regularities, and a long hypothesis can exploit them.
    """

    no_theory: float = 3.0
    length_rule: float = 2.0
    noisy: float = 2.0
    edit: float = 1.5
    piece: float = 2.0
    head: float = 3.0
    split: float = 4.0
    argument: float = 0.5
    idle: float = 4.0
    table: float = 4.0
    primitive: float = 1.0
    operator: float = 2.0
    prefix: float = 1.0
    silent: float = 5.0
    constant: float = 3.0
    unused: float = 3.0
    join: float = 2.0
    reversed_join: float = 1.0
    margin: float = 12.0
    search_penalty: float = 0.25


PRICES = Prices()

_COPY_RATES = (0.0, 0.25, 0.5, 0.75, 0.9, 1.0)
"""The chances that are tried for an output token being a copy of an input token."""

_STEPS_AHEAD, _JUMP = (0.5, 0.17, 0.08), 0.25
"""The chances that a copy comes from 1, 2 or 3 places after the last one, or from anywhere."""


def integer_bits(number: int) -> float:
    """Returns the price of a whole number. Small ones are cheap, and so are round ones."""
    size = abs(number)
    if size and size % 10 == 0:
        return integer_bits(number // 10) + 3.5
    return (number < 0) * 3 + (1.2 + 1.5 * math.log2(size) if size else 2.0)


def choice_bits(total: int, chosen: int) -> float:
    """Returns the price of saying which `chosen` of `total` things are meant."""
    ways = math.lgamma(total + 1) - math.lgamma(chosen + 1) - math.lgamma(total - chosen + 1)
    return ways / math.log(2)


def is_subsequence(part: Sequence[Token], whole: Sequence[Token]) -> bool:
    """Returns whether leaving items out of `whole` can give `part`."""
    rest = iter(whole)
    return all(token in rest for token in part)


def _continuations(x: Tokens, y: Tokens) -> list[float]:
    """Returns each output token's chance of being copied from just after the last one copied."""
    chances, place = [], -1
    for token in y:
        ahead = x[place + 1 : place + 1 + len(_STEPS_AHEAD)]
        chances.append(
            sum(p for p, other in zip(_STEPS_AHEAD, ahead, strict=False) if other == token)
        )
        place = (
            place + 1 + ahead.index(token)
            if token in ahead
            else x.index(token)
            if token in x
            else place
        )
    return chances


class Code:
    """The examples, and what they cost to write down.

    The code of no theory already knows the cheap regularities, so no hypothesis gets credit for
    them: outputs may copy, shuffle or thin out their inputs, some tokens are common, and an
    output's length may follow its input's.

    Attributes:
        pairs: the examples.
        alphabet: the tokens that a new input may hold.
        order: the indices of the distinct examples, shortest first. A repeat is no new evidence.
        ordered: whether the input tokens are integers, and so have an order.
        naming_bits: the price of naming one token.
    """

    def __init__(self, pairs: Sequence[Pair], alphabet: Tokens = ()) -> None:
        self.pairs = pairs
        self.alphabet = alphabet or tuple(self.input_tokens)
        first = {pair: index for index, pair in reversed(list(enumerate(pairs)))}
        self.order = sorted(first.values(), key=lambda index: (len(pairs[index][0]), index))
        self.ordered = not any(isinstance(t, str) for t in (*self.input_tokens, *self.alphabet))
        self._vocab_size = max(len(tokens_in(pairs) | set(alphabet)), 2)
        self.naming_bits = math.log2(self._vocab_size)

    @cached_property
    def input_tokens(self) -> list[Token]:
        """The distinct tokens of the inputs, ascending."""
        return sorted({token for x, _ in self.pairs for token in x}, key=token_order)

    @cached_property
    def token_bits(self) -> dict[int, list[float]]:
        """For each distinct example, the price of each token of its output."""
        copied, continued, seen, small = [], [], [], []
        counts = Counter[Token]()
        for index in self.order:
            x, y = self.pairs[index]
            in_input = Counter(x)
            continued += _continuations(x, y)
            for token in y:
                copied.append(in_input[token] / max(len(x), 1))
                seen.append(counts[token])
                counts[token] += 1
                small.append(
                    0 if isinstance(token, str) else 1 / (abs(token) + 2) / (abs(token) + 3)
                )
        # A token that is not copied is drawn in proportion to how often it was seen, or else anew.
        # New tokens are common or rare, and are either uniform or mostly small numbers.
        uniform = np.full(len(seen), 1 / self._vocab_size)
        fresh = [
            (np.array(seen) + novelty * new) / (np.arange(len(seen)) + novelty)
            for novelty in (self._vocab_size / 2, 2)
            for new in (uniform, uniform / 4 + 1.5 * np.array(small))
        ]
        copies = (np.array(copied), np.array(continued) + _JUMP * np.array(copied))
        chances = [r * c + (1 - r) * f for r in _COPY_RATES for c in copies for f in fresh]
        with np.errstate(divide="ignore"):
            bits = -np.log2(chances)
        ends = np.cumsum([len(self.pairs[index][1]) for index in self.order])
        parts = np.split(bits[bits.sum(axis=1).argmin()], ends[:-1])
        return {index: part.tolist() for index, part in zip(self.order, parts, strict=True)}

    @cached_property
    def literal_bits(self) -> dict[int, float]:
        """For each distinct example, the price of its output: the length, then the tokens."""
        sizes = [(len(x), len(y)) for x, y in self.pairs]
        regular = (
            len({m / n for n, m in sizes if n}) == 1
            or len({m for _, m in sizes}) == 1
            or len({m - n for n, m in sizes}) == 1
        )
        length = 0 if regular else math.log2(1 + max(m for _, m in sizes))
        bits = {index: length + sum(tokens) for index, tokens in self.token_bits.items()}
        bits[self.order[0]] += PRICES.length_rule
        return bits

    @cached_property
    def baseline_bits(self) -> float:
        """The price of all the outputs with no theory."""
        pairs = [self.pairs[index] for index in self.order]
        options = [sum(self.literal_bits.values())]
        if all(is_subsequence(y, x) for x, y in pairs):  # A coin decides whether each item stays.
            items, kept = (sum(map(len, side)) for side in zip(*pairs, strict=True))
            options.append(math.log2(items + 1) + choice_bits(items, kept))
        if all(Counter(x) == Counter(y) for x, y in pairs):  # Each input is shuffled.
            orders = sum(
                math.lgamma(len(x) + 1) - sum(math.lgamma(n + 1) for n in Counter(x).values())
                for x, _ in pairs
            )
            options.append(PRICES.length_rule + orders / math.log(2))
        return PRICES.no_theory + min(options)

    def exception_bits(self, index: int, answer: Tokens | None) -> float:
        """Returns the price of one output that differs from `answer`: as edits of it, or whole."""
        y = self.pairs[index][1]
        whole = max(self.literal_bits[index], integer_bits(len(y) + 1))
        if answer is None:
            return 1 + whole
        edit = PRICES.edit + math.log2(len(answer) + 1) + self.naming_bits
        return 1 + min(whole, edit * Levenshtein.distance(answer, y))

    def data_bits(self, wrong: Mapping[int, Tokens | None]) -> float:
        """Returns the price of a hypothesis's exceptions: which they are, and their outputs.

        Args:
            wrong: for each index of `order` that the hypothesis gets wrong, its own answer.
        """
        if not wrong:
            return 0.0
        which = PRICES.noisy + 2 * math.log2(len(wrong)) + choice_bits(len(self.order), len(wrong))
        return which + sum(self.exception_bits(index, answer) for index, answer in wrong.items())

    def doubt_bits(self, bits: float, memorises: bool) -> float:
        """Returns what a hypothesis of this price must save before it outweighs having no theory.

        There is a ceiling for one that `memorises`, as a table does: its price grows with the
        examples that it holds, and says little about how hard it was searched for.
        """
        ceiling = 3 + 2.5 * math.log2(max(len(self.order), 4)) if memorises else math.inf
        return min(PRICES.search_penalty * bits, ceiling)
