"""A theory's fields as versioned JSON. `migrations` has the earlier versions."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from parametric_aug.domains import VALUES
from parametric_aug.domains.records import record_primitives
from parametric_aug.examples import Pair, Tokens, plain_tokens, shown
from parametric_aug.inputs.storage import pattern_from_json, pattern_to_json
from parametric_aug.proposers.answers import answers_of
from parametric_aug.proposers.candidates import Candidate, named_candidates
from parametric_aug.proposers.grammar import Grammar
from parametric_aug.proposers.grammar.arguments import left_argument, right_argument
from parametric_aug.proposers.hypothesis import Hypothesis
from parametric_aug.proposers.laws.search import Lawful
from parametric_aug.proposers.laws.structure import Conflict
from parametric_aug.proposers.phrases import PhraseGrammar
from parametric_aug.proposers.program import Program
from parametric_aug.synthesis.dsl import DSL
from parametric_aug.synthesis.primitives import Primitive
from parametric_aug.synthesis.terms import Term
from parametric_aug.theory.input_models import Formats
from parametric_aug.theory.posterior import Belief
from parametric_aug.values.recognition import Kinds
from parametric_aug.values.storage import kinds_from_json, kinds_to_json

FORMAT_VERSION = 9


class Fields(NamedTuple):
    """The arguments of `Theory`, which explains them."""

    pairs: Sequence[Pair]
    alphabet: Tokens
    beliefs: Sequence[Belief]
    saving: float
    exhausted: bool
    assumed: tuple[str, ...]
    formats: Formats
    kinds: Kinds
    unused: Mapping[str, str]
    bits: float
    groups: frozenset[str]


def dumps(fields: Fields) -> str:
    """Returns the JSON. The input model is its `formats`, with the examples as its templates."""
    given, wanted = fields.kinds
    beliefs = [
        belief._asdict()
        | {"kind": belief.hypothesis.tag, "hypothesis": belief.hypothesis.to_json()}
        for belief in fields.beliefs
    ]
    stored = {
        "format": "theory",
        "format_version": FORMAT_VERSION,
        "beliefs": beliefs,
        "saving": fields.saving if math.isfinite(fields.saving) else None,
        "bits": fields.bits,
        "groups": sorted(fields.groups),
        "exhausted": fields.exhausted,
        "assumed": fields.assumed,
        "alphabet": fields.alphabet,
        "unused": fields.unused,
        "kinds": kinds_to_json(fields.kinds),
        "formats": pattern_to_json(fields.formats),
        "pairs": [(given.to_json(x), wanted.to_json(y)) for x, y in fields.pairs],
    }
    return json.dumps(stored, allow_nan=False)


def loads(text: str | bytes, dsl: DSL | None, candidates: Sequence[Callable[..., Any]]) -> Fields:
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

        if version < FORMAT_VERSION:
            stored = migrations.upgraded(stored, _known_primitives(dsl, migrations.PRIMITIVES))
        kinds = kinds_from_json(stored["kinds"])
        known = _known_primitives(dsl, [*migrations.PRIMITIVES, *record_primitives(kinds)])
        pairs = [(kinds.input.from_json(x), kinds.output.from_json(y)) for x, y in stored["pairs"]]
        reader = _Reader(tuple(pairs), kinds, known, named_candidates(candidates, kinds))
        beliefs = list(map(reader.belief, stored["beliefs"]))
        _check(beliefs, pairs, kinds)
        unbounded = math.inf if stored["assumed"] else -math.inf
        saving = unbounded if stored["saving"] is None else stored["saving"] + 0.0
        alphabet, assumed = plain_tokens(stored["alphabet"]), tuple(stored["assumed"])
        formats, exhausted = pattern_from_json(stored["formats"]), bool(stored["exhausted"])
        if (bits := stored["bits"]) is None:
            bits = migrations.bits_of_best(beliefs, pairs, alphabet, kinds, saving)
        groups = frozenset(stored["groups"])
        rest = exhausted, assumed, formats, kinds, dict(stored["unused"]), bits + 0.0, groups
        return Fields(reader.pairs, alphabet, beliefs, saving, *rest)
    except RecursionError as error:
        raise ValueError("this is not a saved theory, as it is nested too deeply") from error
    except Conflict as error:
        raise ValueError(f"the theory has been changed: its laws do not fit ({error})") from error
    except (LookupError, TypeError, AttributeError, json.JSONDecodeError) as error:
        raise ValueError(
            f"this is not a saved theory, or it names a law that is not imported: {error!r}"
        ) from error


def _known_primitives(own: DSL | None, others: Sequence[Primitive]) -> DSL:
    """Returns all that a saved term may name. The user's primitives hide ours of the same name."""
    own = own or DSL()
    members = (*own.primitives, *VALUES.primitives, *others, left_argument, right_argument)
    return DSL(members, added=own.added)


class _Reader(NamedTuple):
    """What a saved belief may refer to."""

    pairs: Sequence[Pair]
    kinds: Kinds
    dsl: DSL
    candidates: Sequence[Candidate]

    def _hypothesis(self, kind: str, stored: Any) -> Hypothesis:
        find = self.dsl.__getitem__
        if kind == Grammar.tag:
            return Grammar.from_json(stored, self.dsl)
        if kind == PhraseGrammar.tag:
            return PhraseGrammar.from_json(stored)
        if kind == Program.tag:
            return Program(Term.from_json(stored, find), self.kinds)
        if kind == Lawful.tag:
            return Lawful.from_json(stored, self.pairs, Term.from_json(stored["view"], find))
        if kind != Candidate.tag:
            raise KeyError(kind)
        for candidate in self.candidates:
            if candidate.name == stored:
                return candidate
        raise ValueError(f"the theory uses your candidate {stored}; pass it among the candidates")

    def belief(self, stored: dict[str, Any]) -> Belief:
        weight = stored["weight"]
        if type(weight) not in (int, float) or not 0 <= weight <= 1:
            raise ValueError(
                f"the theory has been changed: its weight {weight!r} is no probability"
            )
        hypothesis = self._hypothesis(stored["kind"], stored["hypothesis"])
        return Belief(hypothesis, weight, tuple(stored["exceptions"]))


def _check(beliefs: Sequence[Belief], pairs: Sequence[Pair], kinds: Kinds) -> None:
    """Raises `ValueError` unless each hypothesis gets wrong just the examples that it lists."""
    if sum(belief.weight for belief in beliefs) > 1 + 1e-6:
        raise ValueError("the theory has been changed: its weights sum to more than 1")
    distinct = list(dict.fromkeys(pairs))
    rows = answers_of([belief.hypothesis for belief in beliefs], [x for x, _ in distinct], kinds)
    for belief, answers in zip(beliefs, rows, strict=True):
        listed = {pairs[index] for index in belief.exceptions}
        for (x, y), answer in zip(distinct, answers, strict=True):
            # A table of laws may leave even one of its own examples open.
            is_open = answer is None and isinstance(belief.hypothesis, Lawful)
            if not is_open and kinds.output.differs(answer, y) != ((x, y) in listed):
                raise ValueError(
                    f"the theory, or a function that it uses, has been changed: for the example "
                    f"{shown(x)} -> {shown(y)} it no longer gives what it did; infer it again"
                )
