"""Grammars, against interpreters that share no code with them."""

import itertools
import json
import random

import jax
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.grammars import Kind, draw_puzzle
from parametric_aug import augment, infer
from parametric_aug.proposers.grammar import Grammar, search_grammars
from parametric_aug.proposers.grammar.arguments import left_argument, right_argument
from parametric_aug.synthesis.search.budget import Budget
from parametric_aug.theory import LISTS, Theory
from parametric_aug.values.noise import Dataset


def parse(text):
    rows = (line.split("->") for line in text.replace(";", "\n").strip().splitlines())
    return [(tuple(x.split()), tuple(y.split())) for x, y in rows]


def search(pairs, steps=4_000_000):
    return search_grammars(Dataset(pairs), Budget(steps))


def shares(pairs, command):
    """Returns the posterior weight behind each answer."""
    data, weights = Dataset(pairs), {}
    for grammar, bits, wrong, _ in search(pairs):
        answer = grammar.answer(tuple(command.split()))
        key = None if answer is None else " ".join(answer)
        weights[key] = weights.get(key, 0) + 2 ** -(bits + data.data_bits(wrong))
    return {key: weight / sum(weights.values()) for key, weight in weights.items()}


LEXICON = parse("""hop -> HOP; skip -> SKIP; spin -> SPIN
    hop twice -> HOP HOP; spin twice -> SPIN SPIN""")
APART = parse("""a -> A; b -> B; c -> C; a twice -> A A; b twice -> B B; c twice -> C C
    a after b -> B A; c after a -> A C; b after c -> C B""")


def robot_commands():
    """Returns a language with silent words, reversed joins and three levels of operators."""
    verbs = {"dig": ["D"], "lift": ["L"], "push": ["P"], "face": []}
    moves = [([verb], output) for verb, output in verbs.items() if output]
    for (verb, out), way in itertools.product(verbs.items(), ["north", "south"]):
        turn = [way.upper()]
        moves += [([verb, way], turn + out), ([verb, "past", way], turn + out + turn + turn)]
    moves += [([*x, "again"], y * 2) for x, y in moves]
    commands = list(moves)
    for (x, y), (other_x, other_y) in itertools.product(moves, repeat=2):
        commands += [([*x, "then", *other_x], y + other_y), ([*x, "once", *other_x], other_y + y)]
    return [(tuple(x), tuple(y)) for x, y in commands]


@pytest.fixture(scope="module")
def robot():
    """Returns 300 commands in which `push` is only alone, the rest, and the best grammar."""
    commands = robot_commands()
    plain = [pair for pair in commands if "push" not in pair[0]]
    train = [*random.Random(0).sample(plain, 300), *parse("push -> P; dig -> D; lift -> L")]
    return train, commands, search(train)[0].hypothesis


@pytest.mark.slow
def test_a_word_seen_alone_takes_an_operator():
    theory = infer(LEXICON)
    assert theory.predict(["skip", "twice"]).output == ("SKIP", "SKIP")
    assert "[x] twice -> [x] [x]" in theory.describe()
    assert Theory.from_json(theory.to_json()).predict(["hop"]) == theory.predict(["hop"])
    made = augment(jax.random.key(0), LEXICON).pairs
    assert list(made) == parse("skip twice -> SKIP SKIP")


@pytest.mark.slow
def test_a_whole_language_follows_from_some_commands(robot):
    _, commands, grammar = robot
    assert grammar.answer_all([x for x, _ in commands]) == [y for _, y in commands]


@pytest.mark.slow
def test_wrong_labels_are_exceptions_even_on_single_words(robot):
    train, commands, _ = robot
    wrong = {5: ("D", "D", "L"), 77: (), len(train) - 2: ("L",)}
    best = search([(x, wrong.get(i, y)) for i, (x, y) in enumerate(train)])[0]
    assert best.wrong == {index: train[index][1] for index in wrong}
    assert all(best.hypothesis.answer(x) == y for x, y in commands[::7])


def test_the_commoner_of_two_labels_wins():
    pairs = [*APART, *parse("d -> A"), *parse("d -> D") * 20]
    assert shares(pairs, "d twice")["D D"] > 0.9


@pytest.mark.slow
def test_proposals_are_new_commands_of_the_language(robot):
    train, commands, grammar = robot
    made = list(itertools.islice(grammar.propose(random.Random(0), train), 500))
    assert len(set(made)) == 500
    assert set(made) <= {x for x, _ in commands} - {x for x, _ in train}
    assert sum("push" in x for x in made) > 250


def test_proposals_run_out():
    grammar = search(LEXICON)[0].hypothesis
    assert list(grammar.propose(random.Random(0), LEXICON)) == [("skip", "twice")]


