"""Gathers the imports and definitions that exported code needs.

Our own functions are copied, so that the export runs without this package. A user's function is
imported from its module: a copy could lose a decorator, or spill a global such as their settings.
"""

import ast
import builtins
import copy
import dataclasses
import dis
import functools
import inspect
import keyword
import re
import textwrap
from collections.abc import Callable
from types import CodeType, ModuleType
from typing import Any, NewType

from parametric_aug.synthesis.own_code import is_ours
from parametric_aug.synthesis.primitives import Primitive, primitive

_RESERVED = re.compile(r"f|x|y|(v|i|xs|state)\d*")
_ADVICE = (
    "define it as a function at the top level of a module, from which the export can import it"
)


@functools.cache
def _parsed(function: Callable[..., Any]) -> ast.FunctionDef:
    try:
        source = getattr(function, "source", None) or textwrap.dedent(inspect.getsource(function))
        tree = ast.parse(source).body[0]
    except (OSError, TypeError, SyntaxError):
        tree = None
    if not isinstance(tree, ast.FunctionDef):
        raise ValueError(f"cannot export {function.__name__}, as it has no source; {_ADVICE}")
    return tree


@functools.cache
def syntax_tree(function: Callable[..., Any]) -> ast.FunctionDef:
    """Returns a function's syntax tree, without decorators, annotations or a docstring."""
    tree = copy.deepcopy(_parsed(function))
    tree.decorator_list, tree.returns = [], None
    for node in ast.walk(tree.args):
        if isinstance(node, ast.arg):
            node.annotation = None
    tree.body = tree.body[ast.get_docstring(tree) is not None :]
    return tree


def renamed(tree: Any, names: dict[str, str]) -> str:
    """Returns the source of a syntax tree, with some names replaced by other text."""
    tree = copy.deepcopy(tree)
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
    return ast.unparse(tree)


def _import_path(value: Any) -> tuple[str, str] | None:
    """Returns the module and the name from which another process can import a function or class."""
    function = value.function if isinstance(value, Primitive) else value
    module = inspect.getmodule(function)
    if module is None or module.__name__ == "__main__" or is_ours(function):
        return None
    names = [name for name, found in vars(module).items() if found is value or found is function]
    own_name = getattr(function, "__name__", None)
    return (module.__name__, own_name if own_name in names else names[0]) if names else None


def _is_plain(function: Any) -> bool:
    """Whether a user's function does just what its source says, with no decorator but ours."""
    if not inspect.isfunction(function) or hasattr(function, "__wrapped__"):
        return False
    # A copy would lack the function's attributes, and would work out its defaults anew.
    arguments = _parsed(function).args
    defaults = (default for default in (*arguments.defaults, *arguments.kw_defaults) if default)
    if vars(function) or any(isinstance(n, ast.Name) for d in defaults for n in ast.walk(d)):
        return False
    outside = function.__globals__
    for decorator in _parsed(function).decorator_list:
        name = ast.unparse(decorator.func if isinstance(decorator, ast.Call) else decorator)
        if name.rpartition(".")[2] != "primitive" and outside.get(name) is not primitive:
            return False
    return True


