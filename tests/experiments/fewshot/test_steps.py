"""`--traces` and `--stream`."""

import jax
import numpy as np
import pytest

import parametric_aug as pa
from experiments import fewshot
from experiments.fewshot import stepping
from experiments.fewshot.stream import StreamTrainer
from experiments.saved import load_learner
from parametric_aug.learners.training import TrainingSet

GIVEN = pa.TASKS["stutter"].sample(np.random.default_rng(0), [2, 3, 4], 5)


@pytest.mark.slow
@pytest.mark.trains
@pytest.mark.long
def test_a_network_writes_its_own_steps_with_no_theory(sweep, tmp_path, monkeypatch):
    (row,) = sweep(
        *("--task=staircase", "--vocab_size=5", "--augmenters=laws", "--learners=pointer"),
        *("--train_lengths=3-5", "--augment_lengths=2-5", "--test_lengths=7", "--traces"),
        *("--steps=400", "--batch_size=16"),
    )
    assert row["accuracy"] > 0.9 and row["traced_examples"] > 30
    (folder,) = tmp_path.glob("out/models/*")
    assert not (folder / "theory.json").exists()
    monkeypatch.delattr(pa.Theory, "__init__")
    network = load_learner(folder).model
    (run,) = network.runs([(4, 0, 2)])
    assert run.output == (4, 0, 0, 2, 2, 2) and len(run.rewrites) > 3
    # Other weights give another answer, so nothing but the network works it out.
    blank = type(network)(**vars(network) | {"params": jax.tree.map(np.zeros_like, network.params)})
    assert blank.runs([(4, 0, 2)])[0].output != run.output


@pytest.mark.slow
def test_an_example_that_the_theory_contradicts_has_no_steps():
    theory, wrong = pa.infer(GIVEN), ((19, 19, 19, 19, 19), (0,))
    pairs, count = stepping.training_pairs(theory, [*GIVEN, wrong], 0)
    assert count == len(GIVEN) and wrong[0] not in dict(pairs)
    assert stepping.training_pairs(theory, [wrong], 0) == ([wrong], 0)


@pytest.mark.slow
def test_the_stream_is_fresh_and_right_in_a_vocabulary_with_other_ids():
    theory, vocabulary = pa.infer(GIVEN, alphabet=range(20)), pa.Vocabulary(range(-3, 20))
    trainer = StreamTrainer(None, 1, 64, theory=theory, lengths=(3, 4), vocabulary=vocabulary)
    draw, data = jax.jit(trainer.draw), TrainingSet.of(vocabulary.encode(GIVEN))
    batches = [draw(jax.random.key(seed), data) for seed in (0, 1)]
    xs, ys = (vocabulary.decode(np.concatenate(side)) for side in zip(*batches, strict=True))
    assert ys == [tuple(v for v in x for _ in range(2)) for x in xs]
    assert len(set(xs)) > 80 and set(map(len, xs)) >= {3, 4}


@pytest.mark.slow
def test_a_sweep_trains_on_the_stream(sweep):
    (row,) = sweep("--task=head", "--augmenters=laws", "--stream", "--per_length=1")
    assert row["streamed"] and row["accuracy"] == 1


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--stream"], "--stream needs laws"),
        (["--traces", "--learners=theory"], "--traces is for networks"),
        (["--traces", "--stream", "--augmenters=laws"], "it has no --traces"),
    ],
)
def test_flags_that_would_do_nothing_are_refused(flags, message, quick, capsys):
    assert fewshot.main([*quick, "--task=sort", *flags]) != 0
    assert message in capsys.readouterr().err
