import itertools

import jax
import numpy as np
import pytest
from tiny_learner import FirstToken

from experiments import accelerator, check_accelerator
from experiments.accelerator import Probe
from parametric_aug import LEARNERS


@pytest.mark.slow
def test_every_probe_can_be_traced():
    for probe in accelerator.probes():
        assert jax.tree.leaves(jax.eval_shape(probe.function, *probe.arguments))


@pytest.mark.parametrize(("drift", "status"), [(0, 0), (1, 1), (np.nan, 1)])
def test_a_device_that_differs_fails_the_check(monkeypatch, capsys, drift, status):
    calls = itertools.count()

    def drifting(x):
        return jax.pure_callback(lambda x: x + np.float32(drift) * next(calls), x, x)

    monkeypatch.setattr(
        accelerator, "probes", lambda: [Probe("sum", drifting, (np.ones(3, "f"),), 0.1)]
    )
    monkeypatch.setitem(LEARNERS, "lstm", FirstToken)
    devices = jax.local_devices()
    # The command's first look finds a second device. The runner gets the real ones.
    answers = itertools.chain([devices * 2], itertools.repeat(devices))
    monkeypatch.setattr(jax, "local_devices", lambda: next(answers))
    assert check_accelerator.main(["--cells=3", "--steps=4"]) == status
    printed = capsys.readouterr().out
    assert printed.count("FAILED") == status and "3 cells of 4 steps" in printed


@pytest.mark.skipif(jax.default_backend() != "cpu", reason="there is an accelerator")
def test_the_cpu_alone_passes_no_check(refused):
    assert "no GPU or TPU" in refused(check_accelerator.main)
