"""The commands on tables of text."""

import csv
import io
import json
import shutil
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from experiments import ask, augment, predict
from experiments.fewshot import main as fewshot
from experiments.reader import read_examples, read_inputs
from tests.experiments.tables import PEOPLE, write_csv

pytestmark = pytest.mark.usefixtures("in_scratch")

NAMES = Path(__file__).parents[2] / "examples/names.csv"
FIELDS = ["--input_field=first,last,born", "--output_field=label"]
LABELS = ["Borel, É. (Jan 1871)", "Ramanujan, S. (Dec 1887)", "Kovalevskaya, S. (Jan 1850)"]


def table(name):
    return list(csv.reader(io.StringIO(Path(name).read_text("utf-8-sig"))))


def json_rows(name):
    return [json.loads(line) for line in Path(name).read_text("utf-8").splitlines()]


def initials(x):
    return "".join(f"{word[0]}." for word in x.split())


def write_initials(name="people.csv", *more):
    write_csv(name, [("input", "output"), *((x, initials(x)) for x in PEOPLE), *more])


def fill(name, *flags):
    return predict.main([f"--examples={name}", "--out_format=same", "--out_dir=out", *flags])


@pytest.mark.slow
def test_empty_cells_are_filled_and_the_rest_is_kept():
    assert fill(NAMES, *FIELDS) == 0
    before, after = table(NAMES), table("out/names.csv")
    assert [row[:4] for row in after[:6]] == before[:6]
    assert [row[4] for row in after[:6]] == ["confidence", *[""] * 5]
    assert [row[:3] for row in after] == [row[:3] for row in before]
    assert [row[3] for row in after[6:9]] == LABELS
    assert all(0.9 < float(row[4]) < 1 for row in after[6:9])


@pytest.mark.slow
def test_a_filled_table_is_written_again_unless_it_was_edited(capsys):
    write_initials("people.csv", ("Tom Li", ""))
    assert fill("people.csv") == fill("people.csv") == 0
    Path("out/people.csv").write_text("mine")
    assert fill("people.csv") != 0 and fill("people.csv", "--out_dir=.") != 0
    assert Path("out/people.csv").read_text() == "mine" and table("people.csv")[-1][1] == ""


def test_a_title_a_delimiter_a_mark_and_a_short_row_survive():
    rows = "".join(f"{x};{initials(x)};1\r\n" for x in PEOPLE)
    Path("a.csv").write_text(f"Staff\r\n\r\ninput;output;confidence\r\n{rows}Tom Li", "utf-8-sig")
    assert fill("a.csv") == 0
    lines = Path("out/a.csv").read_text("utf-8").splitlines()
    assert lines[:3] == ["\ufeffStaff", "", "input;output;confidence;output_confidence"]
    assert lines[-1].startswith("Tom Li;T.L.;;0.9")


def test_another_table_gets_an_output_column_and_lists_are_filled_too():
    lists = [[3, 1, 3], [4, 9, 2, 7], [8, 5, 0, 6, 1], [2, 2, 6, 5]]
    write_csv("lists.csv", [("input", "output"), *((x, x[::-1]) for x in lists)])
    write_csv("new.csv", [("id", "input"), (7, [1, 2, 3])])
    assert fill("lists.csv", "--inputs=new.csv") == 0
    assert [row[:3] for row in table("out/new.csv")][1] == ["7", "[1, 2, 3]", "[3, 2, 1]"]
    assert table("out/new.csv")[0] == ["id", "input", "output", "confidence"]


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["xlsx", "parquet"])
def test_a_workbook_or_parquet_file_is_filled_and_augmented_in_its_own_form(ending):
    frame, kind = pd.read_csv(NAMES), "excel" if ending == "xlsx" else ending
    frame["born"] = pd.to_datetime(frame["born"]) + pd.DateOffset(years=100)
    frame["label"] = frame["label"].str.replace(" 19", " 20").str.replace(" 18", " 19")
    getattr(frame, f"to_{kind}")(f"a.{ending}", index=False)
    assert fill(f"a.{ending}", *FIELDS) == 0
    result = getattr(pd, f"read_{kind}")(f"out/a.{ending}")
    assert result["born"].equals(frame["born"].astype(result["born"].dtype))
    assert result["label"][5] == "Borel, É. (Jan 1971)" and result["confidence"][5] > 0.9
    flags = [f"--examples=a.{ending}", "--out_format=same", "--out_dir=more", "--per_length=20"]
    assert augment.main([*flags, "--folds=0", *FIELDS]) == 0
    more = getattr(pd, f"read_{kind}")(f"more/a.{ending}")
    assert len(more) == 20
    for first, last, born, label in more.itertuples(index=False):
        assert label == f"{last}, {first[0]}. ({born:%b %Y})"


@pytest.mark.parametrize("ending", ["xlsx", "parquet"])
def test_a_damaged_sheet_gets_one_error(ending):
    Path(f"a.{ending}").write_text("input,output")
    with pytest.raises(ValueError, match="damaged"):
        read_examples(f"a.{ending}")


