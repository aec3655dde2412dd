import csv
import json
import shutil
import subprocess
import warnings
from pathlib import Path

import pytest
from fontTools import ttLib
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import font_manager
from matplotlib.text import Text

from experiments import report
from experiments.reporting import fonts, plotting
from experiments.reporting.figures import save_figures
from experiments.reporting.latex import escape, to_latex
from experiments.reporting.presentation import Presentation
from experiments.reporting.spread import showing
from experiments.reporting.tables import Layout, ReportTable, View, pivot
from experiments.runner.names import cell_name

LAYOUT = Layout(("name", "size"), ("score",))
AWKWARD = r"[a]_b & 5% #1 $x^2$ {~} \input <i>|--"


@pytest.fixture(autouse=True)
def presentation(monkeypatch):
    def views(records):
        rows = [row | {"score": 2 * row["score"]} for record in records for row in record["rows"]]
        yield View("doubled", LAYOUT, rows)

    monkeypatch.setattr(report, "find_presentation", lambda _: Presentation(LAYOUT, views=views))


def write_sweep(path, scores, revision=1, **settings):
    """`scores` holds each seed's score for each (name, size)."""
    (path / "cells").mkdir(parents=True)
    cells = []
    for (name, size), values in scores.items():
        for seed, score in enumerate(values):
            cells.append(cell := {"name": name, "size": size, "seed": seed})
            head = {"format_version": 1, "status": "ok", "revisions": {"name": revision}}
            row = cell | head | {"score": score, "device": "cpu", "versions": {}}
            record = head | {"cell": cell, "rows": [row], "details": {}}
            (path / "cells" / f"{cell_name(cell)}.json").write_text(json.dumps(record))
    config = {"format_version": 1, "settings": {"experiment": "toy"} | settings, "cells": cells}
    (path / "config.json").write_text(json.dumps(config))
    return path


# Of 1, 2 and 6 the mean is 3 and the variance 7. Student's t for 2 degrees of freedom is 4.3027.
@pytest.mark.parametrize(
    ("spread", "entry", "ends"),
    [
        ("range", "3.000 (1.000 to 6.000)", (1, 6)),
        ("sd", r"3.000 $\pm$ 2.646", (0.3542, 5.6458)),
        ("ci", r"3.000 $\pm$ 6.572", (-3.5724, 9.5724)),
    ],
)
def test_tables_and_curves_show_the_chosen_spread(tmp_path, spread, entry, ends):
    write_sweep(tmp_path, {("a", 10): [1, 2, 6], ("a", 2): [5], ("b", 2): [1, 1, 1]})
    assert report.main([f"--out_dir={tmp_path}", f"--spread={spread}"]) == 0
    lines = (tmp_path / "tables/score.tex").read_text().splitlines()
    assert r"name & 2 & 10 \\" in lines and rf"a & 5.000 (n = 1) & {entry} \\" in lines
    assert entry in (tmp_path / "summary.tex").read_text()
    assert "a & 10.000 (n = 1) & 6.000" in (tmp_path / "tables/score_doubled.tex").read_text()
    three, one, _ = csv.DictReader((tmp_path / "summary.csv").read_text().splitlines())
    assert float(three["score_sd"]) == pytest.approx(7**0.5)
    assert float(three["score_ci95"]) == pytest.approx(4.3027 * (7 / 3) ** 0.5, abs=1e-3)
    assert one["score_sd"] == one["score_ci95"] == ""

    axes = plotting.panels(1, 1, 1, 1)[1][0, 0]
    with showing(spread):
        plotting.draw_curve(axes, [{"x": 0, "y": y} for y in (1, 2, 6)], "x", "y", color="k")
    assert axes.collections[-1].get_segments()[0][:, 1] == pytest.approx(ends, abs=1e-3)


def test_a_table_for_a_paper_marks_mixed_revisions():
    rows = [
        {"name": "a", "size": size, "score": 1, "revisions": {"name": revision}}
        for size, revision in ((1, 1), (1, 2), (2, 2))
    ]
    table = pivot(View("", LAYOUT, rows), "score")
    assert table.body == [["a", "1.000 (mixed revisions)", "1.000 (n = 1)"]]
    assert "several revisions of name a" in to_latex(pivot(View("", LAYOUT, rows[::2]), "score"))


