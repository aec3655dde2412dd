"""The two ways to draw labelled batches under `jit`: run the programs, or relabel a pool."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from parametric_aug.domains.kernels import KERNELS
from parametric_aug.examples import PAD, Examples, Pair, Tokens, Vocabulary
from parametric_aug.proposers.answers import answers_of
from parametric_aug.proposers.laws.search import Lawful
from parametric_aug.proposers.program import Program
from parametric_aug.proposers.signs import Sign
from parametric_aug.swaps import apply_swaps
from parametric_aug.synthesis.codec import Codec
from parametric_aug.synthesis.evaluation import Scope
from parametric_aug.synthesis.padded import Machine, Padded, select
from parametric_aug.synthesis.terms import INPUT, Term
from parametric_aug.theory.confidence.chance import SURE, chance, sizes_of, vote_sizes
from parametric_aug.theory.confidence.critic import Critic
from parametric_aug.theory.generation import Labeller
from parametric_aug.theory.posterior import Belief
from parametric_aug.theory.verdicts import Committee

_TRIAL_ITEMS = 2**15
_MAX_TRIALS = 400
_MAX_RIVALS = 12
_SWAP_SETS = 128
_SWAP_CHECKS = 8

_WEIGHTY = 0.02
"""A rival of this weight has to run on the device. Lighter ones are averaged if they cannot."""


def _run(machine: Machine, term: Term, inputs: jax.Array) -> tuple[Any, jax.Array]:
    length = jnp.int32(inputs.shape[1])
    return jax.vmap(lambda row: machine.run(term, Padded(row, length)))(inputs)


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
        jax.eval_shape(lambda: _run(machine, program.term, jnp.zeros((1, length), jnp.int32)))
    except NotImplementedError:
        return False
    return True


@dataclass(frozen=True)
class ProgramSampler:
    """Draws uniform inputs, and runs the best program and its rivals on them.

    Attributes:
        rivals: the programs to run, the best first. Each carries the weight of the hypotheses that
            answered as it did on trial inputs of this length.
        weights: for each, its share of the beliefs' weight.
        agreeing: the share of the other hypotheses, times how often they answered as the best did.
        dissenting: the same, for how often they answered otherwise.
        critic: has the other doubts.
        machine: runs them.
    """

    vocabulary: Vocabulary
    alphabet: Tokens
    length: int
    rivals: Sequence[Program]
    weights: Sequence[float]
    agreeing: float
    dissenting: float
    critic: Critic
    machine: Machine

    def __call__(self, key: jax.Array, batch_size: int) -> tuple[Examples, jax.Array]:
        ids, outputs, confidence = self.with_confidence(key, batch_size)
        valid = confidence >= SURE
        return Examples(ids, jnp.where(valid[:, None], outputs, PAD)), valid

    def with_confidence(self, key: jax.Array, batch_size: int) -> tuple[jax.Array, ...]:
        """Returns inputs, outputs and confidences. An output that has no ids gets 0."""
        codes = np.array(self.machine.encode(self.vocabulary.tokens), np.int32)  # They ascend.
        alphabet = jnp.asarray(self.vocabulary.ids(self.alphabet), jnp.int32)
        ids = jax.random.choice(key, alphabet, (batch_size, self.length))
        inputs = jnp.asarray(codes)[ids]
        best, valid = _run(self.machine, self.rivals[0].term, inputs)
        mask = jnp.arange(best.items.shape[1])[None] < best.length[:, None]
        agreeing, dissenting = (jnp.full(batch_size, w) for w in (self.agreeing, self.dissenting))
        for rival, weight in zip(self.rivals, self.weights, strict=True):
            result, defined = _run(self.machine, rival.term, inputs)
            items = select(True, result.items, best.items)[:, : mask.shape[1]]
            same = ((items == best.items) | ~mask).all(axis=1) & (result.length == best.length)
            agreeing += weight * (defined & same)
            dissenting += weight * (defined & ~same)
        sizes = self._path_sizes(inputs)
        for sign, size in (vote_sizes(agreeing, dissenting) | self._token_sizes(ids)).items():
            sizes = sizes.at[:, int(sign)].max(size)
        outputs = jnp.minimum(jnp.searchsorted(codes, best.items), len(codes) - 1)
        named = ((jnp.asarray(codes)[outputs] == best.items) | ~mask).all(axis=1)
        confidence = jnp.where(valid & named, chance(sizes), 0.0)
        return ids, jnp.where(mask, outputs, PAD), confidence

    def _token_sizes(self, ids: jax.Array) -> dict[Sign, jax.Array]:
        lists = self.critic.lists
        assert lists
        ordered = jnp.sort(ids, axis=1)
        is_first = jnp.diff(ordered, axis=1, prepend=-1) > 0
        is_new = jnp.array(list(map(lists.may_be_special, self.vocabulary.tokens)))
        return lists.token_sizes(~is_first.all(axis=1), (is_new[ordered] & is_first).sum(axis=1))

    def _path_sizes(self, inputs: jax.Array) -> jax.Array:
        """Returns `float[batch, len(Sign)]`, for the theory, the length and the branches taken.

        The critic gives the sizes for each path through the program, and the device picks one.
        """
        novelty, lists = self.critic.novelty, self.critic.lists
        tracer = novelty.tracer
        assert tracer and lists
        fixed = [*self.critic.of_theory, *lists.of_length(self.length)]
        sizes = jnp.tile(jnp.array(sizes_of(fixed)), (len(inputs), 1))
        tests = [_run(self.machine, tracer.steps[test].term, inputs)[0] for test in tracer.tests]
        for path in tracer.paths() if tests else ():
            pairs = zip(tests, path, strict=True)
            taken = jnp.stack([test == wanted for test, wanted in pairs if wanted is not None])
            on_path = jnp.array([sizes_of([*fixed, novelty.of_path(("path", (), path))])])
            sizes = jnp.where(taken.all(axis=0)[:, None], on_path, sizes)
        return sizes


def program_sampler(
    committee: Committee, vocabulary: Vocabulary, alphabet: Tokens, length: int
) -> ProgramSampler | None:
    """Returns the sampler, or `None` unless the device can find all that the confidence needs."""
    critic, total = committee.critic, sum(belief.weight for belief in committee.beliefs)
    if not critic.novelty.tracer or critic.groups or critic.exceptions.have_neighbourhoods:
        return None
    beliefs = [belief._replace(weight=belief.weight / total) for belief in committee.beliefs]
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
        matters = row == rows[0] or sum(belief.weight for belief in group) > _WEIGHTY
        if matters or (len(runnable) <= _MAX_RIVALS and group[0].weight > _WEIGHTY / 10):
            options = (h for h, *_ in group if isinstance(h, Program))
            if program := next((p for p in options if _has_kernels(machine, p, length)), None):
                runnable[row] = program
            elif matters:
                return None
    if runnable[rows[0]] != beliefs[0].hypothesis:  # The doubts are about the best one's steps.
        return None
    agreeing = dissenting = 0.0
    for row in (row for row in groups if row not in runnable):
        same = [a == b for a, b in zip(row, rows[0], strict=True) if a is not None]
        weight = sum(belief.weight for belief in groups[row]) / count
        agreeing, dissenting = (
            agreeing + weight * sum(same),
            dissenting + weight * same.count(False),
        )
    weights = [sum(belief.weight for belief in groups[row]) for row in runnable]
    rivals = list(runnable.values())
    return ProgramSampler(
        vocabulary, alphabet, length, rivals, weights, agreeing, dissenting, critic, machine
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
