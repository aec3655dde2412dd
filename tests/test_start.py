"""What a command's `--help` and a first `infer` import. `benchmarks/start.py` times them."""

import subprocess
import sys

import pytest

from experiments import fewshot

SCRIPT = """
import sys
import parametric_aug
from experiments import ask, augment, check_accelerator, fewshot, predict, report, sorting

for command in (ask, augment, check_accelerator, fewshot, predict, report, sorting):
    assert command.main(["--help"]) == 0
assert parametric_aug.infer([("a-b", "b"), ("c-de", "de"), ("f-g", "g")]).predict("x-y")[0] == "y"
slow = {"jax", "flax", "optax", "orbax", "matplotlib", "scipy.special"}
assert not slow & set(sys.modules), slow & set(sys.modules)

import neural_sort
neural_sort.ndcg_loss, neural_sort.bitonic_sort
assert slow & set(sys.modules) == {"jax"}, slow & set(sys.modules)
"""


@pytest.mark.slow
def test_slow_libraries_are_imported_only_when_needed():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_help_lists_the_common_flags_first(capsys):
    assert fewshot.main(["--help"]) == 0
    common, others = capsys.readouterr().out.split("Other flags:")
    assert "  --task:" in common and "  --out_dir:" in common and "  --slurm_account:" in others
