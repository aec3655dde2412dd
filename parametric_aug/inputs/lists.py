"""The model of flat lists of tokens, and the search for their format."""

import dataclasses
import itertools
import math
import random
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from parametric_aug.examples import Token, Tokens, Vocabulary, plain_tokens, token_order
from parametric_aug.inputs.counts import CLOSED, unseen_share
from parametric_aug.inputs.fields import TokenList, fit_token_list, is_constant
from parametric_aug.inputs.model import InputModel
from parametric_aug.inputs.orders import CONSTRAINTS, URNS
from parametric_aug.inputs.pattern import EVIDENCE, RETRIES, Pattern, Priced
from parametric_aug.inputs.runs import fit_runs
from parametric_aug.inputs.search import Search
from parametric_aug.inputs.templates import Mixture
from parametric_aug.inputs.tokens import Inventory, rank

_MARGIN, _MARGIN_SHARE = 12.0, 0.02
"""A richer model is the best of many tries, so it must save these bits and this share of all."""

_MAX_INPUTS, _MAX_TOKENS, _MIN_INPUTS = 100, 2000, 20
"""The fit reads a sample of at most so many inputs and tokens, but never fewer inputs than this."""

_PASSES = 12
"""How often the search may read the inputs' tokens before it stops looking inside fields."""

_LINE = 240

_MAX_EXTRA_LENGTH = 12
"""Probes are up to this much longer than the longest example."""


