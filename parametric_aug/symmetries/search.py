"""`find_symmetries`: tests every candidate, in rounds that each use the changes found so far."""

import warnings
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, NamedTuple

import jax
import numpy as np

from parametric_aug.symmetries.changes import Change, candidates, own_changes
from parametric_aug.symmetries.checks import as_examples, check_own_changes
from parametric_aug.symmetries.evidence import HOLDS, NOT_SETTLED, REFUTED, Evidence, compare, skill
from parametric_aug.symmetries.examples import Example, Space, without_padding
from parametric_aug.symmetries.found import Symmetries
from parametric_aug.symmetries.questions import Question, agrees, by_function
from parametric_aug.symmetries.trial import Trial

_ROUNDS = 3
_LEAST_SKILL = 0.6
"""Below this `evidence.skill`, too much of the function is unknown for any change to hold."""

_QUESTIONS_FOR_A_PERSON, _QUESTIONS_FOR_A_FUNCTION = 12, 400
_STATED = Evidence(HOLDS, "it was stated")


def find_symmetries(
    key: jax.Array,
    x: Any,
    y: Any,
    *,
    inputs: str,
    outputs: str,
    mask: Any = None,
    changes: Mapping[str, Callable] | None = None,
    known: Iterable[str] = (),
    only: Iterable[str] | None = None,
    function: Callable[[np.ndarray], Any] | None = None,
    steps: int = 600,
) -> Symmetries:
    """Finds the changes that commute with the function behind some examples.

    It runs on the host, and cannot be traced. About 100 examples are enough for most functions.

    Args:
        key: a PRNG key.
        x: the inputs, as one array or as a list of arrays of different sizes.
        y: their outputs, likewise.
        inputs: "points" `[n, d]`, "graph" `[n, n]` of weights, or "grid" `[height, width]`.
        outputs: a "label" or a "pointer" for each item, "edges" with a label for each pair, a
            "grid" of the input's shape, or one "class" or "scalar".
        mask: for arrays that are padded already, true on the real items.
        changes: further candidates by name. Each is a pure `(key, x, y) -> (x, y)` on one example.
            For padded examples it is `(key, x, y, mask) -> (x, y, mask)`.
        known: the names of candidates that you know to hold. They are applied whatever the test
            says, but you get a warning if it refutes one. If every candidate is known, no network
            is trained, and only a `function` can refute one.
        only: the built-in candidates to test, if not all. Known ones and your own always count.
        function: the true function on one input, if you have it. It then settles every candidate,
            and no network is trained.
        steps: the training steps of each network.

    Raises:
        ValueError: the examples are not of these kinds, or a name is no candidate's.

    >>> x = np.random.default_rng(0).normal(size=(20, 5, 2))
    >>> find_symmetries(
    ...     jax.random.key(0), x, x[..., 0] > 0, inputs="points", outputs="label",
    ...     only=["stretch", "translate"], function=lambda points: points[:, 0] > 0,
    ... ).names
    ('stretch',)
    """
    examples = as_examples(x, y, inputs, outputs, mask)
    space, own = Space.of(examples, inputs, outputs), own_changes(changes or {})
    check_own_changes(changes or {}, examples)
    if steps < 1:
        raise ValueError(f"steps must be 1 or more, not {steps}")
    # One's own changes come first, so that they never meet the gaps that `delete` leaves.
    offered = own | {
        n: c for n, c in candidates(space, examples.x.shape[1:]).items() if n not in own
    }
    known = _names(known, offered, "known")
    wanted = offered if only is None else {*_names(only, offered, "only"), *known, *own}
    chosen = {name: change for name, change in offered.items() if name in wanted}
    if set(chosen) == set(known) and function is None:
        return Symmetries(space, chosen, dict.fromkeys(known, _STATED), {})

    trial_key, training_key = jax.random.split(key)
    trial = Trial(trial_key, examples, space, chosen)
    if function is None:
        evidence, asked = _by_networks(training_key, trial, space, known, steps)
    else:
        _check_function(function, trial.tested, space)
        every = {name: trial.questions(name, _QUESTIONS_FOR_A_FUNCTION) for name in chosen}
        evidence, asked = {name: by_function(every[name], function, space) for name in chosen}, {}
    for name in known:
        if evidence[name].verdict == REFUTED:
            warnings.warn(f"{name} is applied as known, but {evidence[name].reason}", stacklevel=2)
    return Symmetries(space, chosen, evidence | dict.fromkeys(known, _STATED), asked)


