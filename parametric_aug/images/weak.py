"""Likelihoods of an output, given its row's symbols, that need no program.

Each names its own symbols, and is loose enough to fit many functions. It only has to teach the
reader well enough for `infer` to find the program in the surest readings.
"""

import math
from collections.abc import Sequence

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np

from parametric_aug.examples import Token, Tokens, token_order
from parametric_aug.images.rows import Output, tokens_of

MAX_SYMBOLS = 100

_PLACES = 8
"""`Written` tells this many places apart, from each end of a row."""

_TINY = 1e-6


class Weak(nn.Module):
    """A likelihood.

    Attributes:
        symbols: the token that each symbol stands for.
    """

    symbols: Tokens

    def target(self, output: Output) -> list[float]:
        """Returns what the likelihood looks at in an output."""
        raise NotImplementedError

    def namings(self) -> list[Tokens]:
        """Returns the tokens that the symbols may stand for, the likeliest first."""
        return [self.symbols]

    def __call__(self, chances: jax.Array, mask: jax.Array, targets: jax.Array) -> jax.Array:
        """Takes `[rows, n, symbols]` probabilities, and returns each row's log likelihood."""
        raise NotImplementedError


class Written(Weak):
    """Each item may write its own symbol, and the output is the set of those that are written.

    Whether it does depends on its place and on the symbols before and after it. The last symbol is
    for all items that are never written.
    """

    def target(self, output: Output) -> list[float]:
        """Whether each symbol is in the output."""
        return [token in tokens_of(output) for token in self.symbols[:-1]]

    def namings(self) -> list[Tokens]:
        """A number that is never written may be below all the others, or above them."""
        *written, _ = self.symbols
        if not all(isinstance(token, int) for token in written):
            return [self.symbols]
        ends = min(map(int, written)) - 1, max(map(int, written)) + 1
        return [(*written, name) for name in dict.fromkeys([self.symbols[-1], *ends])]

    @nn.compact
    def __call__(self, chances: jax.Array, mask: jax.Array, targets: jax.Array) -> jax.Array:
        chances = chances * mask[..., None]
        before = jnp.cumsum(chances, axis=1) - chances
        after = chances.sum(axis=1, keepdims=True) - before - chances
        place = jnp.cumsum(mask, axis=1)
        places = (place - 1, mask.sum(axis=1, keepdims=True) - place)
        # The gain lets a place weigh as much as the counts of several symbols.
        seen = [before, after, *(4 * jax.nn.one_hot(p, _PLACES) for p in places)]
        hidden = nn.relu(nn.Dense(64)(jnp.concatenate(seen, axis=2)))
        by_symbol, shared = (
            nn.Dense(size, kernel_init=nn.initializers.zeros)(hidden)
            for size in (len(self.symbols) - 1, 1)
        )
        # At first, an item more likely writes its symbol than not.
        writes = chances[..., :-1] * jax.nn.sigmoid(by_symbol + shared + 1)
        log_absent = jnp.log1p(-(1 - _TINY) * writes).sum(axis=1)
        return jnp.where(targets, jnp.log(_TINY - jnp.expm1(log_absent)), log_absent).sum(axis=1)


class Added(Weak):
    """The output is about the total of the symbols, on a linear or a logarithmic scale.

    The total of uncertain symbols is taken to be bell-shaped. On the logarithmic scale, any zero
    makes the output zero.
    """

    is_logarithmic: bool = False

    def _scaled(self, number: Token) -> float:
        return math.log(max(int(number), 1)) if self.is_logarithmic else float(number)

    def target(self, output: Output) -> list[float]:
        """The output on the scale, and whether it is a zero that has no logarithm."""
        (number,) = tokens_of(output)
        return [self._scaled(number), self.is_logarithmic and number == 0]

    def __call__(self, chances: jax.Array, mask: jax.Array, targets: jax.Array) -> jax.Array:
        values = np.array([self._scaled(symbol) for symbol in self.symbols], np.float32)
        total, is_zero = targets.T
        of_zero = chances[..., 0] * mask * self.is_logarithmic
        log_no_zero = jnp.log1p(-(1 - _TINY) * of_zero).sum(axis=1)
        if self.is_logarithmic:
            chances = chances.at[..., 0].set(0) / (
                chances[..., 1:].sum(axis=2, keepdims=True) + _TINY
            )
        means = chances @ values
        variances = (chances * (values[None, None] - means[..., None]) ** 2).sum(axis=2)
        # The floor is half the least gap between symbols. It keeps the variance positive.
        variance = variances.sum(axis=1, where=mask) + (np.diff(values)[-1] / 2) ** 2
        error = (total - means.sum(axis=1, where=mask)) ** 2 / variance
        # Student's t with 4 degrees of freedom, whose tails forgive a misread row.
        log_total = -2.5 * jnp.log1p(error / 4) - jnp.log(variance) / 2
        return jnp.where(is_zero, jnp.log(_TINY - jnp.expm1(log_no_zero)), log_no_zero + log_total)


def _unused(tokens: Sequence[Token]) -> Token:
    if all(isinstance(token, int) for token in tokens):
        return next(n for n in range(len(tokens) + 1) if n not in tokens)
    return next(name for n in range(len(tokens) + 1) if (name := "other" + "_" * n) not in tokens)


def _whole_numbers(per_item: np.ndarray) -> Tokens:
    """Returns symbols for items whose rows have these means. They reach a quarter further."""
    low, high = np.quantile(per_item, [0.002, 0.998])
    return tuple(range(math.floor(1.25 * min(low, 0)), math.ceil(1.25 * max(high, 1)) + 1))


def likelihoods(outputs: Sequence[Output], lengths: np.ndarray) -> list[Weak]:
    """Returns the likelihoods that suit these outputs of rows of these lengths."""
    lists = list(map(tokens_of, outputs))
    tokens = sorted({token for y in lists for token in y}, key=token_order)
    found: list[Weak] = [Written((*tokens, _unused(tokens)))] if tokens else []
    if all(len(y) == 1 and isinstance(y[0], int) and abs(y[0]) < 2**53 for y in lists):
        numbers = np.array(lists, float)[:, 0]
        if abs(numbers / lengths).max() < 10 * MAX_SYMBOLS:
            found.append(Added(_whole_numbers(numbers / lengths)))
        if numbers.min() >= 0 and 2 <= (roots := numbers ** (1 / lengths)).max() < 10 * MAX_SYMBOLS:
            found.append(Added(_whole_numbers(roots), True))
    return [weak for weak in found if len(weak.symbols) <= MAX_SYMBOLS]
