"""Chooses the input whose label would help most.

A label helps by telling rival hypotheses apart, as in query by committee, and by vouching for the
other inputs of its group.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from parametric_aug.examples import Value
from parametric_aug.theory.confidence.pool import new_groups
from parametric_aug.theory.posterior import Belief
from parametric_aug.theory.verdicts import Answers, Committee
from parametric_aug.values.kind import Kind

_BITS_PER_TOKEN = 1e-3
"""So little that an input's tokens decide only between inputs that divide the hypotheses alike."""


def _entropy(beliefs: Sequence[Belief], answers: Answers) -> float:
    weights: dict[Value | None, float] = defaultdict(float)
    for belief, answer in zip(beliefs, answers, strict=True):
        weights[answer] += belief.weight
    return -sum(weight * math.log2(weight) for weight in weights.values() if weight)


def usefulness(
    committee: Committee, kind: Kind, xs: Sequence[Value]
) -> Iterator[tuple[float, int]]:
    """Yields a score in bits and the index for each of some inputs that gets no sure answer.

    The score adds the entropy of the beliefs' answers, the logarithm of how many errors are
    expected in the input's group, and a little for its variety. An input with many distinct tokens
    shows best where each output token comes from, which matters most while there is no theory.
    """
    critic, verdicts = committee.critic, committee.verdicts(xs)
    groups = [
        frozenset(t for t in new_groups(critic.novelty, found) if _is_grouping(committee, t))
        for found in critic.novelty.describe(xs)
    ]
    errors = Counter[frozenset]()
    for group, verdict in zip(groups, verdicts, strict=True):
        errors[group] += 0 if verdict.is_sure else 1 - verdict.confidence  # type: ignore[assignment]
    needs_repeat = critic.lists is not None and not critic.lists.shows_repeats
    unsure = [index for index, verdict in enumerate(verdicts) if not verdict.is_sure]
    for index, answers in zip(unsure, committee.answers([xs[i] for i in unsure]), strict=True):
        distinct = len(set(tokens := kind.spell(xs[index])))
        variety = distinct + 2 * (needs_repeat and distinct < len(tokens))
        reach = math.log2(errors[groups[index]] / len(xs))
        yield _entropy(committee.beliefs, answers) + reach + _BITS_PER_TOKEN * variety, index


def _is_grouping(committee: Committee, trait: tuple) -> bool:
    """A new word makes a group only if it is a category, and not one more name or number."""
    critic = committee.critic
    is_category = critic.novelty.inputs.constancy(trait) == 1 or repr(trait) in critic.groups
    return trait[0] != "word" or is_category
