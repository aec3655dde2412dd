"""Writes a term as Python: one expression for people to read, or a module that runs alone."""

import ast
import builtins
import copy
import functools
import inspect
import keyword
import pprint
import re
import textwrap
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any, NewType

from parametric_aug.theory.core.evaluation import ITEM_VARIABLES
from parametric_aug.theory.core.primitives import Primitive
from parametric_aug.theory.core.terms import Term

_OPPOSITES: dict[type, ast.cmpop] = {ast.Eq: ast.NotEq(), ast.Lt: ast.GtE(), ast.In: ast.NotIn()}
_RESERVED = re.compile(r"f|x|y|(v|i|xs|state)\d*")


@functools.cache
def _definition(function: Callable[..., Any]) -> ast.FunctionDef:
    """Returns a function's syntax tree, without decorators, annotations or a docstring."""
    try:
        source = getattr(function, "source", None) or textwrap.dedent(inspect.getsource(function))
        tree = ast.parse(source).body[0]
    except (OSError, TypeError, SyntaxError):
        tree = None
    if not isinstance(tree, ast.FunctionDef):
        raise ValueError(f"cannot export {function.__name__}: define it with def, in a file")
    tree.decorator_list, tree.returns = [], None
    for node in ast.walk(tree.args):
        if isinstance(node, ast.arg):
            node.annotation = None
    tree.body = tree.body[ast.get_docstring(tree) is not None :]
    return tree


def _renamed(tree: Any, names: dict[str, str]) -> str:
    tree = copy.deepcopy(tree)
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
    return ast.unparse(tree)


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


def _variables(body: Term) -> set[str]:
    """Returns the variables that a body uses of its own combinator."""
    outer = body.arguments[bool(body.primitive and body.primitive.has_body) :]
    return set().union([str(body.name)] * (not body.closed and not outer), *map(_variables, outer))


class _Writer:
    """Writes expressions and, if `standalone`, gathers the definitions that they need."""

    def __init__(self, standalone: bool) -> None:
        self._standalone, self._names = standalone, dict[tuple[str, int], str]()
        self.imports, self.definitions = set[str](), list[str]()

    def expression(self, term: Term) -> str:
        """Returns a term as an expression in `x`, with no needless brackets."""
        tree = ast.parse(self._write(term, {"x": "x"}, 0), mode="eval")
        return ast.unparse(_Simplifier().visit(tree))

    def _write(self, term: Term, names: dict[str, str], depth: int) -> str:
        if not (primitive := term.primitive):
            value = list(term.value) if isinstance(term.value, tuple) else term.value
            return f"({names[term.name] if term.name else repr(value)})"
        if primitive.has_body:
            return f"({self._combinator(primitive, term, names, depth)})"
        arguments = [self._write(argument, names, depth) for argument in term.arguments]
        if primitive.notation:
            return f"({primitive.notation.format(*arguments)})"
        if not primitive.inline:
            return f"{self._callee(primitive)}({', '.join(arguments)})"
        tree: Any = _definition(primitive.function)
        parameters = dict(zip((arg.arg for arg in tree.args.args), arguments, strict=True))
        return f"({_renamed(tree.body[0].value, self._globals(primitive.function) | parameters)})"

    def _combinator(self, primitive: Primitive, term: Term, names: dict, depth: int) -> str:
        source, *start = (self._write(argument, names, depth) for argument in term.arguments[1:])
        v, i, xs, state = (
            f"{name}{depth + 1 if depth else ''}" for name in ("v", "i", "xs", "state")
        )
        used, is_named = _variables(term.arguments[0]), not term.arguments[1].primitive
        needs_list = bool(used - {"v", "i", "position", "state"})
        listed = source if is_named or not needs_list else xs
        loop = (
            f"for {v} in {listed}"
            if used <= {"v", "xs"}
            else f"for {i}, {v} in enumerate({listed})"
        )
        loop = loop if listed == source else f"for {xs} in [{source}] {loop}"
        inner = {
            name: _renamed(ast.parse(variable.python), {"xs": listed, "i": i})
            for name, variable in ITEM_VARIABLES.items()
        }
        body = self._write(term.arguments[0], inner | {"x": "x", "v": v, "state": state}, depth + 1)
        notation = primitive.notation or ""
        if not notation or ("{function}" in notation and not used <= {"v", "state"}):
            return f"{self._callee(primitive)}([{body} {loop}], {source})"
        self.imports |= {f"import {module}" for module in re.findall(r"(\w+)\.", notation)}
        function = f"lambda {f'{state}, ' * bool(start)}{v}: {body}"
        return notation.format(source, *start, body=body, loop=loop, v=v, function=function)

    def _callee(self, primitive: Primitive) -> str:
        if self._standalone and primitive.phrase and not hasattr(primitive.function, "source"):
            raise ValueError(f"cannot export {primitive.name}; write it with @primitive instead")
        name = primitive.function.__name__
        return self._define(name, primitive.function) if self._standalone else name

    def _globals(self, function: Any) -> dict[str, str]:
        """Defines what a function uses from outside itself, and returns the names that they get."""
        if not self._standalone:
            return {}
        outside = function.__globals__ | dict(inspect.getclosurevars(function).nonlocals)
        nodes = list(ast.walk(_definition(function)))
        bound = {n.arg for n in nodes if isinstance(n, ast.arg)}
        bound |= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        used = (n.id for n in nodes if isinstance(n, ast.Name) and n.id not in bound)
        return {
            name: self._define(name, outside[name], function) for name in used if name in outside
        }

    def _define(self, name: str, value: Any, user: Any = None) -> str:
        """Adds a definition once, under a name that hides nothing, and returns that name."""
        value = value.function if isinstance(value, Primitive) else value
        cache = value.cache_info() if hasattr(value, "cache_info") else None
        value = value.__wrapped__ if cache else value
        if (key := (name, id(value))) in self._names:
            return self._names[key]
        taken = {*self._names.values(), *vars(builtins), *keyword.kwlist}
        while name in taken or _RESERVED.fullmatch(name):
            name += "_"
        self._names[key] = name
        home = getattr(value, "__module__", None)
        if isinstance(value, ModuleType):
            self.imports.add(
                f"import {value.__name__} as {name}".removesuffix(f" as {value.__name__}")
            )
        elif isinstance(value, NewType):
            self.definitions.append(f"def {name}(value):\n    return value")
        elif isinstance(value, re.Pattern):
            self.definitions.append(
                f"{name} = {self._define('re', re)}.compile({value.pattern!r}, {value.flags})"
            )
        elif inspect.isfunction(value) and (user is None or not _is_public(value, user)):
            tree = copy.copy(_definition(value))
            tree.name = name
            source = _renamed(tree, self._globals(value))
            if cache:
                source = (
                    f"@{self._define('functools', functools)}.lru_cache({cache.maxsize})\n{source}"
                )
            self.definitions.append(source)
        elif callable(value) and home and _is_public(value, user):
            self.imports.add(
                f"from {home} import {value.__name__} as {name}".removesuffix(
                    f" as {value.__name__}"
                )
            )
        else:
            self.definitions.append(f"{name} = {_literal(key[0], value)}")
        return name


