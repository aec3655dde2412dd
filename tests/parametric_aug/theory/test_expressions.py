"""Grammars whose words are list functions, against interpreters in plain Python."""

import pickle
import random

import jax
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.composition import mislabelled
from benchmarks.expressions import BINARY, NOTATIONS, UNARY, Language
from parametric_aug import infer
from parametric_aug.proposers.grammar import search_terms
from parametric_aug.synthesis.search.budget import Budget
from parametric_aug.theory import LISTS, Theory, primitive
from parametric_aug.values.noise import Dataset

TOKENS = [f"t{number}" for number in range(150)]
FUNCTIONS = ("reverse", "shift", "echo", "prepend", "remove_second", "zip", ",")
LANGUAGE = Language({name: name for name in FUNCTIONS}, TOKENS)


def search(pairs, dsl=LISTS):
    return search_terms(Dataset(pairs), dsl, Budget(4_000_000))


def draw(language, count, depths, seed=0):
    return language.examples(random.Random(seed), count, depths)


@pytest.fixture(scope="module")
def noisy():
    clean = draw(LANGUAGE, 150, (1, 2, 3))
    return clean, infer(mislabelled(random.Random(0), clean, 0.02), budget=300_000)


@pytest.mark.slow
def test_deeper_inputs_with_unseen_tokens_get_sure_answers(noisy):
    test = draw(Language(LANGUAGE.names, range(500, 600)), 100, (5, 6, 7))
    assert noisy[1].label(x for x, _ in test) == [y for _, y in test]


@pytest.mark.slow
def test_the_wrong_labels_are_the_suspects(noisy):
    clean, theory = noisy
    wrong = tuple(index for index, pair in enumerate(clean) if theory.pairs[index] != pair)
    assert theory.suspects == wrong != ()


@pytest.mark.slow
def test_the_description_has_a_line_for_each_word(noisy):
    lines = noisy[1].summary().splitlines()
    assert len(lines) == len(FUNCTIONS)
    assert {"  reverse [x] -> x[::-1]", "  prepend [x] , [y] -> [y] [x]"} <= set(lines)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:make_examples gives")
def test_new_examples_are_new_and_in_the_language(noisy):
    clean, theory = noisy
    made = theory.make_examples(0, range(4, 14), 30)
    assert len(made) == 300
    assert all(LANGUAGE.interpret(x) == y for x, y in made)
    assert not set(made) & set(clean)
    batch, valid = jax.jit(lambda key: theory.sample(key, 8, 9))(jax.random.key(0))
    assert valid.all()
    inputs, outputs = map(theory.vocabulary.decode, batch)
    assert list(map(LANGUAGE.interpret, inputs)) == outputs


@pytest.mark.parametrize(
    "words",
    ["", "reverse", "a b reverse", "a , b", "zip a b", "zip a , b , c", "a reverse b", "echo , a"],
)
@pytest.mark.slow
def test_no_answer_for_what_does_not_parse(noisy, words):
    assert noisy[1].predict(words.split()).output is None


@pytest.mark.slow
def test_no_sure_answer_on_a_shorter_list_than_a_function_was_shown(noisy):
    assert noisy[1].label_or_explain([["shift", "t1"], ["prepend", "t1", ",", "t2"]]) == [
        "a word gets a shorter or longer list than in any example",
        ("t2", "t1"),
    ]


@pytest.mark.slow
def test_a_very_deep_input_needs_no_recursion(noisy):
    assert noisy[1].predict(["reverse"] * 1001 + ["a", "b"]).output == ("b", "a")


@pytest.fixture(scope="module")
def copies(noisy):
    theory = noisy[1]
    exec(theory.to_python(), namespace := {})
    return Theory.from_json(theory.to_json()), pickle.loads(pickle.dumps(theory)), namespace["f"]


@pytest.mark.slow
@settings(max_examples=60, derandomize=True, deadline=None)
@given(seed=st.integers(0, 10**6), depth=st.integers(1, 6))
def test_saved_and_exported_theories_answer_alike(noisy, copies, seed, depth):
    x, y = LANGUAGE.draw(random.Random(seed), depth)
    loaded, unpickled, function = copies
    assert loaded.predict(x) == unpickled.predict(x) == noisy[1].predict(x)
    assert function(x) == y


