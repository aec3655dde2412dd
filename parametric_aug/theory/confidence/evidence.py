"""The doubts about a theory as a whole, which hold for every input."""

from collections import Counter
from collections.abc import Iterator, Sequence

from parametric_aug.examples import Pair
from parametric_aug.proposers.hypothesis import Hypothesis
from parametric_aug.proposers.signs import Doubt, Sign


def is_trivial(right: Sequence[Pair]) -> bool:
    """Whether the outputs of some examples are all alike, or all equal their inputs."""
    return len({y for _, y in right}) == 1 < len(right) or all(x == y for x, y in right)


def share_spent(bits: float, saving: float) -> float:
    """Returns a hypothesis's cost as a share of what it explains. Near 1, it only restates that."""
    return bits / (bits + max(saving, 0) + 1)


def _copies_labels(best: Hypothesis, right: Sequence[Pair]) -> bool:
    """Whether a program cuts each of several labels, which are words, out of its input."""
    constants = {part.value for term in best.terms() for part in term.parts()}
    return len({y for _, y in right}) > 1 and all(
        isinstance(x, str) and isinstance(y, str) and len(y) > 1 and y in x and y not in constants
        for x, y in right
    )


def theory_doubts(
    best: Hypothesis,
    right: Sequence[Pair],
    bits: float,
    saving: float,
    weight: float,
    exhausted: bool,
) -> Iterator[Doubt]:
    """Yields the doubts that do not depend on the input, other than those about exceptions.

    Args:
        best: the likeliest hypothesis.
        right: the distinct examples that it gets right.
        bits: its cost.
        saving: the bits that it saves over having no theory.
        weight: the posterior of all the hypotheses, against "none of these".
        exhausted: whether the search used up its budget.
    """
    count, spent = len(right), share_spent(bits, saving)
    few = f"too few examples ({count}) support this theory; add more"
    # Two examples can fit almost anything. From three up, the bits that they save say more.
    yield Doubt(Sign.FEW_EXAMPLES, min(2 / max(count, 1), 1) ** 5, few)
    yield Doubt(Sign.LITTLE_COMPRESSED, spent, few)
    yield Doubt(Sign.NO_RULE, max(1 - weight, 0), "the examples may follow no rule that it knows")
    if exhausted:
        yield Doubt(Sign.SPENT_BUDGET, spent, "the search used up its budget; give it a larger one")
    labels = Counter(y for _, y in right)
    if len(labels) <= 2 and count > len(labels) and not _copies_labels(best, right):
        reason = "the labels are of only one or two kinds, so a wrong rule can fit them"
        yield Doubt(Sign.FEW_DISTINCT_OUTPUTS, 1 / (min(labels.values()) + 2), reason)


def patchwork_doubts(paths: Counter, overruled: int, examples: int) -> Iterator[Doubt]:
    """Yields a doubt about a program with branches that was patched to fit single examples.

    An example is a lone case if no other takes its path, or if the program cannot explain it. By
    Good and Turing's estimate, their share is the chance that the next input needs a new case. One
    alone is no patchwork: `Novelty` and `Exceptions` doubt the inputs that resemble it.

    Args:
        paths: how many of the right examples take each way through the branches.
        overruled: how many of the wrong ones do not look like slips.
        examples: how many there are in all.
    """
    lone = sum(count == 1 for count in paths.values()) + overruled
    if len(paths) > 1 and lone > 1:
        reason = f"{lone} examples are each a case of their own, so there may be more cases"
        yield Doubt(Sign.LONE_CASES, lone / examples, reason)
