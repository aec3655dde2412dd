"""Makes up examples that copy no one's name: of text, of characters, and of any other values."""

import itertools
import random
from collections.abc import Iterator, Sequence

from parametric_aug.domains import TEXT
from parametric_aug.examples import Pair, Tokens, Value, columns_of
from parametric_aug.inputs import InputModel
from parametric_aug.inputs.brackets import find_brackets
from parametric_aug.inputs.lists import ListModel
from parametric_aug.inputs.strings import StringModel
from parametric_aug.inputs.text.relations import Function
from parametric_aug.inputs.text.rows import RowMaker
from parametric_aug.proposers.program import Program
from parametric_aug.theory import generation
from parametric_aug.theory.label_kinds import LabelKind, spelled
from parametric_aug.values.frozen import leaves
from parametric_aug.values.recognition import Kinds

_BUDGET = 40_000
"""Steps for the search for one field as a function of the others. Such functions are short."""

_CONFIDENT = 0.4
"""A field's function must be about this likely right, which allows for an input of a new shape."""


def _find_function(pairs: Sequence[tuple[Sequence[str], str]]) -> Function | None:
    from parametric_aug.theory.inference import infer  # It imports this module, through `Theory`.

    if len({tuple(x) for x, _ in pairs}) < len({(tuple(x), y) for x, y in pairs}):
        return None
    theory = infer(pairs, budget=_BUDGET, dsl=TEXT, trust_labels=True)
    if not theory.supported or not isinstance(theory.beliefs[0].hypothesis, Program):
        return None

    def function(x: Sequence[str]) -> str | None:
        output, confidence = theory.predict(x)
        return str(output) if output is not None and confidence > _CONFIDENT else None

    return function


class TextMaker:
    """Draws new inputs of text, and drops those that copy a name or get an odd label.

    Args:
        pairs: the examples, in a fixed order.
        trusted: those whose labels seem right.
        model: the theory's model of the inputs.
    """

    def __init__(
        self, pairs: Sequence[Pair], trusted: Sequence[Pair], model: ListModel | StringModel
    ) -> None:
        self._pairs, self._model, self._is_text = pairs, model, isinstance(model, StringModel)
        rows = [columns_of(x) if self._is_text else [spelled(x)] for x, _ in pairs]
        outputs = [spelled(y) for _, y in pairs]
        self._rows = RowMaker(rows, outputs, model.alphabet, _find_function)
        self._kind = LabelKind([y for _, y in trusted])
        self._has_columns = self._is_text and not isinstance(pairs[0][0], str)
        self._brackets = None if self._has_columns else find_brackets([x for x, _ in pairs])

    def _as_input(self, cells: Sequence[str]) -> Value:
        return tuple(cells) if self._has_columns else cells[0] if self._is_text else tuple(cells[0])

    def _screening(self, label: generation.Labeller) -> generation.Labeller:
        def screened(xs: Sequence[Tokens]) -> list[Tokens | None]:
            secrets, usual = self._rows.secrets, self._kind.is_usual
            return [
                y
                if y is not None and usual(y) and not secrets.are_in(f"{joined(x)}\n{spelled(y)}")
                else None
                for x, y in zip(xs, label(xs), strict=True)
            ]

        joined = "\n".join if self._has_columns else spelled
        return screened

    def in_parts(
        self, rng: random.Random, label: generation.Labeller, lengths: Sequence[int], count: int
    ) -> Iterator[list[Pair]]:
        """Yields up to `count` new examples of each length.

        Refilling the examples' fields knows dates, names and relations, but makes no new layout.
        The model of lists knows none of those, but can stretch. So characters use the first where
        it has something to add, and the second elsewhere.
        """
        label, given, rows = self._screening(label), self._pairs, self._rows
        if self._is_text and self._brackets and self._brackets.are_alone:
            for length in lengths:
                drawn: Iterator[Value] = map(spelled, self._brackets.draw(rng, length))
                yield generation.from_proposals(drawn, label, given, [length], count)
            return
        left = list(filter(None, lengths))
        if self._is_text or rows.has_rules or rows.has_names:
            inputs = map(self._as_input, rows.draw(rng))
            made = generation.from_proposals(inputs, label, given, lengths, count)
            yield from (
                list(part) for _, part in itertools.groupby(made, lambda pair: len(pair[0]))
            )
            filled = {len(x) for x, _ in made}
            left = [] if self._is_text or rows.has_rules else [n for n in left if n not in filled]
        for length in left:
            assert isinstance(self._model, ListModel)
            yield generation.of_length(rng, label, given, self._model, length, count)


def _text_in(value: Value) -> str:
    return "\n".join(leaf for leaf in leaves(value) if isinstance(leaf, str))


class ValueMaker:
    """The same for any other kind of input. Its model makes each field up as it would in text."""

    def __init__(self, pairs: Sequence[Pair], kinds: Kinds, model: InputModel) -> None:
        self._pairs, self._size = pairs, kinds.input.size
        self._model = model.for_new_rows(_find_function, [_text_in(y) for _, y in pairs])
        self._can_stretch = bool(kinds.input.parts)

    def in_parts(
        self, rng: random.Random, label: generation.Labeller, lengths: Sequence[int], count: int
    ) -> Iterator[list[Pair]]:
        """Yields up to `count` new examples of each length."""

        def screened(xs: Sequence[Value]) -> list[Value | None]:
            # A program may hold a name, as in a table, and so write one that its input lacks.
            labels = label(xs)
            return [None if self._model.names_someone(_text_in(y)) else y for y in labels]

        # A single string cannot be drawn at a given length, so all lengths take from one stream.
        for some in [[n] for n in lengths] if self._can_stretch else [list(lengths)]:
            drawn = self._model.draw(rng, some[0] if self._can_stretch else None)
            yield generation.from_proposals(drawn, screened, self._pairs, some, count, self._size)
