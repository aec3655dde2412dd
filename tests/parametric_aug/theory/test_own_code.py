"""Users' primitives that raise errors, and those that cannot simply be copied into an export."""

import functools
import importlib
import random
import re
import subprocess
import sys

import pytest

from parametric_aug import infer
from parametric_aug.theory import LISTS, TEXT, primitive

BUDGET = 30_000
LISTS_OF_ODDS = [random.Random(n).choices(range(1, 60, 2), k=3 + n % 4) for n in range(8)]


def theory_of(function, *added):
    return infer([(x, function(x)) for x in LISTS_OF_ODDS], dsl=LISTS.add(*added), budget=BUDGET)


def gray(n):
    return n ^ (n >> 1)


@pytest.mark.parametrize(
    "error", [StopIteration, AttributeError, AssertionError, RecursionError, TypeError, OSError]
)
def test_any_error_on_some_arguments_means_no_value_there(error):
    def of_odd(n: int) -> int:
        if n % 2 == 0:
            raise error
        return gray(n)

    theory = theory_of(lambda x: list(map(gray, x)), of_odd)
    outputs = [guess.output for guess in theory.predict_all([[3, 5], [3, 4], [7]])]
    assert outputs == [(2, 7), None, (4,)]


def test_a_primitive_on_text_may_raise_stop_iteration():
    def first_vowel(text: str) -> str:
        return next(c for c in text if c in "aeiou")

    words = ["plum", "stone", "crisp", "bread", "trap", "shrub"]
    theory = infer([(x, first_vowel(x)) for x in words], dsl=TEXT.add(first_vowel), budget=BUDGET)
    assert [guess.output for guess in theory.predict_all(["hmm", "spring"])] == [None, "i"]


def adds_text(n: int) -> int:
    return n + "1"


def adds_text_to_each(xs: list[int]) -> int:
    return sum(n + "1" for n in xs)


def returns_a_float(n: int) -> int:
    return n / 2


def misspelt(n: int) -> int:
    return n.bit_lenght()


@pytest.mark.parametrize(
    ("broken", "error"),
    [
        (adds_text, TypeError),
        (adds_text_to_each, TypeError),
        (returns_a_float, TypeError),
        (misspelt, AttributeError),
    ],
)
def test_a_primitive_that_fails_on_every_call_shows_its_bug(broken, error):
    with pytest.raises(
        error, match=rf"(never gave a value|has a bug). This is {broken.__name__}\("
    ):
        theory_of(lambda x: list(map(gray, x)), broken)


def test_a_primitive_may_turn_down_all_of_one_tasks_values():
    def of_huge(n: int) -> int:
        raise ValueError("too small")

    def tag_number(n: int) -> int:
        return int(re.search("#(.+)", str(n)).group(1))

    for unused in (of_huge, tag_number):
        with pytest.warns(UserWarning, match=f"{unused.__name__} never gave a value"):
            assert theory_of(sorted, unused).predict([5, 1]).output == (1, 5)


def test_a_misspelt_name_is_a_bug_even_behind_a_guard():
    def guarded(n: int) -> int:
        return 0 if n < 10 else grey(n)

    with pytest.raises(NameError, match="guarded has a bug"):
        theory_of(lambda x: list(map(gray, x)), guarded)


def test_a_copy_reads_the_same_names_as_its_original_or_is_refused():
    mask = 22

    def shadows(n: int) -> int:
        return sum([mask for mask in (0, n)]) ^ mask

    def helper(n, key=mask):
        return n ^ key

    def has_default(n: int) -> int:
        return helper(n)

    exec(theory_of(lambda x: list(map(shadows, x)), shadows).to_python(), namespace := {})
    assert namespace["f"]([3, 100]) == [3 ^ 22, 100 ^ 22]
    with pytest.raises(ValueError, match=r"copy of helper, as it .* computed default"):
        theory_of(lambda x: list(map(helper, x)), has_default).to_python()


MODULE = """
import functools
from parametric_aug.theory import primitive

SETTINGS = {"mask": 22, "password": "hunter2"}

def plus_one(function):
    @functools.wraps(function)
    def wrapper(n):
        return function(n) + 1
    return wrapper

@plus_one
def helper(n):
    return n ^ SETTINGS["mask"]

@primitive
@plus_one
def scrambled(n: int) -> int:
    return helper(n) ^ (n >> 1)

@primitive
def spun(xs: list[int]) -> list[int]:
    xs.append(xs.pop(0) ^ 9)
    return iter(xs)
"""


@pytest.fixture
def mine(tmp_path, monkeypatch):
    (tmp_path / "my_primitives.py").write_text(MODULE)
    monkeypatch.syspath_prepend(tmp_path)
    yield importlib.import_module("my_primitives")
    del sys.modules["my_primitives"]


@pytest.mark.slow
def test_an_export_imports_the_users_function_and_copies_nothing(mine, tmp_path):
    source = theory_of(lambda x: list(map(mine.scrambled, x)), mine.scrambled).to_python()
    assert source.startswith("from my_primitives import scrambled\n")
    assert "hunter2" not in source and "helper" not in source
    check = f"assert f([3, 100]) == {[((n ^ 22) + 1 ^ n >> 1) + 1 for n in (3, 100)]}"
    subprocess.run([sys.executable, "-c", source + check], cwd=tmp_path, check=True)


def test_an_exported_primitive_may_change_its_list(mine):
    theory = theory_of(lambda x: [*mine.spun(list(x)), *x], mine.spun)
    exec(theory.to_python(), namespace := {})
    assert namespace["f"]([1, 2]) == [2, 8, 1, 2]


@pytest.mark.slow
def test_what_cannot_be_imported_is_copied_only_if_it_is_plain_code():
    mask, settings = 22, {"mask": 22, "password": "hunter2"}

    def helper(n):
        return n ^ mask

    @primitive(bits=2)
    def plain(n: int) -> int:
        return helper(n)

    def reads_data(n: int) -> int:
        return n ^ settings["mask"]

    @functools.cache
    def decorated(n: int) -> int:
        return n ^ 22

    exec(theory_of(lambda x: list(map(helper, x)), plain).to_python(), namespace := {})
    assert namespace["f"]([1, 100]) == [23, 114]
    for member, message in [(reads_data, "settings, as it holds"), (decorated, "has a decorator")]:
        with pytest.raises(ValueError, match=message):
            theory_of(lambda x: list(map(helper, x)), member).to_python()
