"""Random terms: the evaluator against their Python source, their kernels and their witnesses."""

import itertools
import json
import math
import random

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parametric_aug.domains.kernels import KERNELS
from parametric_aug.proposers.program import run_terms
from parametric_aug.synthesis import export
from parametric_aug.synthesis.compiled import compile_terms
from parametric_aug.synthesis.constants import number_chance
from parametric_aug.synthesis.evaluation import ITEM_VARIABLES, Scope
from parametric_aug.synthesis.padded import Machine, Padded
from parametric_aug.synthesis.pcfg import Frame, Hole, Production
from parametric_aug.synthesis.prior import Prior
from parametric_aug.synthesis.search.bank import Bank
from parametric_aug.synthesis.search.budget import Budget
from parametric_aug.synthesis.search.goals import Goal
from parametric_aug.synthesis.search.workspace import Workspace
from parametric_aug.synthesis.terms import Term, apply, constant, variable
from parametric_aug.theory import LISTS
from parametric_aug.values.noise import Dataset

PRIOR = Prior(LISTS, Dataset([(tuple(range(6)), ())]))
ROOT = PRIOR.grammar.root


def lists(count, seed=0, tokens=range(6), lengths=range(3, 10)):
    rng = random.Random(seed)
    return [tuple(rng.choices(tokens, k=rng.choice(lengths))) for _ in range(count)]


def term(text):
    """Reads a term such as `take(x, 2)`. A primitive that Python has a word for ends in `_`."""

    def lift(value):
        return value if isinstance(value, Term) else constant(value)

    names = {name: variable(name) for name in ("x", "state", *ITEM_VARIABLES)}
    for member in LISTS.primitives:
        names[member.name] = names[f"{member.name}_"] = lambda *arguments, member=member: apply(
            member, *map(lift, arguments)
        )
    return eval(text, names)


def draw(rng, hole=ROOT, depth=4):
    """Draws a well-typed term, with every production as likely as another."""
    choices = list(PRIOR.grammar.chances(hole))
    leaves = [choice for choice in choices if not isinstance(choice, Production)]
    if leaves and rng.random() > depth / 4:
        choices = leaves
    elif depth < 0:
        choices = [c for c in choices if not c.body and all(t.depth < 2 for t in c.parameters)]
    choice = rng.choice(choices)
    if isinstance(choice, Production):
        return apply(choice.primitive, *(draw(rng, h, depth - 1) for h in choice.holes(hole.frame)))
    if choice == "#list":
        return constant(tuple(rng.choices(range(6), k=rng.randrange(3))))
    return constant(rng.randint(-1, 4)) if isinstance(choice, str) else choice


def exported(program):
    namespace = {}
    exec(export.to_python(program), namespace)
    return namespace["f"]


@pytest.mark.slow
@settings(max_examples=400)
@given(st.integers(0, 2**32))
def test_the_source_of_a_random_term_gives_its_values(seed):
    program, inputs = draw(random.Random(seed)), lists(6, seed, range(-1, 6), range(7))
    function = exported(program)
    for x, y in zip(inputs, run_terms([program], inputs)[0], strict=True):
        assert y is None or function(x) == list(y), program
    assert PRIOR.cost(program) < math.inf
    assert Term.from_json(json.loads(json.dumps(program.to_json())), LISTS.__getitem__) == program


def test_a_body_sees_the_item_of_the_body_around_it():
    inner = apply(
        LISTS["filter"], apply(LISTS["less"], variable("v"), variable("^v")), variable("x")
    )
    program, inputs = apply(LISTS["map"], apply(LISTS["length"], inner), variable("x")), lists(9)
    expected = [tuple(sum(w < v for w in x) for v in x) for x in inputs]
    assert run_terms([program], inputs)[0] == expected and PRIOR.cost(program) < math.inf
    assert [compile_terms([program])(x)[0] for x in inputs] == expected
    assert [tuple(exported(program)(x)) for x in inputs] == expected


def test_a_part_is_paid_for_once_unless_only_a_branch_reaches_it():
    part, other = "sort(unique(drop(x, 3)))", "sort(unique(drop(x, 4)))"
    twice, unlike = (term(f"concat({part}, reverse({p}))") for p in (part, other))
    assert PRIOR.cost(twice) < PRIOR.cost(unlike) - 5 and "where y = " in export.describe(twice)
    risky = "maximum(unique(drop(x, 3)))"
    guarded = term(f"if_(less(3, length(x)), concat(single({risky}), single({risky})), x)")
    assert exported(guarded)([1]) == [1] and exported(guarded)([1, 2, 3, 4]) == [4, 4]


