"""What a sweep keeps: learners, predictions and logs, and `experiments.predict` on them."""

import json
import shutil
from dataclasses import dataclass, replace

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from tiny_learner import FirstToken

from experiments import predict
from experiments.fewshot.examples import task_split
from experiments.fewshot.networks import Network, decode_together
from experiments.fewshot.parts import learner_revision, networks
from experiments.fewshot.saved import SavedLearner, load_learner, save_learner
from experiments.runner.folder import Folder
from parametric_aug import PAD, Examples, Vocabulary


@dataclass(frozen=True)
class Counter:
    """Writes as many zeros as the cube of its input's first id."""

    after: int = PAD

    def predict(self, params, inputs, max_length):
        return jnp.where(jnp.arange(max_length)[None] < inputs[:, :1] ** 3, 0, self.after)


class WithLikelihood(FirstToken):
    def log_likelihood(self, params, batch):
        table = jax.nn.log_softmax(params["table"])
        return table[batch.inputs[:, 0], batch.outputs[:, 0]]


def write_inputs(path, *inputs):
    path.write_text("".join(json.dumps({"input": x}) + "\n" for x in inputs))
    return f"--inputs={path}"


@pytest.mark.slow
def test_predict_answers_from_a_folder_of_one_cell(sweep, tmp_path, read_rows, refused, caplog):
    sweep("--task=head", "--augmenters=oracle", "--shots=50")
    inputs = [[3, 1], [19] * 30, [3, 1]]
    flags = [f"--load={tmp_path}/out", f"--out_dir={tmp_path}/answers"]
    for _ in range(2):  # It may replace its own output.
        assert predict.main([*flags, write_inputs(tmp_path / "new.jsonl", *inputs)]) == 0
    rows = read_rows(tmp_path / "answers", "predictions.jsonl")
    assert [(r["input"], r["output"], r["confidence"]) for r in rows] == [
        (x, x[:1], None) for x in inputs
    ]
    assert predict.main([*flags, write_inputs(tmp_path / "odd.jsonl", [2, 20], [1])]) == 0
    assert "odd.jsonl, line 1: unknown token 20" in caplog.text
    rows = read_rows(tmp_path / "answers", "predictions.jsonl")
    assert [(row["output"], row["line"]) for row in rows] == [(None, 1), ([1], 2)]
    with pytest.raises(ValueError, match="unknown token -1"):
        load_learner(tmp_path / "out").predict([-1])

    own_output = f"--inputs={tmp_path}/answers/predictions.jsonl"
    assert "is an input" in refused(predict.main, *flags, own_output)
    (tmp_path / "answers/predictions.jsonl").write_text('{"input": [1], "output": [1]}\n')
    assert "did not write it" in refused(predict.main, *flags, f"--inputs={tmp_path}/new.jsonl")


@pytest.mark.slow
def test_folders_that_cannot_be_loaded_say_why(sweep, tmp_path):
    sweep("--task=head", "--nosave_learners", out="bare")
    with pytest.raises(ValueError, match="holds no saved learner"):
        load_learner(tmp_path / "bare")
    sweep("--task=head", "--seeds=0,1")
    with pytest.raises(ValueError, match="holds 2 learners; give one"):
        load_learner(tmp_path / "out")
    first, second = sorted((tmp_path / "out/models").iterdir())
    assert load_learner(second).cell["seed"] == 1
    stored = json.loads((first / "learner.json").read_text())
    for change, message in [({"format_version": 99}, "upgrade"), ({"tokens": [1]}, "do not fit")]:
        (first / "learner.json").write_text(json.dumps(stored | change))
        with pytest.raises(ValueError, match=message):
            load_learner(first)
    packed = (second / "params.msgpack").read_bytes()
    for damaged in (packed[:50], packed[:-1] + bytes([packed[-1] ^ 1])):
        (second / "params.msgpack").write_bytes(damaged)
        with pytest.raises(ValueError, match="is damaged"):
            load_learner(second)


