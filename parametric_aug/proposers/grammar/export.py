"""Writes a grammar as a Python module: its rules as data, and a parser like `syntax.py`."""

from collections.abc import Mapping

from parametric_aug.examples import Token
from parametric_aug.proposers.grammar.syntax import Syntax
from parametric_aug.synthesis.export import expressions
from parametric_aug.synthesis.terms import Term

_PARSER = '''
def _output(items):
    """Applies the loosest operator last. One that wants a single word and gets more is avoided."""
    choices = []
    for i, (word, _) in enumerate(items):
        if len(items) > 1 and ROLES.get(word) == (i > 0) + 2 * (i < len(items) - 1):
            rank, direction, narrow = BINDING[word]
            wide = (i > 1) + 2 * (i < len(items) - 2)
            choices.append((narrow & wide > 0, rank, direction * i, i))
    i = min(choices)[-1] if choices else 0
    word, enclosed = items[i]
    if word == ():
        return enclosed
    arguments = [_output(part) for part in (items[:i], enclosed, items[i + 1 :]) if part]
    try:
        return MEANINGS[word](*arguments)
    except Exception:
        return None  # An operator further out may ignore this phrase.


def _words(x):
    """Returns each word with a list. The word () has a run of copied tokens in its list."""
    words = []
    for token in x:
        word = token if token in ROLES else ()
        if words and word == words[-1][0] == () and len(words[-1][1]) != RUN_LENGTH:
            words[-1][1].append(token)
            continue
        if words and not ROLES.get(words[-1][0], 0) & 2 and not ROLES.get(word, 0) & 1:
            words.append((None, []))  # It stands between two phrases that are side by side.
        words.append((word, [token] if word == () else []))
    return words


def f(x):
    if RUN_LENGTH is None and not all(token in ROLES for token in x):
        raise ValueError("the input has a word that no example has")
    items, outer = [], []
    for word, run in _words(x):
        if word in SEPARATORS and ROLES[word] == 1:
            items = [*outer.pop()[1], (word, items)]
        elif outer and outer[-1][0] in SEPARATORS and SEPARATORS[outer[-1][0]] == word:
            opener, before = outer.pop()
            items = [*before, (opener, items)]
        elif word in SEPARATORS or word in SEPARATORS.values():
            outer.append((word, items))
            items = []
        else:
            items.append((word, run))
    if outer or (output := _output(items)) is None:
        raise ValueError("the grammar gives no output for this input")
    return list(output)
'''


def to_python(syntax: Syntax, meanings: Mapping[Token, Term | None]) -> str:
    """Returns a module that defines `f(x)`."""
    known = {word: term for word, term in meanings.items() if term}
    blocks, bodies = expressions(list(known.values()))
    lines = [
        "# A word takes an argument on its left (1), its right (2) or both (3).",
        f"ROLES = {dict(syntax.roles)!r}",
        "# These words take a second argument, and a separator stands between the two.",
        f"SEPARATORS = {dict(syntax.separators)!r}",
        f"BINDING = {syntax.precedence.binding!r}",
        f"RUN_LENGTH = {syntax.run_length!r}",
        "MEANINGS = {",
    ]
    for word, body in zip(known, bodies, strict=True):
        parameters = ("", " x", " x, y")[syntax.arity(word)]
        lines.append(f"    {word!r}: lambda{parameters}: {body},")
    return "\n\n\n".join([*blocks, "\n".join([*lines, "}", "", _PARSER])])
