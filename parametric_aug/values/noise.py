"""The noise model: what outputs cost to write down with no theory, or as a hypothesis's exceptions.

A hypothesis is worth what it saves: the cost of the outputs with no theory, less its own cost and
that of the examples which it gets wrong. This is the principle of minimum description length.
There is one model for all data: the kind of a value spells it in tokens, and those are priced.
"""

import itertools
import math
import operator
import zlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein

from parametric_aug.examples import Pair, Token, Tokens, Value, columns_of, token_order, tokens_in
from parametric_aug.values.frozen import leaves
from parametric_aug.values.recognition import TOKEN_LISTS, Kinds
from parametric_aug.values.types import FLOAT, STR

MARGIN = 10.0
"""A hypothesis this many bits behind the best has a thousandth of its weight, and is dropped."""

_LENGTH_RULE_BITS = 2.0
"""Saying which of four ways an output's length follows from its input's."""

_PICKING_BITS = 6.0
"""Saying that each output is one of the values in its input."""

MIXED_UP_BITS = 4.0
"""Saying that a label is back to front, is a copy of its input, or was left empty."""

EDIT_BITS = math.log2(3)
"""Saying whether an edit inserts, deletes or replaces a token."""

_COPY_RATES = (0.0, 0.25, 0.5, 0.75, 0.9, 1.0)
"""The chances that are tried for an output token being a copy of an input token."""

_STEPS_AHEAD, _JUMP = (0.5, 0.17, 0.08), 0.25
"""The chances that a copy comes from 1, 2 or 3 places after the last one, or from anywhere."""


def choice_bits(total: int, chosen: int) -> float:
    """Returns the cost of saying which `chosen` of `total` things are meant."""
    ways = math.lgamma(total + 1) - math.lgamma(chosen + 1) - math.lgamma(total - chosen + 1)
    return ways / math.log(2)


def pair_order(pair: Pair) -> tuple[int, str]:
    """A key that sorts examples into one arbitrary order, whatever order they were given in."""
    return zlib.crc32(ascii(pair).encode()), ascii(pair)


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


