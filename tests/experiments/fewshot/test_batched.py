"""Cells that are augmented and scored under one `vmap` equal cells that run alone."""

import pytest

from experiments.fewshot.experiment import FewShot, _Finish
from parametric_aug import AUGMENTERS
from parametric_aug.augmenters import oracle


class Batched:
    """Has `many` as the paper's augmenters do, and compiles nothing."""

    def __init__(self):
        self.sizes = []

    def __call__(self, key, problem):
        return oracle(list)(key, problem)

    def many(self, keys, problems):
        self.sizes.append(len(problems))
        return list(map(self, keys, problems))


@pytest.mark.slow
def test_vmap_gives_the_rows_of_serial_without_falling_back(sweep, monkeypatch):
    flags = ["--task=first_even", "--augmenters=none,batched", "--shots=1,2", "--seeds=0,1"]
    flags += ["--train_lengths=3", "--test_lengths=3,5"]
    monkeypatch.setitem(AUGMENTERS, "batched", batched := Batched())
    alone = sweep(*flags, out="alone")
    monkeypatch.setattr(FewShot, "prepare", None)
    monkeypatch.setattr(_Finish, "__call__", None)
    assert sweep(*flags, "--backend=vmap") == alone and batched.sizes == [4]
    assert len({row["accuracy"] for row in alone}) > 4
