"""The two ways to draw labelled batches under `jit`: run the programs, or relabel a pool."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np

from parametric_aug.domains.kernels import KERNELS
from parametric_aug.examples import PAD, Examples, Pair, Tokens, Vocabulary
from parametric_aug.proposers.answers import answers_of
from parametric_aug.proposers.laws.search import Lawful
from parametric_aug.proposers.program import Program
from parametric_aug.swaps import apply_swaps
from parametric_aug.synthesis.codec import Codec
from parametric_aug.synthesis.evaluation import Scope
from parametric_aug.synthesis.padded import Machine, Padded, select
from parametric_aug.synthesis.terms import INPUT, Term
from parametric_aug.theory.generation import Labeller
from parametric_aug.theory.posterior import MAX_DISSENT, Belief, is_sure
from parametric_aug.theory.verdicts import Committee

_TRIAL_ITEMS = 2**15
_MAX_TRIALS = 400
_MAX_RIVALS = 12
_SWAP_SETS = 128
_SWAP_CHECKS = 8


def _run(machine: Machine, program: Program, inputs: jax.Array) -> tuple[Padded, jax.Array]:
    length = jnp.int32(inputs.shape[1])
    return jax.vmap(lambda row: machine.run(program.term, Padded(row, length)))(inputs)


def _machine(programs: Sequence[Program], trials: Sequence[Tokens], tokens: Tokens) -> Machine:
    """Returns a machine with room for the lists that the programs make on the trial inputs."""
    scope, widths = Scope(trials), dict[Term, int]()
    for program in programs:
        scope(program.term)
    for term, longest in scope.lengths():
        widths[term] = max(widths.get(term, 1), longest)
    values = (part.value for p in programs for part in p.term.parts() if part.value is not None)
    named = (t for value in values for t in (value if isinstance(value, tuple) else [value]))
    return Machine(KERNELS, widths, Codec([*tokens, *named]).encode)


def _has_kernels(machine: Machine, program: Program, length: int) -> bool:
    try:
        jax.eval_shape(lambda: _run(machine, program, jnp.zeros((1, length), jnp.int32)))
    except NotImplementedError:
        return False
    return True


@dataclass(frozen=True)
class ProgramSampler:
    """Draws uniform inputs, and runs the best program and its rivals on them.

    Attributes:
        rivals: the programs to run, the best first. Each carries the weight of the hypotheses that
            answered as it did on trial inputs of this length.
        support: for each, the sum of weight times trust.
        weights: for each, the sum of weights.
        dissent: the weight of the other hypotheses, times how often they answered otherwise.
        committee: has the doubts that depend on the input.
        machine: runs them.
    """

    vocabulary: Vocabulary
    alphabet: Tokens
    length: int
    rivals: Sequence[Program]
    support: Sequence[float]
    weights: Sequence[float]
    dissent: float
    committee: Committee
    machine: Machine

    def __call__(self, key: jax.Array, batch_size: int) -> tuple[Examples, jax.Array]:
        codes = np.array(self.machine.encode(self.vocabulary.tokens), np.int32)  # They ascend.
        alphabet = jnp.asarray(self.vocabulary.ids(self.alphabet), jnp.int32)
        ids = jax.random.choice(key, alphabet, (batch_size, self.length))
        inputs = jnp.asarray(codes)[ids]
        best, valid = _run(self.machine, self.rivals[0], inputs)
        mask = jnp.arange(best.items.shape[1])[None] < best.length[:, None]
        confidence, dissent = jnp.zeros(batch_size), jnp.full(batch_size, self.dissent)
        for rival, support, weight in zip(self.rivals, self.support, self.weights, strict=True):
            result, defined = _run(self.machine, rival, inputs)
            items = select(True, result.items, best.items)[:, : mask.shape[1]]
            same = ((items == best.items) | ~mask).all(axis=1) & (result.length == best.length)
            confidence += support * (defined & same)
            dissent += weight * (defined & ~same)
        if self.committee.tie_factor < 1:
            tied = (jnp.diff(jnp.sort(ids, axis=1), axis=1) == 0).any(axis=1)
            confidence *= jnp.where(tied, self.committee.tie_factor, 1)
        if self.committee.new_token_factor < 1:
            ordered = jnp.sort(ids, axis=1)
            is_new = jnp.array([t not in self.committee.shown for t in self.vocabulary.tokens])
            firsts = jnp.diff(ordered, axis=1, prepend=-1) > 0
            confidence *= self.committee.new_token_factor ** (is_new[ordered] & firsts).sum(axis=1)
        outputs = jnp.minimum(jnp.searchsorted(codes, best.items), len(codes) - 1)
        named = ((jnp.asarray(codes)[outputs] == best.items) | ~mask).all(axis=1)
        valid &= named & is_sure(confidence, dissent)
        return Examples(ids, jnp.where(mask & valid[:, None], outputs, PAD)), valid


def program_sampler(
    committee: Committee, vocabulary: Vocabulary, alphabet: Tokens, length: int
) -> ProgramSampler | None:
    """Returns the sampler, or `None` unless kernels can run each hypothesis that matters."""
    beliefs = committee.at_length(length)
    rng, count = random.Random(0), min(_MAX_TRIALS, 8 + _TRIAL_ITEMS // length)
    trials = [tuple(rng.choices(alphabet, k=length)) for _ in range(count)]
    rows = list(map(tuple, answers_of([belief.hypothesis for belief in beliefs], trials)))
    groups: dict[tuple, list[Belief]] = defaultdict(list)
    for belief, row in zip(beliefs, rows, strict=True):
        groups[row].append(belief)
    programs = [b.hypothesis for b in beliefs if isinstance(b.hypothesis, Program)]
    # Lists of the smallest or the largest token often make the longest results.
    extremes = [(alphabet[0],) * length, (alphabet[-1],) * length]
    machine = _machine(programs, trials[:64] + extremes, vocabulary.tokens)
    runnable: dict[tuple, Program] = {}
    for row, group in groups.items():
        matters = row == rows[0] or sum(belief.weight for belief in group) > MAX_DISSENT
        if matters or (len(runnable) <= _MAX_RIVALS and group[0].weight > MAX_DISSENT / 10):
            options = (h for h, *_ in group if isinstance(h, Program))
            if program := next((p for p in options if _has_kernels(machine, p, length)), None):
                runnable[row] = program
            elif matters:
                return None
    run = list(runnable)
    support = [sum(b.weight * b.trust for b in groups[row]) for row in run]
    dissent = 0.0
    for row in (row for row in groups if row not in run):
        answered = [(a, b) for a, b in zip(row, rows[0], strict=True) if a is not None]
        agreeing = sum(a == b for a, b in answered)
        support[0] += sum(b.weight * b.trust for b in groups[row]) * agreeing / count
        dissent += sum(b.weight for b in groups[row]) * (len(answered) - agreeing) / count
    weights = [sum(b.weight for b in groups[row]) for row in run]
    rivals = list(runnable.values())
    return ProgramSampler(
        vocabulary, alphabet, length, rivals, support, weights, dissent, committee, machine
    )


@dataclass(frozen=True)
class PoolSampler:
    """Draws from examples that were labelled on the host, and applies a commuting swap set to each.

    Attributes:
        pool: padded ids. It has one row of padding if the theory is sure of no input.
        swap_sets: `int[count, vocabulary]`.
    """

    pool: Examples
    swap_sets: np.ndarray

    def __call__(self, key: jax.Array, batch_size: int) -> tuple[Examples, jax.Array]:
        row_key, swap_key = jax.random.split(key)
        rows = jax.random.randint(row_key, (batch_size,), 0, len(self.pool.inputs))
        swaps = jax.random.choice(swap_key, jnp.asarray(self.swap_sets), (batch_size,))
        inputs, outputs = (jax.vmap(apply_swaps)(swaps, jnp.asarray(p)[rows]) for p in self.pool)
        return Examples(inputs, outputs), inputs[:, 0] != PAD


def pool_sampler(
    pairs: Sequence[Pair],
    beliefs: Sequence[Belief],
    label: Labeller,
    vocabulary: Vocabulary,
    alphabet: Tokens,
    length: int,
) -> PoolSampler:
    """Returns the sampler for new examples `pairs`, which `label` is sure of.

    Its swap sets exchange tokens of `alphabet`, which is empty where a swap could break a format.
    """
    rng, swap_sets = random.Random(0), [list(range(max(len(vocabulary), 1)))]
    best = beliefs[0].hypothesis if pairs else None
    if isinstance(best, Lawful) and best.structure.evidence.view == INPUT:
        # Tokens of one shape play the same part, unless the law is about their order or values.
        maps, classes = best.structure.relabelling, defaultdict(list)
        for token in () if maps.monotone or maps.literal else alphabet:
            classes[(token,) if token in maps.fixed else (maps.shape((token,)), 0)].append(token)
        for _ in range(_SWAP_SETS if classes else 0):
            images = {t: t for t in vocabulary.tokens}
            for tokens in classes.values():
                images |= dict(zip(tokens, rng.sample(tokens, len(tokens)), strict=True))
            checks = [
                [tuple(map(images.get, side)) for side in pair]
                for pair in rng.choices(pairs, k=_SWAP_CHECKS)
            ]
            if label([x for x, _ in checks]) == [y for _, y in checks]:
                swap_sets.append(list(vocabulary.ids(images.values())))
    ids = [(vocabulary.ids(x), vocabulary.ids(y)) for x, y in pairs] or [((), ())]
    return PoolSampler(Examples.from_pairs(ids, length), np.array(swap_sets, np.int32))
