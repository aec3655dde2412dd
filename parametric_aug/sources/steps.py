"""A theory's steps as text for a training set, and the words of the examples that they quote."""

import datetime
import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from parametric_aug.examples import Value
from parametric_aug.theory import Theory
from parametric_aug.traces import Step
from parametric_aug.values.frozen import abridged, fields_of, is_dataclass_instance, leaves
from parametric_aug.values.types import STR

_WORD = re.compile(r"\w{2,}")
_LONG_NUMBER = 7
"""A number of this many digits may be someone's phone or account, as docs/text.md has it."""


def _json_ready(value: Any) -> Any:
    if is_dataclass_instance(value):
        return {type(value).__name__: _json_ready(fields_of(value))}
    if isinstance(value, dict):
        return {str(_json_ready(key)): _json_ready(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_json_ready, value))
    if isinstance(value, datetime.date):
        return value.isoformat()
    return str(value) if isinstance(value, Decimal) else value


def json_text(value: Any) -> str:
    """Returns a value as one line of JSON. A dataclass stands under the name of its class.

    >>> print(json_text({"who": ("Émile",), "day": datetime.date(1871, 1, 7)}))
    {"who": ["Émile"], "day": "1871-01-07"}
    """
    return json.dumps(_json_ready(value), ensure_ascii=False, default=str)


def steps_to(theory: Theory, x: Any, label: Any) -> list[Step]:
    """Returns the steps from an input to its label, of which the last has the label as its value.

    All the hypotheses vote on a label, and only the best takes steps. Where the others outvote it,
    its steps would lead elsewhere, so there is just the one step `f(x)`.
    """
    *earlier, last = theory.trace(x) or [Step("", None)]
    if not theory.agrees(last.value, label):
        return [Step("f(x)", label)]
    return [*earlier, Step(last.expression, label)]


def _texts(value: Value) -> Iterator[str]:
    """Yields the strings and the long numbers in a value. A list of characters is one string."""
    if isinstance(value, tuple) and all(type(v) is str and len(v) == 1 for v in value):
        yield "".join(value)
    elif isinstance(value, tuple):
        yield from (text for item in value for text in _texts(item))
    else:
        texts = (str(v) for v in leaves(value) if type(v) is str or len(str(v)) >= _LONG_NUMBER)
        yield from texts


def quotation_warning(theory: Theory) -> str | None:
    """Returns a warning if the steps quote text of the examples, and otherwise `None`.

    New examples of text name no one. But a program may hold names, as in a table, and its steps
    then repeat them in every row.
    """
    has_text = theory.is_from_text or any(kind.type == STR for kind in theory.kinds.walk())
    if not has_text or not theory.supported:
        return None
    given = "\n".join(_texts(tuple(theory.pairs))).casefold()
    parts = (part for term in theory.beliefs[0].hypothesis.terms() for part in term.parts())
    constants = {text for part in parts if part.value is not None for text in _texts(part.value)}
    quoted = [c for c in constants if any(word in given for word in _WORD.findall(c.casefold()))]
    if not quoted:
        return None
    return (
        f"the steps quote {abridged(sorted(quoted))} from your examples; "
        "leave them out if that names anyone"
    )