def test_replacing_a_part_shares_the_others_so_that_long_programs_stay_small():
    whole = term("concat(sort(unique(x)), reverse(x))")
    changed = whole.replaced({term("reverse(x)"): term("x")})
    assert changed == term("concat(sort(unique(x)), x)")
    assert changed.arguments[0] is whole.arguments[0]


def test_a_solved_goal_is_not_solved_again():
    inputs = lists(6)
    outputs = [tuple(3 * v + 7 for v in x) for x in inputs]
    bank, steps = bank_on(inputs, outputs), []
    for _ in range(2):
        before = bank.space.budget.used
        best = Goal(bank, ROOT, outputs, 0, 100, 15, 3).solve()[0]
        assert list(bank.scope(best.term)) == outputs
        steps.append(bank.space.budget.used - before)
    assert steps[1] < steps[0] / 10


def test_the_choices_in_every_hole_sum_to_one():
    holes, todo = set(), [ROOT]
    while todo:
        if (hole := todo.pop()) not in holes:
            holes.add(hole)
            chances = PRIOR.grammar.chances(hole)
            assert sum(chances.values()) == pytest.approx(1) and min(chances.values()) > 0
            todo += [h for c in chances if isinstance(c, Production) for h in c.holes(hole.frame)]
    assert len(holes) > 100


def test_the_constants_of_each_kind_sum_to_one():
    assert sum(map(number_chance, range(-20_000, 20_000))) == pytest.approx(1, abs=1e-3)
    assert sum(PRIOR.constants.token_chances.values()) == pytest.approx(1)
    # A list has a length of 0, 1 or 2 with the chance 1/2 + 1/6 + 1/12.
    short = (s for n in range(3) for s in itertools.product(range(-40, 200), repeat=n))
    assert 0.72 < sum(PRIOR.constants.chances(s, ROOT.type)["#list"] for s in short) <= 0.75


def test_a_cost_is_the_sum_of_its_choices_and_an_ill_typed_term_has_none():
    program = term("sort(drop(x, length(x)))")
    chances = [PRIOR.grammar.chances(hole)[choice] for hole, choice, _ in PRIOR.choices(program)]
    assert len(chances) == 5 and PRIOR.cost(program) == pytest.approx(
        -math.log2(math.prod(chances))
    )
    for text in ("length(x)", "take(x, x)", "single(v)", "map(state, x)", "filter(v, x)"):
        assert PRIOR.cost(term(text)) == math.inf


def bank_on(inputs, outputs):
    space = Workspace(PRIOR, list(zip(inputs, outputs, strict=True)), Budget(math.inf))
    return Bank(space, Scope(inputs, space.limit), Frame())


def test_the_bank_holds_each_terms_values_and_cost_and_no_two_alike():
    inputs = lists(5)
    bank = bank_on(inputs, inputs)
    bank.grow(16, ROOT.type)
    for type_, table in bank.tables.items():
        terms = [bank.term(type_, entry) for entry in range(len(table))]
        assert [list(bank.scope(t)) for t in terms] == bank.space.codebook.decode(table.codes)
        computed = table.codes[~table.records["constant"]]
        assert len(np.unique(computed, axis=0)) == len(computed) > 10
        # A body's closed terms keep the cost that they have at the top level, to order the search.
        plain = [
            i
            for i, t in enumerate(terms)
            if not any(p.primitive and p.primitive.has_body for p in t.parts())
        ]
        hole = Hole("output", type_)
        assert bank.costs(hole)[plain] == pytest.approx(
            [PRIOR.cost(terms[i], hole) for i in plain], abs=1e-3
        )


