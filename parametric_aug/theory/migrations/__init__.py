"""Turns a theory that an earlier release saved into today's format, which is all that others read.

| Version | What the next one changed |
|---|---|
| 1 | Inputs got a fitted model, where they had been uniform. |
| 2 | Programs became typed terms, where they had been made of stages (`stages.py`). |
| 3 | Text was added. Nothing that was stored changed. |
| 4 | A grammar's word got a term as its meaning, where it had had a template. |
| 5 | Some primitives came to read text differently (`text.py`). |
| 6 | The examples' kinds and the formats of the inputs came to be stored, and not found again. |
| 7 | The confidence came to be computed from the best hypothesis's cost, and not stored. |
| 8 | A table of sentence patterns became a grammar of phrases (`tables.py`). |

A theory of any version may name a primitive that has since left its domain (`retired.py`).
"""

import copy
import math
from collections.abc import Sequence
from typing import Any

from parametric_aug.examples import Pair, Tokens, plain_tokens
from parametric_aug.inputs.storage import pattern_to_json
from parametric_aug.proposers.answers import with_exceptions
from parametric_aug.proposers.grammar.grammar import ROLES, SIDES, template_term
from parametric_aug.proposers.hypothesis import Fit
from parametric_aug.proposers.phrases import PhraseGrammar
from parametric_aug.proposers.program import run_terms
from parametric_aug.synthesis.dsl import DSL, primitives_of
from parametric_aug.synthesis.primitives import Primitive
from parametric_aug.synthesis.terms import Term, constant
from parametric_aug.theory.input_models import find_formats
from parametric_aug.theory.migrations import retired, stages, tables, text
from parametric_aug.theory.posterior import Belief
from parametric_aug.values.noise import Dataset, pair_order
from parametric_aug.values.recognition import Kinds, recognise
from parametric_aug.values.storage import kinds_to_json

PRIMITIVES: tuple[Primitive, ...] = (
    *stages.PRIMITIVES.values(),
    *text.AS_IN_VERSION_5.values(),
    *primitives_of(retired),
)
"""What only migrated theories use. The search never tries these."""


def upgraded(stored: dict[str, Any], dsl: DSL) -> dict[str, Any]:
    """Returns a saved theory's JSON as today's version has it. `dsl` has every known primitive."""
    stored, version = copy.deepcopy(stored), stored["format_version"]
    for belief in stored["beliefs"]:
        if belief["kind"] == "patterns":
            _upgrade_table(belief, stored["pairs"])
    if version == 8:
        return stored
    stored |= {"groups": [], "bits": None}  # `bits_of_best` needs the hypotheses to be read.
    if version == 7:
        return stored
    kinds, pairs = recognise(stored["pairs"], as_tokens=True)
    if version < 6:
        _upgrade_beliefs(stored["beliefs"], version, dsl)
        if kinds.are_text:
            _keep_reading_of_examples(stored, pairs, dsl)
    is_uniform = version < 2 or stored["uniform_inputs"]
    formats = () if is_uniform else find_formats(kinds, pairs, plain_tokens(stored["alphabet"]))
    return stored | {
        "kinds": kinds_to_json(kinds),
        "formats": pattern_to_json(formats),
        "unused": {},
    }


def bits_of_best(
    beliefs: Sequence[Belief], pairs: Sequence[Pair], alphabet: Tokens, kinds: Kinds, saving: float
) -> float:
    """Returns the best hypothesis's cost, which versions up to 7 give only as the bits it saves."""
    if not beliefs or not math.isfinite(saving):
        return 0.0
    data = Dataset(sorted(pairs, key=pair_order), alphabet, kinds=kinds)
    (fit,) = with_exceptions(data, [Fit(beliefs[0].hypothesis, 0.0)])
    return max(data.baseline_bits - saving - fit.total(data), 0.0)


def _upgrade_beliefs(beliefs: list[dict[str, Any]], version: int, dsl: DSL) -> None:
    for belief in beliefs:
        hypothesis = belief["hypothesis"]
        if belief["kind"] == "program":
            belief["hypothesis"] = stages.as_term(hypothesis, version, dsl).to_json()
        elif belief["kind"] == "laws":
            hypothesis["view"] = stages.as_term(hypothesis["view"], version, dsl).to_json()
        elif belief["kind"] == "grammar":
            for rule in hypothesis["rules"]:
                meaning = _meaning(rule, version, dsl)
                rule["meaning"] = meaning and meaning.to_json()


def _upgrade_table(belief: dict[str, Any], pairs: Sequence[Sequence[list]]) -> None:
    """Its exceptions are found again, as the grammar may differ where the table was unsure."""
    firsts = {(tuple(x), tuple(y)): index for index, (x, y) in reversed(list(enumerate(pairs)))}
    overruled = set(belief["exceptions"])
    right = sorted((pair for pair, at in firsts.items() if at not in overruled), key=pair_order)
    grammar = PhraseGrammar(tables.as_reader(belief["hypothesis"], right))
    wrong = sorted(index for (x, y), index in firsts.items() if grammar.answer(x) != y)
    belief |= {"kind": grammar.tag, "hypothesis": grammar.to_json(), "exceptions": wrong}


def _meaning(rule: dict[str, Any], version: int, dsl: DSL) -> Term | None:
    if "meaning" in rule:
        return rule["meaning"] and stages.as_term(rule["meaning"], version, dsl)
    if rule["output"] is None:
        return None
    items = (
        SIDES.index(item["argument"]) if isinstance(item, dict) else constant((item,))
        for item in rule["output"]
    )
    return template_term(ROLES.index(rule["role"]), items)


def _keep_reading_of_examples(stored: dict[str, Any], pairs: Sequence[Pair], dsl: DSL) -> None:
    """Gives programs version 5's primitives, if today's would answer an example differently.

    Every other theory gets today's, and with them right answers on new inputs.
    """
    terms = [Term.from_json(belief["hypothesis"], dsl.__getitem__) for belief in stored["beliefs"]]
    as_saved = list(map(text.as_in_version_5, terms))
    inputs = [x for x, _ in pairs]
    if run_terms(terms, inputs) != run_terms(as_saved, inputs):
        for belief, term in zip(stored["beliefs"], as_saved, strict=True):
            belief["hypothesis"] = term.to_json()
