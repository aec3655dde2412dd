"""A user's own tasks, augmenters, lengths and vocabulary."""

import jax.numpy as jnp
import numpy as np
import pytest

from experiments import fewshot
from experiments.fewshot import own_code, parts
from experiments.fewshot.examples import task_split
from experiments.runner.folder import Folder

FIRST_PLUS_100 = """
    import numpy as np

    def shifted(xs):
        first = xs.pop(0)
        xs.clear()
        return np.array([first + 100])
"""


@pytest.mark.slow
def test_a_task_may_mutate_return_numpy_and_leave_the_vocabulary(sweep, write_module, tmp_path):
    write_module("mine", FIRST_PLUS_100)
    sizes = ["--vocab_size=7", "--train_lengths=3,4", "--test_lengths=16,4", "--shots=1"]
    none, oracle = sweep(
        "--task=mine:shifted", "--augmenters=none,oracle", "--augment_lengths=3,6-8", *sizes
    )
    train, test, _ = task_split("mine:shifted", 1, 0, 7, (3, 4), (4, 16))
    assert all(y == (x[0] + 100,) for x, y in [*train, *test])
    assert {token for x, _ in test for token in x} == set(range(7))
    assert list(oracle["accuracy_by_length"].items()) == [("4", 1), ("16", 1)]
    assert (oracle["new_examples"], oracle["label_precision"]) == (80, 1)
    seen = {x[0] for x, _ in train}
    assert none["accuracy"] == sum(x[0] in seen for x, _ in test) / 1000
    details = Folder(tmp_path / "out").records()[1]["details"]
    assert (details["given_lengths"], details["augmented_lengths"]) == ([3, 4], [3, 6, 7, 8])


@pytest.mark.slow
def test_own_code_runs_in_workers(sweep, write_module):
    write_module("mine", FIRST_PLUS_100)
    write_module("more", "def wrong(key, problem): return [([1, 2], [101]), ([3, 4], [7])]")
    flags = ["--task=mine:shifted", "--augmenters=more:wrong", "--backend=workers", "--workers=1"]
    (row,) = sweep(*flags)
    assert (row["new_examples"], row["label_precision"]) == (2, 0.5)
    cell = {key: row[key] for key in ("task", "augmenter", "learner")}
    assert row["revisions"] == parts.revisions(cell, from_file=False)


@pytest.mark.parametrize(
    ("value", "tokens"),
    [
        (np.int64(3), (3,)),
        (jnp.arange(2), (0, 1)),
        ([np.int8(1), 2.0, np.str_("a"), np.True_], (1, 2, "a", "True")),
        (reversed([1, 2]), (2, 1)),
        ({5: 0, 1: 0}.keys(), (5, 1)),
        ("odd", ("odd",)),
        (np.array([]), ()),
    ],
)
def test_returned_values_become_plain_tokens(value, tokens):
    assert repr(own_code.as_tokens(value)) == repr(tokens)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return [xs[5]]", "IndexError: list index out of range (*mine.py, line 3)"),
        ("return xs.sort()", "returned None"),
        ("return set(xs)", "returned a set"),
        ("return [0.5]", "0.5 is neither an integer nor a word"),
        ("return [xs]", "is neither an integer nor a word"),
        ("raise SystemExit(0)", "SystemExit"),
        ("return [next(calls)]", "must depend on its input alone"),
    ],
)
def test_a_faulty_task_is_named_with_its_input(
    body, message, quick, refused, write_module, tmp_path
):
    write_module("mine", f"calls = iter(range(10**6))\ndef f(xs):\n    {body}")
    line = refused(fewshot.main, *quick, "--task=mine:f")
    first_input = list(task_split("copy", 10, 0).train[0][0])
    assert all(part in line for part in ["mine:f", f"input {first_input}", *message.split("*")])
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_a_faulty_augmenter_fails_only_its_cell(sweep, write_module):
    write_module(
        "more",
        """
        import numpy as np
        from parametric_aug import Augmentation, NewExample

        def broken(key, problem):
            yield 1 / 0

        def longer(key, problem):
            made = [NewExample(np.full(12, 77), np.full(30, 77), (), "long")]
            return Augmentation(made, "one", details={"weights": np.ones(2)})
        """,
    )
    broken, longer = sweep("--task=head", "--augmenters=more:broken,more:longer", status=1)
    assert "augmenter more:broken failed on 40 examples" in broken["error"]
    assert "ZeroDivisionError" in broken["error"]
    assert (longer["status"], longer["label_precision"], longer["report"]) == ("ok", 0, "one")


@pytest.mark.slow
def test_an_edit_to_a_helper_is_never_silently_mixed(sweep, write_module, capsys):
    write_module("helper", "PLACE = 0")
    write_module("mine", "def f(xs):\n    from helper import PLACE\n    return [xs[PLACE]]")
    (before,) = sweep("--task=mine:f")
    write_module("helper", "PLACE = 1")
    assert sweep("--task=mine:f") == [before] and "keeping 1 of 1" in capsys.readouterr().err
    (after,) = sweep("--task=mine:f", "--recompute_older")
    assert after["revisions"]["task"] != before["revisions"]["task"]
    assert after["accuracy"] < 0.2 < before["accuracy"]


def test_the_hash_is_of_the_code_that_was_loaded(write_module, tmp_path):
    source = "import functools, parametric_aug as pa\n"
    source += "small = functools.partial(pa.LEARNERS['lstm'], size={})"
    write_module("mine", source.format(8))
    first = parts.learner_revision("mine:small")
    (tmp_path / "mine.py").write_text(source.format(9))
    assert parts.learner_revision("mine:small") == first
    write_module("mine", source.format(9))
    assert parts.learner_revision("mine:small") != first


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--task=mine.py:f", "name a module and not a file"),
        ("--task=broken:f", "SyntaxError"),
        ("--task=math:pi", "not a function"),
        ("--augmenters=math:nothing", "cannot import the augmenter"),
        ("--train_lengths=0", "from 1 to 128"),
        ("--augment_lengths=8-3", "a range such as 3-8"),
        ("--test_lengths=1-99999", "from 1 to 1024"),
        ("--vocab_size=0", "vocab_size"),
        ("--format=scan", "goes with --examples"),
    ],
)
def test_bad_names_and_sizes_get_one_line(flag, message, quick, refused, write_module):
    write_module("broken", "def f(:")
    assert message in refused(fewshot.main, *quick, "--task=sort", flag)


@pytest.mark.slow
def test_a_folder_keeps_its_lengths(sweep, quick, refused):
    rows = sweep("--task=head")
    assert sweep("--task=head", "--train_lengths=8,6,4,2", "--test_lengths=2-8") == rows
    assert "test_lengths" in refused(fewshot.main, *quick, "--task=head", "--test_lengths=9")
