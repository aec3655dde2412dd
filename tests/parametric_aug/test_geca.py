import itertools
import tracemalloc

import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parametric_aug import augment
from parametric_aug.augmenters import geca
from parametric_aug.augmenters.geca import Geca

KEY = jax.random.key(0)


def run(lines, augmenter="geca", **options):
    pairs = [[side.split() for side in line.split(">")] for line in lines]
    made = augment(KEY, pairs, augmenter, **options).pairs
    return {f"{' '.join(x)} > {' '.join(y)}" for x, y in made}


def test_a_word_is_exchanged_together_with_its_translation():
    lines = ["hop > HOP", "skip > SKIP", "spin > SPIN", "hop twice > HOP HOP"]
    assert run([*lines, "spin twice > SPIN SPIN"]) == {"skip twice > SKIP SKIP"}


def test_words_that_merely_share_an_output_are_not_exchanged():
    lines = ["turn left twice > L L", "turn opposite left > L L", "walk left twice > L W L W"]
    assert run(lines) == set()


def test_pieces_of_several_tokens():
    lines = ["see new york > NY", "see rome > RM", "leave rome now > RM GO"]
    assert run(lines, lengths=[4]) == set()
    assert run(lines, Geca(piece_length=2), lengths=[4]) == {"leave new york now > NY GO"}


def test_a_window_matches_environments_in_different_sentences():
    lines = ["a b cat > A B CAT", "c b dog > C B DOG"]
    assert run(lines) == set()
    assert "a b dog > A B DOG" in run(lines, Geca(window=1))


def plain_geca(pairs):
    def cut(pair, old, new):
        return tuple(tuple(dict(zip(old, new, strict=True)).get(t, t) for t in s) for s in pair)

    templates = [
        (cut((x, y), fragment, "AB"[:size]), fragment)
        for x, y in pairs
        for size in (1, 2)
        for fragment in itertools.combinations(dict.fromkeys(x + y), size)
        if set(fragment) & set(x) and set(fragment) & set(y)
    ]
    return {
        cut(other, "AB"[: len(new)], new)
        for (shared, old), (also, new) in itertools.product(templates, repeat=2)
        if shared == also
        for other, filler in templates
        if filler == old
    }


lists = st.lists(st.integers(0, 4), min_size=1, max_size=2).map(tuple)


@given(st.dictionaries(lists, lists, min_size=4, max_size=8))
def test_equals_the_definition_in_plain_loops(function):
    expected = plain_geca(function.items())
    made = augment(KEY, function.items(), "geca", alphabet=range(5), lengths=[1, 2]).pairs
    assert set(made) <= expected
    assert {x for x, _ in made} == {x for x, _ in expected} - set(function)


@pytest.mark.slow
def test_long_examples_are_bounded_and_the_report_says_so(monkeypatch):
    monkeypatch.setattr(geca, "_MAX_FRAGMENTS", 10_000)
    inputs = np.random.default_rng(0).integers(1000, size=(200, 128)).tolist()
    tracemalloc.start()
    report = augment(KEY, [(x, x[::-1]) for x in inputs], "geca").report
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "first 50 fragments" in report and peak < 10e6


@pytest.mark.parametrize("options", [{"pieces": 0}, {"piece_length": 0}, {"window": -1}])
def test_bad_settings_are_refused(options):
    with pytest.raises(ValueError, match="at least"):
        Geca(**options)
