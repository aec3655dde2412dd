"""Theories of functions between any values, against the functions themselves."""

import dataclasses
import datetime
import json
import pickle
import random
import sys
import zoneinfo
from collections import Counter

import jax
import numpy as np
import pytest

from benchmarks.value_exercises import EXERCISES, TARGETS, Point
from examples import expressions
from parametric_aug import Theory, augment, infer
from parametric_aug.theory import DSL, LISTS, VALUES, primitive
from parametric_aug.values.frozen import frozen, leaves

KEY = jax.random.key(0)
OTHERS = ("all products", "counts of words", "thirty days on", "points added", "Fahrenheit")
TASKS = TARGETS | {name: EXERCISES[name] for name in OTHERS}


def examples(name, count=12, seed=0):
    (draw, function), rng = (TARGETS | EXERCISES)[name], random.Random(seed)
    return [(x, function(x)) for x in (draw(rng) for _ in range(count))]


def exported(theory):
    exec(theory.to_python(), namespace := {})
    return namespace["f"]


def near(y):
    return pytest.approx(y) if isinstance(y, float) else y


@pytest.mark.slow
@pytest.mark.parametrize("name", TASKS)
def test_twelve_examples_are_predicted_saved_exported_and_augmented(name):
    theory, (xs, ys) = infer(examples(name)), zip(*examples(name, 30, seed=1), strict=True)
    guesses, expected = theory.predict_all(xs), list(map(near, ys))
    assert [guess.output for guess in guesses] == expected
    assert sum(y is not None for y in theory.label(xs)) >= 15
    assert Theory.from_json(theory.to_json()).predict_all(xs) == guesses
    assert pickle.loads(pickle.dumps(theory)).predict_all(xs) == guesses
    assert list(map(exported(theory), xs)) == expected
    new = augment(KEY, examples(name), per_length=20).pairs
    assert len(new) >= 20 and all(y == near(TASKS[name][1](x)) for x, y in new)
    assert not {frozen(x) for x, _ in new} & set(dict(theory.pairs))


def test_an_output_comes_in_the_examples_own_lists_and_tuples():
    pairs = [(n, {"pair": (n, n + 1), "rows": [[n]]}) for n in (3, 8, 20, 41, 7)]
    theory = infer(pairs)
    assert theory.predict(5).output == exported(theory)(5) == {"pair": (5, 6), "rows": [[5]]}


def test_a_wrong_field_is_a_suspect():
    pairs = examples("ratio of two fields")
    pairs[4] = pairs[4][0], pairs[4][1] + 1
    theory = infer(pairs)
    assert theory.suspects == (4,) and theory.predict({"a": 3, "b": 4}).output == 0.75


def test_labels_in_single_precision_are_right_within_their_tolerance():
    pairs = [(x, np.float32(x["a"]) / np.float32(x["b"])) for x, _ in examples("percentage")]
    theory = infer(pairs)
    assert theory.best == "the output is x['a'] / x['b']" and not theory.beliefs[0].exceptions


@pytest.mark.parametrize(
    "x", [{"xs": [4, 9, 2], "k": 0}, {"xs": [4, 9], "k": 4}, {"xs": [4, -9, 2, 3], "k": 4}]
)
def test_an_input_of_a_sort_that_no_example_has_is_not_sure(x):
    theory = infer(examples("sum of the k largest"))
    assert theory.is_unlike_examples(x) and not theory.answer([x])[0].sure
    assert theory.ask([{"xs": [4, 9, 2, 7], "k": 2}, x]) is x


@pytest.mark.parametrize(
    ("x", "message"),
    [
        ({"xs": [1]}, r"a dict with the keys 'xs', 'k', as in the examples, not \{'xs': \[1\]\}"),
        ({"xs": [1.5], "k": 1}, "expected an integer, as in the examples, not 1.5"),
        ({"xs": None, "k": 1}, "None is not accepted"),
    ],
)
def test_an_input_of_another_kind_is_refused(x, message):
    with pytest.raises(TypeError, match=message):
        infer(examples("rotated by k"), budget=1000).predict(x)


@pytest.mark.slow
def test_no_input_inside_the_gap_around_a_threshold_is_sure_and_wrong():
    rng, marks = random.Random(0), [m for m in range(300, 400) if not 343 < m < 356]
    rows = [[{"id": n, "mark": rng.choice(marks)} for n in range(1, 6)] for _ in range(14)]
    theory = infer([(x, [row["id"] for row in x if row["mark"] >= 350]) for x in rows])
    tested = range(301, 399)
    labels = theory.label([{"id": 1, "mark": mark}, {"id": 2, "mark": 399}] for mark in tested)
    assert all(
        y in (None, [1, 2] if m >= 350 else [2]) for m, y in zip(tested, labels, strict=True)
    )
    assert labels.count(None) < 30


