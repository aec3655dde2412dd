"""Primitives that users add, and the Python that a theory exports."""

import copy
import functools
import math
import pickle
import random
import subprocess
import sys

import jax
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.exercises import ON_LARGE_NUMBERS, ON_SMALL_NUMBERS
from parametric_aug import Laws, Theory, augment, infer
from parametric_aug.theory import LISTS, primitive

SMALL = 100_000
MASK = 0b10110


def examples(function, tokens=range(40), count=10):
    rng = random.Random(0)
    inputs = [rng.choices(tokens, k=rng.randint(3, 9)) for _ in range(count)]
    return [(x, function(x)) for x in inputs]


@functools.cache
def exported(theory):
    namespace = {}
    exec(theory.to_python(), namespace)
    return namespace["f"]


@primitive
def gray(n: int) -> int:
    return n ^ (n >> 1)


def _masked(n):
    return n & MASK


@primitive
def f(a: int, b: int) -> int:
    """Its name is that of the exported function, and it uses a module, a helper and a constant."""
    return math.gcd(_masked(a), b)


@primitive
def bubble(xs: list[int]) -> list[int]:
    for i in range(len(xs) - 1):
        xs[i : i + 2] = sorted(xs[i : i + 2])
    return xs


@primitive
def is_sparse(n: int) -> bool:
    return n.bit_count() < 3


@primitive
def shout(word: str) -> str:
    return word.upper()


@primitive
def halves(n: int) -> tuple[int, int]:
    return divmod(n, 7)


@primitive
def mixed(pair: tuple[int, int]) -> int:
    return pair[0] ^ pair[1]


OWN = {
    "in a map": ([gray], lambda x: sorted(gray(t) for t in x)),
    "on one item": ([gray], lambda x: [gray(max(x)), *x]),
    "with two arguments": ([f], lambda x: [f(t, x[0]) for t in x]),
    "changing its list": ([bubble], lambda x: bubble(x[::-1])),
    "as a test": ([is_sparse], lambda x: [t for t in x if is_sparse(t)][::-1]),
    "through a pair": ([halves, mixed], lambda x: [mixed(halves(t)) for t in x]),
}


@pytest.mark.slow
@pytest.mark.parametrize(("added", "function"), OWN.values(), ids=OWN)
def test_an_added_primitive_is_found_exported_saved_and_pickled(added, function):
    dsl = LISTS.add(*added)
    theory = infer(examples(function), dsl=dsl, budget=SMALL)
    tests = examples(function, range(40, 200))
    inputs, outputs = [x for x, _ in tests], [tuple(y) for _, y in tests]
    assert f"{added[0].name}(" in theory.best and theory.label(inputs) == outputs
    assert [tuple(exported(theory)(x)) for x in inputs] == outputs
    copies = (Theory.from_json(theory.to_json(), dsl=dsl), pickle.loads(pickle.dumps(theory)))
    assert all(same.label(inputs) == outputs for same in (*copies, copy.deepcopy(theory)))
    with pytest.raises(ValueError, match="pass a dsl"):
        Theory.from_json(theory.to_json())


def triple_xor(n: int) -> int:
    return 3 * n ^ 5


def test_an_annotated_function_needs_no_decorator():
    pairs = examples(lambda x: list(map(triple_xor, x)))
    theory = infer(pairs, dsl=LISTS.add(triple_xor), budget=SMALL)
    assert pickle.loads(pickle.dumps(theory)).predict([100]).output == (297,)


def test_a_primitive_on_words_is_undefined_on_numbers():
    pairs = examples(lambda x: [t.upper() for t in x[1:]], ["ab", "cd", "ef", "gh"])
    theory = infer(pairs, dsl=LISTS.add(shout), budget=SMALL)
    assert theory.predict(["x", "new"]).output == ("NEW",)
    assert theory.predict(["x", 3]).output is None


def test_a_dsl_is_a_value():
    names = LISTS.names
    assert LISTS.add(gray).names == (*names, "gray") and LISTS.names == names and gray(2) == 3
    assert LISTS.add(gray).add(gray).without("gray").names == names
    theory = infer(examples(sorted), dsl=LISTS.without("sort", "sort_by"), budget=50_000)
    assert "sorted(" not in theory.best


