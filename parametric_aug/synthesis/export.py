"""Writes a term as Python: one expression for people to read, or a module that runs alone."""

import ast
import itertools
import pprint
import re
from collections.abc import Sequence
from typing import Any

from parametric_aug.synthesis.definitions import Definitions, renamed, syntax_tree
from parametric_aug.synthesis.evaluation import ITEM_VARIABLES
from parametric_aug.synthesis.let import lets
from parametric_aug.synthesis.primitives import Primitive
from parametric_aug.synthesis.terms import ENCLOSING, Term
from parametric_aug.values.recognition import TOKEN_LISTS, Kinds
from parametric_aug.values.types import BOOL, FLOAT, Type

_WORTH_A_NAME = 16
"""A shorter part, such as `sorted(x)`, is easier to read where it is used."""

_FIELD = re.compile(r"\(+\w+(?:\)(?:\['\w+'\]|\.\w+))+\)")
"""A variable's field, as the writer brackets it: `((x)['rows'])`."""

_PACKAGES = {
    "babel": "babel",
    "dateutil": "python-dateutil",
    "publicsuffixlist": "publicsuffixlist",
}
"""The libraries that a primitive of ours cannot run without, by the name of their module."""

_OPPOSITES: dict[type, ast.cmpop] = {ast.Eq: ast.NotEq(), ast.Lt: ast.GtE(), ast.In: ast.NotIn()}


class _Simplifier(ast.NodeTransformer):
    """Turns `[*[a], *b]` into `[a, *b]`, and `not a == b` into `a != b`."""

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        self.generic_visit(node)
        test = node.operand
        if not isinstance(node.op, ast.Not) or not isinstance(test, ast.Compare):
            return node
        opposite = _OPPOSITES.get(type(test.ops[0]))
        return ast.Compare(test.left, [opposite], test.comparators) if opposite else node

    def visit_List(self, node: ast.List) -> ast.List:
        self.generic_visit(node)
        inner = (
            getattr(e, "value", None) if isinstance(e, ast.Starred) else None for e in node.elts
        )
        parts = (
            i.elts if isinstance(i, ast.List) else [e]
            for e, i in zip(node.elts, inner, strict=True)
        )
        return ast.List([element for part in parts for element in part], node.ctx)


class _Writer:
    """Writes expressions. What they call is added to `needs`, unless they are only for reading."""

    def __init__(self, needs: Definitions | None) -> None:
        self.needs = needs

    def expression(self, term: Term) -> str:
        """Returns a term as an expression in `x`, with no needless brackets."""
        tree = ast.parse(self._write(term, {"x": "x", "y": "y"}, 0), mode="eval")
        return ast.unparse(_Simplifier().visit(tree))

    def with_let(self, term: Term) -> tuple[str | None, str]:
        """Returns the expressions for any part that is worth the name `y`, and for the rest."""
        for value, body in lets(term)[:1]:
            if len(part := self.expression(value)) >= _WORTH_A_NAME:
                return part, self.expression(body)
        return None, self.expression(term)

    def _write(self, term: Term, names: dict[str, str], depth: int) -> str:
        if not (primitive := term.primitive):
            value = list(term.value) if isinstance(term.value, tuple) else term.value
            return f"({names[term.name] if term.name else repr(value)})"
        if primitive.has_body:
            return f"({self._combinator(primitive, term, names, depth)})"
        arguments = [self._write(argument, names, depth) for argument in term.arguments]
        if written := primitive.written(arguments, self._class_name):
            # A field may hold a tuple, which exported code must be able to compare with a list.
            is_field = self.needs is not None and primitive.reads_record
            return f"({with_lists(written, primitive.result) if is_field else written})"
        idiom = primitive.idiom and primitive.idiom(*(part.value for part in term.arguments))
        if idiom and self.needs is not None:
            module = self.needs.name_of_module(re) if "{re}" in idiom else None
            return f"({idiom.format(*arguments, re=module)})"
        if not primitive.inline or not primitive.is_ours:
            return self._call(primitive, arguments)
        tree: Any = syntax_tree(primitive.function)
        parameters = dict(zip((arg.arg for arg in tree.args.args), arguments, strict=True))
        outside = {} if self.needs is None else self.needs.used_by(primitive.function)
        return f"({renamed(tree.body[0].value, outside | parameters)})"

    def _combinator(self, primitive: Primitive, term: Term, names: dict, depth: int) -> str:
        source, *start = (self._write(argument, names, depth) for argument in term.arguments[1:])
        v, i, xs, state = (
            f"{name}{depth + 1 if depth else ''}" for name in ("v", "i", "xs", "state")
        )
        used = {name for name in term.arguments[0].free if not name.startswith(ENCLOSING)}
        is_named = not term.arguments[1].primitive or _FIELD.fullmatch(source)
        needs_list = bool(used - {"v", "i", "position", "state"})
        listed = source if is_named or not needs_list else xs
        loop = (
            f"for {v} in {listed}"
            if used <= {"v", "xs"}
            else f"for {i}, {v} in enumerate({listed})"
        )
        loop = loop if listed == source else f"for {xs} in [{source}] {loop}"
        inner = {
            name: renamed(ast.parse(variable.python), {"xs": listed, "i": i})
            for name, variable in ITEM_VARIABLES.items()
        }
        inner |= {ENCLOSING + name: written for name, written in names.items()}
        inner |= {"x": "x", "y": "y", "v": v, "state": state}
        body = self._write(term.arguments[0], inner, depth + 1)
        notation = primitive.notation or ""
        if not notation or ("{function}" in notation and not used <= {"v", "state"}):
            return f"{self._callee(primitive)}([{body} {loop}], {source})"
        if self.needs is not None:
            self.needs.imports |= {f"import {name}" for name in re.findall(r"(\w+)\.", notation)}
        function = f"lambda {f'{state}, ' * (primitive.form == 'recurrent')}{v}: {body}"
        return notation.format(source, *start, body=body, loop=loop, v=v, function=function)

    def _class_name(self, cls: type) -> str:
        return cls.__name__ if self.needs is None else self.needs.name_of_class(cls)

    def _callee(self, primitive: Primitive) -> str:
        if self.needs is None:
            return primitive.function.__name__
        return self.needs.name_of(primitive)

    def _call(self, primitive: Primitive, arguments: list[str]) -> str:
        """Writes a call. A user's function gets and gives what it does in the search."""
        if self.needs is None or primitive.is_ours:
            return f"{self._callee(primitive)}({', '.join(arguments)})"
        # Its lists are copies, as it may change them.
        sequence = "list" if primitive.takes_lists else "tuple"
        copies = map(_converted, arguments, primitive.parameters, itertools.repeat(sequence))
        return _converted(f"{self._callee(primitive)}({', '.join(copies)})", primitive.result)


