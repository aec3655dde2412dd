"""Answers for a word that no example has, by swapping it with known words of its field."""

from parametric_aug.examples import Token, Tokens
from parametric_aug.inputs.lists import ListModel
from parametric_aug.proposers.grammar.grammar import Grammar

_WITNESSES = 3
"""How many different stand-ins must give the same answer."""


def answer_by_swaps(grammar: Grammar, model: ListModel, x: Tokens) -> Tokens | None:
    """Returns the output for an input with unknown words, if the words of their fields are copied.

    If `above 14`, `above 85` and `above 7` all write their number, `above 53` writes 53. If each
    stand-in is translated, the answers differ, and there is none.
    """
    unknown = {token: place for place, token in enumerate(x) if token not in grammar.meanings}
    answers: dict[Tokens, Tokens | None] = {}
    for example in model.given if unknown else ():
        if len(example) != len(x):
            continue
        swaps = {token: example[place] for token, place in unknown.items()}
        back: dict[Token, Token] = {new: old for old, new in swaps.items()}
        swapped = tuple(swaps.get(token, token) for token in x)
        if len(back) == len(swaps) and back.keys().isdisjoint(x) and model.is_well_formed(swapped):
            y = grammar.answer(swapped)
            copied = y is not None and back.keys() <= set(y)
            answers[swapped] = (
                tuple(back.get(token, token) for token in y or ()) if copied else None
            )
            if len(answers) == _WITNESSES:
                first, *others = answers.values()
                return first if all(other == first for other in others) else None
    return None
