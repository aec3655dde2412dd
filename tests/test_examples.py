import runpy
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import dump_svmlight_file

ROOT = Path(__file__).parent.parent


@pytest.mark.slow
def test_ranking_loss_improves_the_ranking():
    result = runpy.run_path(str(ROOT / "examples/ranking_loss.py"))
    assert result["before"] < 0.97 and result["after"] > 0.99


@pytest.mark.slow
def test_a_ranker_learns_from_query_ids_or_query_sizes(tmp_path):
    example = runpy.run_path(str(ROOT / "examples/train_a_ranker.py"))
    rng = np.random.default_rng(0)
    sizes = rng.integers(3, 12, size=20)
    features = rng.normal(size=(sizes.sum(), 4)).round(3)
    labels = np.digitize(features @ [1, -2, 0, 0.5], [0, 1, 2])
    ids, plain, counts = (str(tmp_path / name) for name in ("ids", "plain", "sizes"))
    dump_svmlight_file(features, labels, ids, query_id=np.repeat(np.arange(20), sizes))
    dump_svmlight_file(features, labels, plain)
    np.savetxt(counts, sizes, "%d")
    for a, b in zip(example["read"](ids), example["read"](plain, counts), strict=True):
        np.testing.assert_array_equal(a, b)
    assert example["main"](ids) > 0.95
    with pytest.raises(ValueError, match="give each row a qid:"):
        example["read"](plain)
