"""A domain of your own: expression trees, with their primitives and one witness.

python -m examples.expressions

docs/domains.md walks through this file.
"""

import ast
import random
import re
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


def _syntax(tree: Expression) -> ast.expr:
    match tree:
        case Power(factor, exponent):
            return ast.Name(f"{factor}x^{exponent}")
        case Sum(left, right):
            return ast.BinOp(_syntax(left), ast.Add(), _syntax(right))
        case Product(left, right):
            return ast.BinOp(_syntax(left), ast.Mult(), _syntax(right))
    raise ValueError(tree)


@primitive
def infix(tree: Expression) -> str:
    """Writes the tree with no needless brackets, as in `(3x^2 + 1x^0) * 2x^1`."""
    return ast.unparse(_syntax(tree))


def _tree(node: ast.expr) -> Expression:
    match node:
        case ast.Name(name):
            return Power(*map(int, name.split("_")[1:]))
        case ast.BinOp(left, ast.Add(), right):
            return Sum(_tree(left), _tree(right))
        case ast.BinOp(left, ast.Mult(), right):
            return Product(_tree(left), _tree(right))
    raise ValueError("this is no polynomial")


@infix.inverse
def parse(text: str) -> Expression:
    """The witness: from the text that `infix` should give, it works out the tree to give it."""
    return _tree(ast.parse(re.sub(r"(\d+)x\^(\d+)", r"power_\1_\2", text), mode="eval").body)


EXPRESSIONS = DSL().add(evaluate, derivative, commute, infix)


def random_tree(rng: random.Random, depth: int = 2) -> Expression:
    """Draws a tree of at most this depth."""
    if not depth or (depth < 2 and rng.random() < 0.4):
        return Power(rng.randint(1, 9), rng.randint(0, 4))
    node = rng.choice([Sum, Product])
    return node(random_tree(rng, depth - 1), random_tree(rng, depth - 1))


def slope(x: dict) -> int:
    """A function to learn: the derivative's value at a point."""
    return evaluate(derivative(x["tree"]), x["at"])


def written_out(tree: Expression) -> str:
    """Another: `f' * f + f * f`, as text. Only the witness brings it within reach."""
    return infix(Sum(Product(derivative(tree), commute(tree)), Product(tree, tree)))


def main() -> None:
    """Learns both functions from 12 examples each."""
    rng, dsl = random.Random(0), VALUES | EXPRESSIONS
    trees = [random_tree(rng) for _ in range(12)]
    points = [{"tree": tree, "at": rng.randint(-3, 5)} for tree in trees]
    slopes = [(x, slope(x)) for x in points]
    texts = [(tree, written_out(tree)) for tree in trees]
    for theory in (pa.infer(slopes, dsl=dsl), pa.infer(texts, dsl=dsl)):
        print(theory.best)
        for name, reason in theory.unused.items():
            print(f"  {name} is of no use here: {reason}")


if __name__ == "__main__":
    main()
