"""An experiment that costs nothing to compile, for the tests of the runner."""

import os
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from experiments import cli
from experiments.runner import options
from experiments.runner.interface import Experiment, Outcome, Training
from experiments.runner.sweep import grid, run_sweep


class Product(NamedTuple):
    params: Any
    loss: Any


@dataclass(frozen=True)
class Power(Experiment):
    """Raises `base` to the power `steps`, one step at a time. Base 0 fails.

    While the file `gate` exists, every 50th step sleeps, and leaves a file named by its process.
    """

    steps: int = 120
    gate: Path | None = None

    def init(self, key, data):
        return Product(jnp.ones(()), jnp.zeros(()))

    def step(self, state, key, step, data):
        if self.gate:
            jax.lax.cond(step % 50 == 0, lambda: jax.debug.callback(self._dawdle), lambda: None)
        return Product(state.params * data, state.params)

    def _dawdle(self):
        if self.gate.exists():
            self.gate.with_name(f"{os.getpid()}.pid").touch()
            time.sleep(0.2)

    def settings(self):
        return {"experiment": "power", "steps": self.steps}

    def blank_row(self, cell):
        return {"value": None}

    def prepare(self, cell, model_path):
        1 / cell["base"]
        gpus = os.environ.get("CUDA_VISIBLE_DEVICES")
        finish = lambda params: Outcome([{"value": float(params), "gpus": gpus}], {})  # noqa: E731
        return Training(self, jax.random.key(0), jnp.float32(cell["base"]), finish)


@dataclass(frozen=True)
class Precomputing(Power):
    """Notes each cell that it precomputes, and goes on once `together` processes have done so."""

    notes: Path | None = None
    together: int = 1

    def is_host_bound(self, cell):
        return True

    def precompute(self, cell, model_path):
        (self.notes / f"{cell['base']}.by-{os.getpid()}").touch()
        for _ in range(1200):
            if len({file.suffix for file in self.notes.glob("*.by-*")}) >= self.together:
                break
            time.sleep(0.05)
        return {"base": cell["base"]}

    def prepare_from(self, cell, model_path, precomputed):
        return self.prepare(precomputed, model_path)


def main(arguments, experiment=Power(), bases=(1, -1)):
    def command(values):
        return run_sweep(experiment, grid(base=bases), options.from_flags(values), lambda *_: None)

    return cli.run("", options.define_flags, command, arguments)


if __name__ == "__main__":
    import power

    sys.exit(power.main(sys.argv[2:], power.Power(20_001, Path(sys.argv[1]))))