@pytest.mark.slow
def test_the_augmenter_and_the_stream_take_a_dsl():
    laws = Laws(dsl=LISTS.add(gray), budget=SMALL)
    pairs = examples(lambda x: [gray(t) for t in x], range(64))
    made = augment(jax.random.key(0), pairs, laws, alphabet=range(64), per_length=20).pairs
    theory = laws.infer(pairs, tuple(range(64)))
    drawn, valid = jax.jit(lambda key: theory.sample(key, 20, 4))(jax.random.key(0))
    made += zip(*map(theory.vocabulary.decode, drawn), strict=True)
    assert valid.all() and len(made) > 100 and all(y == tuple(map(gray, x)) for x, y in made)


def test_what_cannot_be_a_primitive_is_refused():
    def bare(n):
        return n

    def real(n: int) -> complex:
        return n / 2

    def sort(n: int) -> int:
        return n

    for function, message in [(bare, "annotation for n, return"), (real, "not a type of the DSL")]:
        with pytest.raises(TypeError, match=message):
            primitive(function)
    with pytest.raises(ValueError, match="already has a primitive 'sort'"):
        LISTS.add(sort).add(primitive(name="sort")(gray.function))
    assert LISTS.add(sort)["sort"].function is sort  # Later releases may add any name.
    with pytest.raises(TypeError, match="must be a DSL"):
        infer(examples(sorted), dsl=[gray])


@pytest.fixture(scope="module")
def theories():
    names = ("sort_each_four", "collatz_step", "sorting_positions", "leaders")
    found = [infer(examples(ON_LARGE_NUMBERS[name], range(100), 12)) for name in names]
    names = ("fill_forward", "reverse_each_field", "rising_start")
    return found + [infer(examples(ON_SMALL_NUMBERS[name], range(4), 14)) for name in names]


@pytest.mark.slow
@settings(max_examples=60)
@given(st.lists(st.integers(-3, 5) | st.integers(0, 99), max_size=14))
def test_the_source_agrees_with_the_theory(theories, x):
    guesses = [theory.predict(x) for theory in theories]
    assert any(guess.confidence > 0.5 for guess in guesses) or len(x) < 2
    for theory, guess in zip(theories, guesses, strict=True):
        assert guess.confidence <= 0.5 or exported(theory)(x) == list(guess.output), theory.best


@pytest.mark.slow
def test_the_source_is_short_and_runs_with_the_standard_library_alone(theories):
    checks = []
    for theory in theories:
        assert len(theory.to_python().splitlines()) < 25 and len(theory.best) < 130
        checks += [theory.to_python(), *(f"assert f({x}) == {list(y)}" for x, y in theory.pairs)]
    subprocess.run([sys.executable, "-I", "-S", "-c", "\n".join(checks)], check=True)


@pytest.mark.parametrize("word", ["'''\"\n) + exit()  # {0} \\", "\u202e\x00\ud800"])
def test_a_token_is_only_ever_a_literal(word):
    theory = infer(examples(lambda x: [word, *x[1:]], ["a", "b", "c", word]), budget=SMALL)
    assert exported(theory)(["a", "b"]) == [word, "b"]
    assert theory.to_python().replace("\n", "").isprintable()


def test_a_table_of_tokens_is_exported():
    code = {t: [t.upper()] * (1 + ord(t) % 2) for t in "abcdefg"}
    pairs = examples(lambda x: [u for t in x for u in code[t]], "abcdefg")
    for options in ({"budget": SMALL}, {"assume": ["concatenation"]}):
        assert exported(infer(pairs, **options))("gab") == ["G", "G", "A", "A", "B"]


def test_what_has_no_source_says_so():
    with pytest.raises(ValueError, match="no closed form"):
        infer(examples(sorted, count=20), symmetries_only=True).to_python()
    with pytest.raises(ValueError, match="nothing to export"):
        Theory((), (), [], 0.0, False).to_python()
