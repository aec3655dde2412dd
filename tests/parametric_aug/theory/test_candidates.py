"""The user's own functions as hypotheses."""

import calendar
import functools
import math
import random

import jax
import pytest

import parametric_aug
from parametric_aug import Laws, Theory, augment
from parametric_aug.theory import VALUES

SMALL = 30_000

# No program can then say the least common multiple.
infer = functools.partial(parametric_aug.infer, dsl=VALUES.without("gcd"))


def lcm(a, b):
    return a * b // math.gcd(a, b)


def lcm_of_small(a, b):
    return lcm(a, b) if a < 50 else 0


def product(a, b):
    return a * b


def broken(a, b):
    return a.lcm(b)


def pairs(count=12):
    rng = random.Random(0)
    inputs = ({"a": rng.randint(2, 40), "b": rng.randint(2, 60)} for _ in range(count))
    return [(x, lcm(**x)) for x in inputs]


def test_a_candidate_answers_where_no_program_can_and_the_others_get_a_reason():
    theory = infer(pairs(), candidates=[product, broken, lcm], budget=SMALL)
    assert theory.best == "the output is lcm(**x), a candidate of yours"
    assert theory.label([{"a": 12, "b": 18}]) == [36]
    assert "it answers no example" in theory.unused["broken"]
    assert "AttributeError" in theory.unused["broken"]
    wrong = sum(product(**x) != y for x, y in pairs())
    assert theory.unused["product"] == f"it gets {wrong} of 12 examples wrong"


def test_a_candidate_has_exceptions_and_makes_new_examples():
    given = pairs(16)
    given[3] = given[3][0], given[3][1] + 1
    new = augment(jax.random.key(0), given, Laws(candidates=[lcm], budget=SMALL), per_length=30)
    assert new.details["suspects"] == [3]
    assert len(new.pairs) == 30 and all(y == lcm(**x) for x, y in new.pairs)


def test_candidates_that_fit_are_rivals_and_ask_tells_them_apart():
    theory = infer(pairs(), candidates=[lcm, lcm_of_small], budget=SMALL)
    agreed, disputed = {"a": 12, "b": 18}, {"a": 60, "b": 18}
    assert theory.label([agreed, disputed]) == [36, None]
    assert theory.ask([agreed, disputed]) is disputed


def test_candidates_that_differ_only_in_a_rare_case_stay_rivals():
    years = range(1951, 2090, 9)
    given = [(year, 365 + calendar.isleap(year)) for year in [*years, 1960, 1984, 2012, 2040, 2076]]
    candidates = [lambda year: 365 + (year % 4 == 0), lambda year: 365 + calendar.isleap(year)]
    theory = infer(given, candidates=candidates, budget=SMALL)
    assert theory.predict(2100).confidence < 0.6 and theory.predict(2024).output == 366


def test_a_candidate_has_no_answer_where_it_raises_and_cannot_change_its_input():
    def middle_doubled(xs):
        xs.sort()
        return [xs[1] * 2 + 1001, xs.pop() ** 3]

    lists = [[3, 1, 4], [5, 9, 2], [8, 9, 7], [6, 2, 8], [7, 0, 4]]
    theory = infer(
        [(x, middle_doubled(list(x))) for x in lists], candidates=[middle_doubled], budget=SMALL
    )
    x = [2, 1, 3]
    assert theory.predict(x).output == (1005, 27) and x == [2, 1, 3]
    assert theory.predict([1]).output is None
    exec(theory.to_python(), namespace := {})
    assert namespace["f"](x) == [1005, 27] and x == [2, 1, 3]


def test_a_candidate_that_only_remembers_the_examples_is_not_trusted():
    table = {(x["a"], x["b"]): y for x, y in pairs()}

    def look(a, b, table=table):
        return table.get((a, b), 1)

    class Looker:
        known = table

        def __call__(self, a, b):
            return self.known.get((a, b), 1)

    for remembers in (lambda a, b: look(a, b), functools.partial(look, table=table), Looker()):
        theory = infer(pairs(), candidates=[remembers], budget=SMALL)
        assert theory.predict({"a": 12, "b": 18}).confidence < 0.5
        assert "holds 12 of the examples" in str(*theory.unused.values())


def test_a_table_that_knows_more_than_the_examples_is_trusted():
    names = list(calendar.month_name)[1:]
    numbers, loop = {name: 7 * n for n, name in enumerate(names)}, {}
    loop["itself"] = loop
    for candidate in (lambda s: loop and numbers[s], lambda s: 7 * names.index(s)):
        theory = infer([(s, numbers[s]) for s in names[:9]], candidates=[candidate], budget=SMALL)
        assert theory.label(["November"]) == [70]


def test_a_saved_theory_needs_its_candidates_and_notices_a_changed_one():
    functions = [lambda a, b: a, lambda a, b: lcm(a, b)]
    text = infer(pairs(), candidates=functions, budget=SMALL).to_json()
    assert Theory.from_json(text, candidates=functions).label([{"a": 4, "b": 6}]) == [12]
    with pytest.raises(ValueError, match="uses your candidate <lambda> #2"):
        Theory.from_json(text)
    with pytest.raises(ValueError, match="no longer gives what it did"):
        Theory.from_json(text, candidates=functions[::-1])


def test_a_candidate_for_text_takes_the_string():
    def rot13(text):
        return "".join(chr((ord(c) - 84) % 26 + 97) for c in text)

    words = ["apple", "pear", "lemon", "mango", "quince"]
    theory = infer([(word, rot13(word)) for word in words], candidates=[rot13], budget=SMALL)
    assert theory.label(["fig"]) == ["svt"]


def test_what_is_no_function_is_refused():
    with pytest.raises(TypeError, match="a candidate is a function, not 'lcm'"):
        infer(pairs(), candidates=["lcm"])


def test_a_wrong_formula_with_patches_for_its_examples_is_not_trusted():
    patches = [(x["a"], x["b"], y) for x, y in pairs(40) if y != product(**x)][:4]
    given = [(x, y) for x, y in pairs(40) if y == product(**x) or (*x.values(), y) in patches]
    tests = "".join(f"    if a == {a} and b == {b}: return {y}\n" for a, b, y in patches)
    exec(f"def patched(a, b):\n{tests}    return a * b", namespace := {"__name__": "written"})
    theory = infer(given, candidates=[namespace["patched"]], budget=SMALL)
    assert theory.label([{"a": 8, "b": 48}]) == [None] and "holds 4 of" in theory.unused["patched"]
