"""A task, a learner, a sorting model and a whole experiment are each added in one place."""

import subprocess
import sys
from pathlib import Path

import flax.linen as nn
import jax.numpy as jnp
import pytest
from tiny_learner import FirstToken

from experiments import fewshot, report, sorting
from experiments.runner.folder import Folder, good_rows
from experiments.saved import load_model
from experiments.sorting.recipes import MODELS, Model
from parametric_aug import LEARNERS, TASKS
from parametric_aug.tasks import Task

ROOT = Path(__file__).parent.parent
HERE = ["--backend=serial", "--compilation_cache="]


@pytest.mark.slow
def test_a_task_and_a_learner(tmp_path, monkeypatch):
    monkeypatch.setitem(TASKS, "half_head", Task("arithmetic", lambda xs: [xs[0] // 2]))
    monkeypatch.setitem(LEARNERS, "first_token", FirstToken)
    flags = ["--task=half_head", "--learners=first_token", "--augmenters=oracle", "--steps=40"]
    assert fewshot.main([*flags, "--per_length=99", f"--out_dir={tmp_path}", *HERE]) == 0
    assert [row["accuracy"] for row in good_rows(Folder(tmp_path).records())] == [1]
    assert report.main([f"--out_dir={tmp_path}"]) == 0
    assert "half_head" in (tmp_path / "report.html").read_text()


class Counting(nn.Module):
    """Sorts symbols exactly, and learns only how sure to be."""

    classes: int
    images: bool

    def extract(self, inputs):
        return inputs[..., None].astype(float)

    @nn.compact
    def arrange(self, symbols):
        scale = self.param("scale", nn.initializers.ones, ())
        return scale * nn.one_hot(jnp.sort(symbols[..., 0].astype(int)), self.classes)

    def __call__(self, inputs):
        return self.arrange(self.extract(inputs))


@pytest.mark.slow
def test_a_sorting_model(tmp_path, monkeypatch):
    monkeypatch.setitem(MODELS, "counting", Model(Counting, (4,)))
    flags = ["--models=counting", "--recipe=paper", "--steps=5", "--test_lengths=7"]
    assert sorting.main([*flags, "--test_items=70", f"--out_dir={tmp_path}", *HERE]) == 0
    assert [row["levenshtein"] for row in good_rows(Folder(tmp_path).records())] == [0, 0]
    assert load_model(tmp_path).variables["params"]["scale"] > 1
    assert (tmp_path / "figures/edit_distance.png").exists()


SQUARES = {
    "__init__.py": """
from dataclasses import dataclass

from absl import flags

from experiments import sweep_command
from experiments.runner.interface import Experiment, Outcome
from experiments.runner.sweep import grid


@dataclass(frozen=True)
class Squares(Experiment):
    def settings(self):
        return {"experiment": "squares"}

    def blank_row(self, cell):
        return {"square": None}

    def prepare(self, cell, model_path):
        return Outcome([{"square": cell["n"] ** 2}], {})


def main(arguments=None):
    define = lambda values: flags.DEFINE_integer("n", 1, "The number.", flag_values=values)
    plan = lambda values: (Squares(), grid(n=[values.n], seed=[0]))
    return sweep_command.run(__doc__, define, plan, arguments)
""",
    "__main__.py": "from experiments import cli, squares\n\ncli.start(squares.main)\n",
    "presentation.py": """
from experiments.reporting.presentation import Presentation
from experiments.reporting.tables import Layout

PRESENTATIONS = {"squares": Presentation(Layout(("n",), ("square",)))}
""",
}


@pytest.mark.slow
def test_an_experiment_in_the_users_own_package_named_experiments(tmp_path, import_first):
    """The console command finds it, and neither the command nor its worker is shut out."""
    theirs = tmp_path / "experiments"
    (theirs / "squares").mkdir(parents=True)
    for name in ("__init__.py", "cli.py", "runner.py"):
        (theirs / name).write_text("raise ImportError('this is the other package')\n")
    for name, source in SQUARES.items():
        (theirs / "squares" / name).write_text(source)
    # This is the script that pip writes, with a report after the sweep to save one start.
    (tmp_path / "script.py").write_text("""
import sys
from parametric_aug_console.commands import main

if __name__ == "__main__":
    try:
        main()
    except SystemExit as ending:
        assert ending.code == 0
    sys.argv[1:] = ["report", "--out_dir=out"]
    main()
""")
    import_first(tmp_path, ROOT)
    done = subprocess.run(
        [sys.executable, "script.py", "squares", "--n=12", "--out_dir=out", "--backend=workers"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "144.000" in done.stdout and "144.000" in (tmp_path / "out/report.html").read_text()


@pytest.mark.slow
def test_helper_processes_get_our_experiments_too(tmp_path, import_first):
    (tmp_path / "experiments").mkdir()
    (tmp_path / "experiments/__init__.py").write_text("raise ImportError('the other package')\n")
    script = """
import pathlib, sys, parametric_aug_console, power
flags = ["--out_dir=out", "--backend=vmap", "--workers=2", "--compilation_cache="]
sys.exit(power.main(flags, power.Precomputing(notes=pathlib.Path.cwd())))
"""
    import_first(tmp_path, ROOT, ROOT / "tests/own_code")
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path) as run:
        assert run.wait() == 0
    workers = {file.suffix for file in tmp_path.glob("*.by-*")}
    assert workers and f".by-{run.pid}" not in workers
