"""A grammar as a hypothesis: it answers, describes itself, and is saved and loaded."""

import random
from collections.abc import Iterator, Sequence
from typing import Any, Self

from parametric_aug.examples import Pair, Tokens
from parametric_aug.theory.core.hypothesis import Hypothesis
from parametric_aug.theory.grammar import export
from parametric_aug.theory.grammar.parsing import Level, Precedence, evaluate
from parametric_aug.theory.grammar.proposals import propose
from parametric_aug.theory.grammar.rules import (
    INFIX,
    JOIN,
    LEFT,
    PRIMITIVE,
    RIGHT,
    Lexicon,
    Rule,
    Spelling,
    X,
    Y,
    phrase_of,
)

_ROLES = ("primitive", "postfix", "prefix", "infix")
_SIDES = ("neither", "left", "right", "both")
_ARGUMENTS = {X: "left", Y: "right"}


class Grammar(Hypothesis):
    """Each word is a piece of output, or an operator on the phrases beside it.

    Attributes:
        lexicon: the rule of each word.
        precedence: how the operators group a phrase.
        spelling: the output tokens for which the templates' characters stand.
    """

    kind = "grammar"

    def __init__(self, lexicon: Lexicon, precedence: Precedence, spelling: Spelling) -> None:
        self.lexicon, self.precedence, self.spelling = lexicon, precedence, spelling

    def answer(self, x: Tokens) -> Tokens | None:
        """Returns the output for `x`, or `None` if it has an unknown word or does not parse."""
        phrase = phrase_of(x, self.lexicon)
        text = None if phrase is None else evaluate(phrase, self.precedence.parse(phrase)[0])
        return None if text is None else self.spelling.read(text)

    def describe(self) -> str:
        """Returns a line that stands alone, and then the rules, one on a line."""
        primitives = [rule for rule in self.lexicon.values() if rule.role == PRIMITIVE]
        counts = {"primitive": len(primitives), "operator": len(self.lexicon) - len(primitives)}
        sizes = " and ".join(f"{n} {noun}{'s' * (n != 1)}" for noun, n in counts.items())
        lines = [f"a grammar of {sizes}", *(f"  {self._show(rule)}" for rule in primitives)]
        if self.precedence.levels:
            lines.append("with the operators, loosest first,")
        for rank, level in enumerate(self.precedence.levels, 1):
            for word in level.words:
                rule = self.lexicon[word]
                chains = rule.role == INFIX or len(level.words) > 1
                note = "  (groups from the right)" if level.from_right and chains else ""
                lines.append(f"  {rank}. {self._show(rule)}{note}")
        if self.precedence.narrow:
            lines.append("where [x] and [y] are phrases, and [u] and [v] single words")
        return "\n".join(lines)

    def _show(self, rule: Rule) -> str:
        narrow = self.precedence.narrow.get(rule.word, 0)
        names = {X: "[u]" if narrow & LEFT else "[x]", Y: "[v]" if narrow & RIGHT else "[y]"}
        pattern = [names[X]] if rule.role & LEFT else []
        pattern += [] if rule.word is JOIN else [str(rule.word)]
        pattern += [names[Y]] if rule.role & RIGHT else []
        output = [names.get(c) or str(*self.spelling.read(c)) for c in rule.template or ""]
        blank = "(unknown)" if rule.template is None else "(nothing)"
        return " ".join([*pattern, "->", *(output or [blank])])

    def propose(self, rng: random.Random, pairs: Sequence[Pair]) -> Iterator[Tokens]:
        """Returns distinct new inputs, made by exchanging parts of the examples' inputs."""
        return propose(self.lexicon, self.precedence, rng, [x for x, _ in pairs])

    def to_python(self) -> str:
        """Returns a module with the rules and a small parser."""
        return export.to_python(self.lexicon, self.precedence, self.spelling)

    def to_json(self) -> Any:
        """Returns the rules and levels. The word `null` stands between adjacent phrases."""

        def item(c: str) -> Any:
            return {"argument": _ARGUMENTS[c]} if c in _ARGUMENTS else self.spelling.read(c)[0]

        rules = [
            {
                "word": word,
                "role": _ROLES[role],
                "output": None if template is None else [item(c) for c in template],
                "single_word": _SIDES[self.precedence.narrow.get(word, 0)],
            }
            for word, role, template in self.lexicon.values()
        ]
        levels = [
            {"words": list(words), "from_right": from_right}
            for words, from_right in self.precedence.levels
        ]
        return {"rules": rules, "levels": levels}

    @classmethod
    def from_json(cls, stored: Any) -> Self:
        """The inverse of `to_json`."""
        items = [item for rule in stored["rules"] for item in rule["output"] or ()]
        spelling = Spelling(item for item in items if not isinstance(item, dict))
        arguments = {name: character for character, name in _ARGUMENTS.items()}

        def character(item: Any) -> str:
            return arguments[item["argument"]] if isinstance(item, dict) else spelling.write([item])

        lexicon, narrow = {}, {}
        for rule in stored["rules"]:
            word, output = rule["word"], rule["output"]
            template = None if output is None else "".join(map(character, output))
            lexicon[word] = Rule(word, _ROLES.index(rule["role"]), template)
            if sides := _SIDES.index(rule["single_word"]):
                narrow[word] = sides
        levels = [Level(tuple(level["words"]), level["from_right"]) for level in stored["levels"]]
        return cls(lexicon, Precedence(levels, narrow), spelling)
