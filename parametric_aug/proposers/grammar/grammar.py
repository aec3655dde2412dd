"""A grammar as a hypothesis: it answers, describes itself, and is saved and loaded."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Self

from parametric_aug.examples import Pair, Token, Tokens
from parametric_aug.proposers.grammar import export, steps
from parametric_aug.proposers.grammar.meanings import (
    arguments_of,
    concatenation,
    functions_of,
    is_template,
    pieces_of,
    run,
)
from parametric_aug.proposers.grammar.parsing import Level, Precedence
from parametric_aug.proposers.grammar.proposals import propose
from parametric_aug.proposers.grammar.rules import (
    INFIX,
    JOIN,
    LEFT,
    PRIMITIVE,
    RIGHT,
    Lexicon,
    Spelling,
    X,
    Y,
)
from parametric_aug.proposers.grammar.syntax import Syntax
from parametric_aug.proposers.hypothesis import Hypothesis
from parametric_aug.proposers.signs import Doubt, Sign
from parametric_aug.synthesis.dsl import DSL
from parametric_aug.synthesis.export import describe
from parametric_aug.synthesis.terms import Term, constant
from parametric_aug.traces import Step

ROLES = ("primitive", "postfix", "prefix", "infix")
SIDES = ("neither", "left", "right", "both")


def template_term(role: int, items: Iterable[Term | int]) -> Term:
    """Returns the term for a template, whose items are constants and the sides of arguments."""
    sides = [side for side in (LEFT, RIGHT) if role & side]
    arguments = dict(zip(sides, arguments_of(len(sides)), strict=True))
    return concatenation([item if isinstance(item, Term) else arguments[item] for item in items])


class Lengths(NamedTuple):
    """The lengths of the arguments on which a meaning is trusted. `None` sets no upper limit."""

    least: int = 0
    most: int | None = None

    def allow(self, length: int) -> bool:
        """Returns whether a length is among them."""
        return self.least <= length and (self.most is None or length <= self.most)


class Grammar(Hypothesis):
    """Each word is a piece of output, or a list function of the phrases beside it.

    Attributes:
        syntax: how an input is read.
        meanings: the term of each word other than a separator, or `None` if it is unknown.
        tested: for some operators, the lengths of argument that the examples vouch for.
    """

    tag = "grammar"
    on_words = True

    def __init__(
        self,
        syntax: Syntax,
        meanings: Mapping[Token, Term | None],
        tested: Mapping[Token, Lengths] | None = None,
    ) -> None:
        self.syntax, self.meanings, self.tested = syntax, meanings, tested or {}
        # Runs of copied tokens nest without end, so no template of an input model describes them.
        self.knows_inputs = syntax.run_length is not None
        self.is_word_by_word = all(r == PRIMITIVE for w, r in syntax.roles.items() if w != JOIN)

    @classmethod
    def of_templates(cls, lexicon: Lexicon, precedence: Precedence, spelling: Spelling) -> Self:
        """Returns the grammar whose meanings are the rules' templates."""
        sides = {X: LEFT, Y: RIGHT}
        meanings = {
            word: None
            if template is None
            else template_term(role, [sides.get(c) or constant(spelling.read(c)) for c in template])
            for word, role, template in lexicon.values()
        }
        roles = {word: rule.role for word, rule in lexicon.items()}
        return cls(Syntax(roles, precedence), meanings)

    def answer(self, x: Tokens) -> Tokens | None:
        """Returns the output for `x`, or `None` if it has an unknown word or does not parse."""
        return self.answer_all([x])[0]

    def answer_all(self, xs: Sequence[Tokens]) -> list[Tokens | None]:
        functions = functions_of(self.meanings)
        return [run(tree, functions) if tree else None for tree in map(self.syntax.read, xs)]

    def doubts(self, x: Tokens) -> list[Doubt]:
        """Doubts a function on a length that it was not shown, as that may be a special case."""
        calls: list[tuple[Token, tuple]] = []
        if self.tested and (tree := self.syntax.read(x)):
            run(tree, functions_of(self.meanings), calls=calls)
        for word, given in calls:
            if not all(self.tested.get(word, Lengths()).allow(len(part or ())) for part in given):
                reason = "a word gets a shorter or longer list than in any example"
                return [Doubt(Sign.UNTESTED_CASE, 1.0, reason)]
        return []

    def terms(self) -> Sequence[Term]:
        return list(filter(None, self.meanings.values()))

    def _tree(self, x: Tokens) -> steps.Phrase:
        return steps.tree(self.syntax.read(x) or [], self.syntax, functions_of(self.meanings))

    def trace(self, x: Tokens, output: Tokens) -> list[Step]:
        return steps.steps(self._tree(x))

    def rewrites(self, x: Tokens, has_characters: bool) -> dict[Tokens, Tokens]:
        return steps.rewrites(self._tree(x))

    def describe(self) -> str:
        """Returns a line that stands alone, and then the rules, one on a line."""
        roles, precedence = self.syntax.roles, self.syntax.precedence
        primitives = [word for word in self.meanings if roles[word] == PRIMITIVE]
        counts = {"primitive": len(primitives), "operator": len(self.meanings) - len(primitives)}
        sizes = [f"{n} {noun}{'s' * (n != 1)}" for noun, n in counts.items()]
        if self.knows_inputs:
            sizes = [*sizes[not primitives :], "tokens that stand for themselves"]
        lines = [f"a grammar of {', '.join(sizes[:-1])} and {sizes[-1]}"]
        lines += [f"  {self._show(word)}" for word in primitives]
        if len(precedence.levels) == 1 and self.knows_inputs and self.syntax.is_unambiguous:
            return "\n".join([*lines, *(f"  {self._show(w)}" for w in precedence.levels[0].words)])
        if precedence.levels:
            lines.append("with the operators, loosest first,")
        for rank, level in enumerate(precedence.levels, 1):
            for word in level.words:
                chains = roles[word] == INFIX or len(level.words) > 1
                note = "  (groups from the right)" if level.from_right and chains else ""
                lines.append(f"  {rank}. {self._show(word)}{note}")
        if precedence.narrow:
            lines.append("where [x] and [y] are phrases, and [u] and [v] single words")
        return "\n".join(lines)

    def _show(self, word: Token) -> str:
        term, role, arity = self.meanings[word], self.syntax.roles[word], self.syntax.arity(word)
        narrow = self.syntax.precedence.narrow.get(word, 0)
        names = ["[u]" if narrow & LEFT else "[x]", "[v]" if narrow & RIGHT else "[y]"]
        if arity == 1:
            names = ["[u]" if narrow & role else "[x]"]
        layout = self.syntax.layout(word)
        pattern = [t for part in layout for t in ([names[part]] if isinstance(part, int) else part)]
        output: list[Token] = ["(unknown)"]
        if term and is_template(term):
            named = dict(zip(arguments_of(arity), names, strict=False))
            output = [t for p in pieces_of(term) for t in ([named[p]] if p in named else p.value)]
        elif term:
            output = [describe(term)]
        return " ".join(map(str, [*pattern, "->", *(output or ["(nothing)"])]))

    def propose(self, rng: random.Random, pairs: Sequence[Pair]) -> Iterator[Tokens]:
        """Returns distinct new inputs, made by exchanging parts of the examples' inputs."""
        nothing = constant(())
        silent = {word for word, term in self.meanings.items() if term in (None, nothing)}
        return propose(self.syntax, silent, rng, [x for x, _ in pairs])

    def to_python(self) -> str:
        """Returns a module with the rules and a small parser."""
        return export.to_python(self.syntax, self.meanings)

    def to_json(self) -> Any:
        """Returns the rules and levels. The word `null` stands between adjacent phrases."""
        syntax = self.syntax
        rules = [
            {
                "word": word,
                "role": ROLES[syntax.roles[word]],
                "meaning": term and term.to_json(),
                "single_word": SIDES[syntax.precedence.narrow.get(word, 0)],
                "argument_lengths": self.tested.get(word, Lengths()),
            }
            | ({"separator": syntax.separators[word]} if word in syntax.separators else {})
            for word, term in self.meanings.items()
        ]
        levels = [
            {"words": list(words), "from_right": from_right}
            for words, from_right in syntax.precedence.levels
        ]
        return {"rules": rules, "levels": levels, "run_length": syntax.run_length}

    @classmethod
    def from_json(cls, stored: Any, dsl: DSL) -> Self:
        """The inverse of `to_json`."""
        roles, meanings, narrow, separators, tested = {}, {}, {}, {}, {}
        for rule in stored["rules"]:
            roles[word := rule["word"]] = ROLES.index(rule["role"])
            meanings[word] = rule["meaning"] and Term.from_json(rule["meaning"], dsl.__getitem__)
            if sides := SIDES.index(rule["single_word"]):
                narrow[word] = sides
            if "separator" in rule:
                separators[word] = rule["separator"]
            if (lengths := Lengths(*rule.get("argument_lengths", ()))) != Lengths():
                tested[word] = lengths
        levels = [Level(tuple(level["words"]), level["from_right"]) for level in stored["levels"]]
        roles |= dict.fromkeys(separators.values(), INFIX)
        syntax = Syntax(roles, Precedence(levels, narrow), separators, stored.get("run_length"))
        return cls(syntax, meanings, tested)