@pytest.mark.slow
def test_new_records_name_no_one_in_the_examples():
    pairs = examples("record reshaped")
    names = {x[key] for x, _ in pairs for key in ("first", "last")}
    new = augment(KEY, pairs, per_length=300)
    words = {word for pair in new.pairs for leaf in leaves(pair) for word in str(leaf).split()}
    assert len(new.pairs) == 300 and not words & names


def test_a_part_that_is_used_twice_is_named_once():
    pairs = [(x, {"sorted": y, "rest": y[1:]}) for x, y in examples("merged")]
    theory = infer(pairs)
    assert theory.best.startswith("the output is {'sorted': y, 'rest': y[1:]}, where y = ")
    assert exported(theory)({"a": [3, 1], "b": [2]}) == {"sorted": [1, 2, 3], "rest": [2, 3]}


def test_a_dataclass_is_built_by_its_own_constructor():
    @dataclasses.dataclass(frozen=True)
    class Span:
        start: datetime.date
        days: int
        weeks: int = dataclasses.field(init=False)

        def __post_init__(self):
            if self.days % 2:
                raise ValueError("odd")
            object.__setattr__(self, "weeks", self.days // 7)

    first, rng = datetime.date(2020, 1, 1), random.Random(0)
    spans = [Span(first + datetime.timedelta(rng.randrange(900)), 2 * n) for n in range(3, 60, 6)]
    theory = infer([(span, Span(span.start, 2 * span.days)) for span in spans])
    assert theory.predict(Span(first, 8)).output == Span(first, 16)
    new = theory.make_examples(0, [1], 30)
    assert len(new) == 30
    assert all(y == Span(x.start, 2 * x.days) and x == Span(x.start, x.days) for x, y in new)
    with pytest.raises(ValueError, match="define it at the top level of a module"):
        theory.to_python()


def test_a_saved_theory_names_the_dataclass_that_it_lacks_and_imports_nothing():
    text = infer(examples("point turned")).to_json()
    with pytest.raises(ValueError, match="the dataclass Other of this; import it first"):
        Theory.from_json(text.replace("Point", "Other").replace(Point.__module__, "this"))
    assert "this" not in sys.modules


def test_a_saved_theory_keeps_its_input_model_and_does_not_search_for_it_again(monkeypatch):
    times = ["09:15", "23:40", "17:05", "00:52", "12:31", "06:28", "20:09", "14:47"]
    theory = infer([(list(time), list(time[3:])) for time in times], budget=20_000)
    monkeypatch.setattr("parametric_aug.inputs.lists._best_pattern", None)
    again = Theory.from_json(theory.to_json())
    assert str(again.input_model) == "{00..23}:{01..59}"
    assert again.input_model.probes(50) == theory.input_model.probes(50)
    assert json.loads(again.to_json()) == json.loads(theory.to_json())


def taxicab(p: Point, q: Point) -> int:
    return abs(p.x - q.x) + abs(p.y - q.y)


def test_a_primitive_may_take_the_users_dataclass():
    pairs = [(x, taxicab(**x)) for x, _ in examples("points added")]
    theory, x = infer(pairs, dsl=VALUES.add(taxicab)), {"p": Point(1, 2), "q": Point(-3, 9)}
    assert "taxicab(" in theory.best and not theory.unused
    assert Theory.from_json(theory.to_json(), dsl=VALUES.add(taxicab)).predict(x).output == 11


def test_a_theory_says_why_a_primitive_was_of_no_use():
    def corner(n: int) -> Point:
        return Point(n, n)

    def year(day: datetime.date) -> int:
        return day.year

    @primitive(bits=60)
    def rare(n: int) -> int:
        return n * n

    def square(n: int) -> int:
        return n * n

    pairs = examples("range")
    unused = infer(pairs, dsl=LISTS.add(year, rare, square)).unused
    assert "it takes date, and no primitive makes one" in unused["year"]
    assert "before it was tried" in unused["rare"] and "it was tried" in unused["square"]
    theory = infer(pairs, dsl=LISTS.add(corner))
    assert "no primitive leads from that to int" in theory.unused["corner"]
    assert "corner is of no use here" in str(
        Theory.from_json(theory.to_json(), dsl=LISTS.add(corner))
    )


@pytest.mark.slow
@pytest.mark.long
def test_the_example_domain_needs_its_witness():
    rng, domain = random.Random(1), expressions.EXPRESSIONS
    trees = [expressions.random_tree(rng) for _ in range(32)]
    pairs = [(tree, expressions.written_out(tree)) for tree in trees]
    theory = infer(pairs[:12], dsl=VALUES | domain, budget=200_000)
    assert [y for y, _ in theory.predict_all(trees)] == [y for _, y in pairs]
    new = theory.make_examples(0, [1], 20)
    assert len(new) == 20 and all(y == expressions.written_out(x) for x, y in new)
    bare = DSL().add(*(member.function for member in domain.primitives))
    guesses = infer(pairs[:12], dsl=VALUES | bare, budget=200_000).predict_all(trees[12:])
    assert [guess.output for guess in guesses] != [y for _, y in pairs[12:]]


@dataclasses.dataclass(frozen=True)
class Bag:
    xs: tuple
    k: int


def test_an_export_takes_the_tuples_in_a_record_for_lists():
    rng = random.Random(0)
    bags = [Bag(tuple(rng.choices(range(9), k=rng.randint(2, 3))), 1) for _ in range(40)]
    pairs = [(bag, list(bag.xs) == sorted(bag.xs)) for bag in bags]
    assert list(map(exported(infer(pairs)), bags)) == [y for _, y in pairs]


def test_the_same_instant_in_another_time_zone_is_another_answer_and_a_zone_is_saved():
    paris, rng = zoneinfo.ZoneInfo("Europe/Paris"), random.Random(0)
    start = datetime.datetime(2021, 1, 1, 12, tzinfo=paris)
    days = [start + datetime.timedelta(rng.randrange(700)) for _ in range(12)]
    in_utc = infer([(day, day.astimezone(datetime.UTC)) for day in days], budget=20_000)
    assert in_utc.label([start]) == [None]
    later = infer([(day, day + datetime.timedelta(90)) for day in days])
    answer = Theory.from_json(later.to_json()).predict(start).output
    assert answer.isoformat() == "2021-04-01T12:00:00+02:00"


def test_a_key_that_some_examples_lack_is_looked_up_by_name():
    rng = random.Random(0)
    inputs = [{key: rng.randrange(99) for key in keys} for keys in ["a", "ab", "ba", "cab"] * 3]
    assert infer([(x, x["a"] + 1) for x in inputs]).predict({"b": 3, "a": 20}).output == 21


def test_rows_of_people_given_as_tuples_are_records_and_are_not_copied():
    people = [(f"{x['first']} {x['last']}", x["age"]) for x, _ in examples("record reshaped")]
    pairs = [(person, (person[0], person[1] + 1)) for person in people]
    new = augment(KEY, pairs, per_length=50).pairs
    assert len(new) == 50 and all(y == (x[0], x[1] + 1) for x, y in new)
    assert not {word for x, _ in new for word in x[0].split()} & set(" ".join(dict(people)).split())
    assert infer(pairs, alphabet=[1], budget=1000).kinds.are_tokens


def test_a_field_of_categories_keeps_its_values_in_new_records():
    pairs = [
        ({"op": op, "xs": x}, len(x)) for op in ("sum", "top") for x, _ in examples("range", 6)
    ]
    assert {x["op"] for x, _ in infer(pairs).make_examples(0, [5], 40)} == {"sum", "top"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("draw", "function"),
    [
        (
            lambda r: [r.randrange(999) / 100 for _ in range(4)],
            lambda x: round(sum(x) / 4, 2),
        ),
        (lambda r: r.randrange(99_999) / 1000, lambda x: f"{x:.2f}"),
        (lambda r: r.randrange(9999) / 10, lambda x: round(x * 1.609344, 2)),
        (
            lambda r: [{"id": r.randrange(99), "n": r.randrange(60)} for _ in range(4)],
            lambda x: max(x, key=lambda row: row["n"])["id"],
        ),
        (lambda r: r.choices(["cat", "dog", "eel", "fox", "hen"], k=r.randint(2, 7)), Counter),
    ],
    ids=["mean", "format", "miles", "argmax", "counts"],
)
def test_an_answer_that_hangs_on_a_tie_is_right_or_unsure(draw, function):
    rng = random.Random(0)
    theory = infer([(x, function(x)) for x in (draw(rng) for _ in range(12))])
    xs = [draw(rng) for _ in range(500)]
    sure = [(x, y) for x, y in zip(xs, theory.label(xs), strict=True) if y is not None]
    assert len(sure) > 250 and all(y == function(x) for x, y in sure)


def test_a_field_that_classes_inherit_is_read_from_each():
    @dataclasses.dataclass(frozen=True)
    class Named(Point):
        label: str

    rng = random.Random(0)
    points = [Point(rng.randrange(99), rng.randrange(99)) for _ in range(12)]
    points[::2] = [Named(point.x, point.y, "here") for point in points[::2]]
    assert infer([(point, point.y) for point in points]).best == "the output is x.y"
