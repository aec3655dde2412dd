"""Results say what made them, and folders outlive changes that do not concern them."""

import csv
import functools
import importlib
import shutil
from dataclasses import make_dataclass, replace
from pathlib import Path

import pytest
from tiny_learner import FirstToken

from experiments import fewshot, report, sorting
from experiments.fewshot import parts
from experiments.fewshot.experiment import FewShot
from experiments.runner.folder import Folder
from experiments.runner.names import digest
from experiments.runner.revisions import revision_of
from experiments.sorting.recipes import CLASS_RECIPES, MODELS, Recipe
from parametric_aug import LEARNERS
from parametric_aug.theory import FAMILIES, Relabelling

STORED = Path(__file__).parents[1] / "stored/v1"
SORTING = ["--models=noets", "--steps=800", "--test_lengths=6", "--test_items=60", "--dry_run"]


@pytest.mark.slow
def test_older_cells_are_kept_counted_marked_and_recomputed(
    tmp_path, monkeypatch, capsys, read_rows
):
    def run(*more):
        flags = ["--task=head", "--augmenters=none", "--learners=tiny_learner:FirstToken"]
        flags += ["--steps=120", "--per_length=20", "--backend=serial", "--compilation_cache="]
        assert fewshot.main([*flags, "--shots=2", f"--out_dir={tmp_path}", *more]) == 0
        return capsys.readouterr()

    def revisions():
        return [row["revisions"]["learner"] for row in read_rows(tmp_path)]

    run()
    (source_hash,) = revisions()
    monkeypatch.setattr(FirstToken, "revision", 7, raising=False)
    printed = run("--seeds=0,1")
    assert "keeping 1 of 2 cells" in printed.err and "2 (mixed revisions)" in printed.out
    assert revisions() == [source_hash, 7]
    assert report.main([f"--out_dir={tmp_path}"]) == 0
    assert "Methods with mixed revisions" in (tmp_path / "report.html").read_text()
    with (tmp_path / "summary.csv").open() as file:
        assert [line["mixed_revisions"] for line in csv.DictReader(file)] == ["True"]

    printed = run("--seeds=0,1", "--recompute_older")
    assert "running 1 cells" in printed.err and "mixed" not in printed.out
    assert revisions() == [7, 7]
    (replaced,) = (tmp_path / "replaced").iterdir()
    assert source_hash in replaced.read_text()


def test_an_added_law_revises_only_the_cells_that_infer_a_theory(monkeypatch):
    methods = [("laws", "lstm"), ("none", "theory"), ("random", "lstm")]
    cells = [{"task": "sort", "augmenter": a, "learner": b} for a, b in methods]
    before = [parts.revisions(cell, from_file=False) for cell in cells]
    assert not any("additions" in found for found in before)
    monkeypatch.setitem(FAMILIES, "mine", type("Mine", (Relabelling,), {"revision": 2}))
    after = [parts.revisions(cell, from_file=False) for cell in cells]
    assert [old != new for old, new in zip(before, after, strict=True)] == [True, True, False]


def test_a_curve_across_revisions_is_marked():
    from experiments.reporting import plotting

    axes = plotting.panels(1, 1, 2, 2)[1][0, 0]
    for name, revision in [("same", 1), ("other", 2)]:
        rows = [{"x": 1, "y": 0}, {"x": 2, "y": 1, "revisions": {"augmenter": revision}}]
        plotting.draw_curve(axes, rows, "x", "y", label=name, color="red")
    assert axes.get_legend_handles_labels()[1] == ["same", "other (mixed revisions)"]


def test_a_users_revision_follows_their_source(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    found = []
    for name, size in [("small", 8), ("small_again", 8), ("large", 9)]:
        (tmp_path / f"{name}.py").write_text(
            "from parametric_aug import LEARNERS\n"
            f"SIZE = {size}\n"
            "def build(n): return LEARNERS['lstm'](n, size=SIZE)\n"
        )
        importlib.invalidate_caches()
        build = importlib.import_module(name).build
        found.append(revision_of(functools.partial(build), build(5)))
    assert found[0] == found[1] != found[2]
    assert isinstance(revision_of(LEARNERS["lstm"], LEARNERS["lstm"](5)), int)


def test_unrelated_recipes_models_and_fields_leave_a_sorting_folder_valid(
    tmp_path, monkeypatch, capsys, refused
):
    monkeypatch.chdir(tmp_path)
    released_name = f"sorting-{digest(Folder(STORED / 'sorting').config()['settings'])}"
    sweep = shutil.copytree(STORED / "sorting", tmp_path / "runs" / released_name)
    wider = make_dataclass("Wider", [("dropout", float, 0.0)], bases=(Recipe,), frozen=True)
    monkeypatch.setitem(CLASS_RECIPES, "improved", wider(**vars(CLASS_RECIPES["improved"])))
    monkeypatch.setitem(CLASS_RECIPES, "new", wider(dropout=0.5))
    monkeypatch.setitem(MODELS, "new", MODELS["nis"])
    assert sorting.main(SORTING) == 0
    assert f"0 of 1 cells left to do in runs/{released_name}" in capsys.readouterr().out

    monkeypatch.setitem(CLASS_RECIPES, "paper", Recipe(shift=3))
    assert sorting.main([*SORTING, "--recipe=improved,new", f"--out_dir={sweep}"]) == 0
    assert "1 of 2 cells left" in capsys.readouterr().out
    monkeypatch.setitem(CLASS_RECIPES, "improved", replace(CLASS_RECIPES["improved"], dropout=0.1))
    message = refused(sorting.main, *SORTING, f"--out_dir={sweep}")
    assert "improved.dropout is the default there and 0.1 here" in message


def test_the_default_fewshot_folder_keeps_its_released_name(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert fewshot.main(["--task=head", "--steps=120", "--per_length=20", "--dry_run"]) == 0
    name = f"fewshot-{digest(Folder(STORED / 'fewshot').config()['settings'])}"
    assert capsys.readouterr().out.endswith(f"runs/{name}\n")


def test_a_part_in_a_table_is_revised_by_an_edit_of_its_helper(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "with_helper.py").write_text("def part():\n    import its_helper\n")
    found = []
    for size in (8, 8, 9):
        (tmp_path / "its_helper.py").write_text(f"SIZE = {size}\n")
        found.append(revision_of(importlib.reload(importlib.import_module("with_helper")).part))
    assert found[0] == found[1] != found[2]


def test_a_users_code_keeps_the_revision_that_release_0_2_0_stored(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "released_helper.py").write_text("SIZE = 8\n")
    (tmp_path / "released.py").write_text("import released_helper\ndef build(n): return n\n")
    assert parts.learner_revision("released:build") == "bcc163fa"


def test_swaps_are_revised_only_on_long_inputs():
    cell = {"task": "sort", "augmenter": "per_task", "learner": "lstm"}
    short, long = (FewShot(train_lengths=(2, n)).revisions(cell) for n in (32, 33))
    assert short["augmenter"] == 1 and long == {**short, "long_inputs": 2} != short
