"""A grammar's work on one input: as steps to read, and as rewrites for a network.

The rewrites take turns. One copies the input and makes a call of each innermost phrase, and those
calls then give the phrases' outputs, in angle brackets. `parametric_aug.traces` runs them:

    copy reverse A B   ->   ⟦next copy ⟦phrase reverse A B ⟧ ⟧   ->   ⟦next copy ⟨ B A ⟩ ⟧
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from parametric_aug.examples import Token, Tokens
from parametric_aug.proposers.grammar.meanings import Function
from parametric_aug.proposers.grammar.syntax import Reading, Syntax
from parametric_aug.traces import CLOSE, LEFT, OPEN, RIGHT, Step

_NEXT, _PHRASE = f"{OPEN}next", f"{OPEN}phrase"


class Phrase(NamedTuple):
    """A node of an input's tree.

    Attributes:
        parts: its own words and the phrases that are its arguments, as they are written.
        output: what it comes to.
        height: one more than that of its highest argument. Copied tokens have height 0.
    """

    parts: list["Tokens | Phrase"]
    output: Tokens
    height: int

    def written(self, done: int = 0, calls: bool = False) -> Tokens:
        """Returns its tokens, with outputs for the phrases up to the height `done`.

        With `calls`, the phrases that are one higher are marked as calls.
        """
        if 0 < self.height <= done:
            return LEFT, *self.output, RIGHT
        parts = (p.written(done, calls) if isinstance(p, Phrase) else p for p in self.parts)
        tokens = tuple(token for part in parts for token in part)
        return (_PHRASE, *tokens, CLOSE) if calls and self.height == done + 1 else tokens

    def innermost_first(self) -> Iterator["Phrase"]:
        """Yields the phrases inside it and then itself, but no copied tokens."""
        for part in self.parts:
            if isinstance(part, Phrase):
                yield from part.innermost_first()
        if self.height:
            yield self


def tree(reading: Reading, syntax: Syntax, functions: Mapping[Token, Function]) -> Phrase:
    """Returns the phrase of a whole input, which must have an output."""
    stack: list[Phrase] = []
    for word, arity, copied in reading:
        if copied:
            stack.append(Phrase([copied], copied, 0))
            continue
        arguments = [stack.pop() for _ in range(arity)][::-1]
        outputs = tuple(argument.output for argument in arguments)
        # A phrase of unknown meaning counts as empty. An input with an output never needs it.
        output = functions[word](outputs[0] if arity == 1 else outputs)[0] or ()
        parts = [arguments[p] if isinstance(p, int) else tuple(p) for p in syntax.layout(word)]
        stack.append(Phrase(parts, output, 1 + max((a.height for a in arguments), default=0)))
    return stack[0]


def steps(whole: Phrase) -> list[Step]:
    """Returns each phrase with its output, the innermost first."""
    phrases = list(whole.innermost_first()) or [whole]
    return [Step(" ".join(map(str, phrase.written())), phrase.output) for phrase in phrases]


def rewrites(whole: Phrase) -> dict[Tokens, Tokens]:
    """Returns the rewrites that take an input to its output."""
    found = {}
    for done in range(whole.height + 1):
        given = (_NEXT,) * (done > 0) + whole.written(done)
        is_last = done == whole.height
        found[given] = whole.output if is_last else (_NEXT, *whole.written(done, True), CLOSE)
    for phrase in whole.innermost_first():
        found[_PHRASE, *phrase.written(phrase.height - 1)] = phrase.written(phrase.height)
    return found
