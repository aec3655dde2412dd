"""A theory as a data source, alone and in the real Grain, `datasets` and tensorflow-datasets."""

import datetime
import json
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

from parametric_aug import infer
from parametric_aug.sources import make_splits, tfds_builder
from parametric_aug.sources.steps import steps_to

LISTS = [[3, 1, 2], [5, 9, 0, 4], [7, 6], [8, 2, 2, 6, 1], [4, 0, 9, 3, 7, 5], [1, 8, 5, 8]]
PAIRS = [(x, sorted(x[1:])) for x in LISTS]
WORDS = [["b", "é"], ["c", "dog", "e"], ["f", "f", "go", "h"], ["i", "j", "k", "é", "b"]]
LENGTHS = {"train": [3, 4], "validation": [4], "test": [9]}


def plain(row):
    """Returns a row as Python's own values, whichever library gave it."""
    if isinstance(row, dict):
        return {name: plain(cell) for name, cell in row.items()}
    row = row.tolist() if hasattr(row, "tolist") else row
    if isinstance(row, list):
        return list(map(plain, row))
    return row.decode() if isinstance(row, bytes) else row


def in_any_order(rows):
    return sorted(json.dumps(plain(row), sort_keys=True) for row in rows)


@pytest.fixture(scope="module")
def theory():
    return infer(PAIRS)


@pytest.fixture(scope="module")
def splits(theory):
    return make_splits(theory, LENGTHS, per_length=8, traces=True)


@pytest.fixture(scope="module")
def others():
    """A source for each other kind of column."""

    def source(function, inputs, length):
        theory = infer([(x, function(x)) for x in inputs], candidates=[function], budget=1000)
        return make_splits(theory, {"train": [length]}, per_length=5)["train"]

    def backwards(x):
        return x[::-1]

    def thirds(x):
        return [v / 3 for v in x]

    def day_after(x):
        return x["day"] + datetime.timedelta(1)

    def shouted(x):
        return x.upper()

    days = [{"day": datetime.date(2000 + n, n, 2 * n)} for n in range(1, 9)]
    return {
        "words": source(backwards, WORDS, 3),
        "mixed": source(backwards, [[n, *x] for n, x in enumerate(WORDS)], 4),
        "huge": source(backwards, [[v + 2**70 for v in x] for x in LISTS], 3),
        "floats": source(thirds, [[v + 0.1 for v in x] for x in LISTS], 3),
        "dates": source(day_after, days, 1),
        "text": source(shouted, ["ab-12", "cd-47", "xy-90", "qr-35", "mn-68", "tu-21"], 5),
    }


def test_the_rows_are_right_new_and_split_by_length(splits):
    lengths = {name: [len(row["input"]) for row in source] for name, source in splits.items()}
    assert lengths == {"train": [3] * 8 + [4] * 8, "validation": [4] * 8, "test": [9] * 8}
    rows = [plain(row) for source in splits.values() for row in source]
    assert len({tuple(x) for x in LISTS + [row["input"] for row in rows]}) == len(LISTS) + 32
    for row in rows:
        x = row["input"]
        assert row["output"] == sorted(x[1:]) and row["length"] == len(x)
        values = [eval(expression, {"x": x}) for expression in row["step_expressions"]]
        assert values == list(map(json.loads, row["step_values"])) == [x[1:], sorted(x[1:])]


@pytest.mark.slow
def test_other_values_have_one_type_to_a_column(others):
    assert [len(source) for source in others.values()] == [5] * 6
    for row in map(plain, others["words"]):
        assert row["output"] == row["input"][::-1] and len(row["input"]) == 3
    for row in [*others["mixed"], *others["huge"]]:
        assert json.loads(row["output"]) == json.loads(row["input"])[::-1]
    for row in others["floats"]:
        np.testing.assert_array_equal(row["output"], row["input"] / 3)
    for row in others["dates"]:
        days = json.loads(row["input"])["day"], json.loads(row["output"])
        before, after = map(datetime.date.fromisoformat, days)
        assert (after - before).days == 1
    assert all(row["output"] == row["input"].upper() for row in others["text"])
    assert list(pickle.loads(pickle.dumps(others["text"]))) == list(others["text"])


def test_a_row_depends_on_the_seed_and_not_on_what_was_read(theory, splits):
    train = splits["train"]
    rows = list(map(plain, train))
    train[0]["input"][:] = -1
    assert [plain(train[i]) for i in np.arange(16)[::-1]] == rows[::-1]
    assert plain(train[-1]) == rows[-1] and list(map(plain, train[2:9:3])) == rows[2:9:3]
    with pytest.raises(IndexError):
        train[16]
    for seed in (0, 1):
        alone = make_splits(theory, {"test": [9]}, per_length=8, seed=seed, traces=True)["test"]
        assert (in_any_order(alone) == in_any_order(splits["test"])) == (seed == 0)
        assert (repr(alone) == repr(splits["test"])) == (seed == 0)


