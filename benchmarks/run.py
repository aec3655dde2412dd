"""Runs us and each peer in turn on the same core, and prints the ratios. Linux only.

python -m benchmarks.run --torch_python=PATH --softjax_python=PATH [--only=sort,growth]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np
from absl import flags
from tabulate import tabulate

from experiments import cli
from experiments.errors import UserError, check_choice

_ROOT = Path(__file__).parent.parent
_QUICK_RECIPE = [0.01, 0.6, 16]
"""Rate, weight decay and batch size. Of five that were tried, it was the best for both sides."""

_PEERS: list[tuple[str, str, list]] = [
    *[("sort", "torch", ["odd_even", n, "cauchy"]) for n in (5, 15, 32)],
    *[("sort", "torch", ["bitonic", n, "cauchy"]) for n in (32, 128)],
    *[("sort", "softjax", ["bitonic", n, "logistic"]) for n in (32, 128)],
    *[("lstm_step", "torch", [batch]) for batch in (32, 64)],
    ("time_to_accuracy", "torch", _QUICK_RECIPE),
    ("noets_step", "torch", []),
    ("pairs", "python", [200]),
]
"""Each case, its peer and its arguments."""

_USUAL_SIZES = {"find_laws": 50, "per_task": 50, "pairs": 200, "lstm_step": 32}
_SWEEP = ["--task=sort", "--augmenters=laws", "--shots=5"]
_PEAK = (
    "import resource as r, subprocess as s, sys;"
    "s.run(sys.argv[1:], check=True, capture_output=True);"
    "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss / 1024)"
)


def _side(python: str, module: str, shared: Path, case: str, arguments: list) -> dict[str, Any]:
    core = str(min(os.sched_getaffinity(0)))
    command = [python, "-m", f"benchmarks.{module}", str(shared), case, json.dumps(arguments)]
    done = subprocess.run(
        ["taskset", "-c", core, *command],
        cwd=_ROOT,
        env=os.environ | {"JAX_PLATFORMS": "cpu"},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise UserError(f"{module} failed on {case}: {done.stderr.strip().splitlines()[-1:]}")
    return json.loads(done.stdout.splitlines()[-1])


def _cells(result: dict[str, Any]) -> dict[str, Any]:
    return {
        "ms": result["seconds"] * 1e3,
        "compile s": result.get("compile_seconds"),
        "peak MB": result["peak_mb"],
        "note": result.get("note"),
    }


def _against_peers(case: str, pythons: dict[str, str], scratch: Path) -> Iterator[dict[str, Any]]:
    for number, (name, peer, arguments) in enumerate(_PEERS):
        if name != case:
            continue
        shared = scratch / f"{number}.npz"
        ours = _side(sys.executable, "ours", shared, case, arguments)
        row = {"case": f"{case} {arguments}", **_cells(ours), "peer": f"{peer} (not given)"}
        if pythons[peer]:
            theirs = _side(pythons[peer], f"peer_{peer}", shared, case, arguments)
            row |= {"peer": peer} | {f"peer {key}": value for key, value in _cells(theirs).items()}
            row["ratio"] = theirs["seconds"] / ours["seconds"]
            if "output" in ours:
                a, b = np.array(ours["output"]), np.array(theirs["output"])
                row["difference"] = np.linalg.norm(a - b) / np.linalg.norm(b)
                if not row["difference"] < 1e-3:
                    raise UserError(f"the outputs of {row['case']} disagree by {row['difference']}")
        yield row


def _growth(scratch: Path) -> Iterator[dict[str, Any]]:
    cases: list[tuple[str, list]] = [("long_sort", [10_000]), ("long_sort", [100_000])]
    for case, count in _USUAL_SIZES.items():
        sizes = [[count, 8, 20], [count * 10, 8, 20], [count, 80, 20], [count, 8, 200]]
        cases += [(case, size) for size in (*sizes, [count, 8, 10_000])]
    for case, arguments in cases:
        (scratch / "growth.npz").unlink(missing_ok=True)
        result = _side(sys.executable, "ours", scratch / "growth.npz", case, arguments)
        yield {"case": f"{case} {arguments}", **_cells(result)}


def _fewshot(scratch: Path, *arguments: str) -> dict[str, Any]:
    """Times a whole command, with a new folder and an empty compilation cache."""
    folder, start = tempfile.mkdtemp(dir=scratch), time.perf_counter()
    places = [f"--out_dir={folder}/out", f"--compilation_cache={folder}/cache"]
    command = [sys.executable, "-c", _PEAK, sys.executable, "-m", "experiments.fewshot"]
    peak = subprocess.check_output([*command, *arguments, *places], cwd=_ROOT)
    seconds = time.perf_counter() - start
    return {"command": " ".join(arguments)[:90], "s": seconds, "largest process MB": float(peak)}


def _sweep(scratch: Path, backend: str, cells: int) -> Iterator[dict[str, Any]]:
    seeds = "--seeds=" + ",".join(map(str, range(cells)))
    serial, ours = (
        _fewshot(scratch, f"--backend={b}", *_SWEEP, seeds) for b in ("serial", backend)
    )
    yield from (serial, ours | {"share of serial": ours["s"] / serial["s"]})


def _command(values: flags.FlagValues) -> int:
    pythons = {
        "python": sys.executable,
        "torch": values.torch_python,
        "softjax": values.softjax_python,
    }
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        groups = {case: _against_peers(case, pythons, scratch) for case, *_ in _PEERS} | {
            "growth": _growth(scratch),
            "triangle": (_fewshot(scratch, task) for task in ["--task=triangle"]),
            "sweep": _sweep(scratch, "workers", 8),
            "accelerator": _sweep(scratch, "vmap", 64),
        }
        for group in [check_choice("benchmark", g, groups) for g in values.only] or groups:
            if group == "accelerator" and jax.default_backend() == "cpu":
                print("accelerator: not run, as there is no GPU or TPU")
            else:
                print(tabulate(groups[group], "keys", "github", floatfmt=".4g"), "\n", flush=True)
    return 0


def _define_flags(values: flags.FlagValues) -> None:
    on: dict[str, Any] = {"flag_values": values}
    flags.DEFINE_list("only", "", "The groups to run. By default, all.", **on)
    flags.DEFINE_string("torch_python", None, "A Python with torch and diffsort.", **on)
    flags.DEFINE_string("softjax_python", None, "A Python with softjax.", **on)


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # The children need the GPU.
    return cli.run(__doc__, _define_flags, _command, arguments)


if __name__ == "__main__":
    sys.exit(main())
