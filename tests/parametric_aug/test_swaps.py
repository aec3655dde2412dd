import jax
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from parametric_aug import PAD, Examples, apply_swaps, extract_pairs, swap_set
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