class Dataset:
    """The examples, and what they cost to write down.

    Having no theory already accounts for the cheap regularities, so no hypothesis gets credit for
    them: outputs may copy, shuffle or thin out their inputs, some tokens are common, a label may
    recur, and an output's length may follow its input's.

    Attributes:
        pairs: the examples, in the frozen form.
        kinds: those of the inputs and the outputs.
        spelled: the examples as lists of tokens.
        alphabet: the tokens that a new input may hold.
        noisy: whether a label may be wrong.
        order: the indices of the distinct examples, shortest first. A repeat is no new evidence.
        ordered: whether the input tokens are integers, and so have an order.
        naming_bits: the cost of naming one token.
        differs: tells whether an answer, which may be `None`, is not the same as a label.
    """

    def __init__(
        self,
        pairs: Sequence[Pair],
        alphabet: Tokens = (),
        noisy: bool = True,
        kinds: Kinds = TOKEN_LISTS,
    ) -> None:
        self.pairs, self.noisy, self.kinds = pairs, noisy, kinds
        self.spelled = [(kinds.input.spell(x), kinds.output.spell(y)) for x, y in pairs]
        self.alphabet = alphabet or tuple(self.input_tokens)
        first = {pair: index for index, pair in reversed(list(enumerate(pairs)))}
        self.order = sorted(first.values(), key=lambda index: (len(self.spelled[index][0]), index))
        self.ordered = not any(isinstance(t, str) for t in (*self.input_tokens, *self.alphabet))
        tokens = tokens_in(self.spelled) | set(alphabet)
        # Tokens have a closed alphabet. Other integers might have been any in their range.
        numbers = [t for _, y in self.spelled for t in y if type(t) is int and not kinds.are_tokens]
        span = min(max(numbers) - min(numbers), 2**64) if numbers else 0
        self._vocab_size = max(len(tokens), span, 2)
        self.naming_bits = math.log2(self._vocab_size)
        self.differs = operator.ne if kinds.output.is_exact else kinds.output.differs

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_price"}

    def leaves(self, *classes: type) -> list[Pair]:
        """Returns, for each example, the single values of some classes on each of its sides."""
        return [
            (
                tuple(leaf for leaf in leaves(x) if type(leaf) in classes),
                tuple(leaf for leaf in leaves(y) if type(leaf) in classes),
            )
            for x, y in self.pairs
        ]

    @cached_property
    def input_tokens(self) -> list[Token]:
        """The distinct tokens of the inputs, ascending."""
        return sorted({token for x, _ in self.spelled for token in x}, key=token_order)

    @cached_property
    def token_bits(self) -> dict[int, list[float]]:
        """For each distinct example, the cost of each token of its output."""
        copied, continued, seen, small = [], [], [], []
        counts = Counter[Token]()
        for index in self.order:
            x, y = self.spelled[index]
            in_input = Counter[Token](x)
            continued += _continuations(x, y)
            for token in y:
                copied.append(in_input[token] / max(len(x), 1))
                seen.append(counts[token])
                counts[token] += 1
                small.append(
                    0 if isinstance(token, str) else 1 / ((abs(token) + 2) * (abs(token) + 3))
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
        options = itertools.product(_COPY_RATES, copies, fresh)
        with np.errstate(divide="ignore"):
            bits = min((-np.log2(r * c + (1 - r) * f) for r, c, f in options), key=np.sum)
        ends = np.cumsum([len(self.spelled[index][1]) for index in self.order])
        parts = np.split(bits, ends[:-1])
        return {index: part.tolist() for index, part in zip(self.order, parts, strict=True)}

    @cached_property
    def literal_bits(self) -> dict[int, float]:
        """For each distinct example, the cost of its output: the length, then the tokens."""
        sizes = [(len(x), len(y)) for x, y in self.spelled]
        regular = (
            len({m / n for n, m in sizes if n}) == 1
            or len({m for _, m in sizes}) == 1
            or len({m - n for n, m in sizes}) == 1
        )
        length = 0 if regular else math.log2(1 + max(m for _, m in sizes))
        bits = {index: length + sum(tokens) for index, tokens in self.token_bits.items()}
        bits[self.order[0]] += _LENGTH_RULE_BITS
        return bits

    @cached_property
    def _labels(self) -> Counter[Value]:
        return Counter(self.pairs[index][1] for index in self.order)

    @cached_property
    def _price(self) -> Callable[[Value], float]:
        return self.kinds.output.pricing(list(self._labels))

    def _whole_bits(self, index: int) -> float:
        """Returns the cost of an example's output, where no answer gives any help."""
        return max(self.literal_bits[index], self._price(self.pairs[index][1]))

    @cached_property
    def baseline_bits(self) -> float:
        """The cost of all the outputs with no theory."""
        pairs = [self.spelled[index] for index in self.order]
        options = [sum(self.literal_bits.values())]
        # Several labels may recur whole, as in a Chinese restaurant process.
        if 1 < len(self._labels) < len(pairs):
            firsts = {self.pairs[index][1]: index for index in reversed(self.order)}
            seating = math.lgamma(len(pairs) + 1) - sum(map(math.lgamma, self._labels.values()))
            options.append(seating / math.log(2) + sum(map(self._whole_bits, firsts.values())))
        if all(is_subsequence(y, x) for x, y in pairs):  # A coin decides whether each item stays.
            items, kept = (sum(map(len, side)) for side in zip(*pairs, strict=True))
            options.append(math.log2(items + 1) + choice_bits(items, kept))
        if all(Counter(x) == Counter(y) for x, y in pairs):  # Each input is shuffled.
            orders = sum(
                math.lgamma(len(x) + 1) - sum(math.lgamma(n + 1) for n in Counter(x).values())
                for x, _ in pairs
            )
            options.append(_LENGTH_RULE_BITS + orders / math.log(2))
        return self.kinds.output.no_rule_bits + min(*options, self._picking_bits())

    def _picking_bits(self) -> float:
        """Returns the cost of outputs that are each one of their input's strings or floats.

        Those are spelled in several tokens, so the price of copying tokens is too high for them.
        """
        if self.kinds.are_text or self.kinds.output.type not in (STR, FLOAT):
            return math.inf
        pairs = [self.pairs[index] for index in self.order]
        choices = [[leaf for leaf in leaves(x) if type(leaf) is type(y)] for x, y in pairs]
        rows = zip(pairs, choices, strict=True)
        places = [{at for at, leaf in enumerate(among) if leaf == y} for (_, y), among in rows]
        # To give one and the same field every time is a rule, and not a pick.
        if not all(places) or set.intersection(*places):
            return math.inf
        return _PICKING_BITS + sum(math.log2(len(set(among))) for among in choices)

    def baseline_of(self, indices: Sequence[int]) -> float:
        """Returns the share of `baseline_bits` that falls on some of the examples."""
        share = sum(self.literal_bits[i] for i in indices) / sum(self.literal_bits.values())
        return self.baseline_bits * share

    def wrong(self, indices: Sequence[int], answers: Sequence[Any]) -> dict[int, Value | None]:
        """Returns those of the answers for some examples that differ from their labels."""
        rows, differs = zip(indices, answers, strict=True), self.differs
        return {index: answer for index, answer in rows if differs(answer, self.pairs[index][1])}

    def is_mixed_up(self, index: int, answer: Value | None) -> bool:
        """Whether a label was left empty, is the answer back to front, or copies its input."""
        if (answer := self.kinds.output.admitted(answer)) is None:
            return False
        (x, y), (spelled_x, spelled_y) = self.pairs[index], self.spelled[index]
        is_a_column = self.kinds.are_text and y in (*columns_of(x), "".join(x))
        return is_a_column or spelled_y in (self.kinds.output.spell(answer)[::-1], spelled_x, ())

    def is_cut_off(self, index: int, answer: Value | None) -> bool:
        """Whether a label is text, and is the start of the answer."""
        label = self.pairs[index][1]
        return isinstance(answer, str) and isinstance(label, str) and answer.startswith(label)

    def exception_bits(self, index: int, answer: Value | None) -> float:
        """Returns the cost of one output that differs from `answer`: as edits of it, or whole."""
        kind, whole = self.kinds.output, self._whole_bits(index)
        answer = kind.admitted(answer)
        spelled = () if answer is None else kind.spell(answer)
        if self.is_mixed_up(index, answer):
            whole = min(whole, MIXED_UP_BITS)
        elif self.is_cut_off(index, answer):
            whole = min(whole, MIXED_UP_BITS + math.log2(len(spelled)))
        elif self._labels[self.pairs[index][1]] > 1:  # It may have been copied from another row.
            whole = min(whole, MIXED_UP_BITS + math.log2(len(self._labels)))
        whole += kind.unrelated_bits
        if answer is None:  # A mistyped label does not explain an input that cannot be read.
            return max(2 * kind.unrelated_bits, 1) + whole
        # Two values may be spelled alike, as floats are that agree in their first digits.
        edits = max(Levenshtein.distance(spelled, self.spelled[index][1]), 1)
        edit = EDIT_BITS + math.log2(len(spelled) + 1) + max(self.naming_bits, kind.stray_bits)
        return 1 + min(whole, edits * edit)

    def data_bits(self, wrong: Mapping[int, Value | None]) -> float:
        """Returns the cost of a hypothesis's exceptions: which they are, and their outputs.

        Args:
            wrong: for each index of `order` that the hypothesis gets wrong, its own answer.
        """
        if not wrong or not self.noisy:
            return math.inf if wrong else 0.0
        which = 2 * math.log2(len(wrong)) + choice_bits(len(self.order), len(wrong))
        outputs = sum(itertools.starmap(self.exception_bits, wrong.items()))
        # A label that no right example has cannot be copied from one, so it is written out once.
        indices = {self.pairs[index][1]: index for index in wrong}
        labels = Counter(self.pairs[index][1] for index in wrong)
        unwritten = (indices[y] for y, count in labels.items() if 1 < count == self._labels[y])
        return (
            self.kinds.output.noisy_bits + which + outputs + sum(map(self._whole_bits, unwritten))
        )
