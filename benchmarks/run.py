"""Runs us and each peer in turn on the same core, and prints the ratios. Linux only.

python -m benchmarks.run --torch_python=PATH --softjax_python=PATH [--only=sort,growth]
python -m benchmarks.run --only=triangle --against=OTHER_CHECKOUT --repeats=3
"""

import importlib
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from absl import flags
from tabulate import tabulate

from benchmarks.harness import Harness
from experiments import cli
from experiments.errors import UserError, check_choice


def find_groups() -> dict[str, Callable[[Harness], Iterable[dict[str, Any]]]]:
    """Returns every module's `GROUPS`. It imports no other, as peers need their own Python."""
    groups = {}
    for file in sorted(Path(__file__).parent.glob("*.py")):
        if re.search(r"^GROUPS\b", file.read_text(encoding="utf-8"), re.MULTILINE):
            groups.update(importlib.import_module(f"benchmarks.{file.stem}").GROUPS)
    return groups


def _command(values: flags.FlagValues) -> int:
    groups = find_groups()
    chosen = [check_choice("benchmark", name, groups) for name in values.only] or list(groups)
    against = Path(values.against).resolve() if values.against else None
    if against and not (against / "experiments").is_dir():
        raise UserError(f"--against takes a checkout of this project, not {against}")
    # A case runs in another folder. Resolving links would lead out of a virtual environment.
    peers = {name: values[f"{name}_python"].value for name in ("torch", "softjax", "rax")}
    pythons = {name: os.path.abspath(p) if p and os.sep in p else p for name, p in peers.items()}
    with tempfile.TemporaryDirectory() as scratch:
        harness = Harness(
            Path(scratch), pythons | {"python": sys.executable}, against, values.repeats
        )
        for name in chosen:
            table = tabulate(list(groups[name](harness)), "keys", "github", floatfmt=".4g")
            print(table, "\n", flush=True)
    return 0


def _define_flags(values: flags.FlagValues) -> None:
    on: dict[str, Any] = {"flag_values": values}
    flags.DEFINE_list("only", "", "The groups to run. By default, all.", **on)
    flags.DEFINE_string("torch_python", None, "A Python with torch and diffsort.", **on)
    flags.DEFINE_string("softjax_python", None, "A Python with softjax.", **on)
    flags.DEFINE_string("rax_python", None, "A Python with rax.", **on)
    flags.DEFINE_string("against", None, "Another checkout, to time in turn with this one.", **on)
    flags.DEFINE_integer("repeats", 1, "Runs of each whole command.", lower_bound=1, **on)


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # The children need the GPU.
    return cli.run(__doc__, _define_flags, _command, arguments)


if __name__ == "__main__":
    cli.start(main)
