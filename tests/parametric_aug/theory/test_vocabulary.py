"""Functions that people write in Python, on numbers, lists, strings and columns of text."""

import itertools
import math
import random
import statistics
import string
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.snippets import snippets
from parametric_aug import Theory, infer
from parametric_aug.domains import VALUES, integers
from parametric_aug.domains.text import notations
from parametric_aug.proposers.languages import languages
from parametric_aug.synthesis.evaluation import Scope
from parametric_aug.synthesis.export import to_python
from parametric_aug.synthesis.terms import INPUT, apply, constant
from parametric_aug.values.frozen import frozen, thawed
from parametric_aug.values.noise import Dataset
from parametric_aug.values.recognition import recognise
from parametric_aug.values.types import FLOAT

DRAWS = {
    **dict.fromkeys("abc", lambda rng: rng.randint(1, 60)),
    **dict.fromkeys("uvw", lambda rng: round(rng.uniform(1, 60), 1)),
    "xs": lambda rng: rng.choices(range(-20, 40), k=rng.randint(3, 7)),
    **dict.fromkeys(["ps", "qs"], lambda rng: rng.choices(range(1, 60), k=5)),
    **dict.fromkeys(["ys", "zs"], lambda rng: rng.choices(range(3), k=7)),
    **dict.fromkeys(["fs", "gs"], lambda rng: [round(rng.uniform(0, 9), 2) for _ in range(4)]),
    "s": lambda rng: "".join(rng.choices(string.ascii_lowercase + "aeiouAE", k=rng.randint(4, 9))),
}

FUNCTIONS = {
    "reduced numerator": lambda a, b: a // math.gcd(a, b),
    "count of divisors": lambda a: sum(a % d == 0 for d in range(1, a + 1)),
    "sum of squares up to": lambda a: sum(n * n for n in range(a + 1)),
    "seconds": lambda a, b, c: 3600 * a + 60 * b + c,
    "midpoint": lambda a, b: (a + b) // 2,
    "weighted mark": lambda u, v, w: round(0.2 * u + 0.3 * v + 0.5 * w, 2),
    "cone": lambda u, v: math.pi * u * u * v / 3,
    "all below": lambda xs, a: all(v < a for v in xs),
    "running minimum": lambda xs: [min(xs[: i + 1]) for i in range(len(xs))],
    "best slice": lambda xs: max(sum(xs[i:j]) for j in range(len(xs) + 1) for i in range(j)),
    "means of pairs": lambda ps, qs: [(p + q) // 2 for p, q in zip(ps, qs, strict=True)],
    "sorted gaps": lambda ps, qs: sorted(abs(p - q) for p, q in zip(ps, qs, strict=True)),
    "sum over some": lambda ps, qs: sum(p * q for p, q in zip(ps, qs, strict=True) if p < q),
    "median of three": lambda a, b, c: sorted([a, b, c])[1],
    "accuracy": lambda ys, zs: sum(map(int.__eq__, ys, zs)) / len(ys),
    "squared error": lambda fs, gs: sum((f - g) ** 2 for f, g in zip(fs, gs, strict=True)) / 4,
    "products of pairs": lambda xs: sum(a * b for a, b in itertools.combinations(xs, 2)),
    "consonants": lambda s: "".join(c for c in s if c not in "aeiouAEIOU"),
    "sum of codes": lambda s: sum(s.encode()),
}


def pairs_of(function, count, seed):
    rng, names = random.Random(seed), function.__code__.co_varnames[: function.__code__.co_argcount]
    inputs = [{name: DRAWS[name](rng) for name in names} for _ in range(count)]
    return [(x, function(**x)) for x in inputs]


def check(theory, tests):
    """The theory, a saved copy and the export each give the labels."""
    exec(theory.to_python(), namespace := {})
    for x, y in tests:
        assert theory.agrees(namespace["f"](x), y), (x, theory.best)
    for one in (theory, Theory.from_json(theory.to_json())):
        for guess, (x, y) in zip(one.predict_all(x for x, _ in tests), tests, strict=True):
            assert theory.agrees(guess.output, y), (x, theory.best)


@pytest.mark.slow
@pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)
def test_a_function_is_found_saved_and_exported(function):
    check(infer(pairs_of(function, 14, 0)), pairs_of(function, 20, 1))


@pytest.mark.slow
def test_bands_are_found_and_no_answer_inside_a_gap_is_sure_and_wrong():
    def grade(u):
        return "low" if u < 18.5 else "normal" if u < 25 else "high" if u < 40 else "top"

    theory, tests = infer(pairs_of(grade, 60, 0), budget=100_000), pairs_of(grade, 300, 1)
    rows = list(zip(theory.answer(x for x, _ in tests), tests, strict=True))
    assert sum(answer.output == y for answer, (_, y) in rows) > 280
    assert all(answer.output == y for answer, (_, y) in rows if answer.sure)