def test_an_answer_that_a_spreadsheet_would_run_stays_text():
    rows = [("input", "output"), *((f"{n}:{x}", x) for n, x in enumerate(PEOPLE)), ("9:=A1", None)]
    write_csv("a.csv", rows)
    pd.DataFrame(rows[1:], columns=rows[0]).to_excel("a.xlsx", index=False)
    assert fill("a.csv") == fill("a.xlsx") == 0
    cell = openpyxl.load_workbook("out/a.xlsx").active["B7"]
    assert (table("out/a.csv")[-1][1], cell.value, cell.data_type) == ("'=A1", "=A1", "s")


@pytest.mark.slow
def test_text_needs_no_flag_and_its_rows_have_their_own_versions():
    write_initials()
    Path("new.txt").write_text("Tom Li\nJean Paul, Jr\n")
    files = ["--examples=people.csv", "--inputs=new.txt", "--out_dir=out"]
    assert predict.main(files) == augment.main([*files, "--folds=0"]) == 0
    first, second = json_rows("out/predictions.jsonl")
    assert (first["output"], first["format_version"]) == ("T.L.", 2) and second["confidence"] < 0.9
    (row,) = json_rows("out/people.jsonl")
    assert (row["input"], row["output"], row["format_version"]) == ("Tom Li", "T.L.", 3)


@pytest.mark.slow
def test_version_2_rows_are_read_and_known_as_the_commands_own():
    shutil.copytree(Path(__file__).parent / "stored/text_v2", "out")
    assert read_examples("out/people.jsonl", tokens="text").pairs == (("Tom Li", "T.L."),)
    write_initials()
    files = ["--examples=people.csv", "--inputs=people.csv", "--out_dir=out"]
    assert predict.main(files) == augment.main([*files, "--folds=0"]) == 0


def test_words_that_have_a_theory_stay_words():
    sentences = ["a b a", "c d e f", "b b e c a", "f a d", "d c c b"]
    write_csv("a.csv", [("input", "output"), *((x, x[::-1]) for x in sentences)])
    assert predict.main(["--examples=a.csv", "--inputs=a.csv", "--out_dir=out"]) == 0
    assert json_rows("out/predictions.jsonl")[1]["output"] == ["f", "e", "d", "c"]


@pytest.mark.slow
def test_an_error_suggests_the_mode_that_would_work(capsys):
    rows = [("1.5 kg", "qzx"), ("2.25 g", "wvu"), ("0.5 l", "jkp"), ("7.75 m", "hbd")]
    write_csv("a.csv", [("input", "output"), *rows])
    assert predict.main(["--examples=a.csv", "--inputs=a.csv", "--out_dir=out"]) != 0
    assert "--tokens=text" in capsys.readouterr().err
    assert fewshot([f"--examples={NAMES}", *FIELDS, "--dry_run"]) != 0
    assert "--tokens=characters" in capsys.readouterr().err


@pytest.mark.slow
def test_ask_labels_text_and_goes_on_from_its_answers(monkeypatch):
    people = [*PEOPLE, "Tom Li", "Wei Chen", "Olga Ivanova", "Omar Haddad"]
    Path("new.txt").write_text("\n".join(people), "utf-8")
    monkeypatch.setattr("builtins.input", lambda prompt: initials(prompt.removesuffix(" -> ")))
    assert ask.main(["--inputs=new.txt", "--answers=a.jsonl"]) == 0
    rows = json_rows("a.jsonl")
    assert 2 < len(rows) < 7 and all(row["output"] == initials(row["input"]) for row in rows)
    assert ask.main(["--inputs=new.txt", "--answers=a.jsonl"]) == 0
    assert json_rows("a.jsonl") == rows


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ('input,output\n" a b ",a b\nc ,c\n', [(" a b ", "a b"), ("c ", "c")]),
        ('input, output\nab , "x, y"\n', [("ab", "x, y")]),
        ("input,output\n007,1.50\n8,\n", [("007", "1.50")]),
    ],
)
def test_a_cell_of_text_is_read_as_it_is_written(text, pairs):
    Path("a.csv").write_text(text)
    assert list(read_examples("a.csv", tokens="text").pairs) == pairs


def test_columns_are_named_in_json_too_and_a_name_may_hold_a_comma():
    Path("a.jsonl").write_text(
        '{"a": "x", "b": 7, "output": "x7"}\n{"a": "y", "b": 8, "output": null}'
    )
    assert read_examples("a.jsonl", input_field="b,a").pairs == ((("7", "x"), "x7"),)
    Path("a.csv").write_text('"a,b",output\n1 2,3\n')
    assert read_examples("a.csv", input_field="a,b").pairs == (((1, 2), (3,)),)


@pytest.mark.parametrize("columns", [["red fox"], ["red", "fox"]])
def test_the_prose_form_is_text(columns):
    Path("a.json").write_text(json.dumps({"Examples": [{"Input": columns, "Output": "fox"}]}))
    x = columns[0] if len(columns) == 1 else tuple(columns)
    assert read_examples("a.json").pairs == ((x, "fox"),)


def test_the_arc_form_is_one_task_of_rows():
    task = {"train": [{"input": [[0, 4]], "output": [[4, 0]]}], "test": [{"input": [[0, 7]]}]}
    Path("a.json").write_text(json.dumps(task))
    assert read_examples("a.json").pairs == (((0, 4), (4, 0)),)
    assert read_inputs("a.json")[0] == ((0, 7),)
    task["train"][0]["input"].append([1, 1])
    Path("a.json").write_text(json.dumps(task))
    assert read_examples("a.json").pairs == (([[0, 4], [1, 1]], [[4, 0]]),)
