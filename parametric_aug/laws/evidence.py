"""What the examples cost to write down with no law at all. A law's evidence is what it saves."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from parametric_aug.examples import Pair, Token, Tokens, token_order, tokens_in

_COPY_RATES = (0.0, 0.25, 0.5, 0.75, 0.9, 1.0)
_LENGTH_RULE_BITS = 2.0
_CHEAP_BITS = 11.0


def _is_subsequence(part: Tokens, whole: Tokens) -> bool:
    rest = iter(whole)
    return all(token in rest for token in part)


class Evidence:
    """Examples, and their cost in bits under a model that knows no law.

    That model already knows the cheap regularities, so no law gets credit for them: outputs may
    copy from their input, some tokens are common, and output length may follow input length.

    Attributes:
        pairs: the examples.
        order: the indices of the distinct examples, shortest first.
        ordered: whether the tokens are integers, and so have an order.
        naming_bits: the cost of naming one token.
    """

    def __init__(self, pairs: Sequence[Pair], alphabet: Tokens = ()) -> None:
        self.pairs = pairs
        first = {pair: index for index, pair in reversed(list(enumerate(pairs)))}
        self.order = sorted(first.values(), key=lambda index: (len(pairs[index][0]), index))
        tokens = tokens_in(pairs) | set(alphabet)
        self.ordered = not any(isinstance(token, str) for token in tokens)
        self._vocab_size = max(len(tokens), 2)
        self.naming_bits = math.log2(self._vocab_size)

    @cached_property
    def input_tokens(self) -> list[Token]:
        """The distinct tokens of the inputs, ascending."""
        return sorted({token for x, _ in self.pairs for token in x}, key=token_order)

    @cached_property
    def constants(self) -> Tokens:
        """The tokens that some output holds and its input does not."""
        found = {token for x, y in self.pairs for token in set(y).difference(x)}
        return tuple(sorted(found, key=token_order))

    @cached_property
    def growth(self) -> int | None:
        """The whole number `r`, if every output is `r` times as long as its input."""
        longest, its_output = self.pairs[self.order[-1]]
        ratio = len(its_output) // max(len(longest), 1)
        return ratio if all(len(y) == ratio * len(x) for x, y in self.pairs) else None

    @cached_property
    def token_bits(self) -> dict[int, list[float]]:
        """For each example, the cost of each token of its output."""
        chances: dict[int, list[tuple[float, float]]] = {}
        counts, total = Counter[Token](), self._vocab_size / 2
        for index in self.order:
            x, y = self.pairs[index]
            in_input, chances[index] = Counter(x), []
            for token in y:
                chances[index].append(
                    (in_input[token] / max(len(x), 1), (counts[token] + 0.5) / total)
                )
                counts[token] += 1
                total += 1
        codes = (
            {
                index: [-math.log2(rate * copy + (1 - rate) * fresh) for copy, fresh in output]
                for index, output in chances.items()
            }
            for rate in _COPY_RATES
            if rate < 1 or not self.constants
        )
        return min(codes, key=lambda code: sum(map(sum, code.values())))

    @cached_property
    def bits(self) -> dict[int, float]:
        """For each example, the cost of its output: the length, then the tokens."""
        sizes = [(len(x), len(y)) for x, y in self.pairs]
        regular = (
            self.growth is not None
            or len({m for _, m in sizes}) == 1
            or len({m - n for n, m in sizes}) == 1
        )
        length = 0 if regular else math.log2(1 + max(m for _, m in sizes))
        bits = {index: length + sum(tokens) for index, tokens in self.token_bits.items()}
        bits[self.order[0]] += _LENGTH_RULE_BITS
        return bits

    def saving(self, bits: float) -> float:
        """Returns the evidence for a hypothesis that costs `bits`.

        If every output only leaves items out, a coin flip for each item explains it too, and a
        costly hypothesis must beat that. A cheap one has no room to memorise the flips.
        """
        baseline = sum(self.bits.values())
        pairs = [self.pairs[index] for index in self.order]
        if bits > _CHEAP_BITS and all(_is_subsequence(y, x) for x, y in pairs):
            items, kept = (sum(map(len, side)) for side in zip(*pairs, strict=True))
            baseline = min(baseline, math.log2((items + 1) * math.comb(items, kept)))
        return baseline - bits

    @cached_property
    def treatment(self) -> dict[Token, int]:
        """For each input token, the most times that an output repeats each copy of it."""
        most = dict.fromkeys(self.input_tokens, 0)
        for x, y in self.pairs:
            in_output = Counter(y)
            for token, count in Counter(x).items():
                most[token] = max(most[token], -(-in_output[token] // count))
        return most
