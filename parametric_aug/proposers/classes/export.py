"""Writes a table of patterns as a Python module: its data, and a look-up like `table.py`'s."""

import pprint
from collections.abc import Mapping, Sequence

from parametric_aug.examples import Token, Tokens
from parametric_aug.proposers.classes.patterns import Entry, Frame, written
from parametric_aug.proposers.classes.roles import Roles

_EXPORTED = '''
def f(x):
    """Fills in the pattern that has the input's frame, and whose roles suit its words best."""
    if len(x) == 1 and x[0] in ALONE:
        return list(ALONE[x[0]])
    tokens, options = [LEXICON[word][0] if word in LEXICON else word for word in x], []
    frame = tuple(None if word in LEXICON else word for word in x)
    for weight, roles, ties, template in PATTERNS.get(frame, []):
        for word, role in zip([word for word in x if word in LEXICON], roles):
            weight *= sum(chance * LIFT[c][role] for c, chance in LEXICON[word][1].items())
        if all(tokens[a] == tokens[b] for a, b in ties):
            options.append((weight, template))
    if not options:
        raise ValueError("no example has the pattern of this input")
    _, template = max(options, key=lambda option: option[0])
    return [tokens[item[0]] if isinstance(item, tuple) else item for item in template]
'''


def to_python(
    lexicon: Mapping[Token, Token],
    alone: Mapping[Token, Tokens],
    entries: Mapping[Frame, Sequence[Entry]],
    roles: Roles,
) -> str:
    """Returns a module that defines `f(x)`."""
    words = {
        word: (token, {c: p for c, p in enumerate(roles.membership[word].tolist()) if p})
        for word, token in lexicon.items()
    }
    patterns = {
        frame: [
            (count, [role for _, role in blanks], pattern.ties, written(pattern.template, tuple))
            for pattern, count, blanks in options
        ]
        for frame, options in entries.items()
    }
    lift = roles.class_lift.tolist()
    tables = {"LEXICON": words, "ALONE": alone, "LIFT": lift, "PATTERNS": patterns}
    blocks = (
        f"{name} = {pprint.pformat(table, width=100, compact=True, sort_dicts=False)}"
        for name, table in tables.items()
    )
    return "\n".join([*blocks, "", _EXPORTED])