def test_bands_are_also_found_in_the_text_of_a_cell():
    def group(age):
        return "minor" if age < 18 else "adult" if age < 65 else "senior"

    theory = infer([(str(age), group(age)) for age in range(2, 90, 3)], budget=50_000)
    assert [theory.predict(age).output for age in ("6", "40", "99")] == ["minor", "adult", "senior"]


COLUMNS = {
    "Roman in": {"XIV": "14", "MCMXC": "1990", "III": "3", "CDXLII": "442", "LIX": "59"},
    "Roman out": {"4": "IV", "2024": "MMXXIV", "89": "LXXXIX", "640": "DCXL", "19": "XIX"},
    "ordinal": {"21": "21st", "42": "42nd", "3": "3rd", "57": "57th", "112": "112th"},
    "fraction": {"3 1/4": "3.25", "7/8": "0.875", "12 1/2": "12.5", "40": "40", "1 3/5": "1.6"},
    "miles": {
        "3 mi": "4.83 km",
        "26 mi": "41.84 km",
        "110 mi": "177.03 km",
        "9 mi": "14.48 km",
        "5000 mi": "8046.72 km",
    },
    "clock": {"6h15": "375", "11h05": "665", "2h40": "160", "9h59": "599", "23h01": "1381"},
    "feet and inches": {
        "5 ft 4 in": "64",
        "7 in": "7",
        "6 ft": "72",
        "3 ft 11 in": "47",
        "12 ft 1 in": "145",
        "4 ft": "48",
    },
    "German": {
        "3. März 2021": "2021-03-03",
        "17. Mai 1998": "1998-05-17",
        "24. Dezember 2010": "2010-12-24",
        "9. Oktober 2005": "2005-10-09",
    },
    "serial date": {
        "44197": "2021-01-01",
        "36585": "2000-02-29",
        "45291": "2023-12-31",
        "29221": "1980-01-01",
    },
    "a month later": {
        "2021-03-14": "2021-04-14",
        "2019-12-02": "2020-01-02",
        "2022-07-25": "2022-08-25",
        "2020-10-09": "2020-11-09",
        "2023-01-31": "2023-02-28",
    },
    "positions": {
        ("harbour", "1", "4"): "arb",
        ("lantern", "0", "2"): "la",
        ("meadowlark", "6", "10"): "lark",
        ("thicket", "2", "7"): "icket",
        ("orchard", "3", "5"): "ha",
    },
}


@pytest.mark.slow
@pytest.mark.parametrize("column", COLUMNS.values(), ids=COLUMNS)
def test_the_last_row_of_a_column_follows_from_the_others(column):
    check(infer(list(column.items())[:-1]), list(column.items()))


def test_an_export_names_the_library_that_it_needs():
    source = infer(COLUMNS["German"].items(), budget=100_000).to_python()
    assert source.startswith("# This needs: pip install babel\n")


def test_the_last_word_of_a_name_exports_as_two_lines():
    names = ["Ada Byron", "Alan M. Turing", "Emmy Noether", "Kurt Gödel", "Jo Ann Wells-Dunn"]
    assert len(infer((n, n.split()[-1]) for n in names).to_python().splitlines()) <= 4


TEXT_KINDS = recognise([("a", "b")])[0]


@settings(max_examples=300)
@given(
    st.sampled_from(["match", "field", "text_before", "text_after"]),
    st.sampled_from(
        [" ", "-", "--", "{", "0", "<digits>", "<digit>", "<word>", "<spaces>", "<non-digits>"]
    ),
    st.integers(-2, 2),
    st.text("aé0\u06637 -{\t\u00a0", max_size=9),
)
def test_plain_python_gives_what_its_primitive_does(name, pattern, index, text):
    term = apply(VALUES[name], INPUT, constant(pattern), constant(index))
    exec(to_python(term, TEXT_KINDS), namespace := {})
    try:
        exported = namespace["f"](text)
    except IndexError:
        exported = None
    assert exported == Scope([text])(term)[0]


@pytest.mark.slow
def test_every_snippet_exports_as_python_with_the_same_values():
    for term, data in snippets():
        exec(to_python(term, data.kinds), namespace := {})
        for x, y in data.pairs[:8]:
            assert frozen(namespace["f"](thawed(x))) == y, term


@given(st.integers(1, 3000), st.integers(-50, 50))
def test_number_theory_agrees_with_trying_every_number(n, other):
    divisors = [d for d in range(1, n + 1) if n % d == 0]
    assert integers.divisors(n) == divisors and integers.is_prime(n) == (len(divisors) == 2)
    factors = integers.prime_factors(n)
    assert math.prod(factors) == n and all(map(integers.is_prime, factors))
    assert (integers.smaller(n, other), integers.larger(n, other)) == (min(n, other), max(n, other))