@pytest.mark.slow
def test_another_process_makes_the_same_rows():
    theory = infer([(x, x[::-1]) for x in WORDS])
    script = (
        "import pickle, sys; from parametric_aug.sources import make_splits;"
        f"made = make_splits(pickle.load(sys.stdin.buffer), {LENGTHS}, per_length=8);"
        "pickle.dump(made, sys.stdout.buffer)"
    )
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    command = [sys.executable, "-c", script]
    theirs = pickle.loads(
        subprocess.check_output(command, input=pickle.dumps(theory), env=environment)
    )
    for name, ours in make_splits(theory, LENGTHS, per_length=8).items():
        assert len(ours) >= 8 and list(map(plain, theirs[name])) == list(map(plain, ours))


def test_steps_that_miss_the_label_are_left_out(theory):
    assert steps_to(theory, [3, 2, 1], [7]) == [("f(x)", [7])]


@pytest.mark.parametrize(
    ("lengths", "options", "message"),
    [
        ([3, 4], {}, "expected lengths such as"),
        ({}, {}, "expected lengths such as"),
        ({"train": 3}, {}, "expected lengths such as"),
        ({"train": [0]}, {}, "a length must be .* not 0"),
        ({"train": [2.5]}, {}, "a length must be .* not 2.5"),
        ({"train": [3], "test": []}, {}, "'test' would be empty"),
        ({"train": [3]}, {"per_length": 0}, "per_length must be"),
        ({"train": [3]}, {"seed": None}, "seed must be"),
    ],
)
def test_bad_arguments_are_refused(theory, lengths, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make_splits(theory, lengths, **{"per_length": 2} | options)


def test_too_few_rows_get_a_warning_and_no_theory_an_error(theory):
    with pytest.warns(UserWarning, match="of 200 examples of length 2"):
        assert len(make_splits(theory, {"train": [2]}, per_length=200)["train"]) < 100
    with pytest.raises(ValueError, match="no theory was found"):
        make_splits(infer([([1, 2], [9])], budget=1000), LENGTHS)


@pytest.mark.slow
def test_grain_shuffles_batches_and_resumes(splits):
    grain = pytest.importorskip("grain")
    shuffled = grain.MapDataset.source(splits["test"]).shuffle(seed=0)
    assert in_any_order(shuffled) == in_any_order(splits["test"])
    batch = shuffled.batch(4)[0]
    assert batch["input"].shape == (4, 9)
    np.testing.assert_array_equal(batch["output"], np.sort(batch["input"][:, 1:]))

    def loader(source):
        sampler = grain.samplers.IndexSampler(len(source), shuffle=True, num_epochs=1, seed=0)
        return iter(grain.DataLoader(data_source=source, sampler=sampler))

    first = loader(splits["test"])
    seen = [next(first) for _ in range(3)]
    second = loader(pickle.loads(pickle.dumps(splits["test"])))
    second.set_state(first.get_state())
    assert in_any_order([*seen, *second]) == in_any_order(splits["test"])
    with pytest.raises(ValueError, match="DataSource in checkpoint does not match"):
        loader(splits["validation"]).set_state(first.get_state())


@pytest.mark.slow
def test_hugging_face_datasets_holds_the_same_rows(splits, others, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    datasets = pytest.importorskip("datasets")
    for source in (splits | others).values():
        assert datasets.Dataset.from_list(source).to_list() == list(map(plain, source))


@pytest.fixture
def tfds(monkeypatch):
    monkeypatch.setenv("NO_GCE_CHECK", "true")
    module = pytest.importorskip("tensorflow_datasets")
    # Every path in its bucket is made by this function, so the test ends before any request.
    monkeypatch.setattr(module.core.utils.gcs_utils, "gcs_path", lambda *_: pytest.fail("bucket"))
    return module


@pytest.mark.slow
def test_tensorflow_datasets_writes_and_reads_the_same_rows(tfds, splits, others, tmp_path):
    # All have one name and one folder, so none may be taken for an earlier one.
    for some in (splits, *({"train": source} for source in others.values())):
        builder = tfds_builder("mine", some, data_dir=tmp_path, file_format="array_record")
        builder.download_and_prepare()  # It sets `try_download_gcs=False` itself.
        read = tfds.builder_from_directory(builder.data_dir).as_data_source()
        assert set(read) == set(some)
        for name, source in some.items():
            assert in_any_order(read[name]) == in_any_order(source)


@pytest.mark.slow
@pytest.mark.long  # It imports TensorFlow.
def test_tensorflow_datasets_gives_tf_data_with_its_defaults(tfds, splits, tmp_path):
    builder = tfds_builder("mine", splits, data_dir=tmp_path)
    builder.download_and_prepare()
    rows = builder.as_dataset(split="train").as_numpy_iterator()
    assert in_any_order(rows) == in_any_order(splits["train"])


@pytest.mark.slow
def test_a_builder_needs_a_name_like_splits_and_its_library(splits, others, monkeypatch):
    monkeypatch.setitem(sys.modules, "tensorflow_datasets", None)
    with pytest.raises(ValueError, match="lower-case letters"):
        tfds_builder("my/task", splits)
    with pytest.raises(TypeError, match="that make_splits returns"):
        tfds_builder("mine", splits["train"])
    with pytest.raises(ValueError, match="different columns"):
        tfds_builder("mine", others)
    with pytest.raises(ImportError, match=r"\[tfds\]"):
        tfds_builder("mine", splits)
