"""`Theory.sample` inside the user's own transformations."""

import random
import runpy
from pathlib import Path

import jax
import numpy as np
import pytest

from parametric_aug import TASKS, Examples, infer

KEY = jax.random.key(0)


def theory_of(function, tokens=range(20), shots=4, **options):
    rng = random.Random(0)
    inputs = [rng.choices(tokens, k=n) for n in (2, 4, 6, 8) for _ in range(shots)]
    return infer([(x, function(x)) for x in inputs], alphabet=tokens, budget=400_000, **options)


def decoded(theory, examples, valid):
    valid = np.asarray(valid).ravel()
    rows = Examples(*(np.asarray(part).reshape(len(valid), -1)[valid] for part in examples))
    return list(zip(*map(theory.vocabulary.decode, rows), strict=True))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("function", "tokens", "length", "options"),
    [
        (TASKS["triangle"].function, range(5, 25), 20, {}),
        (lambda x: [*x[::-1], "stop"], list("abcdef"), 1, {}),
        (TASKS["drop_evens"].function, range(20), 12, {"symmetries_only": True}),
        (sorted, range(20), 4, {"assume": ["increasing", "any_order"]}),
    ],
)
def test_a_stream_under_jit_vmap_and_scan_is_right(function, tokens, length, options):
    theory = theory_of(function, tokens, **options)

    def stream(keys):
        return jax.lax.scan(lambda _, key: (None, theory.sample(key, 8, length)), None, keys)[1]

    examples, valid = jax.jit(jax.vmap(stream))(jax.random.split(KEY, (2, 3)))
    assert examples.inputs.shape == (2, 3, 8, length) and valid.mean() > 0.9
    pairs = decoded(theory, examples, valid)
    assert all(list(y) == function(list(x)) for x, y in pairs)
    assert len(set(pairs)) > min(40, len(tokens) ** length - 2)


@pytest.mark.slow
def test_valid_marks_the_inputs_that_the_theory_is_sure_of():
    lists = [
        (5, 3, 5),
        (0, 1, 2, 0),
        (4, 1, 0, 3, 4),
        (2, 2, 5, 3, 1, 2),
        (1, 0, 4, 5, 1),
        (3, 5, 0, 3),
    ]
    theory = infer([(x, x[:1]) for x in lists], budget=60_000)
    with pytest.warns(UserWarning, match="valid rows at length 4, as hypotheses .* disagree"):
        examples, valid = jax.jit(lambda key: theory.sample(key, 200, 4))(KEY)
    sure = [y is not None for y in theory.label(theory.vocabulary.decode(examples.inputs))]
    assert valid.tolist() == sure and 0 < sum(sure) < 100
    assert (examples.outputs[~valid] == -1).all()


@pytest.mark.slow
def test_an_output_outside_the_vocabulary_is_not_valid():
    theory = theory_of(lambda x: [2 * t for t in x], shots=1)
    examples, valid = jax.jit(lambda key: theory.sample(key, 100, 1))(KEY)
    inputs = theory.vocabulary.decode(examples.inputs)
    assert valid.tolist() == [2 * t in theory.vocabulary.tokens for (t,) in inputs] != [True] * 100


@pytest.mark.slow
def test_without_a_theory_nothing_is_valid():
    with pytest.warns(UserWarning, match="no valid row at length 5"):
        examples, valid = infer([([1, 2], [9])], budget=1000).sample(KEY, 3, 5)
    assert examples.inputs.shape == (3, 5) and not valid.any()


@pytest.mark.slow
def test_the_example_learns_from_the_stream():
    example = Path(__file__).parents[3] / "examples/train_on_a_theory.py"
    assert runpy.run_path(str(example))["accuracy"] > 0.95
