"""Values of any type as 32-bit codes, so that the search can compare them in NumPy."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from parametric_aug.synthesis.pcfg import Production
from parametric_aug.synthesis.primitives import Column, Primitive
from parametric_aug.values.types import Type

UNDEFINED = 2**30
"""The code of `None`. An integer of a smaller size is its own code. Other values get later ones."""


def classes(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns an index for each distinct key, ascending, and the class of every key.

    The search calls it on very many short arrays, where `np.unique` takes twice as long.
    """
    order = keys.argsort()
    ordered, is_first = keys[order], np.ones(len(keys), bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    inverse = np.empty(len(keys), np.intp)
    inverse[order] = is_first.cumsum() - 1
    return order[is_first], inverse


class Codebook:
    """Gives equal values of one type equal codes, and applies primitives to arrays of codes.

    Types are kept apart, as Python takes `(1, 0)`, `(1.0, 0.0)` and `(True, False)` for equal.

    Attributes:
        work: how many plain Python calls it has made, with one more for every 8 items they gave.
    """

    def __init__(self, limit: int) -> None:
        self._codes: dict[Type, dict[Any, int]] = defaultdict(lambda: {None: UNDEFINED})
        self._values, self._lengths = np.full(1024, None, object), np.full(1024, -1, np.int32)
        self._size, self._limit, self.work = 1, limit, 0.0

    def encode(self, values: Column, type_: Type) -> np.ndarray:
        """Returns `int32[len(values)]`."""
        kinds = set(map(type, values))
        if kinds.isdisjoint((int, bool)):
            return self._interned(values, type_)
        plain = [isinstance(v, int) and -UNDEFINED < v < UNDEFINED for v in values]
        codes, is_plain = np.empty(len(values), np.int32), np.array(plain, bool)
        codes[is_plain] = list(itertools.compress(values, plain))
        others = list(itertools.compress(values, (~is_plain).tolist()))
        codes[~is_plain] = self._interned(others, type_)
        return codes

    def _interned(self, values: Column, type_: Type) -> np.ndarray:
        # Each value is offered the next code, and keeps it if it is new. The others leave gaps.
        start, stop = self._size, self._size + len(values)
        offered = range(UNDEFINED + start, UNDEFINED + stop)
        code_of = self._codes[type_].setdefault
        codes = np.fromiter(map(code_of, values, offered), np.int32, len(values))
        is_new = codes == np.arange(offered.start, offered.stop)
        new = list(itertools.compress(values, is_new.tolist()))
        if not new:
            return codes
        if stop > len(self._values):
            self._values = np.concatenate([self._values, np.empty(2 * stop, object)])
            self._lengths = np.concatenate([self._lengths, np.empty(2 * stop, np.int32)])
        slots, self._size = codes[is_new] - UNDEFINED, stop
        self._values[slots] = np.fromiter(new, object, len(new))
        self._lengths[slots] = list(map(len, new)) if isinstance(new[0], tuple) else -1
        return codes

    def find(self, lists: Column, type_: Type) -> np.ndarray:
        """Returns the code of each list, or -1 for one that has never been encoded."""
        found = map(self._codes[type_].get, lists, itertools.repeat(-1))
        return np.fromiter(found, np.int32, len(lists))

    def decode(self, codes: np.ndarray) -> list:
        """Returns the values, in lists nested as the array is."""
        interned = codes >= UNDEFINED
        if not interned.any():
            return codes.tolist()
        values = self._values[np.maximum(codes, UNDEFINED) - UNDEFINED]
        return (values if interned.all() else np.where(interned, values, codes)).tolist()

    def lengths(self, codes: np.ndarray) -> np.ndarray:
        """Returns the length of each list, or -1 where it is undefined."""
        return self._lengths[codes - UNDEFINED]

    def apply(self, production: Production, arguments: Sequence[np.ndarray]) -> np.ndarray:
        """Returns the codes of a primitive's values. The arguments' codes all have one shape."""
        primitive = production.primitive
        if primitive.form == "conditional":
            test, yes, no = arguments
            return np.where(test == UNDEFINED, UNDEFINED, np.where(test, yes, no))
        result = np.full(arguments[0].shape, UNDEFINED, np.int32)
        todo = np.logical_and.reduce([codes != UNDEFINED for codes in arguments])
        if primitive.vectorised:
            wide = [codes.astype(np.int64) for codes in arguments]
            with np.errstate(divide="ignore"):
                values = primitive.function(*wide)
            if primitive.requires:
                todo &= primitive.requires(*wide)
            done = todo & (abs(values) < UNDEFINED)
            # A primitive that takes any type can only test for equality, and codes can do that.
            for codes, type_ in zip(arguments, primitive.parameters, strict=True):
                done &= type_.is_variable or codes < UNDEFINED
            np.copyto(result, values, "unsafe", done)
            todo &= ~done
        if todo.any():
            result[todo] = self._call(primitive, production.result, [c[todo] for c in arguments])
        return result

    def _call(self, primitive: Primitive, type_: Type, arguments: list[np.ndarray]) -> np.ndarray:
        """Runs the plain Python once for each distinct combination of arguments."""
        keys = arguments[0]
        for number, codes in enumerate(arguments[1:]):
            keys = classes(keys)[1] if number else keys
            keys = (keys.astype(np.int64) << 32) + codes
        sample, inverse = classes(keys)
        values = primitive.run([self.decode(codes[sample]) for codes in arguments], self._limit)
        codes = self.encode(values, type_)
        lists = [c for c in (codes, arguments[0][sample]) if c.min() >= UNDEFINED]
        self.work += (
            primitive.work * len(codes) + max([0, *(self.lengths(c).sum() for c in lists)]) / 8
        )
        return codes[inverse]
