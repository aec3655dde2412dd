"""The `laws` augmenter: infers a theory, and keeps the new inputs on which it is sure."""

import bisect
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from parametric_aug.augmenters.interface import Augmentation, Key, NewExample, Problem, host_rng
from parametric_aug.examples import Pair, Tokens
from parametric_aug.filling.pool import spread_sample
from parametric_aug.filling.reasons import Tally
from parametric_aug.theory import DSL, Theory, infer
from parametric_aug.theory.inference import DEFAULT_BUDGET
from parametric_aug.theory.label_kinds import LabelKind
from parametric_aug.values.types import STR

_AT_ONCE = 2000


@dataclass(frozen=True)
class Laws:
    """The `laws` augmenter.

    Attributes:
        assume: laws that the user knows, such as `("increasing", "any_order")`. They need no
            support, and no others are looked for. A refuted one raises `LawRefutedError`.
        progress: is called now and then with the share of the search's budget that is used.
        symmetries_only: use no programs and no grammars. This is the `symmetries` augmenter.
        budget: the steps that the search may take.
        uniform_inputs: draw uniform lists of the alphabet, whatever format the examples have.
        dsl: what programs are made of, if not the default of `infer`.
        trust_labels: allow no exceptions, as every label is known to be right.
        candidates: functions of your own that compete as hypotheses.
    """

    revision: ClassVar[int] = 12

    assume: Sequence[str] = ()
    progress: Callable[[float], object] | None = field(default=None, compare=False)
    symmetries_only: bool = False
    budget: int = DEFAULT_BUDGET
    uniform_inputs: bool = False
    dsl: DSL | None = None
    trust_labels: bool = False
    candidates: Sequence[Callable[..., Any]] = ()

    def infer(self, pairs: Sequence[Pair], alphabet: Tokens | None = None) -> Theory:
        """Returns the theory that these settings find."""
        return infer(
            pairs,
            alphabet=alphabet,
            assume=self.assume,
            budget=self.budget,
            candidates=self.candidates,
            symmetries_only=self.symmetries_only,
            progress=self.progress,
            uniform_inputs=self.uniform_inputs,
            dsl=self.dsl,
            trust_labels=self.trust_labels,
        )

    def __call__(self, key: Key, problem: Problem) -> Augmentation:
        """Returns the new examples.

        `details["suspects"]` lists the examples that seem wrong. If the problem has unlabelled
        inputs, `details["left"]` counts those that got no label, for the commonest few reasons.
        """
        parts = list(self.parts(key, problem))
        return replace(parts[-1], examples=[new for part in parts for new in part.examples])

    def parts(self, key: Key, problem: Problem) -> Iterator[Augmentation]:
        """Yields the result of a call in parts, as they are made. See `in_parts`."""
        given, wanted = problem.kinds
        pairs = [(given.give(x), wanted.give(y)) for x, y in problem.pairs]
        theory = self.infer(pairs, problem.alphabet or None)
        if problem.inputs is not None:
            theory = theory.with_pool(spread_sample(problem.inputs))
        labeller = Labeller(theory)
        details: dict[str, Any] = {"suspects": list(theory.suspects)}
        if problem.inputs is not None:
            made = labeller.label(problem.inputs)
            report = f"{labeller.tally()}\n{labeller.report()}"
            yield Augmentation(made, report, details=details | {"left": labeller.left.commonest()})
            return
        seed = int(host_rng(key).integers(2**62))
        filled: set[int] = set()
        for pairs in theory._examples_in_parts(seed, problem.lengths, problem.per_length):
            filled.update(given.size(x) for x, _ in pairs)
            yield Augmentation(labeller.attribute(pairs, "new input"), "", details=details)
        report, model = labeller.report(), theory.input_model
        if theory.supported and theory.uses_input_model:
            lacking = [n for n in problem.lengths if n not in filled and not model.has_length(n)]
            if lacking:
                report += f"\nno input of this format has length {', '.join(map(str, lacking))}"
        if not filled:
            reason = ", as it is sure of no new input" if theory.supported else ""
            report = f"made nothing{reason}: {report}"
        yield Augmentation([], report, details=details)


class Labeller:
    """Turns a theory's sure answers into new examples, and counts the inputs that it leaves.

    Attributes:
        labelled: how many inputs `label` has labelled so far.
        left: how many it has not, by reason.
    """

    def __init__(self, theory: Theory) -> None:
        self._theory, self._given = theory, {x for x, _ in theory.pairs}
        self.labelled, self.left = 0, Tally()
        self._kind = LabelKind([y for _, y in theory._trusted] if theory.is_from_text else ())

    def attribute(self, pairs: Iterable[Pair], origin: str) -> list[NewExample]:
        """Gives each pair a source. A label follows from all the examples, so it is a near one."""
        theory = self._theory
        doubted = {*theory.suspects, *(theory.beliefs[0].exceptions if theory.beliefs else ())}
        given, wanted = theory.kinds
        sources = {given.size(x): i for i, (x, _) in enumerate(theory.pairs) if i not in doubted}
        lengths = sorted(sources)
        change = f"{origin}, labelled by the theory"
        # A program on text may hold a name, as in a table.
        if not theory.is_from_text and all(kind.type != STR for kind in theory.kinds.walk()):
            change += f": {str(theory.best).splitlines()[0]}"
        made = []
        for x, y in pairs:
            nearest = lengths[min(bisect.bisect_left(lengths, given.size(x)), len(lengths) - 1)]
            made.append(NewExample(given.give(x), wanted.give(y), (sources[nearest],), change))
        return made

    def label(self, inputs: Sequence[Tokens]) -> list[NewExample]:
        """Returns an example for each of the inputs that is new and gets a sure answer."""
        pairs = []
        for start in range(0, len(inputs), _AT_ONCE):
            batch = self._theory.kinds.take_inputs(inputs[start : start + _AT_ONCE])
            for x, (y, _, reason) in zip(batch, self._theory.answer(batch), strict=True):
                if x in self._given:
                    self.left.add("the input is already among the examples")
                elif reason is not None:
                    self.left.add(reason)
                elif self._theory.is_from_text and not self._kind.is_possible(y):
                    self.left.add("the label is no real date or address, unlike the given ones")
                else:
                    pairs.append((x, self._theory.kinds.output.take(y)))
        self.labelled += len(pairs)
        return self.attribute(pairs, "unlabelled input")

    def tally(self) -> str:
        """Says in one line how many inputs were labelled, and why the others were not."""
        total = self.labelled + self.left.total
        reasons = "; ".join(
            f"{count} as {reason}" for reason, count in self.left.commonest().items()
        )
        line = f"labelled {self.labelled} of {total} inputs, and left {total - self.labelled}"
        return f"{line}: {reasons}" if reasons else line

    def report(self) -> str:
        """Returns the theory's summary, and a line for the inputs' format if they have one."""
        theory = self._theory
        if theory.uses_input_model and not theory.input_model.uniform:
            return f"{theory.summary()}\ninputs: {theory.input_model}"
        return theory.summary()
