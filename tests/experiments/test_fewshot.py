import csv
import json
from dataclasses import dataclass
from pathlib import Path

import jax.numpy as jnp
import optax
import pytest

import experiments
from experiments import fewshot, report, sorting
from experiments.fewshot.examples import UserData, task_split
from parametric_aug import PAD

HERE = ["--backend=serial", "--compilation_cache=", "--steps=3", "--per_length=20"]


@dataclass(frozen=True)
class Echo:
    """A learner of one's own, which repeats its input and then gives `after`."""

    vocab_size: int
    after: int = PAD

    def init(self, key, batch):
        return jnp.zeros(())

    def loss(self, params, key, batch):
        return params**2

    def predict(self, params, inputs, max_length):
        wide = jnp.pad(inputs, ((0, 0), (0, max_length)), constant_values=PAD)[:, :max_length]
        return jnp.where(wide == PAD, self.after, wide)

    def optimizer(self, steps):
        return optax.sgd(0.1)


def never_stops(vocab_size):
    return Echo(vocab_size, after=0)


@pytest.mark.slow
def test_scores_equal_a_count_by_hand(tmp_path, read_rows):
    learners = f"--learners={__name__}:Echo,{__name__}:never_stops"
    flags = ["--task=dedup", "--augmenters=none", "--shots=30", learners, f"--out_dir={tmp_path}"]
    assert fewshot.main([*flags, *HERE]) == 0
    echo, endless = read_rows(tmp_path)
    train, test, _ = task_split("dedup", 30, 0)
    assert echo["accuracy"] == sum(len(set(x)) == len(x) for x, _ in test) / 3500
    assert echo["accuracy_by_length"]["8"] == sum(len(set(x)) == 8 for x, _ in test) / 500
    assert list(echo["accuracy_by_length"]) == list("2345678")
    assert echo["test_overlap"] == sum(pair in train for pair in test) / 3500 > 0
    assert endless["accuracy"] == 0 and echo["label_precision"] is None


@pytest.mark.slow
def test_a_sweep_prints_saves_and_reports(tmp_path, read_rows, capsys):
    flags = [
        "--task=copy,drop_evens",
        "--augmenters=per_task,laws,oracle",
        "--shots=20",
        f"--out_dir={tmp_path}",
    ]
    assert fewshot.main([*flags, *HERE]) == 0
    assert "per_task (random in 1/1)" in capsys.readouterr().out
    rows = read_rows(tmp_path)
    assert [row["fell_back"] for row in rows] == [True] + [False] * 5
    assert all(row["new_examples"] == 80 and row["label_precision"] > 0.9 for row in rows)
    assert rows[0]["config"]["steps"] == 3 and rows[0]["versions"]["jax"] and rows[0]["device"]

    assert (
        fewshot.main(
            [*flags, *HERE, "--shots=1", "--seeds=0,1", "--augmenters=laws", "--shard=0/2"]
        )
        == 0
    )
    assert report.main([f"--out_dir={tmp_path}"]) == 0
    figures = {path.stem for path in tmp_path.glob("figures/*.pdf")}
    assert figures == {"accuracy", "length", "loss", "label_precision", "confusion", "swaps"}
    page = (tmp_path / "report.html").read_text()
    assert "8 of 10 cells" in page and page.count('src="data:image/png') == page.count("src=") == 6
    with (tmp_path / "summary.csv").open() as file:
        assert [float(line["accuracy"]) for line in csv.DictReader(file)][:6] == [
            r["accuracy"] for r in rows
        ]


@pytest.mark.slow
def test_a_users_file_and_its_name_stay_text(tmp_path, read_rows):
    lists = [["b", "$"], ["c", "d", "$"], ["e", "b", "c", "d"], ["d", "d"], ["c", "e", "b"]]
    file = tmp_path / "=<b>$x_{$.json"
    file.write_text(json.dumps([[x, x] for x in lists]))
    out = tmp_path / "out"
    flags = [
        f"--examples={file}",
        "--augmenters=laws",
        f"--learners={__name__}:Echo",
        f"--out_dir={out}",
    ]
    assert fewshot.main([*flags, *HERE]) == report.main([f"--out_dir={out}"]) == 0
    (row,) = read_rows(out)
    assert (row["train_examples"], row["test_examples"], row["accuracy"]) == (4, 1, 1)
    assert row["new_examples"] > 0 and row["label_precision"] is None
    page = (out / "report.html").read_text()
    assert "=&lt;b&gt;$x" in page and "<b>$x" not in page
    assert "\n'=<b>" in (out / "summary.csv").read_text()


def test_the_hold_out_is_never_trained_on():
    pairs = tuple(((i,) * (1 + i % 2), ()) for i in range(20))
    train, test, _ = UserData(pairs, None, 0.25).split(None, 0)
    assert sorted([*train, *test]) == sorted(pairs) and len(test) == 5
    assert len(UserData(pairs, None, 0.25).split(3, 0).train) == 6


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--task=tringle", "choose from all, head"),
        ("--augmenters=laws,magic", "choose from none, random"),
        ("--learners=gru", "choose from lstm, attention"),
        ("--learners=nowhere:model", "cannot import"),
        ("--shots=0", "whole numbers from 1"),
        ("--seeds=a", "whole numbers from 0"),
        ("--steps=-1", "steps"),
        ("--shard=2/2", "I from 0 to N - 1"),
        ("--examples=a.csv", "either"),
        ("--assume=all_maps", "Counterexample"),
        ("--colour=red", "Unknown command line flag"),
    ],
)
def test_bad_flags_get_one_line(refused, tmp_path, flag, message):
    assert message in refused(fewshot.main, "--task=sort", f"--out_dir={tmp_path}", flag)
    assert not any(tmp_path.iterdir())


def test_the_papers_grids(capsys, tmp_path, write_images):
    grids, out = Path(experiments.__file__).parent / "grids", f"--out_dir={tmp_path}/out"
    assert fewshot.main([f"--flagfile={grids}/fewshot_paper.flags", "--dry_run", out]) == 0
    assert f"{17 * 7 * 4 * 3} cells left" in capsys.readouterr().out
    data = f"--data_dir={write_images(tmp_path / 'images')}"
    assert sorting.main([f"--flagfile={grids}/sorting_paper.flags", data, "--dry_run", out]) == 0
    assert f"{2 * 4 * 3} cells left" in capsys.readouterr().out
    assert not (tmp_path / "out").exists()
