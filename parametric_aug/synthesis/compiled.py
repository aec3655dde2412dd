"""Turns terms into one Python function of one input, which is quicker than a batch of one."""

from collections.abc import Callable, Sequence
from typing import Any

from parametric_aug.synthesis.evaluation import ITEM_VARIABLES, MAX_SIZE, Scope
from parametric_aug.synthesis.terms import ENCLOSING, INPUT, Term


def compile_terms(terms: Sequence[Term]) -> Callable[..., tuple]:
    """Returns a function that gives each term's value, or `None`. Parts in common are run once.

    It takes the input and, for the terms of an itemwise body, the list and an index. Its source
    holds only generated names, so no constant is ever read as code.
    """
    names: dict[Term, str] = {}
    values: dict[str, Any] = {}
    lines = ["def run(x, xs=None, i=None):"]

    def name_of(term: Term) -> str:
        if term.name:
            return "x" if term.closed else ITEM_VARIABLES[term.name].python
        if term in names:
            return names[term]
        name = names[term] = f"t{len(names)}"
        if not (primitive := term.primitive):
            values[name] = term.value
        elif primitive.form == "conditional":
            test, yes, no = map(name_of, term.arguments)
            lines.append(f"{name} = None if {test} is None else {yes} if {test} else {no}")
        elif primitive.has_body and _sees_enclosing(term):
            values[f"f{name}"] = lambda x: Scope([x])(term)[0]
            lines.append(f"{name} = f{name}(x)")
        else:
            values[f"f{name}"] = _call(term)
            given = (INPUT, *term.arguments[1:]) if primitive.has_body else term.arguments
            arguments = list(map(name_of, given))
            parts = zip(arguments, given, strict=True)
            undefined = " or ".join([f"{a} is None" for a, t in parts if t.primitive] or ["False"])
            lines.append(f"try: {name} = None if {undefined} else f{name}({', '.join(arguments)})")
            lines.append(f"except Exception: {name} = None")
        return name

    results = "".join(f"{name_of(term)}, " for term in terms)
    exec("\n ".join([*lines, f"return ({results})"]), values)
    return values["run"]


def _sees_enclosing(term: Term) -> bool:
    """Whether a body inside a term uses the variables of another. Only a `Scope` keeps those."""
    return any(str(part.name).startswith(ENCLOSING) for part in term.parts())


def _call(term: Term) -> Callable[..., Any]:
    """Returns what runs the primitive at a term's top. A combinator's takes the input first."""
    primitive = term.primitive
    assert primitive
    if primitive.form == "recurrent":
        return lambda x, *given: Scope([x]).recur(primitive, term.arguments[0], *zip(given))[0]
    function = primitive.on_one_row(MAX_SIZE)
    if not primitive.has_body:
        return function
    body = compile_terms(term.arguments[:1])

    def combined(x: Any, xs: tuple) -> Any:
        results = [body(x, xs, i)[0] for i in range(len(xs))]
        return None if None in results else function(results, xs)

    return combined
