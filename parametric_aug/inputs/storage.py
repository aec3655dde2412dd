"""The formats of lists as JSON, so that a saved theory keeps the model that it was inferred with.

A format is a tree of small records. Each is stored under its class's name, with its fields. Only
the classes and the functions that are listed here can be read back.
"""

import dataclasses
import functools
import math
from collections import Counter
from typing import Any

from parametric_aug.inputs import cuts, runs
from parametric_aug.inputs.counts import Sizes
from parametric_aug.inputs.fields import Number, Recurring, TokenList
from parametric_aug.inputs.grouping import Cycle
from parametric_aug.inputs.orders import Order
from parametric_aug.inputs.repeats import Repeat
from parametric_aug.inputs.templates import Mixture, Relation, Template
from parametric_aug.inputs.tokens import TokenClass

_RECORDS: dict[str, Any] = {
    "sizes": Sizes,
    "number": Number,
    "recurring": Recurring,
    "token_list": TokenList,
    "token_class": TokenClass,
    "order": Order,
    "cycle": Cycle,
    "repeat": Repeat,
    "mixture": Mixture,
    "relation": Relation,
    "template": Template,
    "runs": runs.Runs,
    "reading": runs.Reading,
    "layout": runs.Layout,
}
_NAMES = {cls: name for name, cls in _RECORDS.items()}
_CUTS = {
    cut.__name__: cut
    for cut in (
        cuts.each_token,
        cuts.at_symbols,
        cuts.at_categories,
        cuts.at_separator,
        cuts.at_places,
    )
}


def pattern_to_json(part: Any) -> Any:
    """Returns a `Pattern`, or any part of one, as JSON values."""
    if type(part) in _NAMES:
        if dataclasses.is_dataclass(part):
            names = [field.name for field in dataclasses.fields(part) if field.init]
        else:
            names = part._fields
        return {_NAMES[type(part)]: {name: pattern_to_json(getattr(part, name)) for name in names}}
    if isinstance(part, dict):
        entries = [list(map(pattern_to_json, entry)) for entry in part.items()]
        return {"counts" if isinstance(part, Counter) else "table": entries}
    if isinstance(part, range):
        return {"range": [part.start, part.stop]}
    if isinstance(part, functools.partial):
        return {"cut": [part.func.__name__, *map(pattern_to_json, part.args)]}
    if callable(part):
        return {"cut": [part.__name__]}
    if isinstance(part, float) and math.isinf(part):
        return {"float": str(part)}
    return list(map(pattern_to_json, part)) if isinstance(part, list | tuple) else part


def pattern_from_json(stored: Any) -> Any:
    """The inverse of `pattern_to_json`."""
    if not isinstance(stored, dict):
        return tuple(map(pattern_from_json, stored)) if isinstance(stored, list) else stored
    ((tag, content),) = stored.items()
    match tag:
        case "counts":
            return Counter(dict(pattern_from_json(content)))
        case "table":
            return dict(pattern_from_json(content))
        case "range":
            return range(*content)
        case "float":
            return float(content)
        case "cut":
            cut, arguments = _CUTS[content[0]], pattern_from_json(content[1:])
            return functools.partial(cut, *arguments) if arguments else cut
    return _RECORDS[tag](**{name: pattern_from_json(value) for name, value in content.items()})
