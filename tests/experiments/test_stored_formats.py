"""Files that earlier releases wrote. Add a folder for each new format, and never rewrite one."""

import shutil
from pathlib import Path

import pytest

from experiments import report
from experiments.reader import read_examples
from experiments.saved import load_model
from parametric_aug import TASKS


@pytest.mark.parametrize(
    "stored", sorted(Path(__file__).with_name("stored").iterdir()), ids=lambda p: p.name
)
def test_stored_files_still_open(stored, tmp_path):
    sweep = shutil.copytree(stored / "sorting", tmp_path / "sorting")
    assert report.main([f"--out_dir={sweep}"]) == 0
    assert "1 of 1 cells" in (sweep / "report.html").read_text()
    assert load_model(sweep).argsort([7, 0, 9, 3]).tolist() == [1, 3, 0, 2]
    pairs = read_examples(stored / "records.jsonl").pairs
    assert [list(y) for _, y in pairs] == [TASKS["records"].function(list(x)) for x, _ in pairs]