@pytest.mark.parametrize("name", [n for n in networks() if "transformer_" not in n])
def test_every_built_in_learner_comes_back_as_it_was_saved(name, tmp_path):
    vocabulary = Vocabulary([7, "7b", "é"])
    learner = networks()[name](3)
    learner = replace(learner, learning_rate=0.5) if hasattr(learner, "learning_rate") else learner
    batch = Examples.from_pairs([([0, 1], [2])])
    rng = np.random.default_rng(0)
    params = jax.tree.map(
        lambda leaf: rng.normal(size=leaf.shape).astype(leaf.dtype),
        jax.eval_shape(learner.init, jax.random.key(0), batch),
    )
    network, revisions = Network(learner, params, vocabulary, 2, 1), learner_revision(name)
    save_learner(
        tmp_path, SavedLearner(network, vocabulary, {"learner": name}, {"learner": revisions})
    )
    loaded = load_learner(tmp_path)
    assert loaded.model.learner == learner and loaded.vocabulary.tokens == vocabulary.tokens
    assert jax.tree.all(jax.tree.map(np.array_equal, loaded.model.params, params))


def test_long_outputs_are_whole_and_endless_ones_are_no_answer():
    network = Network(Counter(), (), Vocabulary(range(12)), 1, 2)
    outputs, confidences = zip(*network.predict_all([(1,), (10, 0), (11,)]), strict=True)
    assert outputs == ((0,), (0,) * 1000, None)
    np.testing.assert_array_equal(confidences, [np.nan, np.nan, 0])
    with pytest.raises(ValueError, match="predicted the id -2"):
        replace(network, learner=Counter(after=-2)).predict_all([(1,)])


def test_confidence_is_the_probability_of_the_answer():
    params = {"table": np.log([[0.2, 0.8], [0.7, 0.3]]).astype(np.float32)}
    network = Network(WithLikelihood(2), params, Vocabulary("ab"), 1, 1)
    outputs, confidences = zip(*network.predict_all([("a",), ("b", "a")]), strict=True)
    assert outputs == (("b",), ("a",)) and confidences == pytest.approx((0.8, 0.7))


def test_all_predictions_are_kept_on_request_even_afterwards(sweep, tmp_path, read_rows, caplog):
    flags = ["--task=head", "--shots=2"]
    (row,) = sweep(*flags, "--save_predictions", "--nosave_learners", out="at_once")
    (file,) = (tmp_path / "at_once/predictions").iterdir()
    kept = read_rows(file.parent, file.name)
    test = task_split("head", 2, 0).test
    assert [(tuple(r["input"]), tuple(r["true_output"])) for r in kept] == test
    assert 0 < np.mean([r["output"] == r["true_output"] for r in kept]) == row["accuracy"] < 1

    sweep(*flags)
    assert not (tmp_path / "out/predictions").exists()
    sweep(*flags, "--save_predictions")
    assert read_rows(tmp_path / "out/predictions", file.name) == kept
    shutil.rmtree(file.parent)
    sweep(*flags, "--save_predictions", out="at_once")
    assert "no predictions, as it saved no learner" in caplog.text


def test_tensorboard_logs_hold_the_loss_curve_and_the_score(sweep, tmp_path):
    events = pytest.importorskip("tensorboardX.proto.event_pb2")
    for _ in range(2):
        (row,) = sweep("--task=head", "--tensorboard")
    (file,) = (tmp_path / "out/tensorboard").glob("*/*")
    data, scalars = file.read_bytes(), {}
    while data:  # A record is its length, a checksum, an event and another checksum.
        size = int.from_bytes(data[:8], "little")
        event, data = events.Event.FromString(data[12 : 12 + size]), data[16 + size :]
        for value in event.summary.value:
            scalars.setdefault(value.tag, {})[event.step] = value.simple_value
    curve = Folder(tmp_path / "out").records()[0]["details"]["loss_curve"]
    assert scalars["train/loss"] == pytest.approx(dict(zip(*curve.values(), strict=True)))
    assert scalars["test/accuracy"] == pytest.approx({60: row["accuracy"]})


def test_networks_decode_together_as_they_do_alone():
    vocabulary, rng = Vocabulary("abcde"), np.random.default_rng(0)
    trained = [
        Network(FirstToken(5), {"table": rng.random((5, 5), np.float32)}, vocabulary, 1, 1)
        for _ in range(3)
    ]
    inputs = [
        [tuple(rng.choice(list("abcde"), n).tolist()) for _ in range(70 * n)] for n in (1, 3, 2)
    ]
    expected = [
        [("abcde"[network.params["table"]["abcde".index(x[0])].argmax()],) for x in lists]
        for network, lists in zip(trained, inputs, strict=True)
    ]
    assert decode_together(trained, inputs, 2) == expected
