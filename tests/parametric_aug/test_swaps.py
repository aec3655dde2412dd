import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parametric_aug import PAD, Examples, apply_swaps, candidates, extract_pairs, swap_set
from parametric_aug.classifier import PerTaskClassifier
from parametric_aug.examples import pad, unpad

lists = st.lists(st.integers(0, 3), max_size=3)
extract = jax.jit(extract_pairs)


def relate(first, second):
    """The paper's section 3 in plain Python: (related, commutes)."""
    (x, y), (u, v), swaps = first, second, {}
    if (
        len(x) != len(u)
        or x == u
        or any(swaps.setdefault(s, t) != t for s, t in zip(x, u, strict=True))
    ):
        return False, False
    return True, [swaps.get(token, token) for token in y] == v


@given(st.lists(st.integers(0, 3), min_size=4, max_size=4), st.lists(lists, min_size=2, max_size=2))
def test_swaps_apply_at_once_and_leave_padding(swaps, rows):
    result = jax.vmap(apply_swaps, (None, 0))(np.array(swaps), pad(rows, 3))
    assert unpad(result) == [tuple(swaps[token] for token in row) for row in rows]


@given(st.lists(st.tuples(lists, lists), min_size=11, max_size=11))
def test_pairs_equal_plain_loops(pairs):
    result = extract(Examples.from_pairs(pairs, 3, 3))
    expected = [[relate(first, second) for second in pairs] for first in pairs]
    np.testing.assert_array_equal(np.stack(result, axis=-1), expected)


def test_a_swap_set_names_only_the_tokens_that_move():
    source, target = np.array([3, 4, 1, PAD]), np.array([4, 3, 1, PAD])
    assert swap_set(source, target, 6).tolist() == [0, 1, 2, 4, 3, 5]


def test_a_thousand_examples_per_length_need_little_memory():
    shapes = Examples(np.zeros((4000, 8), np.int32), np.zeros((4000, 36), np.int32))
    usage = extract.lower(shapes).compile().memory_analysis()
    assert usage.temp_size_in_bytes + usage.output_size_in_bytes < 200e6


@pytest.mark.slow
def test_long_inputs_get_the_scores_and_the_chances_of_short_ones():
    rng, classifier, key = np.random.default_rng(0), PerTaskClassifier(6), jax.random.key(0)
    short, pool = rng.permutation(6)[None, :4], np.arange(6)
    long = np.pad(short, ((0, 0), (0, candidates.LONG)), constant_values=PAD)
    variables = classifier.init(key, short[0], short[0])
    scores = [
        candidates.score_swaps(classifier, variables, x, pool[None])[0] for x in (short, long)
    ]
    np.testing.assert_allclose(scores[1][:, :4], scores[0], atol=1e-5)

    logits = 2 * rng.normal(size=scores[1].shape).astype(np.float32)
    example = (long[0], long[0, ::-1])
    made, _ = candidates.draw_candidates(key, example, pool, logits, np.array(True), 1.0, 4000)
    assert (made.outputs == made.inputs[:, ::-1]).all() and (made.inputs[:, 4:] == PAD).all()
    for place, token in enumerate(short[0]):
        odds = 1 / (1 + np.exp(-logits[:, place])) ** 4
        odds[token] = np.delete(odds, token).max()
        shares = np.bincount(made.inputs[:, place], minlength=6) / 4000
        np.testing.assert_allclose(shares, odds / odds.sum(), atol=0.03)
