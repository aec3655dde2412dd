import functools
import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import parametric_aug as pa
from parametric_aug import traces

FUNCTIONS = {
    **{name: pa.TASKS[name].function for name in ("triangle", "drop_evens", "records", "rotate")},
    "there_and_back": lambda x: sorted(x) + sorted(x)[::-1],
    "twice": lambda x: x + x,
    "running_sum": lambda x: list(itertools.accumulate(x)),
    "branch": lambda x: x[::-1] if x[0] % 2 else sorted(x),
}


@functools.cache
def theory_of(name):
    rng = np.random.default_rng(0)
    inputs = [rng.integers(20, size=n).tolist() for n in [3, 4, 5, 6] * 6]
    return pa.infer([(x, FUNCTIONS[name](x)) for x in inputs])


def run_by_table(theory, inputs):
    """Takes the steps by looking them up. A call must have one reply, whatever input made it."""
    table = {}
    for call, reply in itertools.chain(*map(theory.rewrites, inputs)):
        assert table.setdefault(call, reply) == reply
    return [run.output for run in traces.run(lambda calls: map(table.get, calls), inputs)]


@pytest.mark.slow
@pytest.mark.parametrize("name", FUNCTIONS)
@given(st.lists(st.lists(st.integers(0, 19), min_size=2, max_size=9), min_size=1, max_size=3))
def test_traces_and_rewrites_end_in_the_functions_output(name, inputs):
    theory, outputs = theory_of(name), [tuple(FUNCTIONS[name](x)) for x in inputs]
    assert run_by_table(theory, inputs) == outputs
    assert [tuple(theory.trace(x)[-1].value) for x in inputs] == outputs


@pytest.mark.slow
def test_a_trace_has_the_values_on_the_way_and_only_the_branch_taken():
    assert theory_of("triangle").trace([7, 2, 5])[0] == ("sorted(x)", (2, 5, 7))
    values = [step.value for step in theory_of("branch").trace([7, 2, 5])]
    assert (5, 2, 7) in values and (2, 5, 7) not in values


@pytest.mark.slow
def test_text_has_a_trace_and_only_its_characters_have_rewrites():
    mails = ["ada@kings.uk", "alan@npl.org", "grace@navy.mil", "kurt@ias.edu", "emmy@gau.de"]
    pairs = [(mail, mail.split("@")[0]) for mail in mails]
    assert pa.infer(pairs).trace("john@ibm.com")[-1].value == "john"
    with pytest.raises(ValueError, match="only lists of tokens"):
        pa.infer(pairs).rewrites("john@ibm.com")
    theory = pa.infer([(list(x), list(y)) for x, y in pairs])
    assert run_by_table(theory, [tuple("grace@ias.org")]) == [tuple("grace")]


@pytest.mark.slow
def test_a_grammar_rewrites_its_innermost_phrases():
    rng, words = np.random.default_rng(0), {"back": lambda x: x[::-1], "twice": lambda x: x * 2}
    words["echo"] = lambda x: x + x[-1:]

    def example(depth):
        x = y = rng.choice(list("ABCDEFGH"), rng.integers(2, 5)).tolist()
        for word in rng.choice(list(words), depth).tolist():
            x, y = [word, *x], words[word](y)
        return x, y

    theory = pa.infer([example(depth) for depth in [1, 2, 3] * 30])
    steps = theory.trace(["echo", "back", "A", "B"])
    assert steps == [("back A B", ("B", "A")), ("echo back A B", ("B", "A", "A"))]
    deeper = [example(6) for _ in range(5)]
    assert run_by_table(theory, [x for x, _ in deeper]) == [tuple(y) for _, y in deeper]


@pytest.mark.parametrize("reply", [None, ("⟦f", 1), ("⟧", "⟦f"), ("⟦f", "⟧"), ("⟦f", "⟧") * 2])
def test_a_network_that_fails_or_never_ends_has_no_output(reply):
    assert traces.run(lambda calls: [reply] * len(calls), [(1,)])[0].output is None


def test_each_kind_of_call_gets_an_equal_share():
    rewrites = [((1, 2), ("⟦f", 1, "⟧")), *[(("⟦f", n), (n,)) for n in range(100)]]
    chosen = traces.balanced(rewrites, 20)
    assert chosen.count(rewrites[0]) == 10 and len(set(chosen)) == 11


@pytest.mark.slow
def test_a_word_after_letters_stays_one_token():
    rng = np.random.default_rng(0)
    inputs = [rng.choice(list("abcdefgh"), n).tolist() for n in [2, 3, 4, 5] * 3]
    theory = pa.infer([(x, [*x[::-1], "END"]) for x in inputs])
    assert run_by_table(theory, [tuple("chd")]) == [("d", "h", "c", "END")]


def test_the_limit_on_calls_is_each_inputs_own():
    table = {(1,): ("⟦f", 1, 1, "⟧"), (1, 1, 1): ("⟦f", 1, 1, "⟧"), ("⟦f", 1, 1): (2,)}
    runs = traces.run(lambda calls: map(table.get, calls), [(1,), (1, 1, 1)], len)
    assert [run.output for run in runs] == [None, (2,)]


@pytest.mark.parametrize("mark", ["¦", "⟨", "⟧", "⟦sort"])
def test_marks_in_the_data_are_refused(mark):
    theory = pa.infer([(x, x) for x in (["up", "go"], ["be", "do", "in"], ["at"])], budget=2000)
    with pytest.raises(ValueError, match="rename it"):
        theory.rewrites(["up", mark])
