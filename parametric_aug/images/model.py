"""What `infer_from_images` returns: a reader of symbols, and a theory on them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import flax.linen as nn
import jax
import numpy as np
from flax import serialization
from flax.errors import FlaxError

from parametric_aug.examples import PAD, Tokens, Value
from parametric_aug.images.loss import BEAM, likeliest_readings
from parametric_aug.images.reader import Head, Reader, Territory, Units
from parametric_aug.images.rows import Rows, as_rows
from parametric_aug.theory import Guess, Theory

FORMAT_VERSION = 1


def best_outputs(theory: Theory, symbols: Tokens, readings: Iterable[Sequence[int]]) -> list[Any]:
    """Returns the best hypothesis's output, or `None`, on each reading of symbols' indices."""
    lists = [tuple(symbols[s] for s in reading if s != PAD) for reading in readings]
    return (
        theory.beliefs[0].hypothesis.answer_all(lists) if theory.supported else [None] * len(lists)
    )


def votes(theory: Theory, symbols: Tokens, logits: Any, mask: Any) -> list[tuple[Tokens, float]]:
    """Returns the best reading for each row's likeliest output, and that output's chance."""
    found = []
    beams = jax.device_get(jax.jit(likeliest_readings, static_argnums=2)(logits, mask, BEAM))
    for readings, chances in zip(*beams, strict=True):
        outputs = best_outputs(theory, symbols, readings.tolist())
        total: dict[Value, float] = defaultdict(float)
        for output, chance in zip(outputs, chances.tolist(), strict=True):
            total[output] += chance * (output is not None)
        best = max(total, key=total.__getitem__)
        reading = tuple(symbols[s] for s in readings[outputs.index(best)] if s != PAD)
        found.append((reading, min(total[best], 1.0)))
    return found


@dataclass(frozen=True, eq=False, repr=False)
class ImageModel:
    """Reads rows of items as symbols, and runs a theory on those.

    Attributes:
        theory: the theory of the surest readings. It is not `supported` if no program was found.
        symbols: the token that each symbol stands for.
        accuracy: the share of the held-out rows that it gets right. They also chose the program.
        trust: a factor on the confidence for each item. It makes their mean at most that accuracy.
        reader: the extractor.
        params: its parameters.
        head: maps its features to the symbols' logits.
        territory: tells items that are unlike those in training.
    """

    theory: Theory
    symbols: Tokens
    accuracy: float
    trust: float
    reader: Reader
    params: Any
    head: Head
    territory: Territory

    def _features(self, rows: Rows) -> np.ndarray:
        return self.reader.all_features(self.params, self.reader.prepare(rows))

    def symbol_chances(self, items: Any) -> np.ndarray:
        """Returns `[count, symbols]` probabilities for an array of single items."""
        rows = as_rows(np.asarray(items)[:, None])
        return np.asarray(jax.nn.softmax(self.head(self._features(rows))[:, 0]))

    def read(self, items: Any) -> Tokens:
        """Returns the likeliest symbol of each item."""
        return tuple(self.symbols[index] for index in self.symbol_chances(items).argmax(axis=1))

    def predict_all(self, rows: Iterable[Any]) -> list[Guess]:
        """Returns each row's likeliest output, or `None`, and the chance that it is right.

        That chance is the one of reading the row in a way that gives this output, times the
        theory's confidence on the likeliest such reading. Items unlike any in training lower it.

        Raises:
            ValueError: the items are not like those that it was trained on.
        """
        if not (rows := list(rows)):
            return []
        padded = as_rows(rows)
        features = self._features(padded)
        familiar = self.territory.familiarity(features).prod(axis=1, where=padded.mask).tolist()
        found = votes(self.theory, self.symbols, self.head(features), padded.mask)
        guesses = self.theory.predict_all(list(reading) for reading, _ in found)
        joined = (self._joined(guess, *vote) for guess, vote in zip(guesses, found, strict=True))
        return [Guess(y, p * share) for (y, p), share in zip(joined, familiar, strict=True)]

    def _joined(self, guess: Guess, reading: Tokens, chance: float) -> Guess:
        if not chance:
            return Guess(None, 0.0)
        # The chance is of the best hypothesis's output, which others may have outvoted.
        if not self.theory.agrees(guess.output, self.theory.beliefs[0].hypothesis.answer(reading)):
            return Guess(guess.output, 0.0)
        return Guess(guess.output, guess.confidence * chance * self.trust ** len(reading))

    def predict(self, row: Any) -> Guess:
        """Answers one row, as `predict_all` does."""
        return self.predict_all([row])[0]

    def __repr__(self) -> str:
        found = self.theory.best if self.theory.supported else "no program was found"
        return f"<ImageModel: {found}; right on {self.accuracy:.0%} of held-out rows>"

    def to_bytes(self) -> bytes:
        """Returns the model as versioned MessagePack. It holds no code and no image."""
        stored = {
            "format_version": FORMAT_VERSION,
            "theory": self.theory.to_json(),
            "symbols": list(self.symbols),
            "accuracy": self.accuracy,
            "trust": self.trust,
            "has_own_extractor": self.reader.own is not None,
            "shape": list(self.reader.shape),
            "units": list(self.reader.units),
            "params": self.params,
            "head": list(self.head),
            "territory": list(self.territory),
            "signature": self.reader.signature(self.params),
        }
        return serialization.msgpack_serialize(stored)

    @classmethod
    def from_bytes(
        cls, data: bytes, extractor: nn.Module | None = None, **options: Any
    ) -> "ImageModel":
        """Reads what `to_bytes` wrote.

        Args:
            data: the saved model.
            extractor: your own module, if `infer_from_images` was given one.
            **options: those of `Theory.from_json`.
        """
        try:
            stored = serialization.msgpack_restore(data)
            if stored["format_version"] > FORMAT_VERSION:
                raise ValueError("a later release wrote it; upgrade the package")
            if stored["has_own_extractor"] != (extractor is not None):
                raise ValueError("pass `extractor` if, and only if, it was trained with your own")
            model = cls(
                theory=Theory.from_json(stored["theory"], **options),
                symbols=tuple(stored["symbols"]),
                accuracy=stored["accuracy"],
                trust=stored["trust"],
                reader=Reader(extractor, tuple(stored["shape"]), Units(*stored["units"])),
                params=stored["params"],
                head=Head(*stored["head"]),
                territory=Territory(*stored["territory"]),
            )
            # Accelerators multiply with less precision.
            now, then = model.reader.signature(model.params), stored["signature"]
            if not np.linalg.norm(now - then) <= 0.02 * np.linalg.norm(then):
                raise ValueError("the extractor is not the one that it was trained with")
            return model
        except (FlaxError, KeyError, TypeError, ValueError) as error:
            why = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise ValueError(f"cannot read this model: {why}") from error