def test_folders_stand_side_by_side_and_are_not_pooled(tmp_path):
    old = write_sweep(tmp_path / "old/grid", {("a", 1): [1, 3], ("<b>", 1): [7, 7]}, steps=5)
    new = write_sweep(tmp_path / "new/grid", {("a", 1): [4, 6]}, revision=2, steps=9)
    out = tmp_path / "both"
    assert report.main([f"--compare={old},{new}", f"--out_dir={out}", "--spread=sd"]) == 0
    table = (out / "tables/score.tex").read_text()
    assert r"name & old/grid & new/grid \\" in table
    assert r"a & 2.000 $\pm$ 1.414 & 5.000 $\pm$ 1.414 \\" in table
    assert r"7.000 $\pm$ 0.000 & - \\" in table
    page = (out / "report.html").read_text()
    assert "<td>steps</td><td>5</td><td>9</td>" in page and "<td>&lt;b&gt;</td>" in page
    assert "<td>revision of name a</td><td>1</td><td>2</td>" in page
    assert not list(old.glob("*.html"))


def test_a_comparison_that_makes_no_sense_is_refused(tmp_path, refused):
    first, second = (write_sweep(tmp_path / name, {("a", 1): [1]}) for name in "ab")
    other = write_sweep(tmp_path / "c", {("a", 1): [1]}, experiment="other")
    out = tmp_path / "out"
    for folders, out_dir, message in [
        (f"{first},{first}/", out, "two or more different"),
        (f"{first},{second}", first, "a new folder"),
        (f"{first},{other}", out, "a holds toy, c holds other"),
        (f"{first},{tmp_path}/typo", out, "typo holds no sweep"),
    ]:
        assert message in refused(report.main, f"--compare={folders}", f"--out_dir={out_dir}")
    assert not out.exists()


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.text("\\&%$#_{}~^\n\r[*-a"))
def test_no_text_leaves_its_cell(text):
    rest = escape(text)
    commands = [rf"\text{name}{{}}" for name in ("backslash", "asciitilde", "asciicircum")]
    for harmless in [*commands, *(f"\\{c}" for c in "&%$#_{}"), "{[}", "{*}", "{}"]:
        rest = rest.replace(harmless, "")
    assert set(rest) <= set("a- ") and "--" not in escape(text)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex, with booktabs")
def test_latex_compiles_users_text(tmp_path):
    table = ReportTable(
        f"{AWKWARD}\n\\bad", [AWKWARD, "é"], [[AWKWARD, "1 ± 2"], ['*`"', ""]], [AWKWARD]
    )
    head = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "t.tex").write_text(f"{head}\n{to_latex(table)}\\end{{document}}", "utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "t.tex"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize("installed", [False, True])
def test_other_scripts_are_never_drawn_as_boxes(tmp_path, monkeypatch, installed):
    # A copy of Matplotlib's font under another name, which draws the Chinese character as an A.
    font = ttLib.TTFont(font_manager.findfont("DejaVu Sans"))
    for table in font["cmap"].tables:
        if table.isUnicode():
            table.cmap[ord("中")] = "A"
    for name in font["name"].names:
        name.string = "Stand In"
    font.save(tmp_path / "font.ttf")
    found = [str(tmp_path / "font.ttf"), str(Path(__file__))] * installed
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: found)
    monkeypatch.setattr(font_manager.fontManager, "ttflist", [*font_manager.fontManager.ttflist])

    def figures(records):
        figure, ((axes,),) = plotting.panels(1, 1, 2, 1)
        axes.plot([0, 1], label="中")
        axes.set_xticks([0, 1], ["中", "я"])
        axes.set_title("中")
        plotting.shared_legend(figure, "中", 1)
        yield plotting.Plot("plot", "Caption.", figure)

    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Glyph .* missing")
        (plot,) = save_figures(Presentation(LAYOUT, figures), [{"status": "ok"}], tmp_path, ["png"])
    written = [text.get_text() for text in plot.figure.findobj(Text) if text.get_visible()]
    assert written.count("中" if installed else "<U+4E2D>") == 4 and "я" in written
    assert (fonts.NOTE in plot.caption) != installed
