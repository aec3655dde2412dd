"""Lists of characters get the programs and the doubts of the strings that they spell."""

import calendar
import functools
import random

import jax
import numpy as np
import pytest

from benchmarks.row_kinds.developed import KINDS
from parametric_aug import Theory, infer, traces
from parametric_aug.theory import LISTS

pytestmark = pytest.mark.slow

NAMES = [x for x, _ in KINDS["full_names"].examples(random.Random(1))]
NESTED = [x for x, _ in KINDS["brackets"].examples(random.Random(0))]


def short_name(name):
    first, last = name.split()
    return f"{first[0]}. {last}"


def on_characters(function, texts, **options):
    return infer([(list(text), list(function(text))) for text in texts], **options)


@functools.cache
def names():
    return on_characters(short_name, NAMES)


def test_a_name_is_cut_at_its_space_and_not_in_the_middle():
    # The second half is the last name in 19 of the 20 examples.
    assert not names().suspects and not names().unexplained
    assert names().label([list("Ochexa Diwele")]) == [tuple("O. Diwele")]


def test_a_combining_mark_stays_a_token_of_its_own():
    assert names().predict(list("Anna Me\u0301rier")).output == tuple("A. Me\u0301rier")


def test_the_program_is_saved_exported_and_traced():
    x, y = list("Tomas Ingleby"), tuple("T. Ingleby")
    assert Theory.from_json(names().to_json()).predict(x) == names().predict(x)
    module = {}
    exec(names().to_python(), module)
    assert tuple(module["f"](x)) == y
    assert [step.value for step in names().trace(x)] == ["T", "T.", " Ingleby", y]
    assert eval(names().trace(x)[-1].expression, module | {"x": x}) == list(y)
    table = dict(names().rewrites(x))
    (run,) = traces.run(lambda calls: map(table.get, calls), [tuple(x)])
    assert run.output == y


def test_sampled_rows_are_right():
    batch, valid = names().sample(jax.random.key(0), 32, 13)
    inputs, outputs = (names().vocabulary.decode(side[np.asarray(valid)]) for side in batch)
    assert len(inputs) == 32
    assert ["".join(y) for y in outputs] == [short_name("".join(x)) for x in inputs]


def test_an_input_of_a_new_shape_is_unsure_as_its_string_is():
    numbers = ["12", "345", "7", "9081", "56", "230", "4471", "88", "605", "19"]
    theory = on_characters(lambda text: str(2 * int(text)), numbers)
    assert theory.label(map(list, ["37", "5k", "1e3"])) == [("7", "4"), None, None]


def test_a_dsl_for_lists_gives_no_program_on_text():
    assert "join" in on_characters(str.upper, NESTED).best
    assert "join" not in on_characters(str.upper, NESTED, dsl=LISTS).best


@pytest.mark.parametrize(
    "write",
    [lambda m, d, y: f"20{y}-{m}-{d}", lambda m, d, y: f"{d} {calendar.month_abbr[int(m)]} 20{y}"],
    ids=["cut up", "read as a date"],
)
def test_an_open_century_and_an_impossible_month_are_unsure(write):
    rng = random.Random(0)
    ranges = (1, 12), (1, 12), (10, 24)
    dates = ["/".join(f"{rng.randint(*r):02}" for r in ranges) for _ in range(20)]
    theory = on_characters(lambda text: write(*text.split("/")), dates)
    labels = theory.label(map(list, ["03/04/19", "03/04/71", "25/04/19"]))
    assert labels == [tuple(write("03", "04", "19")), None, None]
