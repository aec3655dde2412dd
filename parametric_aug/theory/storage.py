"""A theory's fields as versioned JSON. docs/theories.md has the versions."""

import json
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from parametric_aug.examples import Pair, Tokens
from parametric_aug.inputs import InputModel, fit_inputs
from parametric_aug.theory.hypothesis import Hypothesis
from parametric_aug.theory.laws.search import Lawful
from parametric_aug.theory.posterior import Belief
from parametric_aug.theory.program import Program
from parametric_aug.theory.words import Grammar

FORMAT_VERSION = 2

_KINDS: dict[str, type[Hypothesis]] = {kind.kind: kind for kind in (Program, Lawful, Grammar)}


class Fields(NamedTuple):
    """The arguments of `Theory`, which explains them."""

    pairs: Sequence[Pair]
    alphabet: Tokens
    beliefs: Sequence[Belief]
    saving: float
    exhausted: bool
    assumed: tuple[str, ...]
    fitted_inputs: InputModel | None


def dumps(fields: Fields) -> str:
    """Returns the JSON. The input model is left out, as the examples settle it."""
    beliefs = [
        belief._asdict()
        | {"kind": belief.hypothesis.kind, "hypothesis": belief.hypothesis.to_json()}
        for belief in fields.beliefs
    ]
    stored = {
        "format": "theory",
        "format_version": FORMAT_VERSION,
        "beliefs": beliefs,
        "saving": fields.saving if math.isfinite(fields.saving) else None,
        "exhausted": fields.exhausted,
        "assumed": fields.assumed,
        "alphabet": fields.alphabet,
        "uniform_inputs": fields.fitted_inputs is None or fields.fitted_inputs.uniform,
        "pairs": fields.pairs,
    }
    return json.dumps(stored, allow_nan=False)


def loads(text: str | bytes) -> Fields:
    """Returns what `dumps` wrote in this release or an earlier one, or raises `ValueError`."""
    try:
        stored = json.loads(text)
        if stored["format"] != "theory":
            raise KeyError("format")
        if (version := stored["format_version"]) > FORMAT_VERSION:
            raise ValueError(
                f"the theory has format version {version}, and this release reads up to "
                f"{FORMAT_VERSION}; upgrade the package"
            )
        pairs = tuple((tuple(x), tuple(y)) for x, y in stored["pairs"])
        beliefs = [_belief(pairs, belief) for belief in stored["beliefs"]]
        unbounded = math.inf if stored["assumed"] else -math.inf
        saving = unbounded if stored["saving"] is None else stored["saving"]
        alphabet, assumed = tuple(stored["alphabet"]), tuple(stored["assumed"])
        # Version 1 knew only uniform inputs, and its theories go on answering as they did.
        uniform = version == 1 or stored["uniform_inputs"]
        model = None if uniform else fit_inputs([x for x, _ in pairs], alphabet)
        return Fields(pairs, alphabet, beliefs, saving, stored["exhausted"], assumed, model)
    except (KeyError, TypeError, json.JSONDecodeError) as error:
        raise ValueError(
            f"this is not a saved theory, or it names a law that is not imported: {error!r}"
        ) from error


def _belief(pairs: Sequence[Pair], stored: dict[str, Any]) -> Belief:
    hypothesis = _KINDS[stored["kind"]].from_json(stored["hypothesis"], pairs)
    return Belief(hypothesis, stored["weight"], stored["trust"], tuple(stored["exceptions"]))
