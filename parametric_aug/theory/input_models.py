"""Builds a theory's input model from the kind of its inputs."""

from collections.abc import Sequence

from parametric_aug.examples import Pair, Tokens, Vocabulary
from parametric_aug.inputs import InputModel, fit_inputs
from parametric_aug.inputs.lists import ListModel
from parametric_aug.inputs.model import Fitting
from parametric_aug.inputs.pattern import Pattern
from parametric_aug.inputs.strings import default_alphabet
from parametric_aug.values.recognition import Kinds

Formats = Sequence[Pattern | None]
"""The format of each place in an input that holds flat lists, where `None` means uniform lists."""


def alphabet_of(kinds: Kinds, pairs: Sequence[Pair]) -> Tokens:
    """Returns the tokens or the characters that new inputs may hold. Other values have none."""
    if kinds.are_text:
        return default_alphabet([x for x, _ in pairs])
    return Vocabulary(token for x, _ in pairs for token in x).tokens if kinds.are_tokens else ()


def _model(kinds: Kinds, pairs: Sequence[Pair], fitting: Fitting) -> InputModel:
    inputs = [x for x, _ in pairs]
    if not fitting.alphabet:  # A repeated example must not make its names look like categories.
        inputs = list(dict.fromkeys(inputs))
    return kinds.input.model(sorted(inputs, key=repr), fitting)


def find_formats(kinds: Kinds, pairs: Sequence[Pair], alphabet: Tokens) -> Formats:
    """Searches for the formats. They are all of the model that the examples do not give at once."""
    formats = []

    def fit(lists: Sequence[Tokens], tokens: Tokens) -> ListModel:
        formats.append((model := fit_inputs(lists, tokens)).pattern)
        return model

    _model(kinds, pairs, Fitting(fit, alphabet))
    return formats


def input_model(
    kinds: Kinds, pairs: Sequence[Pair], alphabet: Tokens, formats: Formats
) -> InputModel:
    """Returns the model with these formats. Lists that are left without one are uniform."""
    remaining = iter(formats)

    def restore(lists: Sequence[Tokens], tokens: Tokens) -> ListModel:
        return ListModel(lists, tokens, next(remaining, None))

    return _model(kinds, pairs, Fitting(restore, alphabet))
