"""Scores `laws` on inputs that have a format, from 20 examples of each.

python -m benchmarks.inputs --seeds=0,1,2
python -m benchmarks.inputs --part=networks --formats=iso_date,phone --learner=lstm
python -m benchmarks.inputs --part=strangers
"""

import functools
import itertools
import random
import sys
import time
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import jax
import numpy as np
from absl import flags
from tabulate import tabulate

from benchmarks.formats import FORMATS, SET_ASIDE, Format
from experiments import cli
from experiments.errors import check_choice
from parametric_aug import LEARNERS, Vocabulary, augment, infer, train
from parametric_aug.examples import Pair, Tokens, tokens_in
from parametric_aug.inputs import fit_inputs
from parametric_aug.inputs.cuts import at_symbols

GIVEN, REAL, TESTS, STEPS = 20, 1000, 500, 1000
_BATCH = 256
_SETS = {"given": "given alone", "laws": "with laws", "real": "1,000 real"}


def _share(truths: Sequence[object]) -> float:
    return float(np.mean(list(map(bool, truths)))) if truths else np.nan


def _field_values(inputs: Sequence[Tokens]) -> int:
    """Counts distinct words and numbers by their place. In a list, each token is a field."""
    text = all(isinstance(token, str) and len(token) == 1 for x in inputs for token in x)
    return len({item for x in inputs for item in enumerate(at_symbols(x)[1::2] if text else x)})


def _is_near_copy(x: Tokens, given: Sequence[Tokens]) -> bool:
    return any(
        sum(a != b for a, b in zip(x, old, strict=True)) <= 1 for old in given if len(old) == len(x)
    )


def new_examples(form: Format, seed: int) -> dict[str, float]:
    """Returns how well-formed, right and varied the new examples and `sample`'s rows are."""
    rng = random.Random(seed)
    pairs, test = form.examples(rng, GIVEN), form.inputs(rng, TESTS)
    given = [x for x, _ in pairs]
    start = time.perf_counter()
    fit_inputs(given)
    fitted = time.perf_counter()
    theory = infer(pairs)
    inferred = time.perf_counter()
    with warnings.catch_warnings(action="ignore"):
        new = theory.make_examples(seed, sorted(set(map(len, given))), 1000)
        batch, valid = theory.sample(jax.random.key(seed), _BATCH, len(given[0]))
    good = [(x, y) for x, y in new if form.is_valid(x)]
    rows = theory.vocabulary.decode(batch.inputs[np.asarray(valid)])
    return {
        "made": len(new),
        "well-formed": len(good) / max(len(new), 1),
        "right": _share([tuple(form.function(list(x))) == y for x, y in good]),
        "sample": sum(bool(form.is_valid(x)) for x in rows) / _BATCH,
        "near copies": _share([_is_near_copy(x, given) for x, _ in new]),
        "values given": _field_values(given),
        "values made": _field_values([x for x, _ in new]),
        "lengths": len({len(x) for x, _ in new}),
        "familiar": _share(list(map(theory.input_model.is_familiar, test))),
        "fit / infer": (fitted - start) / (inferred - fitted),
    }


def accuracy(learner: str, pairs: Sequence[Pair], test: Sequence[Pair], seed: int) -> float:
    """Trains a network on `pairs`, and returns the share of `test` that it gets exactly right."""
    vocabulary = Vocabulary(tokens_in(pairs) | {token for x, _ in test for token in x})
    network = LEARNERS[learner](len(vocabulary))
    params = train(jax.random.key(seed), network, vocabulary.encode(pairs), steps=STEPS)
    inputs = vocabulary.encode((x, ()) for x, _ in test).inputs
    outputs = vocabulary.decode(network.predict(params, inputs, 1 + max(len(y) for _, y in test)))
    return _share([output == y for output, (_, y) in zip(outputs, test, strict=True)])


def networks(form: Format, seed: int, learner: str, sets: Sequence[str]) -> dict[str, float]:
    """Returns a network's accuracy from the `given` examples, with `laws`, or from `real` ones."""
    rng = random.Random(seed)
    pairs, test, real = (form.examples(rng, count) for count in (GIVEN, TESTS, REAL))
    # As in `experiments.fewshot`, the alphabet holds the tokens of the test inputs.
    alphabet = {token for x, _ in pairs + test for token in x}
    new = augment(jax.random.key(seed), pairs, alphabet=alphabet).pairs
    examples = {"given": pairs, "laws": pairs + new, "real": real}
    return {_SETS[name]: accuracy(learner, examples[name], test, seed) for name in sets}


def with_an_edit(rng: random.Random, x: Tokens, alphabet: Tokens) -> Tokens:
    """Returns an input with one token deleted, replaced or inserted."""
    place, token = rng.randrange(len(x)), rng.choice(alphabet)
    return (*x[:place], *rng.choice([(), (token,), (token, x[place])]), *x[place + 1 :])


def strangers(form: Format, seed: int) -> dict[str, float]:
    """Edits real inputs, and returns how often the answer is right where they become unfamiliar."""
    rng = random.Random(seed)
    theory = infer(form.examples(rng, GIVEN))
    edited = [with_an_edit(rng, x, theory.alphabet) for x in form.inputs(rng, TESTS)]
    unlike, right = list(itertools.filterfalse(theory.input_model.is_familiar, edited)), []
    for x, guess in zip(unlike, theory.predict_all(unlike), strict=True):
        try:
            right.append(guess.output == tuple(form.function(list(x))))
        except (ValueError, IndexError):  # The function has no value here, so no answer is right.
            right.append(False)
    return {"unfamiliar": len(unlike) / len(edited), "right there": _share(right)}


def _command(values: flags.FlagValues) -> int:
    names = [check_choice("format", name, FORMATS) for name in values.formats or FORMATS]
    seeds, results = cli.integers(values, "seeds", 0), {}
    sets = [check_choice("set", name, _SETS) for name in values.sets]
    parts: dict[str, Callable[[Format, int], dict[str, float]]] = {
        "examples": new_examples,
        "networks": functools.partial(networks, learner=values.learner, sets=sets),
        "strangers": strangers,
    }
    for name in names:
        runs = [parts[values.part](FORMATS[name], seed) for seed in seeds]
        results[name] = {key: np.mean([run[key] for run in runs]) for key in runs[0]}
        print(name, runs, file=sys.stderr, flush=True)
    for title, aside in (("developed on", False), ("set aside", True)):
        rows: list[dict[str, Any]] = [
            {title: name} | row for name, row in results.items() if (name in SET_ASIDE) == aside
        ]
        if rows:
            mean = {key: np.nanmean([row[key] for row in rows]) for key in list(rows[0])[1:]}
            print(tabulate([*rows, {title: "mean"} | mean], "keys", "github", floatfmt=".3f"), "\n")
    return 0


def _define_flags(values: flags.FlagValues) -> None:
    on: dict[str, Any] = {"flag_values": values}
    parts = ["examples", "networks", "strangers"]
    flags.DEFINE_enum("part", "examples", parts, "What to score.", **on)
    flags.DEFINE_list("sets", list(_SETS), "What the networks are trained on.", **on)
    flags.DEFINE_list("formats", "", "Names from benchmarks/formats.py. By default, all.", **on)
    flags.DEFINE_enum("learner", "lstm", list(LEARNERS), "The network to train.", **on)
    flags.DEFINE_list("seeds", "0", "Seeds from 100 up are for tuning.", **on)


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    return cli.run(__doc__, _define_flags, _command, arguments)


if __name__ == "__main__":
    sys.exit(main())