def _converted(expression: str, type_: Type, sequence: str = "list") -> str:
    """Returns an expression for the same value, with each of its lists made anew as `sequence`."""
    if type_ in (BOOL, FLOAT):
        return f"{type_}({expression})"
    if type_.depth > 1:
        return f"{sequence}({_converted('v', type_.item, sequence)} for v in {expression})"
    return f"{sequence}({expression})" if type_.depth else expression


def with_lists(expression: str, type_: Type) -> str:
    """Returns an expression for the same value, with lists where it may have other sequences."""
    if type_.name == "dict" and (item := with_lists("v", type_.arguments[1])) != "v":
        return f"{{k: {item} for k, v in {expression}.items()}}"
    return _converted(expression, type_) if type_.depth else expression


def expression(term: Term) -> str:
    """Returns a term as a Python expression in `x`, with every part written out."""
    return _Writer(None).expression(term)


def describe(term: Term) -> str:
    """Returns a term as a Python expression in `x`."""
    shared, expression = _Writer(None).with_let(term)
    return f"{expression}, where y = {shared}" if shared else expression


def expressions(terms: Sequence[Term]) -> tuple[list[str], list[str]]:
    """Returns the imports and definitions that some terms need, and an expression for each term."""
    needs = Definitions()
    written = list(map(_Writer(needs).expression, terms))
    return needs.blocks(), written


def to_python(
    term: Term, kinds: Kinds = TOKEN_LISTS, around: str = "{}", table: dict | None = None
) -> str:
    """Returns a module that defines `f(x)`, or raises `ValueError` if a primitive has no source.

    `f` returns the expression `around` with the term in it, which may use `table` as `TABLE`.
    """
    needs = Definitions()
    shared, expression = _Writer(needs).with_let(term)
    result = term.primitive and term.primitive.result
    if kinds.are_tokens and result and not (result.depth or result.is_variable):
        expression = f"list({expression})"  # A row of objects is held as a tuple.
    lines = [f"y = {shared}"] * bool(shared)
    lines.append(f"return {around.format(kinds.output.python(expression))}")
    if (given := with_lists("x", kinds.input.type)) != "x" and not kinds.are_text:
        lines.insert(0, f"x = {given}")
    blocks = needs.blocks()
    if table is not None:
        blocks.append(f"TABLE = {pprint.pformat(table, sort_dicts=False)}")
    imported = set(re.findall(r"^ *(?:from|import) (\w+)", "\n".join(blocks), re.MULTILINE))
    packages = [package for module, package in _PACKAGES.items() if module in imported]
    note = f"# This needs: pip install {' '.join(packages)}\n" * bool(packages)
    return note + "\n\n\n".join([*blocks, "\n    ".join(["def f(x):", *lines])]) + "\n"
