"""What `find_symmetries` returns: the verdicts, and the augmenter that they justify."""

import dataclasses
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from parametric_aug.meshes import Array, on_any_mesh
from parametric_aug.symmetries.changes import CHANGES, Change, combined, own_changes
from parametric_aug.symmetries.checks import check_host_batch
from parametric_aug.symmetries.evidence import HOLDS, NOT_SETTLED, REFUTED, Evidence
from parametric_aug.symmetries.examples import Example, Space, mask_shape, output_shape
from parametric_aug.symmetries.questions import Question, by_answers

FORMAT_VERSION = 1


def _as_lists(x: np.ndarray) -> list:
    """JSON has no infinity, so that of a missing edge becomes the string "inf"."""
    return np.where(np.isinf(x), x.astype(str), x.astype(object)).tolist()


@dataclass(frozen=True, eq=False, repr=False)
class Symmetries:
    """The verdict on each candidate. Print it for a table of the evidence.

    Attributes:
        space: the kinds and units of the examples.
        changes: each candidate, by name, in the order in which they are combined.
        evidence: the `Evidence` on each.
        asked: for each, the changed examples that are most likely to refute it.
    """

    space: Space
    changes: Mapping[str, Change]
    evidence: Mapping[str, Evidence]
    asked: Mapping[str, Sequence[Question]]

    def _with_verdict(self, verdict: str) -> tuple[str, ...]:
        return tuple(name for name in self.changes if self.evidence[name].verdict == verdict)

    @property
    def names(self) -> tuple[str, ...]:
        """The changes that hold. Only these are applied."""
        return self._with_verdict(HOLDS)

    @property
    def refuted(self) -> tuple[str, ...]:
        """The changes that the evidence is against."""
        return self._with_verdict(REFUTED)

    @property
    def not_settled(self) -> tuple[str, ...]:
        """The changes that need more examples, or answers to their `questions`."""
        return self._with_verdict(NOT_SETTLED)

    @on_any_mesh(rows="x")
    def apply(self, key: jax.Array, x: Array, y: Array, mask: Array | None = None) -> tuple:
        """Gives each example its own random mix of the changes that hold.

        It is pure, and runs under `jit`, `vmap` and `grad`, and on any mesh.

        Args:
            key: a PRNG key.
            x: one input, or a batch with any leading axes. Sizes may differ from the examples'.
            y: the outputs.
            mask: true on the real items. Padded arrays need it. `delete` works by masking items,
                so it takes part only if there is a mask. A change of your own that takes no mask
                leaves padded examples alone.

        Returns:
            `(x, y)`, or `(x, y, mask)` if a mask was given.

        Raises:
            ValueError: the shapes do not fit. NumPy arrays are also refused if 32 bits cannot hold
                them or a pointer leads nowhere, which nothing can check under `jit`.
        """
        rows, batch = self._as_rows(x, y, mask)
        usable = [c for c in self.usable(rows.x.shape[1:]) if not (c.masks and mask is None)]
        changed = map(jnp.reshape, combined(key, rows, self.space, usable), map(jnp.shape, batch))
        return tuple(changed)[: 2 if mask is None else 3]

    def _as_rows(self, x: Any, y: Any, mask: Any) -> tuple[Example, Example]:
        """Returns the checked arrays with one leading axis, and with those that they came with."""
        if isinstance(x, list | tuple) and len(set(map(np.shape, x))) > 1:
            raise ValueError("the inputs differ in size; pad them with symmetries.as_examples")
        on_host = not any(isinstance(leaf, jax.Array) for leaf in jax.tree.leaves((x, y, mask)))
        space, module = self.space, np if on_host else jnp
        x, y = module.asarray(x), module.asarray(y)
        real = module.ones(mask_shape(x.shape, space.inputs), bool) if mask is None else mask
        batch = Example(x, y, module.asarray(real, bool))
        self._check_shapes(batch)
        rows = jax.tree.map(lambda array: array.reshape(-1, *array.shape[x.ndim - 2 :]), batch)
        if on_host:
            check_host_batch(rows, space.inputs, space.outputs)
        rows = jax.tree.map(jnp.asarray, rows)
        return rows._replace(y=rows.y.astype(int) if space.outputs == "pointer" else rows.y), batch

    def usable(self, shape: tuple[int, ...]) -> tuple[Change, ...]:
        """Returns the changes that hold, but for those that inputs of this shape cannot take."""
        holding = (self.changes[name] for name in self.names)
        return tuple(change for change in holding if change.suits(self.space, shape))

    def covering(self, other: Space) -> Space:
        """Returns the space in which the changes were tested, with the classes of another."""
        own = self.space
        if (own.inputs, own.outputs, len(own.centre)) != (
            other.inputs,
            other.outputs,
            len(other.centre),
        ):
            raise ValueError("the symmetries were found on another kind of input or output")
        return dataclasses.replace(own, classes=max(own.classes, other.classes))

    def _check_shapes(self, batch: Example) -> None:
        space, shape = self.space, batch.x.shape
        last = {"points": (len(space.centre),), "graph": shape[-2:-1], "grid": shape[-1:]}
        if len(shape) < 2 or shape[-1:] != last[space.inputs]:
            raise ValueError(f"x has shape {shape}, unlike the {space.inputs} of the examples")
        for name, expected in [
            ("y", output_shape(shape, space.inputs, space.outputs)),
            ("mask", mask_shape(shape, space.inputs)),
        ]:
            if (found := getattr(batch, name).shape) != expected:
                raise ValueError(f"{name} has shape {found}, but x of {shape} needs {expected}")

    def _asked(self, name: str) -> Sequence[Question]:
        if name not in self.changes:
            raise ValueError(f"{name!r} is not among the candidates: {', '.join(self.changes)}")
        return self.asked.get(name, ())

    def questions(self, name: str) -> list[np.ndarray]:
        """Returns up to 12 inputs whose outputs settle a candidate, the most telling first.

        There are none if it alters no input, or if no network was trained.
        """
        return [question.input.copy() for question in self._asked(name)]

    def answer(self, name: str, outputs: Sequence[Any]) -> "Symmetries":
        """Returns a new finding, given the true outputs of the first few `questions(name)`.

        One output that the change does not predict refutes it. It holds once one call answers
        them all, so give the earlier outputs again with each new one.
        """
        questions = self._asked(name)
        if len(outputs) > len(questions):
            raise ValueError(f"{name} has {len(questions)} questions, not {len(outputs)}")
        settled = by_answers(questions, outputs, self.space) or self.evidence[name]
        return dataclasses.replace(self, evidence={**self.evidence, name: settled})

    def __repr__(self) -> str:
        return f"<Symmetries of {self.space.inputs}: {', '.join(self.names) or 'none'}>"

    def __str__(self) -> str:
        lines, width = [], max(map(len, self.changes), default=0)
        for verdict in (HOLDS, REFUTED, NOT_SETTLED):
            lines += [f"{verdict}:"] * bool(self._with_verdict(verdict))
            for name in self._with_verdict(verdict):
                _, reason, real, excess, error = self.evidence[name]
                numbers = "" if real is None else f"{excess:+.2f} ± {error:.2f} on {real:.2f}: "
                lines.append(f"  {name:{width}}  {numbers}{reason}")
        return "\n".join(lines)

    def to_json(self) -> str:
        """Returns text from which `from_json` makes the same finding. It holds no code."""
        candidates = [
            {
                "name": name,
                "own": change is not CHANGES[self.space.inputs].get(name),
                "evidence": self.evidence[name]._asdict(),
                "questions": [[_as_lists(x), y.tolist()] for x, y in self._asked(name)],
            }
            for name, change in self.changes.items()
        ]
        stored = {"space": dataclasses.asdict(self.space), "candidates": candidates}
        return json.dumps({"format_version": FORMAT_VERSION, **stored}, allow_nan=False)

    @classmethod
    def from_json(cls, text: str, changes: Mapping[str, Callable] | None = None) -> "Symmetries":
        """Reads what `to_json` wrote. `changes` are your own, as `find_symmetries` got them."""
        try:
            stored = json.loads(text)
            if stored["format_version"] > FORMAT_VERSION:
                raise ValueError("a later release wrote it; upgrade the package")
            return cls._from_stored(stored, own_changes(changes or {}))
        except (KeyError, TypeError, ValueError) as error:
            why = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise ValueError(f"cannot read these symmetries: {why}") from error

    @classmethod
    def _from_stored(cls, stored: dict[str, Any], own: Mapping[str, Change]) -> "Symmetries":
        fields = stored["space"]
        space = Space(**fields | {name: tuple(fields[name]) for name in ("centre", "colours")})
        changes, evidence, asked = {}, {}, {}
        dtype = int if space.inputs == "grid" else np.float32
        for candidate in stored["candidates"]:
            name = candidate["name"]
            if candidate["own"] and name not in own:
                raise ValueError(f"{name!r} is your own change; pass it in `changes`")
            changes[name] = (own if candidate["own"] else CHANGES[space.inputs])[name]
            evidence[name] = Evidence(**candidate["evidence"])
            asked[name] = [
                Question(np.array(x, dtype), np.array(y)) for x, y in candidate["questions"]
            ]
        return cls(space, changes, evidence, asked)
