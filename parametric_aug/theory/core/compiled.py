"""Turns terms into one Python function of one input, which is quicker than a batch of one."""

from collections.abc import Callable, Sequence
from typing import Any

from parametric_aug.theory.core.evaluation import Scope
from parametric_aug.theory.core.primitives import UNDEFINED_ERRORS
from parametric_aug.theory.core.terms import Term


def compile_terms(terms: Sequence[Term]) -> Callable[[Any], tuple]:
    """Returns a function that gives each term's value, or `None`. Parts in common are run once.

    The source holds only generated names, so no constant is ever read as code.
    """
    names: dict[Term, str] = {}
    values: dict[str, Any] = {"UNDEFINED": UNDEFINED_ERRORS}
    lines = ["def run(x):"]

    def name_of(term: Term) -> str:
        if term.name or term in names:
            return term.name or names[term]
        name = names[term] = f"t{len(names)}"
        if not (primitive := term.primitive):
            values[name] = term.value
        elif primitive.form == "conditional":
            test, yes, no = map(name_of, term.arguments)
            lines.append(f"{name} = None if {test} is None else {yes} if {test} else {no}")
        elif primitive.has_body or primitive.size:
            values[f"f{name}"] = lambda x: Scope([x])(term)[0]
            lines.append(f"{name} = f{name}(x)")
        else:
            arguments = list(map(name_of, term.arguments))
            values[f"f{name}"] = primitive.on_one_row()
            parts = zip(arguments, term.arguments, strict=True)
            undefined = " or ".join([f"{a} is None" for a, t in parts if t.primitive] or ["False"])
            lines.append(f"try: {name} = None if {undefined} else f{name}({', '.join(arguments)})")
            lines.append(f"except UNDEFINED: {name} = None")
        return name

    results = "".join(f"{name_of(term)}, " for term in terms)
    exec("\n ".join([*lines, f"return ({results})"]), values)
    return values["run"]
