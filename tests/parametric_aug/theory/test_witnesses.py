"""The witnesses of concatenation and of the conditional, on lists and on strings alike."""

import random

import pytest

from parametric_aug import Theory, infer
from parametric_aug.theory import VALUES

WORDS = ["red", "green", "apple", "river", "stone", "data", "cloud", "table", "night", "paper"]


def numbers(rng):
    return [rng.randrange(30) for _ in range(rng.randint(3, 8))]


def name(rng):
    return " ".join(rng.sample(WORDS, 2)).title()


def contact(rng):
    word, other = rng.sample(WORDS, 2)
    return rng.choice([word + other, f"{word}@{other}.org", f"{rng.randint(100, 999)}-{word}"])


def distance(rng):
    return str(rng.choice([rng.randint(1, 60), rng.randint(140, 999)]))


def by_kind(x):
    if "@" in x:
        return f"<{x.split('@')[1]}>"
    return f"({x[:3]})" if "-" in x else x.upper() + "!"


def examples(draw, function, count, seed=0):
    rng = random.Random(seed)
    return [(x, function(x)) for x in (draw(rng) for _ in range(count))]


def assert_answers(theory, pairs):
    expected = [y if isinstance(y, str) else tuple(y) for _, y in pairs]
    assert [guess.output for guess in theory.predict_all(x for x, _ in pairs)] == expected


TASKS = {
    "pieces of a list": (numbers, lambda x: [max(x), 77, *x[::-1], x[0]]),
    "pieces of a string": (name, lambda x: f"{x.split()[1]}, {x[0]}."),
    "a gap in a list": (numbers, lambda x: [5, *(7 * v + 3 for v in x), x[0]]),
    "a gap in a string": (name, lambda x: f"<{x.replace('e', '3').replace('a', '4')}> {x[0]}"),
    "two long lists": (numbers, lambda x: [x[-1], x[0], 1] if x[0] % 2 else [0, *sorted(x)]),
    "two templates and a threshold": (
        distance,
        lambda x: f"only {x} m" if int(x) < 100 else f"{x} m, far",
    ),
    "three templates": (contact, by_kind),
}


@pytest.mark.slow
@pytest.mark.parametrize(("draw", "function"), TASKS.values(), ids=TASKS)
def test_a_program_too_long_to_enumerate_is_found(draw, function):
    assert_answers(infer(examples(draw, function, 12)), examples(draw, function, 20, seed=1))


@pytest.mark.slow
@pytest.mark.parametrize("task", ["pieces of a list", "pieces of a string"])
def test_a_label_with_an_item_too_many_is_given_up(task):
    (x, y), *others = examples(*TASKS[task], 10)
    theory = infer([(x, y + y[:1]), *others])
    assert theory.unexplained == (0,)
    assert_answers(theory, examples(*TASKS[task], 20, seed=1))


@pytest.mark.slow
def test_one_example_of_a_branch_is_not_taken_for_a_wrong_label():
    addresses = ["ada.byron@fabrikam.com", "alan@fabrikam.com", "emmy@contoso.com", "kurt@oak.com"]
    theory = infer([("benito", "benito@proseware.com"), *((x, x) for x in addresses)])
    assert_answers(theory, [("grace", "grace@proseware.com"), ("li@oak.com", "li@oak.com")])
    saved_as_choose = theory.to_json().replace('["if"', '["choose"')
    assert "choose" in saved_as_choose and Theory.from_json(saved_as_choose).best == theory.best


def test_there_is_one_conditional():
    assert [member.name for member in VALUES.primitives if member.form == "conditional"] == ["if"]
