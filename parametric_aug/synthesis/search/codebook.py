"""Values of any type as 32-bit codes, so that the search can compare them in NumPy."""

import contextlib
import functools
import itertools
import operator
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from parametric_aug.synthesis.pcfg import Production
from parametric_aug.synthesis.primitives import Column, Primitive
from parametric_aug.values.types import Type

UNDEFINED = 2**30
"""The code of `None`. An integer of a smaller size is its own code. Other values get later ones."""

_NUMBERS = {int, bool, type(None)}


def classes(keys: np.ndarray, stable: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Returns an index for each distinct key, ascending, and the class of every key.

    The search calls it on very many short arrays, where `np.unique` takes twice as long.
    If `stable`, each index is that of the key's first occurrence.
    """
    order = keys.argsort(stable=stable)
    ordered, is_first = keys.take(order), np.empty(len(keys), bool)
    is_first[:1] = True
    np.not_equal(ordered[1:], ordered[:-1], out=is_first[1:])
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
        kinds = set() if type_.depth else set(map(type, values))
        if kinds.isdisjoint((int, bool)):
            return self._interned(values, type_)
        if kinds <= _NUMBERS:
            # Floats hold every integer that is its own code, and turn `None` into NaN.
            with contextlib.suppress(OverflowError):
                numbers = np.array(values, float)
                if not np.count_nonzero(abs(numbers) >= UNDEFINED):
                    return np.fmin(numbers, UNDEFINED).astype(np.int32)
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
        is_new = codes == np.arange(offered.start, offered.stop, dtype=np.int32)
        if not (new := list(itertools.compress(values, is_new.tolist()))):
            return codes
        if stop > len(self._values):
            self._values = np.concatenate([self._values, np.empty(2 * stop, object)])
            self._lengths = np.concatenate([self._lengths, np.empty(2 * stop, np.int32)])
        slots, self._size = is_new.nonzero()[0] + start, stop
        self._values[slots] = np.fromiter(new, object, len(new))
        are_lists = isinstance(new[0], tuple)
        self._lengths[slots] = np.fromiter(map(len, new), np.int32, len(new)) if are_lists else -1
        return codes

    def find(self, lists: Column, type_: Type) -> np.ndarray:
        """Returns the code of each list, or -1 for one that has never been encoded."""
        found = map(self._codes[type_].get, lists, itertools.repeat(-1))
        return np.fromiter(found, np.int32, len(lists))

    def decode(self, codes: np.ndarray) -> list:
        """Returns the values, in lists nested as the array is."""
        interned = codes >= UNDEFINED
        if not (count := np.count_nonzero(interned)):
            return codes.tolist()
        if count == codes.size:
            return self._values.take(codes - UNDEFINED).tolist()
        values = self._values.take(np.maximum(codes, UNDEFINED) - UNDEFINED)
        return np.where(interned, values, codes).tolist()

    def lengths(self, codes: np.ndarray) -> np.ndarray:
        """Returns the length of each list, or -1 where it is undefined."""
        return self._lengths.take(codes - UNDEFINED)

    def apply(self, production: Production, arguments: Sequence[np.ndarray]) -> np.ndarray:
        """Returns the codes of a primitive's values. The arguments' codes all have one shape."""
        primitive = production.primitive
        if primitive.form == "conditional":
            test, yes, no = arguments
            return np.where(test == UNDEFINED, UNDEFINED, np.where(test, yes, no))
        todo = functools.reduce(operator.and_, [codes != UNDEFINED for codes in arguments])
        if primitive.vectorised:
            result = _vectorised(primitive, arguments, todo)
        elif np.count_nonzero(todo) == todo.size > 0:
            return self._call(production, [c.ravel() for c in arguments]).reshape(todo.shape)
        else:
            result = np.full(todo.shape, UNDEFINED, np.int32)
        if np.count_nonzero(todo):
            result[todo] = self._call(production, [codes[todo] for codes in arguments])
        return result

    def _call(self, production: Production, arguments: list[np.ndarray]) -> np.ndarray:
        """Runs the plain Python once for each distinct combination of arguments."""
        keys, primitive = arguments[0], production.primitive
        for number, codes in enumerate(arguments[1:]):
            keys = classes(keys)[1] if number else keys
            keys = (keys.astype(np.int64) << 32) + codes
        sample, inverse = classes(keys)
        distinct = [codes.take(sample) for codes in arguments]
        values = primitive.run(list(map(self.decode, distinct)), self._limit)
        codes = self.encode(values, production.result)
        sides = (codes, production.result), (distinct[0], production.parameters[0])
        items = max([0, *(self.lengths(side).sum() for side, type_ in sides if type_.depth)])
        self.work += primitive.work * len(codes) + int(items) / 8
        return codes.take(inverse)


def _vectorised(primitive: Primitive, arguments: Sequence[np.ndarray], todo: np.ndarray) -> Any:
    """Returns a primitive's codes where NumPy can give them, and clears those cells in `todo`."""
    wide = [codes.astype(np.int64) for codes in arguments]
    if primitive.requires:
        todo &= primitive.requires(*wide)
    with np.errstate(divide="ignore"):
        values = primitive.function(*wide)
    done = todo & (abs(values) < UNDEFINED)
    # A primitive that takes any type can only test for equality, and codes can do that.
    for codes, type_ in zip(arguments, primitive.parameters, strict=True):
        if not type_.is_variable:
            done &= codes < UNDEFINED
    todo ^= done
    return np.where(done, values, np.int64(UNDEFINED)).astype(np.int32)
