"""A saved network answers as it did, whatever becomes of its code."""

from pathlib import Path

import jax
import numpy as np
import pytest

from experiments.fewshot import exported
from experiments.fewshot.parts import learner_revision
from experiments.fewshot.saved import SavedLearner, save_learner
from experiments.fewshot.stepping import SteppingNetwork
from experiments.saved import load_learner
from parametric_aug import LEARNERS, Examples, Vocabulary
from parametric_aug.compiling import quick_jit

TINY = (Path(__file__).parents[2] / "own_code" / "tiny_learner.py").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["attention", "transformer_learned"])
def test_a_program_gives_the_learners_answers_at_other_sizes(name):
    learner, rng = LEARNERS[name](4, size=8), np.random.default_rng(0)
    batch = Examples.from_pairs([((0, 1, 2, 3, 3), (1, 2, 0)), ((2,), ())])
    shapes = jax.eval_shape(learner.init, jax.random.key(0), batch)
    params = jax.tree.map(lambda leaf: rng.standard_normal(leaf.shape, np.float32), shapes)
    serialized = exported.programs(learner, params, (2, 1))
    assert b".py" not in serialized["predict"]
    program = exported.from_programs(serialized)

    def answers(model, params):
        return model.predict(params, batch.inputs, 7), model.log_likelihood(params, batch)

    found = quick_jit(hot=False)(lambda: answers(program, jax.tree.leaves(params)))()
    expected = quick_jit(hot=False)(lambda: answers(learner, params))()
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("later", [TINY.replace("argmax", "argmin"), "FirstToken = None"])
def test_a_learner_outlives_its_code(later, sweep, write_module, tmp_path):
    write_module("mine", TINY)
    sweep("--task=head", "--learners=mine:FirstToken", "--shots=50")
    write_module("mine", later)
    guesses = load_learner(tmp_path / "out").predict_all([[n, 3] for n in range(20)])
    assert [guess.output for guess in guesses] == [(n,) for n in range(20)]
    with pytest.raises(ValueError, match="up to 8 tokens, not 9"):
        load_learner(tmp_path / "out").predict([1] * 9)


@pytest.mark.slow
def test_a_learner_on_steps_comes_back_so_and_a_lost_built_in_one_as_its_program(
    write_module, tmp_path
):
    write_module(
        "mine", "import parametric_aug as pa\nsmall = lambda n: pa.LEARNERS['pointer'](n, size=4)"
    )
    learner = LEARNERS["pointer"](2, size=4).for_steps()
    shapes = jax.eval_shape(learner.init, jax.random.key(0), Examples.from_pairs([([0], [1])]))
    params = jax.tree.map(lambda leaf: np.zeros(leaf.shape, leaf.dtype), shapes)
    network = SteppingNetwork(learner, params, Vocabulary([0, 1]), 1, 1)

    def loaded(name):
        revisions = {"learner": learner_revision("mine:small")}
        save_learner(
            tmp_path, SavedLearner(network, network.vocabulary, {"learner": name}, revisions)
        )
        return load_learner(tmp_path).model.learner

    assert loaded("mine:small") == learner
    assert isinstance(loaded("retired"), exported.ExportedLearner)
