"""Which traits the examples have, and how surely they would have shown any other."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator

from parametric_aug.theory.confidence.traits import Aspect, Trait

_FEW_VALUES = 3


class Coverage:
    """Counts the examples that have each trait."""

    def __init__(self, examples: Iterable[Iterable[Trait]]) -> None:
        self.counts = Counter(trait for found in examples for trait in dict.fromkeys(found))
        self._values: dict[tuple[Aspect, Hashable], Counter] = defaultdict(Counter)
        for (aspect, place, value), count in self.counts.most_common():
            self._values[aspect, place][value] = count
        self._constancy = {key: _constancy(key[0], seen) for key, seen in self._values.items()}

    def constancy(self, trait: Trait) -> float:
        """Returns 1 if the examples have a few set values of its aspect, and 0 if all differ.

        Where they have many, they have shown that the value does not matter.
        """
        return self._constancy.get(trait[:2], 0.0)

    def dominance(self, trait: Trait) -> float:
        """Returns the share of the commonest value in its place, if that recurs."""
        counts = self._values.get(trait[:2], Counter()).values()
        return max(counts) / sum(counts) if max(counts, default=0) > 1 else 0.0

    def values_beside(self, trait: Trait) -> list[Hashable]:
        """Returns the values that the examples have in its place, the commonest first."""
        return list(self._values.get(trait[:2], ()))

    def unseen(self, traits: Iterable[Trait]) -> Iterator[Trait]:
        """Yields those that no example has, once each."""
        return iter(dict.fromkeys(trait for trait in traits if trait not in self.counts))


def _constancy(aspect: Aspect, seen: Counter) -> float:
    """Good and Turing's chance that the next value is one of those seen, less if they are many.

    A few words can be a closed set of categories. Sizes are a format only if there is just one.
    """
    recurring = sum(count for count in seen.values() if count > 1) / seen.total()
    return recurring * min((1 if aspect == "size" else _FEW_VALUES) / len(seen), 1)
