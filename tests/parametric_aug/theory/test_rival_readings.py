"""Primitives that no benchmark needs, but without which a theory would be sure and wrong."""

import math

import pytest

from parametric_aug import infer
from parametric_aug.theory import TEXT

NUMBERS = ["3.27", "14.81", "7.62", "25.13", "9.94", "41.35", "8.06", "63.78", "5.41"]
TENS = ["33", "148", "76", "251", "99", "413", "87", "637", "54", "-125"]


def next_quarter(time):
    hours, minutes = map(int, time.split(":"))
    return "{}:{:02}".format(*divmod(math.ceil((60 * hours + minutes) / 15) * 15, 60))


READINGS = {
    "round_half_even": ([*NUMBERS, "6.50"], lambda x: str(round(float(x))), "12.50"),
    "round_ceiling": ([*NUMBERS[:5], "7.00", "-4.00"], lambda x: str(math.ceil(float(x))), "-4.36"),
    "round_inwards": ([*TENS, "-60"], lambda x: str(int(int(x) / 20) * 20), "-47"),
    "time_ceiling": (["10:07", "14:52", "11:23", "16:38", "19:41"], next_quarter, "12:30"),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", READINGS)
def test_only_the_primitive_disputes_a_wrong_answer(name):
    inputs, function, x = READINGS[name]
    pairs, harmless = [(given, function(given)) for given in inputs], (None, function(x))
    without = infer(pairs, dsl=TEXT.without(name))
    assert infer(pairs, dsl=TEXT).label([x])[0] in harmless
    assert sum(b.weight for b in without.beliefs if b.hypothesis.answer(x) in harmless) < 0.02
