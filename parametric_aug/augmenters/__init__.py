"""The table of augmenters, and `augment`: examples in, new examples out."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from parametric_aug.augmenters.geca import Geca
from parametric_aug.augmenters.interface import (
    Augmentation,
    Augmenter,
    Key,
    NoAugmentation,
    Problem,
)
from parametric_aug.augmenters.laws import Laws
from parametric_aug.augmenters.oracle import ORACLE as ORACLE
from parametric_aug.augmenters.oracle import oracle as oracle
from parametric_aug.augmenters.spans import Spans
from parametric_aug.augmenters.swaps import Swaps
from parametric_aug.examples import Token, Value, shown
from parametric_aug.theory.inference import checked_alphabet
from parametric_aug.values.recognition import recognise

AUGMENTERS: dict[str, Augmenter] = {
    "none": NoAugmentation(),
    "random": Swaps(),
    "per_task": Swaps("per_task"),
    "per_sequence": Swaps("per_sequence"),
    "laws": Laws(),
    "symmetries": Laws(symmetries_only=True),
    "geca": Geca(),
    "spans": Spans(),
}
"""Each augmenter by name. Its `revision` rises whenever the examples that it makes change."""

_NO_TOKENS = "made nothing: there are no tokens to make inputs from"


def needs_tokens(augmenter: Augmenter) -> bool:
    """Whether an augmenter takes nothing but lists of tokens."""
    if not isinstance(augmenter, Laws):
        return True
    return bool(augmenter.assume or augmenter.symmetries_only or augmenter.uniform_inputs)


def _has_no_tokens(problem: Problem) -> bool:
    return not problem.alphabet and (problem.kinds.are_tokens or problem.kinds.are_text)


def _checked_lengths(lengths: Iterable[int]) -> set[int]:
    listed = lengths.tolist() if hasattr(lengths, "tolist") else list(lengths)
    if not listed or not all(isinstance(n, int | np.integer) and n >= 0 for n in listed):
        raise ValueError(f"lengths must be one or more integers from 0 up, not {listed}")
    return set(map(int, listed))


def make_problem(
    examples: Iterable[tuple[Any, Any]],
    *,
    alphabet: Iterable[Token] | None = None,
    per_length: int = 1000,
    fill_lengths: bool = False,
    lengths: Iterable[int] | None = None,
    as_tokens: bool = False,
) -> Problem:
    """Checks the arguments of `augment`, and returns what it would give to an augmenter.

    `as_tokens` keeps flat lists as tokens even if they look like rows of a table.

    >>> make_problem([([7, 3], [3])], lengths=[1, 3], fill_lengths=True)
    Problem(pairs=(((7, 3), (3,)),), alphabet=(3, 7), per_length=1000, lengths=(1, 2, 3))
    """
    if per_length < 1:
        raise ValueError(f"per_length must be at least 1, not {per_length}")
    kinds, pairs = recognise(examples, as_tokens or alphabet is not None)
    if not pairs:
        raise ValueError("there are no examples to augment")
    outputs: dict[Value, Value] = {}
    for x, y in pairs:
        if not kinds.output.same(outputs.setdefault(x, y), y):
            raise ValueError(
                f"input {shown(x)} has two outputs: {shown(outputs[x])} and {shown(y)}"
            )
    tokens, sizes = checked_alphabet(alphabet, kinds, pairs), set(map(kinds.input.size, outputs))
    wanted = sorted(sizes if lengths is None else _checked_lengths(lengths))
    if fill_lengths:
        wanted = list(range(wanted[0], wanted[-1] + 1))
    return Problem(pairs, tokens, per_length, tuple(wanted), given_kinds=kinds)


def augment(
    key: Key,
    examples: Iterable[tuple[Any, Any]],
    augmenter: str | Augmenter = "laws",
    *,
    alphabet: Iterable[Token] | None = None,
    per_length: int = 1000,
    fill_lengths: bool = False,
    lengths: Iterable[int] | None = None,
    inputs: Iterable[Any] | None = None,
) -> Augmentation:
    """Makes new examples of the function behind `examples`. It runs on the host, outside `jit`.

    Args:
        key: a PRNG key.
        examples: `(input, output)` lists, without padding. Tokens are integers or strings. `laws`
            also takes text and any other values, as `infer` does.
        augmenter: a key of `AUGMENTERS`, or a function like those, such as `Laws(assume=...)`.
        alphabet: the tokens that new inputs may hold. By default, those of the given inputs.
        per_length: the most new examples for each input length.
        fill_lengths: also make every length between the shortest and the longest of `lengths`.
        lengths: the input lengths to make. By default, those of the given inputs. A swap keeps
            a list's length, so the paper's augmenters make only lengths that were given.
        inputs: unlabelled inputs of your own. The new examples are then those of them on which the
            theory is sure, in their order, and the report says why the others were left. Only
            `laws` and `symmetries` can do this, and `per_length` does not limit it.

    Returns:
        The new examples, each with its origin, and a report in words.

    Raises:
        TypeError: an example holds something that is no value, or none that this augmenter takes.
        ValueError: there are no examples, one input has two outputs, or an option is invalid.

    >>> import jax
    >>> lists = [[3, 1], [4, 9, 2, 7], [8, 5, 0, 6, 1, 3]]
    >>> result = augment(jax.random.key(0), [(x, x[::-1]) for x in lists], per_length=20)
    >>> len(result.pairs), all(y == x[::-1] for x, y in result.pairs)
    (60, True)
    """
    if isinstance(augmenter, str):
        if augmenter not in AUGMENTERS:
            raise ValueError(
                f"unknown augmenter {augmenter!r}; choose from {', '.join(AUGMENTERS)}"
            )
        augmenter = AUGMENTERS[augmenter]
    problem = make_problem(
        examples,
        alphabet=alphabet,
        per_length=per_length,
        fill_lengths=fill_lengths,
        lengths=lengths,
        as_tokens=needs_tokens(augmenter),
    )
    if not problem.kinds.are_tokens and not isinstance(augmenter, Laws):
        what = (
            "text; split each string into a list" if problem.kinds.are_text else "more than lists"
        )
        raise TypeError(f"only the augmenter laws takes {what} of tokens")
    if inputs is not None:
        if not isinstance(augmenter, Laws):
            raise ValueError("only the augmenters laws and symmetries can label inputs")
        if fill_lengths or lengths is not None:
            raise ValueError("inputs keep their own lengths; leave out lengths and fill_lengths")
        return augmenter(key, replace(problem, inputs=tuple(problem.kinds.take_inputs(inputs))))
    if _has_no_tokens(problem):
        return Augmentation([], _NO_TOKENS)
    return augmenter(key, problem)


def in_parts(key: Key, problem: Problem, augmenter: Augmenter) -> Iterator[Augmentation]:
    """Yields what `augment` returns in parts, so that a caller need not hold all the examples.

    A part has the examples of one length, if the augmenter makes them so. The last has the report.
    """
    if _has_no_tokens(problem):
        yield Augmentation([], _NO_TOKENS)
    elif type(augmenter) is Laws or type(augmenter) is Swaps:  # A subclass may have its own call.
        yield from augmenter.parts(key, problem)
    else:
        yield augmenter(key, problem)