def _is_public(value: Any, user: Any) -> bool:
    """Whether a callable comes from a library, and not from the package of the one that uses it."""
    package, own = (f.__module__.partition(".")[0] for f in (value, user))
    return package not in (own, __name__.partition(".")[0]) and hasattr(value, "__name__")


def _literal(name: str, value: Any) -> str:
    try:
        if ast.literal_eval(repr(value)) == value:
            return repr(value)
    except (ValueError, SyntaxError):
        pass
    raise ValueError(f"cannot export {name}, which a primitive uses: it is not a literal")


def describe(term: Term) -> str:
    """Returns a term as a Python expression in `x`. A stage is given in its own words."""
    if not any(part.primitive and part.primitive.phrase for part in term.parts()):
        return _Writer(standalone=False).expression(term)
    return _in_words(term)


def _in_words(term: Term) -> str:
    if not term.primitive:
        return repr(
            term.value[0] if isinstance(term.value, tuple) and len(term.value) == 1 else term
        )
    parts = list(map(_in_words, term.arguments))
    if not term.primitive.phrase:
        return f"{term.primitive.name}({', '.join(parts)})"
    bracketed = (f"({p})" if t.primitive else p for t, p in zip(term.arguments, parts, strict=True))
    return term.primitive.phrase.format(*bracketed)


def expressions(terms: Sequence[Term]) -> tuple[list[str], list[str]]:
    """Returns the imports and definitions that some terms need, and an expression for each term."""
    writer = _Writer(standalone=True)
    written = list(map(writer.expression, terms))
    return list(filter(None, ["\n".join(sorted(writer.imports)), *writer.definitions])), written


def to_python(
    term: Term, around: str = "{}", table: dict | None = None, as_list: bool = True
) -> str:
    """Returns a module that defines `f(x)`, or raises `ValueError` if a primitive has no source.

    `f` returns the expression `around` with the term in it, which may use `table` as `TABLE`. If
    `as_list`, it first makes `x` a list.
    """
    blocks, (expression,) = expressions([term])
    if (
        as_list
        and term.primitive
        and not ((type_ := term.primitive.result).depth or type_.is_variable)
    ):
        expression = f"list({expression})"  # A type of a domain's own is held as a tuple.
    expression = around.format(expression)
    if table is not None:
        blocks.append(f"TABLE = {pprint.pformat(table, sort_dicts=False)}")
    function = "def f(x):\n" + "    x = list(x)\n" * as_list + f"    return {expression}"
    return "\n\n\n".join([*blocks, function]) + "\n"
