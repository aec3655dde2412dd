import numpy as np

from parametric_aug import TASKS

EXPECTED = {
    "head": [7],
    "last": [2],
    "copy": [7, 12, 12, 2],
    "reverse": [2, 12, 12, 7],
    "rotate": [12, 12, 2, 7],
    "stutter": [7, 7, 12, 12, 12, 12, 2, 2],
    "staircase": [7, 12, 12, 12, 12, 12, 2, 2, 2, 2],
    "first_even": [12],
    "drop_evens": [7],
    "keep_small": [7, 2],
    "dedup": [7, 12, 2],
    "double_evens": [7, 12, 12, 12, 12, 2, 2],
    "maximum": [12],
    "sort": [2, 7, 12, 12],
    "sort_descending": [12, 12, 7, 2],
    "records": [7, 12, 12],
    "triangle": [2, 7, 7, 12, 12, 12, 12, 12, 12, 12],
}


def test_every_task_on_a_worked_example():
    assert {name: task.function([7, 12, 12, 2]) for name, task in TASKS.items()} == EXPECTED


def test_fewer_shots_are_a_subset_of_more():
    few, many = (TASKS["copy"].sample(np.random.default_rng(0), (2, 8), n) for n in (3, 9))
    assert len(few) == 6 and set(few) < set(many)
