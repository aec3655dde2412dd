"""Runs a term on one padded input in JAX, so that it works under `jit` and `vmap`.

A primitive takes part through its kernel, which returns its value and whether that is defined. A
list is a `Padded`, and a list of lists is a `Padded` of `Padded`. A token is an `int32` code.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from parametric_aug.synthesis.codec import NUMBER_LIMIT
from parametric_aug.synthesis.primitives import Primitive
from parametric_aug.synthesis.terms import ENCLOSING, Term
from parametric_aug.values.types import INT


class Padded(NamedTuple):
    """A list. The first `length` of its `items` count."""

    items: Any
    length: Any

    @property
    def indices(self) -> jax.Array:
        """An index for each item that it has room for."""
        return jnp.arange(len(jax.tree.leaves(self.items)[0]))

    @property
    def mask(self) -> jax.Array:
        """Which of those are items."""
        return self.indices < self.length

    def at(self, index: Any) -> Any:
        """Returns the items at some indices. One that is out of range gives some other item."""
        return jax.tree.map(lambda leaf: jnp.take(leaf, index, axis=0, mode="clip"), self.items)

    def cut(self, start: Any, stop: Any) -> "Padded":
        """Returns `xs[start:stop]`, where a negative bound counts as 0."""
        start, stop = (jnp.clip(bound, 0, self.length) for bound in (start, stop))
        return Padded(self.at(self.indices + start), jnp.maximum(stop - start, 0))

    def keep(self, tests: Any) -> "Padded":
        """Returns the items that pass, in their order."""
        tests = tests.astype(bool) & self.mask
        return Padded(self.at(jnp.argsort(~tests, stable=True)), tests.sum())

    def sorted_by(self, keys: Any) -> "Padded":
        """Returns the items in ascending order of their keys. Ties keep their order."""
        return Padded(self.at(jnp.lexsort((keys, ~self.mask))), self.length)

    @property
    def tokens(self) -> jax.Array:
        """The items of a flat list. Kernels do not compare whole lists."""
        if isinstance(self.items, Padded):
            raise NotImplementedError
        return self.items


def select(test: Any, yes: Any, no: Any) -> Any:
    """Returns `jnp.where` of two values of one type, whatever their padding."""

    def leaf(a: jax.Array, b: jax.Array) -> jax.Array:
        shape = [max(sizes) for sizes in zip(jnp.shape(a), jnp.shape(b), strict=True)]
        a, b = (
            jnp.pad(v, [(0, n - m) for n, m in zip(shape, v.shape, strict=True)]) if shape else v
            for v in (a, b)
        )
        return jnp.where(jnp.expand_dims(test, range(jnp.ndim(test), len(shape))), a, b)

    return jax.tree.map(leaf, yes, no)


_VARIABLES: dict[str, Callable[[Padded, Any], Any]] = {
    "v": lambda xs, i: xs.at(i),
    "i": lambda xs, i: i,
    "position": lambda xs, i: i + 1,
    "xs": lambda xs, i: xs,
    "before": lambda xs, i: xs.cut(0, i),
    "after": lambda xs, i: xs.cut(i + 1, xs.length),
    "prefix": lambda xs, i: xs.cut(0, i + 1),
    "suffix": lambda xs, i: xs.cut(i, xs.length),
    "previous": lambda xs, i: xs.at(jnp.maximum(i - 1, 0)),
    "following": lambda xs, i: xs.at(jnp.minimum(i + 1, xs.length - 1)),
}


class Machine(NamedTuple):
    """What running a term needs.

    Attributes:
        kernels: for each primitive, a function of a width and of the arguments.
        widths: for each term, how many items its list needs room for.
        encode: gives tokens their codes.
    """

    kernels: Mapping[Primitive, Callable[..., tuple[Any, Any]]]
    widths: Mapping[Term, int]
    encode: Callable[[tuple], Any]

    def run(self, term: Term, x: Padded, local: Callable[[str], Any] | None = None) -> tuple:
        """Returns a term's value and whether it is defined, or raises `NotImplementedError`."""
        if term.name:
            return local(term.name) if local and not term.closed else x, True
        if isinstance(term.value, tuple):
            return Padded(
                jnp.array([*self.encode(term.value), 0]), jnp.int32(len(term.value))
            ), True
        if not (primitive := term.primitive):
            return jnp.int32(self.encode((term.value,))[0]), True
        runs = [self.run(argument, x, local) for argument in term.arguments[primitive.has_body :]]
        if primitive.form == "conditional":
            (test, defined), yes, no = runs
            value, has_value = select(test, yes, no)
            return value, defined & has_value
        if primitive.has_body:
            runs.insert(0, self._body(term, x, local, *(value for value, _ in runs)))
        arguments, flags = zip(*runs, strict=True)
        value, defined = self._apply(primitive, self.widths.get(term, 1), arguments)
        return value, jnp.array([defined, *flags]).all()

    def _body(self, term: Term, x: Padded, outer: Any, xs: Padded, *start: Any) -> tuple[Any, Any]:
        def run(own: Callable[[str], Any]) -> tuple:
            def local(name: str) -> Any:
                return outer(name[1:]) if name.startswith(ENCLOSING) else own(name)

            return self.run(term.arguments[0], x, local)

        def item(i: jax.Array) -> tuple:
            return run(lambda name: _VARIABLES[name](xs, i))

        def step(state: Any, v: Any) -> tuple:
            value, defined = run({"state": state, "v": v}.__getitem__)
            return value.astype(state.dtype), (value, defined)

        if start and isinstance(start[0], Padded):
            raise NotImplementedError  # A list that grows at each step has no fixed shape.
        values, defined = (
            jax.lax.scan(step, start[0], xs.items)[1] if start else jax.vmap(item)(xs.indices)
        )
        return Padded(values, xs.length), (defined | ~xs.mask).all()

    def _apply(self, primitive: Primitive, width: int, arguments: tuple) -> tuple[Any, Any]:
        pairs = zip(arguments, primitive.parameters, strict=True)
        numbers = [
            value for value, type_ in pairs if type_ == INT and not isinstance(value, Padded)
        ]
        checks = [abs(number) < NUMBER_LIMIT for number in numbers]
        if primitive in self.kernels:
            value, defined = self.kernels[primitive](width, *arguments)
        elif primitive.vectorised and not any(isinstance(a, Padded) for a in arguments):
            value, defined = (
                primitive(*arguments),
                (primitive.requires or (lambda *_: True))(*arguments),
            )
            if primitive.result == INT:  # Floating point shows where the integers have overflowed.
                checks.append(abs(primitive(*map(jnp.float32, arguments))) < NUMBER_LIMIT)
        else:
            raise NotImplementedError
        if isinstance(value, Padded):
            checks.append(value.length <= len(value.indices))
        return value, jnp.array([defined, *checks]).all()