@given(st.integers(1, 3999))
def test_each_notation_reads_what_it_writes(n):
    for writer, (pattern, read) in notations.WRITTEN.items():
        assert read(pattern.match(writer(Decimal(n)))[0]) == n


KILOMETRES = {str(n): f"{n * 1.609:.1f}" for n in (3, 5, 12, 26, 41, 18, 7, 33, 50, 9)}
MINUTES = {"3h 20m": "200", "45m": "45", "2h": "120", "1h 5m": "65", "12h 40m": "760", "7m": "7"}
CELSIUS = {f"{n}°F": f"{(n - 32) / 1.8:.1f}°C" for n in (34, -20, 37, 65, 18, 52, 96, 19, 98)}
GERMAN = {
    "2016-01-18": "18. Januar 2016",
    "2018-10-25": "25. Oktober 2018",
    "2023-09-15": "15. September 2023",
    "2017-08-11": "11. August 2017",
    "2022-03-12": "12. März 2022",
}
VOWELS = {
    word: sum(c in "aeiou" for c in word)
    for word in ("strength", "queue", "banana", "oak", "idea", "plum", "education", "iris", "onion")
}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("column", "x", "y"),
    [
        (KILOMETRES, "27", "43.4"),
        (MINUTES, "2d 3h", "3060"),
        (COLUMNS["German"], "14. Mai 45", "1945-05-14"),
        (VOWELS, "café", 2),
        (CELSIUS, "8°F", "-13.3°C"),
        (GERMAN, "2021-03-01", "1. März 2021"),
    ],
    ids=["a shortened factor", "a new unit", "a short year", "an accent", "Celsius", "a day"],
)
def test_an_answer_that_the_examples_leave_open_is_right_or_unsure(column, x, y):
    theory = infer(column.items(), budget=200_000)
    assert theory.supported and theory.label([x])[0] in (y, None)


@pytest.mark.slow
def test_a_division_that_never_came_out_even_is_unsure_where_it_does():
    given = [(4509, 16), (1081, 8), (3138, 64), (957, 64), (4243, 32), (260, 16)]
    theory = infer(({"a": a, "b": b}, math.ceil(a / b)) for a, b in given)
    assert theory.label([{"a": 1025, "b": 32}, {"a": 1024, "b": 32}]) in ([33, None], [33, 32])


@pytest.mark.slow
def test_the_middle_of_odd_lengths_is_unsure_of_an_even_one():
    rng = random.Random(0)
    lists = [rng.sample(range(30), length) for length in (3, 5, 7) * 4]
    theory = infer(({"xs": xs}, float(statistics.median(xs))) for xs in lists)
    assert theory.label([{"xs": [9, 1, 2]}, {"xs": [1, 2, 8, 9]}]) == [2.0, None]


def test_a_pick_among_an_inputs_words_costs_only_the_choice_without_a_theory():
    rng, words = random.Random(0), ["ocelot", "dormouse", "ferret", "wombat"]
    inputs = [{"a": rng.sample(words, 4), "n": n} for n in range(10)]

    def baseline(pick):
        kinds, pairs = recognise([(x, pick(x["a"])) for x in inputs])
        return Dataset(pairs, kinds=kinds).baseline_bits - kinds.output.no_rule_bits

    assert 20 <= baseline(rng.choice) <= 30 < baseline(lambda a: a[0])


@pytest.mark.slow
def test_numbers_past_the_range_of_floats_do_no_harm():
    rng = random.Random(0)
    unused = [({"a": rng.getrandbits(2048), "b": b}, b + 1) for b in range(3, 15)]
    assert infer(unused, budget=50_000).predict({"a": 5, "b": 40}).output == 41
    bands = [(10 ** (310 + i), "abc"[i // 4]) for i in range(12)]
    assert infer(bands, budget=20_000).label([10**400]) in ([None], ["c"])
    bits = ["".join(rng.choices("01", k=400)) for _ in range(8)]
    theory = infer([(x, str(x.count("1"))) for x in bits], budget=100_000)
    assert theory.label(["1011"]) in ([None], ["3"])


def test_a_primitive_that_the_user_hid_is_in_no_program():
    pairs = [({"s": word}, count) for word, count in VOWELS.items()]
    assert "characters" in infer(pairs, budget=100_000).best
    assert "characters" not in str(
        infer(pairs, dsl=VALUES.without("characters"), budget=50_000).best
    )


def test_a_constant_of_another_type_has_no_chance():
    kinds, pairs = recognise([({"t": {"a": 1.5}, "n": 2}, 1.5), ({"t": {"b": 2.5}, "n": 3}, 2.5)])
    for prior, *_ in languages(VALUES, Dataset(pairs, kinds=kinds)):
        for type_, _ in prior.constants.signature.kinds:
            for value in ("b", 1.5, 3, True, ("b",), (1.5,)):
                assert all(0 <= p <= 1 for p in prior.constants.chances(value, type_).values())
        assert not any(prior.constants.chances("b", FLOAT).values())
