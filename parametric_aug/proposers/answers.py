"""Runs several hypotheses on the same inputs."""

from collections.abc import Sequence

from parametric_aug.examples import Value
from parametric_aug.proposers.hypothesis import Fit, Hypothesis
from parametric_aug.proposers.program import Program, run_terms
from parametric_aug.values.noise import Dataset
from parametric_aug.values.recognition import TOKEN_LISTS, Kinds


def settled_answers(
    rows: list[Sequence[Value | None]], kinds: Kinds
) -> list[Sequence[Value | None]]:
    """Takes all the answers for each input, and makes them fit to be compared by `==`.

    An answer of the wrong kind, which a user's primitive can give, becomes `None`. Floats that are
    the same within the tolerance become the first of them.
    """
    if kinds.are_tokens or kinds.are_text:
        return rows
    kind, settled = kinds.output, list[Sequence[Value | None]]()
    for row in rows:
        firsts: dict[Value, Value | None] = {None: None}
        for answer in (answer for answer in row if answer not in firsts):
            admitted, earlier = kind.admitted(answer), () if kind.is_exact else firsts.values()
            firsts[answer] = next((y for y in earlier if not kind.differs(y, admitted)), admitted)
        settled.append([firsts[answer] for answer in row])
    return settled


def answers_of(
    hypotheses: Sequence[Hypothesis], xs: Sequence[Value], kinds: Kinds = TOKEN_LISTS
) -> list[list[Value | None]]:
    """Returns each hypothesis's answer for each input."""
    terms = [one.term for one in hypotheses if isinstance(one, Program)]
    programs = iter(run_terms(terms, xs, kinds.input))
    rows = [next(programs) if isinstance(h, Program) else h.answer_all(xs) for h in hypotheses]
    if kinds.are_tokens or not rows or not xs:
        return rows
    return list(map(list, zip(*settled_answers(list(zip(*rows, strict=True)), kinds), strict=True)))


def with_exceptions(data: Dataset, fits: Sequence[Fit]) -> list[Fit]:
    """Fills in `wrong`, by running the hypotheses that lack it on every distinct example."""
    unchecked = [fit.hypothesis for fit in fits if fit.wrong is None]
    answers = iter(answers_of(unchecked, [data.pairs[i][0] for i in data.order], data.kinds))
    return [
        fit._replace(wrong=data.wrong(data.order, next(answers))) if fit.wrong is None else fit
        for fit in fits
    ]