def _names(given: Iterable[str], offered: Mapping[str, Change], argument: str) -> list[str]:
    names = [given] if isinstance(given, str) else list(given)
    if unknown := [name for name in names if name not in offered]:
        raise ValueError(
            f"{argument} names {unknown[0]!r}, but the candidates for these examples are "
            + ", ".join(offered)
        )
    return names


def _check_function(function: Callable, examples: Example, space: Space) -> None:
    for row in range(len(examples.x)):
        given = Question(*without_padding(examples.take(row), space))
        if not agrees(answer := function(given.input.copy()), given, space):
            raise ValueError(
                f"the function gives {np.asarray(answer).tolist()} for an example whose output is "
                f"{given.output.tolist()}"
            )


def _holding(evidence: Mapping[str, Evidence]) -> set[str]:
    return {name for name, found in evidence.items() if found.verdict == HOLDS}


def _judge(real: np.ndarray, changed: np.ndarray, altered: np.ndarray, held: bool) -> Evidence:
    """Averages each example's changed copies, leaving out those that the change left alone."""
    used = altered.any(axis=0)
    if not used.any():
        return Evidence(NOT_SETTLED, "it alters no input")
    return compare(real[used], changed[:, used].mean(axis=0, where=altered[:, used]), held)


def _unsettled(evidence: Mapping[str, Evidence], names: Iterable[str], reason: str) -> dict:
    return {name: evidence[name]._replace(verdict=NOT_SETTLED, reason=reason) for name in names}


class _Round(NamedTuple):
    """The changes that a round's networks were trained with, and their score on real examples."""

    changes: set[str]
    contradictions: np.ndarray


def _by_networks(
    key: jax.Array, trial: Trial, space: Space, known: Collection[str], steps: int
) -> tuple[dict[str, Evidence], dict[str, list[Question]]]:
    """Returns the evidence on each candidate, and the questions that would settle it.

    The first networks see real examples alone. Later ones also see the changes that have held,
    which makes them better judges of the rest. A network that was trained with a false change may
    learn to agree with it, so its word can withdraw that change but cannot be the first to pass it.
    """
    evidence: dict[str, Evidence] = {}
    asked: dict[str, list[Question]] = {}
    trained_with: set[str] = set()
    earlier: _Round | None = None
    for round_key in jax.random.split(key, _ROUNDS):
        params = trial.train(round_key, trained_with, steps)
        before, errors = trial.scores(params)
        if earlier and compare(earlier.contradictions, before).verdict == REFUTED:
            reason = "training with it and the others that passed made the networks worse"
            evidence |= _unsettled(evidence, trained_with - earlier.changes - set(known), reason)
            break
        learned = skill(errors, trial.tested, space)
        for name, altered in trial.altered.items():
            is_trained_in = name in trained_with
            if is_trained_in and evidence[name].verdict == REFUTED:
                continue  # It is `known`, and the user must hear of the first refutation.
            after = trial.scores(params, name).contradictions
            found = _judge(before, after, altered, held=is_trained_in)
            if not is_trained_in or found.verdict != HOLDS:
                evidence[name] = found
                asked[name] = trial.questions(name, _QUESTIONS_FOR_A_PERSON, after - before)
        holding = _holding(evidence) | set(known)
        # A narrow pass waits for better judges, as long as clear passes can make them better.
        narrow = {n for n in holding - trained_with - set(known) if evidence[n].exceeds_slack}
        if holding - narrow != trained_with:
            holding -= narrow
        if holding == trained_with:
            break
        earlier, trained_with = _Round(trained_with, before), holding
    if not learned >= _LEAST_SKILL:
        reason = f"the networks avoid only {max(learned, 0):.0%} of the errors of a blind guess"
        evidence |= _unsettled(evidence, _holding(evidence), reason)
    return evidence, asked
