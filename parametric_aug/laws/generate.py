"""The `laws` augmenter: proposes inputs, and keeps those that the supported laws agree on."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import jax

from parametric_aug.augmentation import Augmentation, NewExample, Problem, host_rng
from parametric_aug.examples import Tokens, token_order
from parametric_aug.laws.evidence import Evidence
from parametric_aug.laws.search import MIN_AGREEMENTS, fit_stated, rank_hypotheses, saving_needed
from parametric_aug.laws.structure import Prediction, Structure

_MAX_DOUBT = 0.1
"""The share of the hypotheses' weight that may leave an output open. None may contradict it."""

_RANDOM_PATIENCE = 40
_VARIATION_PATIENCE = 300
"""A way of proposing inputs ends after this many in a row give nothing."""

Judge = Callable[[Tokens], Prediction | None]


def _consensus(hypotheses: Sequence[Structure], weights: Sequence[float], doubt: float) -> Judge:
    def judge(x: Tokens) -> Prediction | None:
        agreed, allowance = None, doubt * sum(weights)
        for hypothesis, weight in zip(hypotheses, weights, strict=True):
            prediction = hypothesis.predict(x)
            if prediction is None:
                allowance -= weight
                if allowance < 0:
                    return None
            elif agreed is None:
                agreed = prediction
            elif prediction.output != agreed.output:
                return None
        return agreed

    return judge


def _vary(rng: random.Random, x: Tokens, alphabet: Tokens, seen_tokens: Tokens) -> Tokens:
    """Returns some relative of `x`. It knows no law: the judge decides what may be kept."""
    distinct = sorted(set(x), key=token_order)
    move = rng.randrange(6)
    if move == 0:
        return tuple(rng.sample(x, len(x)))
    if move == 1:
        return tuple(rng.choices(seen_tokens, k=len(x)))
    if move == 2 and len(distinct) <= len(alphabet):
        images = sorted(rng.sample(alphabet, len(distinct)), key=token_order)
        swaps = dict(zip(distinct, images, strict=True))
    elif move == 3 and not any(isinstance(token, str) for token in (distinct[-1], alphabet[-1])):
        offset = rng.choice(alphabet) - distinct[0]
        swaps = {token: token + offset for token in distinct}
    else:
        swaps = {rng.choice(distinct): rng.choice(alphabet)}
    return tuple(swaps.get(token, token) for token in x)


def _generate(
    rng: random.Random, problem: Problem, judge: Judge, ties: bool
) -> Iterator[NewExample]:
    alphabet, known = set(problem.alphabet), set(problem.vocabulary.tokens)
    seen_tokens = tuple(dict.fromkeys(token for x, _ in problem.pairs for token in x))
    tried = {x for x, _ in problem.pairs}
    for length in filter(None, problem.lengths):
        pool = [x for x, _ in problem.pairs if len(x) == length]
        quota = len(pool) + problem.per_length
        # Uniform inputs come first: they have as many ties as test inputs do.
        for uniform, patience in ((True, _RANDOM_PATIENCE), (False, _VARIATION_PATIENCE)):
            misses = 0
            while misses < patience and len(pool) < quota and (uniform or pool):
                if uniform:
                    x = tuple(rng.choices(problem.alphabet, k=length))
                else:
                    x = _vary(rng, rng.choice(pool), problem.alphabet, seen_tokens)
                misses += 1
                if x in tried or not alphabet.issuperset(x) or not (ties or len(set(x)) == length):
                    continue
                tried.add(x)
                if (prediction := judge(x)) and known.issuperset(prediction.output):
                    misses = 0
                    pool.append(x)
                    yield NewExample(x, *prediction)


def _tally(hypothesis: Structure) -> str:
    return f"{hypothesis.describe()}; {hypothesis.agreements} agreements, 0 conflicts"


@dataclass(frozen=True)
class Laws:
    """The `laws` augmenter.

    Attributes:
        assume: laws that the user knows, such as `("increasing", "any_order")`. They need no
            support, and no others are looked for. A refuted one raises `LawRefutedError`.
    """

    assume: Sequence[str] = ()

    def __call__(self, key: jax.Array, problem: Problem) -> Augmentation:
        evidence = Evidence(problem.pairs, problem.alphabet)
        # Without a repeated token in any input, nothing tells copy from dedup.
        ties = bool(self.assume) or any(len(set(x)) < len(x) for x, _ in problem.pairs)
        if self.assume:
            laws = [self.assume] if isinstance(self.assume, str) else self.assume
            hypotheses = fit_stated(laws, evidence)
            judge = _consensus(hypotheses, [1.0] * len(hypotheses), 1.0)
            report = f"stated: {_tally(hypotheses[0])}"
        else:
            hypotheses, tried = rank_hypotheses(evidence)
            best = hypotheses[0] if hypotheses else None
            saving = evidence.saving(best.bits) if best else 0
            needed = saving_needed(evidence)
            if best is None or saving < needed or best.agreements < MIN_AGREEMENTS:
                reason = _why_nothing(best, saving, needed, tried)
                if not evidence.ordered:
                    word = problem.vocabulary.tokens[-1]
                    reason += f"; laws that need an order were not tried, as {word!r} is a word"
                return Augmentation([], reason)
            judge = _consensus(
                hypotheses, [2 ** (best.bits - h.bits) for h in hypotheses], _MAX_DOUBT
            )
            report = f"{_tally(best)}; saves {saving:.0f} bits"
        rng = random.Random(int(host_rng(key).integers(2**62)))
        made = list(_generate(rng, problem, judge, ties))
        if not made:
            report = f"made nothing, as the laws settle no new input: {report}"
        elif not ties:
            report += "; no input repeats a token, so no new one does"
        return Augmentation(made, report)


def _why_nothing(best: Structure | None, saving: float, needed: float, tried: int) -> str:
    if best is None or not best.agreements:
        return (
            f"made nothing: the examples refute or never test each of {tried} combinations of laws"
        )
    return (
        f"made nothing: too little evidence. The best of {tried} combinations ({_tally(best)}) "
        f"saves {saving:.1f} bits; support takes {needed:.1f} bits and {MIN_AGREEMENTS} agreements"
    )
