"""Training and scoring on published formats."""

import lzma

import pytest

from experiments import fewshot
from experiments.fewshot.saved import load_learner

TRAIN = "ab\tabs\tN;PL\ncd\tc\tN;SG\n"


@pytest.mark.slow
def test_test_labels_change_nothing_that_is_learned(sweep, tmp_path):
    (tmp_path / "train").write_text(TRAIN)
    learned = []
    for name, form in [("short", "ü"), ("long", "ß" * 40)]:
        (tmp_path / name).write_text(f"cü\tc\tV;PST\nüüüü\t{form}\tN;PL\n", "utf-8")
        files = [f"--examples={tmp_path}/train", f"--test_examples={tmp_path / name}"]
        (row,) = sweep(*files, "--format=unimorph", out=f"{name}_out")
        assert (row["task"], row["accuracy"]) == ("train", 0.5)
        saved = load_learner(tmp_path / f"{name}_out")
        network = saved.model
        learned.append(
            (saved.vocabulary.tokens, network.output_width, network.params["table"].tolist())
        )
    assert learned[0] == learned[1] and "ü" in learned[0][0]


@pytest.mark.slow
def test_a_benchmark_may_disagree_with_its_test_file(sweep, quick, refused, tmp_path, caplog):
    (tmp_path / "jump.txt.xz").write_bytes(lzma.compress(b"IN: hop OUT: HOP\nIN: go OUT: GO\n"))
    (tmp_path / "test.txt").write_text("IN: go on OUT: GO\nIN: hop OUT: GO\n")
    files = [f"--examples={tmp_path}/jump.txt.xz", f"--test_examples={tmp_path}/test.txt"]
    assert "test.txt, line 2" in refused(fewshot.main, *quick, *files, "--conflicts=refuse")
    assert "goes with --task" in refused(fewshot.main, *quick, *files, "--test_lengths=3")
    (row,) = sweep(*files)
    assert (row["task"], row["accuracy"]) == ("jump", 0.5) and "line 2" in caplog.text
