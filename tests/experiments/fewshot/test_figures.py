"""What the few-shot figures show, read back from their artists."""

import pytest
from matplotlib.text import Text

from experiments.fewshot import panels
from experiments.fewshot.figures import figures
from experiments.fewshot.tables import narrate, tables, views
from experiments.runner.folder import Folder


def spans(axes, label):
    (marks,) = [c for c in axes.collections if c.get_label() == label]
    return [(p.vertices[:, 0].min() + 0.5, p.vertices[:, 0].max() - 0.5) for p in marks.get_paths()]


@pytest.mark.slow
def test_the_length_figure_marks_the_lengths_given_and_augmented(sweep, write_module, tmp_path):
    write_module("_mine", "def head(xs): return xs[:1]\ndef nothing(key, problem): return []")
    lengths = [
        "--train_lengths=3,4",
        "--augment_lengths=3-6,9",
        "--test_lengths=4,16",
        "--shots=20",
    ]
    rows = sweep("--task=_mine:head,head", "--augmenters=_mine:nothing,oracle", *lengths)
    plots = {plot.name: plot.figure for plot in figures(Folder(tmp_path / "out").records())}
    assert list(plots) == ["accuracy", "length", "loss", "label_precision"]
    assert {axes.get_title() for axes in plots["accuracy"].axes} == {
        "head (polymorphic)",
        "_mine:head",
    }
    axes = plots["length"].axes[0]
    assert spans(axes, "lengths given") == [(3, 4)]
    assert spans(axes, "lengths augmented") == [(3, 6), (9, 9)]
    for line, row in zip(axes.lines, rows[1::-1], strict=True):
        points = [[int(n), accuracy] for n, accuracy in row["accuracy_by_length"].items()]
        assert line.get_xydata().tolist() == points
    (view,) = views(Folder(tmp_path / "out").records())
    assert [(row["length"], row["accuracy"]) for row in view.rows[2:4]] == [(4, 1), (16, 1)]
    (legend,) = plots["length"].legends
    assert "_mine:nothing" in [text.get_text().strip() for text in legend.texts]


def test_a_files_figures_have_its_name_and_never_say_none(sweep, tmp_path):
    (tmp_path / "sort.csv").write_text("input,output\n1 2,1\n3 4,3\n1 4,1\n")
    sweep(f"--examples={tmp_path}/sort.csv")
    records = Folder(tmp_path / "out").records()
    for plot in figures(records):
        texts = " ".join([plot.caption, *(t.get_text() for t in plot.figure.findobj(Text))])
        assert "sort" in texts and "None" not in texts and "order-dependent" not in texts
    assert "None" not in str([*narrate(records), *tables(records)])


def test_any_augmenters_get_distinct_looks_and_symmetries_follows_laws():
    names = ["symmetries", *(f"mine:f{i}" for i in range(15)), "geca", "laws"]
    looks = panels.looks(names)
    assert list(looks)[:3] == ["laws", "symmetries", "geca"]
    assert len({str(look | {"label": ""}) for look in looks.values()}) == len(names)
