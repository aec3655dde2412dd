import jax
import numpy as np
import pytest

from parametric_aug import LEARNERS, PAD, Examples
from parametric_aug.compiling import quick_jit
from parametric_aug.examples import pad, unpad
from parametric_aug.learners import POSITIONS
from parametric_aug.learners.transformer import TransformerLearner, alibi, rotate

KEY = jax.random.key(0)
INPUTS = [(0, 1, 2, 3), (4,), (), (2, 2, 1)]


def random_learner(positions, **options):
    learner = TransformerLearner(5, positions, size=8, layers=2, heads=2, **options)
    shapes = jax.eval_shape(learner.init, KEY, Examples.from_pairs([([0] * 4, [0] * 4)]))
    rng = np.random.default_rng(1)
    return learner, jax.tree.map(lambda leaf: rng.standard_normal(leaf.shape, np.float32), shapes)


@pytest.mark.slow
@pytest.mark.parametrize("positions", POSITIONS)
def test_cached_decoding_of_padded_rows_is_greedy_decoding_without_a_cache(positions):
    learner, params = random_learner(positions)
    predict = quick_jit(hot=False)(lambda x: learner.predict(params, x, 6))
    outputs = unpad(np.asarray(predict(pad(INPUTS, 7))))

    def whole_pass(batch):
        tokens, memory = learner._sequence(batch, None)
        return learner._apply(params, tokens, 0, memory)[0][:, 4:].argmax(axis=2)

    batch = Examples.from_pairs(list(zip(INPUTS, outputs, strict=True)), 4, 6)
    best = np.asarray(quick_jit(hot=False)(whole_pass)(batch))
    assert max(map(len, outputs)) > 1
    for row, output in zip(best, outputs, strict=True):
        assert [*output, 5][:6] == row[: len(output) + 1][:6].tolist()


def test_rotary_scores_depend_on_the_distance_alone():
    vectors = np.random.default_rng(0).standard_normal((1, 2, 1, 8), np.float32)

    def score(*positions):
        query, key = rotate(vectors, np.array([positions]))[0, :, 0]
        return float(query @ key)

    assert score(3, 1) == pytest.approx(score(42, 40), abs=1e-4)
    assert score(0, 0) == pytest.approx(vectors[0, 0, 0] @ vectors[0, 1, 0], abs=1e-5)
    assert abs(score(3, 1) - score(3, 2)) > 0.01


def test_alibi_has_the_papers_slopes():
    bias = alibi(8, np.array([[3]]), np.array([[1, 3]]))[0, :, 0]
    np.testing.assert_allclose(bias, [[-2 / 2**head, 0] for head in range(1, 9)])


def test_randomised_positions_keep_their_order_and_skip_padding():
    present = np.tile([True, True, False, True, True], (50, 1))
    learner = LEARNERS["transformer_randomised"](5)
    gaps = np.diff(learner._positions(present, KEY))
    assert (gaps[:, 1] == 0).all() and gaps[:, [0, 2, 3]].min() == 1 and gaps.max() > 3
    assert learner._positions(present, None)[0].tolist() == [0, 1, 1, 2, 3]


@pytest.mark.slow
def test_mixed_precision_is_near_the_plain_loss_and_keeps_float32_gradients():
    batch = Examples.from_pairs([(x, x[::-1]) for x in INPUTS])

    def measure(is_mixed):
        learner, params = random_learner("alibi", mixed_precision=is_mixed)
        params = jax.tree.map(lambda leaf: 0.3 * leaf, params)
        loss = quick_jit(hot=False)(jax.value_and_grad(learner.loss))
        return loss(params, KEY, batch), learner, params

    ((plain, _), _, _), ((mixed, gradient), learner, params) = measure(False), measure(True)
    assert 0 < abs(plain - mixed) < 0.02
    assert {leaf.dtype for leaf in jax.tree.leaves(gradient)} == {np.dtype("float32")}
    outputs = quick_jit(hot=False)(lambda x: learner.predict(params, x, 3))(batch.inputs)
    assert outputs.min() >= PAD and outputs.max() < 5


@pytest.mark.parametrize("options", [{"positions": "sinusoid"}, {"size": 20}])
def test_bad_settings_are_refused(options):
    with pytest.raises(ValueError, match=f"{next(iter(options))} must be"):
        TransformerLearner(5, **options)
