"""A domain of your own: expression trees, with their primitives and one witness.

python -m examples.expressions

docs/domains.md walks through this file.
"""

import random
from dataclasses import dataclass

import parametric_aug as pa
from parametric_aug.theory import DSL, VALUES, primitive


class Expression:
    """A polynomial in x, as a tree. Its subclasses are one type to the search."""


@dataclass(frozen=True)
class Power(Expression):
    """`factor * x ** exponent`."""

    factor: int
    exponent: int


@dataclass(frozen=True)
class Sum(Expression):
    """`left + right`."""

    left: Expression
    right: Expression


@dataclass(frozen=True)
class Product(Expression):
    """`left * right`."""

    left: Expression
    right: Expression


@primitive
def evaluate(tree: Expression, x: int) -> int:
    """The tree's value at x."""
    match tree:
        case Power(factor, exponent):
            return factor * x**exponent
        case Sum(left, right):
            return evaluate(left, x) + evaluate(right, x)
        case Product(left, right):
            return evaluate(left, x) * evaluate(right, x)
    raise ValueError(tree)


@primitive
def derivative(tree: Expression) -> Expression:
    """The derivative by x, with nothing simplified."""
    match tree:
        case Power(factor, exponent):
            return Power(factor * exponent, max(exponent - 1, 0))
        case Sum(left, right):
            return Sum(derivative(left), derivative(right))
        case Product(left, right):
            return Sum(Product(derivative(left), right), Product(left, derivative(right)))
    raise ValueError(tree)


@primitive
def commute(tree: Expression) -> Expression:
    """Swaps the operands at every level."""
    if isinstance(tree, Sum | Product):
        return type(tree)(commute(tree.right), commute(tree.left))
    return tree


@primitive
def times_x(tree: Expression) -> Expression:
    """Multiplies by x: both terms of a sum, and the first factor of a product."""
    return _shifted(tree, 1)


@times_x.inverse
def divided_by_x(tree: Expression) -> Expression:
    """The witness: given the tree that `times_x` should give, it returns the one to give it."""
    return _shifted(tree, -1)


def _shifted(tree: Expression, by: int) -> Expression:
    match tree:
        case Power(factor, exponent) if exponent + by >= 0:
            return Power(factor, exponent + by)
        case Sum(left, right):
            return Sum(_shifted(left, by), _shifted(right, by))
        case Product(left, right):
            return Product(_shifted(left, by), right)
    raise ValueError("x does not divide the tree")


EXPRESSIONS = DSL().add(evaluate, derivative, commute, times_x)


def random_tree(rng: random.Random, depth: int = 2) -> Expression:
    """Draws a tree of at most this depth."""
    if not depth or (depth < 2 and rng.random() < 0.4):
        return Power(rng.randint(1, 9), rng.randint(0, 4))
    node = rng.choice([Sum, Product])
    return node(random_tree(rng, depth - 1), random_tree(rng, depth - 1))


def slope(x: dict) -> int:
    """A function to learn: the derivative's value at a point."""
    return evaluate(derivative(x["tree"]), x["at"])


def euler(tree: Expression) -> Expression:
    """Another, which is far too long to enumerate: x times the sum of a square and a derivative."""
    return times_x(Sum(Product(tree, tree), commute(derivative(tree))))


def main() -> None:
    """Learns both functions from 12 examples each."""
    rng, dsl = random.Random(0), VALUES | EXPRESSIONS
    trees = [random_tree(rng) for _ in range(12)]
    points = [{"tree": tree, "at": rng.randint(-3, 5)} for tree in trees]
    for inputs, function in ((points, slope), (trees, euler)):
        theory = pa.infer([(x, function(x)) for x in inputs], dsl=dsl)  # type: ignore[operator, attr-defined]
        print(theory.best)
        for name, reason in theory.unused.items():
            print(f"  {name} is of no use here: {reason}")


if __name__ == "__main__":
    main()
