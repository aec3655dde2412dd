"""Trains the network that orders the search for programs, and writes it where the library reads it.

python -m benchmarks.fit_order --workers=2

It draws programs from the prior, runs each on random inputs, and learns to tell from the features
of those examples which primitives the program has. No benchmark's task is used.
"""

import functools
import itertools
import random
import string
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from importlib import resources
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from absl import flags

from benchmarks.scoring import in_parallel
from experiments import cli
from parametric_aug.domains import VALUES
from parametric_aug.proposers.languages import languages
from parametric_aug.proposers.order.model import Network, features_of, types_alone
from parametric_aug.synthesis.evaluation import Scope
from parametric_aug.synthesis.pcfg import Hole, Production
from parametric_aug.synthesis.prior import Prior
from parametric_aug.synthesis.search.budget import Budget
from parametric_aug.synthesis.search.workspace import Workspace
from parametric_aug.synthesis.terms import SHARED, Term, apply
from parametric_aug.values.noise import Dataset
from parametric_aug.values.recognition import recognise

_DRAWS_PER_BATCH, _MOST_NODES, _LEAST_BITS = 500, 14, 12
"""A batch of programs shares its inputs. Cheaper ones than this are found in any order."""

_LEAST_USES = 30
"""A primitive in fewer of the programs gets no prediction."""

_HIDDEN, _STEPS, _BATCH_SIZE, _HELD_OUT = 96, 6000, 256, 0.1


def _word(rng: random.Random) -> str:
    word = "".join(rng.choices(string.ascii_lowercase + "aeiou", k=rng.randint(2, 7)))
    return rng.choice([word, word, word, word.title(), word.upper(), str(rng.randrange(1000))])


def _makers(rng: random.Random) -> dict[str, Callable[[], Any]]:
    """Returns what draws a value of each type. Their ranges are themselves drawn."""
    items = rng.choice([range(10), range(100), range(1, 20), range(-20, 40)])
    numbers = rng.choice([range(6), range(1, 20), range(1, 100), range(5000)])
    most_words = rng.randint(1, 3)
    return {
        "bool": lambda: rng.random() < 0.5,
        "int": lambda: rng.choice(numbers),
        "ints": lambda: rng.choices(items, k=rng.randint(2, 9)),
        "str": lambda: " ".join(_word(rng) for _ in range(rng.randint(1, most_words))),
        "strs": lambda: [_word(rng) for _ in range(rng.randint(2, 5))],
        "rows": lambda: [rng.choices(items, k=3) for _ in range(rng.randint(2, 4))],
    }


_ARGUMENTS = (
    *("int", "int int", "int int int", "ints", "ints", "ints int", "ints ints", "ints ints int"),
    *("str", "str", "str str", "str int", "strs", "rows"),
)
_OUTPUTS = ("int", "int", "ints", "ints", "bool", "str", "strs", "rows")


def _random_prior(rng: random.Random) -> Prior:
    """Returns the prior for random inputs, with outputs that only show the wanted type."""
    count, draw = rng.randint(5, 12), _makers(rng)
    if rng.random() < 0.3:
        pairs = [(draw["ints"](), draw["ints"]()) for _ in range(count)]
    else:
        names, output = rng.choice(_ARGUMENTS).split(), rng.choice(_OUTPUTS)
        makers = {f"a{index}": _makers(rng)[name] for index, name in enumerate(names)}
        pairs = [({n: make() for n, make in makers.items()}, draw[output]()) for _ in range(count)]
    kinds, frozen = recognise(pairs)
    priors = (language.prior for language in languages(VALUES, Dataset(frozen, kinds=kinds)))
    # The witnesses of `TEXT` solve for most of a program, so it needs no order.
    return next(p for p in priors if p.data.kinds == kinds and "date" not in p.grammar.dsl.names)


def drawn_programs(prior: Prior, rng: random.Random, draws: int) -> Iterator[Term]:
    """Yields programs from a prior. A draw that grows too large is dropped."""
    space = Workspace(prior, prior.data.spelled, Budget(1))

    @functools.cache
    def cumulative(hole: Hole) -> list[float]:
        chances = 2.0 ** -space.bits(hole).astype(float)
        chances[space.index[SHARED]] = 0
        return chances.cumsum().tolist()

    def term(hole: Hole, nodes: Iterator[int]) -> Term:
        if next(nodes) > _MOST_NODES or not cumulative(hole)[-1]:
            raise OverflowError
        (choice,) = rng.choices(space.choices, cum_weights=cumulative(hole))
        if not isinstance(choice, Production):
            return choice
        return apply(choice.primitive, *[term(h, nodes) for h in choice.holes(hole.frame)])

    for _ in range(draws):
        try:
            yield term(prior.grammar.root, itertools.count(1))
        except OverflowError:
            continue


