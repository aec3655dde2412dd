"""The learned order of the search, and its restarts."""

import math
import random
from collections import Counter

import pytest

from benchmarks.fit_order import drawn_programs, drawn_tasks
from parametric_aug import infer
from parametric_aug.domains import LISTS, VALUES
from parametric_aug.proposers import programs
from parametric_aug.proposers.languages import languages
from parametric_aug.proposers.order import model
from parametric_aug.proposers.order.restarts import rewards
from parametric_aug.synthesis.evaluation import Scope
from parametric_aug.synthesis.pcfg import Frame
from parametric_aug.synthesis.search.bank import Bank
from parametric_aug.synthesis.search.budget import Budget
from parametric_aug.synthesis.search.goals import Goal
from parametric_aug.synthesis.search.workspace import Workspace
from parametric_aug.synthesis.terms import INPUT, apply
from parametric_aug.values.noise import Dataset
from parametric_aug.values.recognition import recognise

RNG = random.Random(0)
LISTS_OF_TOKENS = [RNG.choices(range(50), k=RNG.randint(4, 9)) for _ in range(10)]


def prior_of(pairs):
    kinds, frozen = recognise(pairs)
    return languages(VALUES, Dataset(frozen, kinds=kinds))[0].prior


def emphasis_of(pairs):
    prior = prior_of(pairs)
    found = model.predicted_emphasis(prior.grammar, prior.data.pairs)
    return {member.name: bits for member, bits in found.items()}


def test_the_network_favours_what_the_examples_suggest():
    ordering, keeping, adding = (
        emphasis_of([(x, function(x)) for x in LISTS_OF_TOKENS])
        for function in (
            lambda x: sorted(x[1:]),
            lambda x: [v for v in x if v % 3],
            lambda x: [v + 60 for v in x],
        )
    )
    assert ordering["sort"] > 1 > max(keeping["sort"], adding["sort"])
    assert keeping["filter"] > 1 > max(ordering["filter"], adding["filter"])
    assert adding["add"] > 1 > max(ordering["add"], keeping["add"])


def test_the_network_has_no_say_on_types_that_it_never_saw():
    assert not emphasis_of([({"u": n / 4}, n / 2) for n in range(1, 9)])


def test_the_shipped_network_suits_todays_features_and_primitives():
    names, network = model._trained()
    assert set(names) <= set(VALUES.names)
    assert len(network.hidden) == len(drawn_tasks(1)[0].features)


def test_programs_are_drawn_as_often_as_the_prior_says():
    prior, draws = prior_of([(x, x) for x in LISTS_OF_TOKENS]), 4000
    counts = Counter(drawn_programs(prior, random.Random(0), draws))
    for term, count in counts.most_common(4):
        expected = draws * 2 ** -prior.cost(term)
        assert abs(count - expected) < 4 * math.sqrt(expected)


@pytest.mark.slow
def test_the_order_changes_no_cost(monkeypatch):
    pairs = [(x, sorted(x)[1:]) for x in LISTS_OF_TOKENS]
    prior, found = prior_of(pairs), []
    for bits in (-2, 3):
        emphasis = {LISTS["sort"]: bits, LISTS["take"]: -bits}
        monkeypatch.setattr(programs, "predicted_emphasis", lambda *_, e=emphasis: e)
        *_, last = programs.program_rounds(prior, Budget(100_000))
        found.append(last.found[0])
    assert found[0] == found[1] and found[0][1] == prior.cost(found[0][0])


def goal_of(pairs, emphasis=None):
    prior = prior_of(pairs)
    inputs, outputs = zip(*prior.data.pairs, strict=True)
    space = Workspace(prior, prior.data.spelled, Budget(math.inf), emphasis)
    bank = Bank(space, Scope(inputs, space.limit), Frame())
    bank.grow(10, prior.grammar.root.type)
    return Goal(bank, prior.grammar.root, outputs, 0, math.inf, 10, 0)


def test_an_emphasis_decides_which_terms_are_met_first():
    pairs = [(x, x) for x in LISTS_OF_TOKENS]
    for first, second in (("sort", "reverse"), ("reverse", "sort")):
        goal = goal_of(pairs, {LISTS[first]: 3, LISTS[second]: -1})
        terms = [goal.bank.term(goal.hole.type, e) for e in goal.bank.cheapest(goal.hole)[0]]
        assert terms.index(apply(LISTS[first], INPUT)) < terms.index(apply(LISTS[second], INPUT))


def test_a_primitive_is_rewarded_for_the_examples_that_it_gets_right():
    labels = [sorted(x) if n < 7 else x[::-1] for n, x in enumerate(LISTS_OF_TOKENS)]
    found = rewards(goal_of(list(zip(LISTS_OF_TOKENS, labels, strict=True))), [])
    assert found[LISTS["sort"]] > found[LISTS["reverse"]] > 0 and LISTS["take"] not in found


@pytest.fixture
def restarts(monkeypatch):
    """Makes the first start give up after one round, and gives the numbers of the restarts."""
    numbers, emphasis = [], programs.emphasis_for_restart
    monkeypatch.setattr(programs, "_PATIENCE", 100)
    monkeypatch.setattr(
        programs, "emphasis_for_restart", lambda n, *rest: numbers.append(n) or emphasis(n, *rest)
    )
    return numbers


@pytest.mark.slow
def test_a_restart_finds_what_the_first_start_gave_up_on(restarts):
    theory = infer([(x, [3 * v + 1 for v in x[1:]]) for x in LISTS_OF_TOKENS], dsl=LISTS)
    assert theory.predict([5, 1, 9]).output == (4, 28) and restarts and not theory.exhausted


@pytest.mark.slow
def test_restarts_that_find_no_exact_program_use_the_budget_and_settle_nothing(restarts):
    pairs = [(x, [3 * v + 1 for v in x[1:]]) for x in LISTS_OF_TOKENS]
    pairs[3] = (pairs[3][0], [7, 7, 2])
    assert infer(pairs, dsl=LISTS, budget=250_000).exhausted and restarts