def _globals_read(code: CodeType) -> set[str]:
    """Returns the global names that some code reads, or the code nested in it."""
    names = {step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"}
    return names.union(*(_globals_read(c) for c in code.co_consts if isinstance(c, CodeType)))


def _module_named(node: ast.expr, outside: dict[str, Any]) -> ModuleType | None:
    """Returns the module that a dotted name stands for, if it is one."""
    if isinstance(node, ast.Attribute):
        found = getattr(_module_named(node.value, outside), node.attr, None)
    else:
        found = outside.get(node.id) if isinstance(node, ast.Name) else None
    return found if isinstance(found, ModuleType) else None


class Definitions:
    """The top of an exported module.

    Attributes:
        imports: its import statements.
    """

    def __init__(self) -> None:
        self.imports, self._definitions = set[str](), list[str]()
        self._names = dict[tuple[str, int], str]()

    def blocks(self) -> list[str]:
        """Returns the imports as one block of source, and then each definition."""
        return list(filter(None, ["\n".join(sorted(self.imports)), *self._definitions]))

    def name_of(self, member: Primitive) -> str:
        """Adds a primitive's function, and returns what to call it by."""
        return self._add(member.function.__name__, member, member.is_ours)

    def name_of_function(self, function: Callable[..., Any]) -> str:
        """Adds a function of the user's, and returns what to call it by."""
        name = getattr(function, "__name__", "")
        return self._add(name if name.isidentifier() else "function", function, False)

    def name_of_module(self, module: ModuleType) -> str:
        """Adds an import, and returns what to call the module by."""
        return self._add(module.__name__, module, True)

    def name_of_class(self, cls: type) -> str:
        """Adds a dataclass of the user's, and returns what to call it by."""
        outer, _, inside = cls.__qualname__.partition(".")
        holder = getattr(inspect.getmodule(cls), outer, None)
        if inside and isinstance(holder, type) and _import_path(holder):  # It is in another class.
            return f"{self._add(outer, holder, False)}.{inside}"
        return self._add(cls.__name__, cls, False)

    def used_by(self, function: Any) -> dict[str, str]:
        """Adds what a function uses from outside itself, and returns the names that they get."""
        outside = function.__globals__ | dict(inspect.getclosurevars(function).nonlocals)
        nodes = list(ast.walk(syntax_tree(function)))
        free = _globals_read(function.__code__).union(function.__code__.co_freevars)
        bound = {n.arg for n in nodes if isinstance(n, ast.arg)}
        bound |= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        used = (n.id for n in nodes if isinstance(n, ast.Name) and n.id not in bound - free)
        # Importing `xml` alone would not give `xml.dom.minidom`.
        modules = (_module_named(n, outside) for n in nodes if isinstance(n, ast.Attribute))
        self.imports.update(f"import {module.__name__}" for module in modules if module)
        return {n: self._add(n, outside[n], is_ours(function)) for n in used if n in outside}

    def _add(self, wanted: str, value: Any, for_us: bool) -> str:
        """Adds a value once, under a name that hides nothing, and returns that name."""
        path = _import_path(value) if callable(value) else None
        value = value.function if isinstance(value, Primitive) else value
        if (key := (wanted, id(value))) in self._names:
            return self._names[key]
        name, taken = wanted, {*self._names.values(), *vars(builtins), *keyword.kwlist}
        while name in taken or _RESERVED.fullmatch(name):
            name += "_"
        self._names[key] = name
        if isinstance(value, ModuleType):
            self._import(f"import {value.__name__}", value.__name__, name)
        elif path:
            self._import(f"from {path[0]} import {path[1]}", path[1], name)
        elif for_us or is_ours(value):
            self._definitions.append(self._our_source(name, value))
        else:
            self._definitions.append(self._script_source(wanted, name, value))
        return name

    def _import(self, statement: str, imported: str, name: str) -> None:
        self.imports.add(statement if imported == name else f"{statement} as {name}")

    def _function_source(self, name: str, function: Any) -> str:
        tree = copy.copy(syntax_tree(function))
        tree.name = name
        return renamed(tree, self.used_by(function))

    def _our_source(self, name: str, value: Any) -> str:
        if isinstance(value, NewType):
            return f"def {name}(value):\n    return value"
        if isinstance(value, re.Pattern):
            return f"{name} = {self._add('re', re, True)}.compile({value.pattern!r}, {value.flags})"
        if hasattr(value, "cache_info"):
            module, size = self._add("functools", functools, True), value.cache_info().maxsize
            return f"@{module}.lru_cache({size})\n{self._function_source(name, value.__wrapped__)}"
        if inspect.isfunction(value):
            return self._function_source(name, value)
        return f"{name} = {value!r}"

    def _class_source(self, name: str, cls: Any) -> str:
        """Takes a script's dataclass from the running script, and elsewhere makes one like it."""
        fields = dataclasses.fields(cls)
        if hasattr(cls, "__post_init__") or not all(field.init for field in fields):
            raise ValueError(
                f"cannot export a copy of {cls.__name__}, as it works on its fields when it is "
                "made; define it at the top level of a module, from which the export can import it"
            )
        module = self._add("dataclasses", dataclasses, True)
        names = [field.name for field in fields]
        like = f"{name} = {module}.make_dataclass({cls.__name__!r}, {names}, frozen=True)"
        if cls.__qualname__ != cls.__name__:
            return like
        alias = f" as {name}" * (name != cls.__name__)
        return (
            f"try:\n    from __main__ import {cls.__name__}{alias}\nexcept ImportError:\n    {like}"
        )

    def _script_source(self, wanted: str, name: str, value: Any) -> str:
        """Copies from a script or a function's body, from which nothing can be imported.

        Only plain code and whole numbers are copied.
        """
        if isinstance(value, NewType):
            return self._our_source(name, value)
        if type(value) in (int, bool):
            return f"{name} = {value!r}"
        if isinstance(value, type) and dataclasses.is_dataclass(value):
            return self._class_source(name, value)
        if _is_plain(value):
            return self._function_source(name, value)
        kind = (
            "is no plain function, or has a decorator, an attribute or a computed default"
            if callable(value)
            else "holds your data"
        )
        raise ValueError(f"cannot export a copy of {wanted}, as it {kind}; {_ADVICE}")