def _has_no_idle_part(term: Term, scope: Scope) -> bool:
    """Whether each part outside a body varies, and differs from every part inside it."""
    if not term.primitive or not term.closed:
        return True
    inside = (part for part in term.parts() if part.closed and part is not term)
    if len(set(values := list(scope(term)))) < 2 or any(list(scope(p)) == values for p in inside):
        return False
    return all(_has_no_idle_part(argument, scope) for argument in term.arguments)


class Drawn(NamedTuple):
    """The features of a drawn task, and the names of the primitives in its program."""

    features: np.ndarray
    names: frozenset[str]


def drawn_tasks(seed: int) -> list[Drawn]:
    """Returns tasks that share their inputs, each with a program that is defined on all of them."""
    prior, found = _random_prior(rng := random.Random(seed)), []
    inputs = [x for x, _ in prior.data.pairs]
    scope = Scope(inputs, limit=128)
    for term in dict.fromkeys(drawn_programs(prior, rng, _DRAWS_PER_BATCH)):
        if None in scope(term) or not _has_no_idle_part(term, scope):
            continue
        described = features_of(prior.grammar, list(zip(inputs, scope(term), strict=True)))
        if described is not None and prior.cost(term) >= _LEAST_BITS:
            used = (part.primitive for part in term.parts() if part.primitive)
            found.append(Drawn(described, frozenset(m.name for m in used if not m.reads_record)))
    return found


def _bits(network: Network, described: jax.Array, used: jax.Array) -> jax.Array:
    """Returns the mean cost of saying which primitives a program has."""
    losses = optax.sigmoid_binary_cross_entropy(network.logits(described), used)
    return losses.sum(axis=1).mean() / jnp.log(2)


@jax.jit
def train(key: jax.Array, described: jax.Array, used: jax.Array) -> Network:
    """Returns a network for `float[tasks, features]` and `float[tasks, primitives]`."""
    start_key, batch_key = jax.random.split(key)
    network = Network(
        jax.nn.initializers.lecun_normal()(start_key, (described.shape[1], _HIDDEN)),
        jnp.zeros((1, _HIDDEN)),
        jnp.zeros((_HIDDEN, used.shape[1])),
        jax.scipy.special.logit(used.mean(axis=0, keepdims=True)),
    )
    optimiser = optax.adamw(optax.cosine_decay_schedule(5e-3, _STEPS), weight_decay=0.05)

    def loss(network: Network, rows: jax.Array) -> jax.Array:
        blind = _bits(network, types_alone(described[rows]), used[rows])
        return _bits(network, described[rows], used[rows]) + blind

    def step(carry: Any, key: jax.Array) -> tuple[Any, None]:
        network, state = carry
        rows = jax.random.randint(key, (_BATCH_SIZE,), 0, len(used))
        updates, state = optimiser.update(jax.grad(loss)(network, rows), state, network)
        return (optax.apply_updates(network, updates), state), None

    keys = jax.random.split(batch_key, _STEPS)
    return jax.lax.scan(step, (network, optimiser.init(network)), keys)[0][0]


def _command(values: flags.FlagValues) -> int:
    tasks = list(itertools.chain(*in_parallel(drawn_tasks, range(values.batches), values.workers)))
    uses = Counter(name for task in tasks for name in task.names)
    names = sorted(name for name, count in uses.items() if count >= _LEAST_USES)
    described = jnp.array(np.array([task.features for task in tasks]))
    used = jnp.array(np.array([[name in task.names for name in names] for task in tasks], "f4"))
    cut = int(_HELD_OUT * len(tasks))
    network = train(jax.random.key(0), described[cut:], used[cut:])
    arrays: Any = {name: np.array(a, np.float16) for name, a in network._asdict().items()}
    np.savez_compressed(values.out, names=names, **arrays)
    informed, blind = (
        _bits(network, given, used[:cut])
        for given in (described[:cut], types_alone(described[:cut]))
    )
    print(
        f"{len(tasks)} programs, {len(names)} primitives. Naming those of a held-out program takes "
        f"{informed:.1f} bits, and {blind:.1f} from its types alone."
    )
    return 0


def _define_flags(values: flags.FlagValues) -> None:
    on: dict[str, Any] = {"flag_values": values}
    trained = str(resources.files("parametric_aug.proposers.order") / "order.npz")
    flags.DEFINE_integer("batches", 700, "How many sets of inputs to draw.", lower_bound=1, **on)
    flags.DEFINE_string("out", trained, "Where to write the weights.", **on)
    flags.DEFINE_integer("workers", 1, "How many processes.", lower_bound=1, **on)


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    return cli.run(__doc__, _define_flags, _command, arguments)


if __name__ == "__main__":
    sys.exit(main())
