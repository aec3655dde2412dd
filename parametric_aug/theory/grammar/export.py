"""Writes a grammar as a Python module: its rules as data, and a parser like `parsing.py`."""

from parametric_aug.theory.grammar.parsing import Precedence
from parametric_aug.theory.grammar.rules import Lexicon, Spelling, X, Y

_PARSER = '''
def meaning(words):
    """Applies the loosest operator last. One that wants a single word and gets more is avoided."""
    if len(words) == 1:
        return RULES[words[0]][1](None, None)
    choices = []
    for i, word in enumerate(words):
        sides = (i > 0) + 2 * (i < len(words) - 1)
        if RULES[word][0] == sides:
            rank, direction, narrow = BINDING[word]
            wide = (i > 1) + 2 * (i < len(words) - 2)
            choices.append((narrow & wide > 0, rank, direction * i, i))
    i = min(choices)[-1]
    return RULES[words[i]][1](lambda: meaning(words[:i]), lambda: meaning(words[i + 1 :]))


def f(x):
    words = []
    for word in x:
        if words and not RULES[words[-1]][0] & 2 and not RULES[word][0] & 1:
            words.append(None)  # It stands between two phrases that are side by side.
        words.append(word)
    return meaning(words)
'''


def to_python(lexicon: Lexicon, precedence: Precedence, spelling: Spelling) -> str:
    """Returns a module that defines `f(x)`."""
    arguments = {X: "*left()", Y: "*right()"}
    lines = [
        "# Each word takes an argument on its left (1), its right (2) or both (3).",
        "RULES = {",
    ]
    for word, role, template in lexicon.values():
        items = ", ".join(arguments.get(c) or repr(*spelling.read(c)) for c in template or "")
        function = "None" if template is None else f"lambda left, right: [{items}]"
        lines.append(f"    {word!r}: ({role}, {function}),")
    return "\n".join([*lines, "}", f"BINDING = {precedence.binding!r}", "", _PARSER])