@pytest.mark.parametrize(
    "kind",
    [Kind(examples=40), Kind(examples=40, joins=True, prefixes=True, constants=True, silent=True)],
)
@pytest.mark.parametrize("seed", range(3))
def test_generated_grammars(kind, seed):
    train, test, _ = draw_puzzle(seed, kind)
    fits = search(train)
    assert sum(fits[0].hypothesis.answer(x) == y for x, y in test) >= 9
    for grammar, _, wrong, _ in fits:
        assert wrong == {
            i: grammar.answer(x) for i, (x, y) in enumerate(train) if grammar.answer(x) != y
        }


def test_an_open_precedence_leaves_rivals_and_one_example_settles_it():
    weights = shares(APART, "a after b twice")
    assert 0.15 < weights["B B A"] < 0.85
    assert 0.15 < weights["B A B A"] < 0.85
    settled = [*APART, *parse("c after a twice -> A C A C")]
    assert shares(settled, "a after b twice")["B A B A"] > 0.95


def test_equal_arguments_leave_a_template_open():
    pairs = parse("a -> A; b -> B; c -> C; a with a -> A A; b with b -> B B; c with c -> C C")
    weights = shares(pairs, "a with b")
    assert weights["A B"] == pytest.approx(weights["B A"], rel=0.2)


def test_a_word_whose_output_was_never_shown_has_no_answer():
    pairs = [*APART, *parse("a not b -> A; b not c -> B; c not d -> C; c not a -> C")]
    grammar = search(pairs)[0].hypothesis
    assert grammar.answer(("b", "not", "d")) == ("B",)
    assert grammar.answer(("d", "twice")) is None


def test_integers_and_shared_vocabularies():
    ids = {"a": 0, "b": 1, "c": 2, "twice": 3, "after": 4, "A": 3, "B": 0, "C": 4}
    pairs = [*APART, *parse("c after a twice -> A A C; b twice after c -> C B B")]
    pairs += parse("a twice after b -> B A A; a after c -> C A; b after a twice -> A A B")
    numbered = [tuple(tuple(ids[token] for token in side) for side in pair) for pair in pairs]
    assert search(numbered)[0].hypothesis.answer((2, 3, 4, 1)) == (0, 4, 4)
    copying = [(x, tuple(token.lower() for token in y)) for x, y in pairs]
    assert search(copying)[0].hypothesis.answer(("c", "twice", "after", "b")) == ("b", "c", "c")


def test_word_for_word_with_no_word_alone():
    rng = random.Random(0)
    table = {f"w{n}": (f"T{n}",) * (n % 3) for n in range(15)}
    inputs = [tuple(rng.choices(list(table), k=rng.randint(3, 7))) for _ in range(80)]
    pairs = [(x, tuple(token for word in x for token in table[word])) for x in inputs]
    grammar = search(pairs[:60])[0].hypothesis
    assert all(grammar.answer(x) == y for x, y in pairs[60:])
    assert grammar.answer(("w1",) * 1024) == ("T1",) * 1024


@pytest.mark.parametrize("command", ["", "twice", "twice a", "a after", "a b", "a zzz"])
def test_no_answer_for_what_does_not_parse(command):
    assert search(APART)[0].hypothesis.answer(tuple(command.split())) is None


def test_no_answer_where_the_output_would_fill_the_memory():
    assert search(LEXICON)[0].hypothesis.answer(("hop", *["twice"] * 60)) is None


@pytest.mark.slow
@settings(max_examples=20, derandomize=True, deadline=None)
@given(data=st.data())
def test_a_loaded_or_exported_grammar_answers_alike(robot, data):
    train, _, grammar = robot
    with_arguments = LISTS.add(left_argument, right_argument)
    loaded = Grammar.from_json(json.loads(json.dumps(grammar.to_json())), with_arguments)
    parts = data.draw(st.lists(st.sampled_from([x for x, _ in train]), min_size=1, max_size=3))
    x = sum(parts, ())
    assert loaded.answer(x) == grammar.answer(x) is not None
    assert loaded.describe() == grammar.describe()
    exec(grammar.to_python(), namespace := {})
    assert tuple(namespace["f"](x)) == grammar.answer(x)


@pytest.mark.parametrize(
    "function",
    [
        sorted,
        lambda x: x[1:],
        lambda x: [len(x)],
        lambda x: random.Random(str(x)).sample(range(9), 3),
    ],
)
def test_list_functions_and_noise_cost_few_steps(function):
    rng, budget = random.Random(0), Budget(4_000_000)
    inputs = [tuple(rng.choices(range(20), k=rng.randint(2, 8))) for _ in range(20)]
    assert search_grammars(Dataset([(x, tuple(function(x))) for x in inputs]), budget) == []
    assert budget.used < 5000


def test_the_search_keeps_to_its_budget_and_repeats_itself(robot):
    budget = Budget(3000)
    assert search_grammars(Dataset(robot[0]), budget) == []
    assert budget.used < 6000
    first, second = ([(f.hypothesis.to_json(), f.bits) for f in search(APART)] for _ in range(2))
    assert first == second