@dataclass(eq=False)
class ListModel(InputModel):
    """A distribution of lists of tokens. `fit_inputs` makes one.

    Attributes:
        given: the inputs that it was fitted to.
        alphabet: the tokens that new inputs may hold.
        pattern: their format, or `None` if they are uniform lists of the alphabet.
    """

    given: Sequence[Tokens]
    alphabet: Tokens
    pattern: Pattern | None = None

    @property
    def uniform(self) -> bool:  # type: ignore[override]
        """Whether any list of the alphabet is as likely as another of its length."""
        return self.pattern is None

    @property
    def is_complete(self) -> bool:  # type: ignore[override]
        """Whether each input has a template with fixed parts, and the examples seem to show all."""
        if not isinstance(self.pattern, Mixture):
            return False
        templates = self.pattern.counts
        anchored = all(any(map(is_constant, template.fields)) for template in templates)
        return anchored and unseen_share(templates) <= CLOSED / 2

    @cached_property
    def _given(self) -> frozenset[Tokens]:
        return frozenset(self.given)

    @cached_property
    def _tokens(self) -> frozenset[Token]:
        return frozenset(self.alphabet)

    def has_length(self, length: int) -> bool:
        return self.pattern is None or bool(self.pattern.lengths(length)[length] > 0)

    def draw(self, rng: random.Random, length: int | None = None) -> Iterator[Tokens]:
        lengths = [length] if length is not None else list(map(len, self.given))
        lengths = list(filter(self.has_length, lengths))
        failures = 0
        while lengths and self.alphabet and failures < RETRIES:
            size = lengths[0] if len(lengths) == 1 else rng.choice(lengths)
            if self.pattern is None:
                yield tuple(rng.choices(self.alphabet, k=size))
            elif (x := self.pattern.draw(rng, size)) is not None and self._tokens.issuperset(x):
                failures = 0
                yield x
            else:
                failures += 1

    def is_well_formed(self, x: Tokens) -> bool:
        """Returns whether it can draw `x`."""
        return self._tokens.issuperset(x) and (self.pattern is None or self.pattern.matches(x))

    def is_familiar(self, x: Tokens) -> bool:
        if self.pattern is None:
            return True
        if isinstance(self.pattern, TokenList):
            return self.pattern.order.holds(x, rank)
        return x in self._given or self.pattern.matches(x, loosely=True)

    @cached_property
    def _longest_probe(self) -> int:
        longest = max(map(len, self.given))
        return longest + min(longest + 2, _MAX_EXTRA_LENGTH)

    def _any_lists(self, rng: random.Random) -> Iterator[Tokens]:
        """Yields lists of any format: of the alphabet, of an example's tokens, and near one."""
        while True:
            x, other = rng.choice(self.given), rng.choice(self.given)
            length = rng.randint(1, self._longest_probe)
            yield tuple(rng.choices(self.alphabet, k=len(x)))
            yield tuple(rng.choices(self.alphabet, k=length))
            yield tuple(rng.choices(x + other or self.alphabet, k=length))
            yield tuple(rng.choices(x or self.alphabet, k=len(x)))
            yield vary(rng, x, self.alphabet, other or self.alphabet)

    def _arbitrary(self, count: int) -> list[Tokens]:
        if not self.alphabet:
            return list(self.given[:1])
        return list(dict.fromkeys(itertools.islice(self._any_lists(random.Random(0)), count)))

    def probes(self, count: int) -> list[Tokens]:
        if self.uniform:
            return self._arbitrary(count)
        rng = random.Random(0)
        inputs = list(itertools.islice(self.draw(rng), count - count // 4))
        for length in rng.choices(range(1, self._longest_probe + 1), k=count // 4):
            inputs += itertools.islice(self.draw(rng, length), 1)
        return list(dict.fromkeys(inputs))

    def strangers(self, count: int) -> list[Tokens]:
        return [] if self.uniform else self._arbitrary(count)

    def describe(self) -> str:
        if self.pattern is None:
            return f"uniform lists of {len(self.alphabet)} tokens"
        text = self.pattern.describe()
        if isinstance(self.pattern, TokenList):
            manner = self.pattern.order.name or "some commoner than others"
            text = f"lists of {self.pattern.tokens.describe()}, {manner}"
        return text if len(text) <= _LINE else textwrap.shorten(text, _LINE, placeholder=" ...")


def vary(rng: random.Random, x: Tokens, alphabet: Tokens, seen_tokens: Tokens) -> Tokens:
    """Returns some relative of `x`, of the same length. It knows no law."""
    distinct = sorted(set(x), key=token_order)
    move = rng.randrange(6)
    if move == 0 or not x:
        return tuple(rng.sample(x, len(x)))
    if move == 1:
        return tuple(rng.choices(seen_tokens, k=len(x)))
    if move == 2 and len(distinct) <= len(alphabet):
        images = sorted(rng.sample(alphabet, len(distinct)), key=token_order)
        swaps = dict(zip(distinct, images, strict=True))
    elif move == 3 and not any(isinstance(token, str) for token in (distinct[-1], alphabet[-1])):
        offset = rng.choice(alphabet) - distinct[0]
        swaps = {token: token + offset for token in distinct}
    else:
        swaps = {rng.choice(distinct): rng.choice(alphabet)}
    return tuple(swaps.get(token, token) for token in x)


def _sample(inputs: Sequence[Tokens]) -> list[Tokens]:
    """Returns a random part of the inputs that is quick to fit. Their order does not matter."""
    ordered = sorted(inputs, key=repr)
    chosen = random.Random(0).sample(ordered, min(len(ordered), _MAX_INPUTS))
    fitting = sum(total <= _MAX_TOKENS for total in itertools.accumulate(map(len, chosen)))
    return chosen[: max(fitting, _MIN_INPUTS)]


def _price(priced: Priced, values: Sequence[Tokens]) -> float:
    """Returns the leave-one-out price of the values given their lengths, which users choose."""
    lengths = priced.pattern.lengths(max(map(len, values)))
    return sum(priced.bits[x] + math.log2(lengths[len(x)] or 1) for x in values)


def _best_pattern(values: Sequence[Tokens], alphabet: Tokens) -> Pattern | None:
    """Prices uniform lists, other lists, and then formats. Each must clearly beat the last."""
    tokens = set(itertools.chain(*values))
    if len(values) < 2 or len(tokens) < 2:
        return None
    inventory = Inventory(tokens, alphabet)
    uniform_bits = sum(map(len, values)) * math.log2(len(tokens))
    margin = _MARGIN + _MARGIN_SHARE * uniform_bits
    lists = fit_token_list(Counter(values), inventory, CONSTRAINTS + URNS)
    assert isinstance(lists.pattern, TokenList) and lists.pattern.sizes
    list_bits = sum(lists.bits[x] - lists.pattern.sizes.bits[len(x)] for x in values)
    formats = [
        *Search(inventory, _PASSES * sum(map(len, values))).with_parts(values, lists),
        *fit_runs(values, inventory),
    ]
    if formats:
        found = min(formats, key=lambda priced: _price(priced, values))
        if _price(found, values) + margin + EVIDENCE < min(uniform_bits, list_bits):
            return found.pattern
    if list_bits + margin < uniform_bits:
        return dataclasses.replace(lists.pattern, sizes=None)
    return None


def fit_inputs(
    inputs: Iterable[Sequence[Token]], alphabet: Iterable[Token] | None = None
) -> ListModel:
    """Finds the format of some inputs: the candidate that best predicts one that is left out.

    Args:
        inputs: lists of integers or strings.
        alphabet: the tokens that new inputs may hold. By default, those of `inputs`.

    Returns:
        The model. It is uniform if the inputs show no format.

    >>> times = ["09:15", "23:40", "17:05", "00:52", "12:31", "06:28", "20:09", "14:47"]
    >>> model = fit_inputs(map(list, times))
    >>> model.describe()
    '{00..23}:{01..59}'
    >>> model.is_familiar(tuple("11:58")), model.is_familiar(tuple("1:5:8"))
    (True, False)
    """
    given = list(map(plain_tokens, inputs))
    tokens = Vocabulary(itertools.chain(*given) if alphabet is None else plain_tokens(alphabet))
    distinct = list(dict.fromkeys(given))
    sample = _sample(distinct)
    pattern = _best_pattern(sample, tokens.tokens)
    # A rare template or word may be missing from the sample, so a second fit adds such inputs.
    left_out = set(distinct).difference(sample)
    if pattern and (missed := list(itertools.filterfalse(pattern.matches, left_out))):
        pattern = _best_pattern(sample + _sample(missed), tokens.tokens)
    return ListModel(given, tokens.tokens, pattern)