WITNESSED = {
    "take": "take(sort(x), add(first(x), 1))",
    "drop": "drop(take(x, add(first(x), 2)), minimum(x))",
    "take_last": "take_last(x, divide(length(x), 2))",
    "drop_last": "drop_last(reverse(x), count(x, first(x)))",
    "remove_at": "remove_at(sort(x), first(x))",
    "insert": "insert(unique(x), 2, add(first(x), 20))",
    "reverse": "reverse(take(sort(x), first(x)))",
    "rotate": "rotate(unique(sort(x)), 1)",
    "item": "single(item(x, divide(length(x), 2)))",
    "repeat": "repeat(take(x, 2), subtract(length(x), 2))",
    "look_up": "map(look_up((0, 1, 2, 3, 4, 5), (8, 40, 3, 17, 5, 29), v), x)",
    "concat": "concat(single(maximum(x)), concat((7, 9), concat(reverse(x), drop(x, 2))))",
    "map": "map(multiply(v, position), reverse(x))",
    "filter": "filter(less(previous, v), x)",
    "take_while": "take_while(less(v, maximum(x)), x)",
    "sort_by": "sort_by(count(x, v), x)",
    "join": "join(map(repeat(single(v), position), x))",
    "join_with": "join_with(reverse(split(x, 0)), 0)",
    "scan": "scan(modulo(add(state, v), 10), x, 0)",
    "fold": "fold(concat(reverse(state), single(v)), x, ())",
    "add": "map(add(multiply(7, v), subtract(multiply(3, i), 11)), x)",
    "from_to": "from_to(minimum(x), add(length(x), 5))",
    "length": "single(length(filter(less(previous, v), x)))",
    "total": "single(total(map(multiply(v, i), x)))",
    "both": "filter(both(is_odd(v), less(1, i)), x)",
    "not": "filter(not_(less(v, last(x))), x)",
    "either": "filter(either(equal(v, 2), less(4, i)), x)",
    "indicator": "map(indicator(less(v, first(x))), x)",
    "if": "if_(less(first(x), last(x)), sort(x), drop(x, 2))",
    "single": "single(add(multiply(9, first(x)), last(x)))",
    "maximum": "single(maximum(map(multiply(v, i), x)))",
    "minimum": "single(minimum(map(add(v, i), x)))",
}


def test_every_witness_has_a_case():
    assert {*WITNESSED} == {member.name for member in LISTS.primitives if member.witnesses}


@pytest.mark.slow
@pytest.mark.parametrize("name", WITNESSED)
def test_a_witness_recovers_a_term_from_its_values(name):
    """The witness is given the values of its own primitive's part of a term, and nothing else."""
    whole, inputs = term(WITNESSED[name]), lists(12, seed=1)
    bank = bank_on(inputs, Scope(inputs)(whole))
    bank.grow(17, ROOT.type)
    part, hole = whole, ROOT
    while part.primitive.name != name:
        production = next(PRIOR.choices(part, hole))[1]
        bank = bank.body(production, part.arguments[1]) if production.body else bank
        part, hole = part.arguments[0], production.holes(hole.frame)[0]
    wanted = list(bank.scope(part))
    goal, production = Goal(bank, hole, wanted, 0, 150, 19, 3), next(PRIOR.choices(part, hole))[1]
    assert goal.prepare()
    found = (t for witness in part.primitive.witnesses for t in witness(goal, production))
    assert any(list(bank.scope(t)) == wanted for t in found)


KERNEL_TERMS = [
    *(text for name, text in WITNESSED.items() if name not in ("look_up", "join_with", "fold")),
    "concat(take(x, subtract(first(x), 3)), drop(x, subtract(last(x), 3)))",
    "concat(rotate(unique(x), last(x)), every(without(x, 2), first(x)))",
    "join(map(sort(v), concat(chunks(x, first(x)), windows(without_one(x, 1), 2))))",
    "join(zip(drop(x, 2), reverse(x)))",
    "map(add(index(xs, following), subtract(total(before), total(after))), x)",
    "map(add(minimum(suffix), subtract(divide(v, last(prefix)), distance(v, 3))), x)",
    "filter(either(starts_with(after, 1), both(contains(before, 2), contains(x, 5))), x)",
    "single(add(last(x), fold(multiply(state, add(v, 30)), x, 1)))",
]


def test_every_kernel_has_a_case():
    assert set(KERNELS) <= {part.primitive for text in KERNEL_TERMS for part in term(text).parts()}


@pytest.mark.slow
def test_kernels_give_the_evaluators_values_under_jit():
    programs, inputs = list(map(term, KERNEL_TERMS)), lists(60, lengths=range(7))
    parts = (part for program in programs for part in program.parts())
    machine = Machine(KERNELS, dict.fromkeys(parts, 40), lambda tokens: tokens)
    items = jnp.array([(*x, 9, 9, 9, 9, 9, 9)[:6] for x in inputs])
    padded = Padded(items, jnp.array(list(map(len, inputs))))
    results = jax.jit(jax.vmap(lambda x: [machine.run(program, x) for program in programs]))(padded)
    for program, expected, (value, defined) in zip(
        programs, run_terms(programs, inputs), jax.tree.map(np.asarray, results), strict=True
    ):
        rows = zip(value.items.tolist(), value.length, defined, strict=True)
        got = [tuple(row[:length]) if known else None for row, length, known in rows]
        # A number past the range of the codes is undefined on the device.
        assert got == [None if y and max(map(abs, y)) >= 2**29 else y for y in expected], program
