"""Says why a primitive or a candidate of the user's is in no hypothesis that a theory keeps."""

from collections.abc import Iterator, Mapping, Sequence

from parametric_aug.proposers.candidates import Candidate
from parametric_aug.proposers.remembering import remembered_examples
from parametric_aug.synthesis.pcfg import PCFG
from parametric_aug.synthesis.primitives import Primitive
from parametric_aug.theory.posterior import Belief
from parametric_aug.values.noise import Dataset
from parametric_aug.values.types import TOKEN, Type


def _can_be_made(type_: Type, grammar: PCFG) -> bool:
    is_open = any(part.is_variable or part == TOKEN for part in type_.parts())
    return is_open or grammar.resolved(type_) in grammar.available


def _leads_on(member: Primitive, grammar: PCFG) -> bool:
    """Whether the output, or some primitive, has a use for what a primitive gives.

    Any value can be put in a list and counted, so a primitive must name the type to be such a use.
    """
    takers = (type_ for other in grammar.dsl.primitives for type_ in other.parameters)
    wanted = {p for t in (grammar.signature.output, *takers) for p in grammar.resolved(t).parts()}
    *_, innermost = grammar.resolved(member.result).parts()
    return member in grammar.results and (innermost.is_variable or innermost in wanted)


def _of_primitive(
    member: Primitive, grammars: Sequence[PCFG], errors: Mapping[str, Exception | None]
) -> str:
    for type_ in member.parameters:
        if not any(_can_be_made(type_, grammar) for grammar in grammars):
            given = grammars[0].signature.input
            return f"it takes {type_}, and no primitive makes one from an input of {given}"
    if not any(_leads_on(member, grammar) for grammar in grammars):
        wanted = grammars[0].signature.output
        return f"it gives {member.result}, and no primitive leads from that to {wanted}"
    if member.name not in errors:
        return "the search ended before it was tried; lower its bits, or raise the budget"
    if error := errors[member.name]:
        return f"it never gave a value, and raised {error!r}"
    return "it was tried, and no program with it explains the examples as briefly as the best does"


def _of_candidate(candidate: Candidate, data: Dataset) -> str:
    if failure := candidate.failure(data):
        return f"it answers no example: {failure}"
    answers = candidate.answer_all([data.pairs[index][0] for index in data.order])
    if wrong := len(data.wrong(data.order, answers)):
        return f"it gets {wrong} of {len(data.order)} examples wrong"
    if remembered := remembered_examples(candidate.function, data):
        return (
            f"its code or its data holds {len(remembered)} of the examples, so they do not test it"
        )
    return "it fits the examples, but they are too few for it, or a far shorter program fits too"


def why_unused(
    added: Sequence[Primitive],
    candidates: Sequence[Candidate],
    beliefs: Sequence[Belief],
    data: Dataset,
    grammars: Sequence[PCFG],
    errors: Mapping[str, Exception | None],
) -> Iterator[tuple[str, str]]:
    """Yields the name of each that no belief uses, with the reason.

    Args:
        added: the user's primitives.
        candidates: the user's candidates.
        beliefs: the hypotheses that are kept.
        data: the examples.
        grammars: those of the languages that were searched.
        errors: for each primitive that was called, its error if it never gave a value.
    """
    kept = [belief.hypothesis for belief in beliefs]
    used = {part.primitive for one in kept for term in one.terms() for part in term.parts()}
    for member in (member for member in added if member not in used):
        yield member.name, _of_primitive(member, grammars, errors)
    for candidate in (candidate for candidate in candidates if candidate not in kept):
        yield candidate.name, _of_candidate(candidate, data)