@pytest.mark.slow
@pytest.mark.parametrize("notation", NOTATIONS[1:])
def test_each_notation_with_integers_for_all_tokens(notation):
    functions = ("reverse", "mirror", "stutter", "surround", "append_reversed", ",")
    names = dict(zip(functions, (7, 900, 31, 0, 55, 12), strict=True))
    language = Language(names, range(100, 250), notation)
    grammar = search(draw(language, 120, (1, 2, 3)))[0].hypothesis
    exec(grammar.to_python(), namespace := {})
    for x, y in draw(language, 40, (4, 5), seed=1):
        assert grammar.answer(x) == tuple(namespace["f"](x)) == y


@pytest.mark.slow
@pytest.mark.parametrize("hard", ["swap_first_last", "interleave", "swap_first_two", "dedupe"])
def test_a_function_beyond_the_short_terms_or_one_that_compares_tokens(hard):
    language = Language({name: name for name in ("repeat", "reverse", "append", hard, ",")}, TOKENS)
    grammar = search(draw(language, 100, (1, 2, 3)))[0].hypothesis
    assert all(grammar.answer(x) == y for x, y in draw(language, 60, (4, 5), seed=1))


@pytest.mark.slow
def test_infix_and_postfix_words_on_translated_primitives():
    rng = random.Random(0)

    def phrase():
        x = rng.choices(["red", "green", "blue", "grey"], k=rng.randint(1, 4))
        y = [word.upper() for word in x]
        for name in rng.choices(["reverse", "shift"], k=rng.randint(0, 2)):
            x, y = [*x, name], UNARY[name](y)
        return x, y

    def sentence(operators):
        x, y = phrase()
        for name in rng.choices(["append", "prepend"], k=operators):
            words, output = phrase()
            x, y = [*x, name, *words], BINARY[name](y, output)
        return tuple(x), tuple(y)

    grammar = search([sentence(number % 3) for number in range(120)])[0].hypothesis
    assert all(grammar.answer(x) == y for x, y in (sentence(4) for _ in range(40)))


@primitive
def riffle(xs: list[int | str]) -> list[int | str]:
    return [xs[i] for i in sorted(range(len(xs)), key=lambda i: (i * i % 5, -i))]


@pytest.mark.slow
def test_a_word_may_mean_a_primitive_of_the_user(monkeypatch):
    monkeypatch.setitem(UNARY, "riffle", riffle)
    language = Language({name: name for name in ("riffle", "repeat", "append", ",")}, TOKENS)
    grammar = search(draw(language, 60, (1, 2, 3)), LISTS.add(riffle))[0].hypothesis
    assert "riffle [x] -> riffle(x)" in grammar.describe()


@pytest.mark.slow
def test_unrelated_outputs_give_no_grammar():
    pairs, rng = draw(LANGUAGE, 40, (1, 2)), random.Random(0)
    shuffled = [(x, tuple(rng.sample(y, len(y)))) for x, y in pairs]
    assert search_terms(Dataset(shuffled), LISTS, Budget(200_000)) == []


@pytest.mark.parametrize("function", [sorted, lambda x: [v for v in x if v % 2], lambda x: x[:1]])
def test_list_functions_cost_few_steps(function):
    rng, budget = random.Random(0), Budget(4_000_000)
    inputs = [tuple(rng.choices(range(10), k=rng.randint(2, 8))) for _ in range(60)]
    assert search_terms(Dataset([(x, tuple(function(x))) for x in inputs]), LISTS, budget) == []
    assert budget.used < 1000


def test_a_product_of_words_and_numbers_is_undefined():
    assert LISTS["product"].run([[("a", 10**6, 10**6), (2, 3)]], limit=100) == [None, 6]


@pytest.mark.slow
def test_a_dsl_without_concatenation_gives_no_grammar_that_needs_it():
    language = Language({name: name for name in ("reverse", "append", ",")}, TOKENS)
    pairs = draw(language, 30, (1, 2))
    assert search(pairs)
    for fit in search_terms(Dataset(pairs), LISTS.without("concat"), Budget(200_000)):
        assert "concat" not in repr(fit.hypothesis.meanings)
