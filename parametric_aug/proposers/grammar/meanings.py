"""A word's meaning: a term of the list DSL, which is run on the outputs of its arguments."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from parametric_aug.domains.concatenation import concat
from parametric_aug.examples import Token, Tokens
from parametric_aug.proposers.grammar.arguments import FIRST, SECOND
from parametric_aug.proposers.grammar.parsing import LONGEST_OUTPUT
from parametric_aug.proposers.grammar.syntax import Reading
from parametric_aug.synthesis.compiled import compile_terms
from parametric_aug.synthesis.terms import INPUT, Term, apply, constant

Function: TypeAlias = Callable[[Any], tuple[Tokens | None]]
"""Takes a word's one argument, or a tuple of its others, and gives a tuple of its output."""

_LONGEST_LOOP = 2048
"""A term with a loop may square a list's length, so it has no value for a longer argument."""


def arguments_of(arity: int) -> tuple[Term, ...]:
    """Returns the terms that stand for a word's arguments."""
    return ((), (INPUT,), (FIRST, SECOND))[arity]


def concatenation(pieces: Sequence[Term]) -> Term:
    """Returns the term that joins some lists."""
    *others, last = pieces or [constant(())]
    return functools.reduce(lambda rest, term: apply(concat, term, rest), reversed(others), last)


def pieces_of(term: Term) -> Iterator[Term]:
    """The inverse of `concatenation`."""
    if term.primitive is concat:
        for argument in term.arguments:
            yield from pieces_of(argument)
    else:
        yield term


def is_template(term: Term) -> bool:
    """Returns whether a term only joins its arguments and constants."""
    return all(not p.primitive or p in (FIRST, SECOND) for p in pieces_of(term))


@functools.lru_cache(maxsize=2**13)
def function_of(term: Term | None) -> Function:
    """Returns what runs a meaning. An unknown one has no value."""
    if term is None:
        return lambda _: (None,)
    run = compile_terms([term])
    if not any(part.primitive and part.primitive.has_body for part in term.parts()):
        return run
    is_binary = not {FIRST, SECOND}.isdisjoint(term.parts())

    def bounded(given: Any) -> tuple[Tokens | None]:
        size = sum(len(part or ()) for part in given) if is_binary else len(given or ())
        return (None,) if given is None or size > _LONGEST_LOOP else run(given)

    return bounded


def functions_of(meanings: Mapping[Token, Term | None]) -> dict[Token, Function]:
    """Returns `function_of` each word's meaning."""
    return {word: function_of(term) for word, term in meanings.items()}


def run(
    reading: Reading,
    functions: Mapping[Token, Function],
    longest: int = LONGEST_OUTPUT,
    calls: list[tuple[Token, tuple]] | None = None,
) -> Tokens | None:
    """Returns the output of a tree, or `None` if it needs a value that is undefined or too long.

    Args:
        reading: the tree.
        functions: the meaning of each word.
        longest: the most tokens in the output of any phrase.
        calls: each operator is appended to it, with the outputs of its arguments.
    """
    stack: list[Any] = []
    for word, arity, copied in reading:
        if copied:
            stack.append(copied)
            continue
        given = stack.pop() if arity else ()
        if arity == 2:
            given = stack.pop(), given
        if calls is not None and arity:
            calls.append((word, given if arity == 2 else (given,)))
        (output,) = functions[word](given)
        stack.append(None if output is None or len(output) > longest else output)
    return stack[0]
