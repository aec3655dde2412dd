"""How often a network is shown a given example, beside the new ones."""

import json
from collections import Counter

import pytest

from experiments.fewshot.mixing import extra_copies, most_extra_copies
from parametric_aug.augmenters.interface import Augmentation, NewExample
from parametric_aug.learners.training import TrainingSet

GIVEN = [((n,), (n,)) for n in range(10)]


def made(count, **details):
    return Augmentation(
        [NewExample((0, n), (0,), (), "") for n in range(count)], "", False, details
    )


@pytest.mark.parametrize(("new", "more"), [(0, 0), (4, 0), (12, 0), (20, 1), (31, 2), (5000, 3)])
def test_given_examples_are_repeated_to_match_the_new_ones_but_at_most_four_times(new, more):
    assert extra_copies(GIVEN, made(new)) == GIVEN * more
    assert len(GIVEN) * more <= most_extra_copies(len(GIVEN), new)


def test_a_suspect_is_not_repeated():
    assert extra_copies(GIVEN, made(20, suspects=[0, 9])) == GIVEN[1:9]


@pytest.mark.slow
@pytest.mark.parametrize(("from_file", "copies"), [(True, 4), (False, 1)])
def test_only_a_files_examples_are_repeated(sweep, tmp_path, monkeypatch, from_file, copies):
    seen, original = Counter(), TrainingSet.of

    def recording(examples, rows):
        seen.update(map(tuple, examples.inputs.tolist()))
        return original(examples, rows)

    monkeypatch.setattr(TrainingSet, "of", recording)
    rows = (json.dumps([[n, n + 1, n + 2], [n]]) for n in range(5))
    (tmp_path / "mine.jsonl").write_text("\n".join(rows))
    data = [f"--examples={tmp_path}/mine.jsonl"] if from_file else ["--task=head", "--shots=1"]
    (row,) = sweep(*data, "--augmenters=random")
    assert row["new_examples"] >= 4 * row["train_examples"]
    assert seen.total() == row["new_examples"] + copies * row["train_examples"]
    assert max(seen.values()) == copies
