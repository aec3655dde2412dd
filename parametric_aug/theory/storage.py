"""A theory's fields as versioned JSON. `migrations` has the earlier versions."""

import json
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from parametric_aug.examples import Pair, Tokens, is_text, plain_pairs, plain_tokens, shown
from parametric_aug.inputs import InputModel, fit_inputs
from parametric_aug.theory.classes import PatternTable
from parametric_aug.theory.core.dsl import DSL
from parametric_aug.theory.core.hypothesis import Hypothesis
from parametric_aug.theory.core.posterior import Belief, answers_of
from parametric_aug.theory.core.primitives import Primitive
from parametric_aug.theory.core.program import Program
from parametric_aug.theory.core.terms import Term
from parametric_aug.theory.domains.choice import BUILT_IN
from parametric_aug.theory.grammar import Grammar
from parametric_aug.theory.grammar.arguments import left_argument, right_argument
from parametric_aug.theory.laws.search import Lawful
from parametric_aug.theory.laws.structure import Conflict

FORMAT_VERSION = 6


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


def loads(text: str | bytes, dsl: DSL | None) -> Fields:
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
        from parametric_aug.theory import migrations  # It builds primitives, which takes a while.

        known = _known_primitives(dsl, migrations.PRIMITIVES)
        if version < FORMAT_VERSION:
            stored = migrations.upgraded(stored, known)
        pairs = plain_pairs(stored["pairs"])
        beliefs = [_belief(belief, pairs, known) for belief in stored["beliefs"]]
        _check(beliefs, pairs)
        unbounded = math.inf if stored["assumed"] else -math.inf
        saving = unbounded if stored["saving"] is None else stored["saving"] + 0.0
        alphabet, assumed = plain_tokens(stored["alphabet"]), tuple(stored["assumed"])
        is_fitted = not stored["uniform_inputs"] and not is_text(pairs)
        model = fit_inputs(sorted((x for x, _ in pairs), key=repr), alphabet) if is_fitted else None
        return Fields(pairs, alphabet, beliefs, saving, bool(stored["exhausted"]), assumed, model)
    except RecursionError as error:
        raise ValueError("this is not a saved theory, as it is nested too deeply") from error
    except Conflict as error:
        raise ValueError(f"the theory has been changed: its laws do not fit ({error})") from error
    except (LookupError, TypeError, AttributeError, json.JSONDecodeError) as error:
        raise ValueError(
            f"this is not a saved theory, or it names a law that is not imported: {error!r}"
        ) from error


def _known_primitives(own: DSL | None, retired: Sequence[Primitive]) -> DSL:
    """Returns all that a saved term may name. The user's primitives hide ours of the same name."""
    dsls = [own, *BUILT_IN] if own else BUILT_IN
    members = (*(member for dsl in dsls for member in dsl.primitives), *retired)
    return DSL((*members, left_argument, right_argument), added=dsls[0].added)


def _hypothesis(kind: str, stored: Any, pairs: Sequence[Pair], dsl: DSL) -> Hypothesis:
    if kind == Grammar.kind:
        return Grammar.from_json(stored, dsl)
    if kind == PatternTable.kind:
        return PatternTable.from_json(stored)
    if kind == Program.kind:
        return Program(Term.from_json(stored, dsl.__getitem__), is_text(pairs))
    return Lawful.from_json(stored, pairs, Term.from_json(stored["view"], dsl.__getitem__))


def _belief(stored: dict[str, Any], pairs: Sequence[Pair], dsl: DSL) -> Belief:
    belief = Belief(
        _hypothesis(stored["kind"], stored["hypothesis"], pairs, dsl),
        stored["weight"],
        stored["trust"],
        tuple(stored["exceptions"]),
        factors=stored["factors"],
        blames_labels=stored["blames_labels"],
    )
    for name, chance in {"weight": belief.weight, "trust": belief.trust, **belief.factors}.items():
        if type(chance) not in (int, float) or not 0 <= chance <= 1:
            raise ValueError(
                f"the theory has been changed: its {name} {chance!r} is no probability"
            )
    return belief


def _check(beliefs: Sequence[Belief], pairs: Sequence[Pair]) -> None:
    """Raises `ValueError` unless each hypothesis gets wrong just the examples that it lists."""
    if sum(belief.weight for belief in beliefs) > 1 + 1e-6:
        raise ValueError("the theory has been changed: its weights sum to more than 1")
    distinct = list(dict.fromkeys(pairs))
    rows = answers_of([belief.hypothesis for belief in beliefs], [x for x, _ in distinct])
    for belief, answers in zip(beliefs, rows, strict=True):
        listed = {pairs[index] for index in belief.exceptions}
        for (x, y), answer in zip(distinct, answers, strict=True):
            # A table of laws may leave even one of its own examples open.
            is_open = answer is None and isinstance(belief.hypothesis, Lawful)
            if not is_open and (answer != y) != ((x, y) in listed):
                raise ValueError(
                    f"the theory, or a primitive that it uses, has been changed: for the example "
                    f"{shown(x)} -> {shown(y)} it no longer gives what it did; infer it again"
                )
