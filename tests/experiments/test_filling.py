"""Filling a table changes only its empty cells, and a rerun learns only from the user."""

import csv
import datetime as dt
import json
import re
import zipfile
from decimal import Decimal
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiments import augment, predict
from experiments.io.reading import examples, guesses
from experiments.io.reading.rows import Options
from experiments.io.reading.unlabelled import stream_inputs
from experiments.io.writing.filling import Filling
from experiments.reader import read_examples, read_inputs
from parametric_aug import Theory
from parametric_aug import fill as fill_frame
from tests.experiments.tables import PEOPLE, write_csv

pytestmark = pytest.mark.usefixtures("in_scratch")

LABELLED = [[x, f"{x.split()[1]}, {x[0]}."] for x in PEOPLE]
HEADER = ["input", "output"]
MARK = r"0\.\d{7}"


def read_csv(name):
    with open(name, encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def write_workbook(rows, formats=(), change=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells, number_format in dict(formats).items():
        for (cell,) in book.active[cells]:
            cell.number_format = number_format
    change(book.active)
    book.save("a.xlsx")


def parts(name):
    with zipfile.ZipFile(name) as archive:
        return {part: archive.read(part) for part in archive.namelist()}


def rewrite_parts(changes):
    new = {name: changes.get(name, lambda xml: xml)(xml) for name, xml in parts("a.xlsx").items()}
    with zipfile.ZipFile("a.xlsx", "w") as archive:
        for name, content in (new | {"xl/drawings/box.xml": b"<box/>"}).items():
            archive.writestr(name, content)


def flags_for(name, out="out"):
    return [f"--examples={name}", "--out_format=same", f"--out_dir={out}"]


def fill(name, *flags, out="out"):
    assert predict.main([*flags_for(name, out), *flags]) == 0
    return f"{out}/{Path(name).name}"


@pytest.mark.slow
def test_a_rerun_learns_from_corrections_and_never_from_its_own_guesses(capsys):
    new = ["Tom Li", "John von Neumann", "Ludwig van Beethoven"]
    write_csv("a.csv", [HEADER, *LABELLED, *([x, ""] for x in new)])
    first = read_csv(fill("a.csv"))
    printed = capsys.readouterr().out
    assert "1 sure, 2 to check" in printed and re.search("label line [89] next", printed)

    write_csv("copy.csv", [*first, ["Karl von Frisch", "", ""]])
    again = read_csv(fill("copy.csv"))
    assert [row[:2] for row in again[:-1]] == [row[:2] for row in first]
    assert again[:7] == first[:7] and all(float(row[2]) < 0.5 for row in again[7:])
    assert len(read_examples("copy.csv", tokens="text").pairs) == len(LABELLED)

    first[7][1] = "von Neumann, J."  # The confidence is left where it is.
    write_csv("corrected.csv", first)
    after = read_csv(fill("corrected.csv"))
    assert after[0] == [*HEADER, "confidence"] and after[7] == [new[1], "von Neumann, J.", ""]
    assert after[8][1] == "van Beethoven, L."


@pytest.mark.slow
def test_a_table_that_release_0_3_filled_has_its_guesses_answered_again(caplog):
    rows = [[*row, ""] for row in LABELLED] + [["Tom Li", "Tom, L.", "0.33"]]
    write_csv("a.csv", [[*HEADER, "confidence"], *rows])
    header, *_, last = read_csv(fill("a.csv"))
    assert header == [*HEADER, "confidence"] and last[1] == "Li, T."
    assert "clear the confidence" in caplog.text


FUNCTIONS = {
    "text": lambda n: f"no. {n}",
    "padded": lambda n: f"{n:05}",
    "prices": lambda n: f"{n / 2:.2f}",
    "counts": lambda n: 2 * n,
}


def partly_labelled(function):
    numbers = [31, 8, 57, 120, 46, 75, 19, 62, 203]
    return [[n, function(n) if row < 6 else ""] for row, n in enumerate(numbers)]


@pytest.mark.slow
@pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)
def test_a_frame_knows_the_guesses_that_the_command_made(function):
    write_csv("a.csv", [HEADER, *partly_labelled(function)])
    frame = pd.read_csv(fill("a.csv"))
    frame.loc[6, "output"] = frame.loc[0, "output"]
    again = fill_frame(frame, "input", "output", budget=20_000)
    assert list(again) == list(frame) and again.loc[6, "output"] == frame.loc[0, "output"]
    assert list(again["confidence"].notna()) == [False] * 7 + [True] * 2


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.parquet"])
@pytest.mark.parametrize("dtype", ["float64", "Int64"])
def test_the_command_knows_the_guesses_of_a_saved_frame(name, dtype):
    frame = pd.DataFrame(partly_labelled(FUNCTIONS["counts"]), columns=HEADER)
    frame["output"] = pd.to_numeric(frame["output"]).astype(dtype)
    frame = fill_frame(frame, "input", "output")
    frame.loc[6, "output"] = 5
    save = {"a.csv": frame.to_csv, "a.xlsx": frame.to_excel, "a.parquet": frame.to_parquet}
    save[name](name, index=False)
    assert len(read_examples(name, input_field="input", output_field="output").pairs) == 7


@pytest.mark.slow
def test_a_word_among_the_confidences_confirms_its_row_and_no_other():
    write_csv("a.csv", [HEADER, *LABELLED, ["Tom Li", ""], ["John von Neumann", ""]])
    rows = read_csv(fill("a.csv"))
    rows[6][2] = "ok"
    write_csv("b.csv", rows)
    assert read_examples("b.csv", tokens="text").lines == (2, 3, 4, 5, 6, 7)
    assert read_csv(fill("b.csv"))[6] == rows[6]


@pytest.mark.slow
def test_the_users_own_confidence_column_and_labels_among_the_inputs_are_kept():
    rows = [[*row, f"0.8{i}23456"] for i, row in enumerate(LABELLED)]
    write_csv("a.csv", [[*HEADER, "confidence"], *rows, ["Tom Li", "", ""]])
    assert [row[:3] for row in read_csv(fill("a.csv"))[1:6]] == rows
    write_csv("new.csv", [HEADER, ["Jan de Wit", "de Wit, J."], ["Jan de Wit", ""]])
    fill("a.csv", "--inputs=new.csv")
    assert read_csv("out/new.csv")[2][1] == "de Wit, J."


def test_a_stored_filled_table_and_stored_rows_of_text_are_read_as_they_were_meant():
    stored = Path(__file__).with_name("stored")
    fields = {"input_field": "first,last,born", "output_field": "label"}
    assert read_examples(stored / "filled_v1/names.csv", **fields).lines == (2, 3, 4, 5, 6)
    pairs = read_examples(stored / "text_v3/people.jsonl", tokens="text").pairs
    assert len(pairs) == 4 and pairs[0] == ("Ici Enoca", "I.E.")


@pytest.mark.slow
def test_an_input_that_the_user_labelled_gets_that_label():
    write_csv("a.csv", [HEADER, *LABELLED, ["Mao Zedong", "Mao, Z."], ["Mao Zedong", ""]])
    assert read_csv(fill("a.csv"))[-1][1] == "Mao, Z."


@pytest.mark.slow
def test_several_outputs_each_keep_one_confidence(refused):
    rows = [[x, *x.split()] for x in PEOPLE] + [["Tom Li", "", ""], ["Wei Chen", "Wei", ""]]
    write_csv("a.csv", [["name", "first", "last"], *rows])
    fields = ["--input_field=name", "--output_field=first,last"]
    both = read_csv(fill("a.csv", *fields))
    assert both[0][3:] == ["first_confidence", "last_confidence"]
    assert both[-2][:3] == ["Tom Li", "Tom", "Li"] and both[-1][:4] == [
        "Wei Chen",
        "Wei",
        "Chen",
        "",
    ]
    assert read_csv(fill("out/a.csv", *fields, out="again")) == both
    one = fill("a.csv", fields[0], "--output_field=first", out="one")
    other = read_csv(fill(one, fields[0], "--output_field=last", out="other"))
    assert other[0][3:] == ["confidence", "last_confidence"] and other[1:] == both[1:]
    jsonl = ["--examples=a.csv", "--inputs=a.csv", "--out_dir=rows", *fields]
    assert "several outputs need" in refused(predict.main, *jsonl)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "top", "row", "empty", "filled", "encoding"),
    [
        (
            "a.csv",
            "\ufeffinput,output,n",
            '{},"{}", "a\r\nb"',
            '"Tom Li",,"x"',
            '"Tom Li","Li, T.","x",',
            "utf-8",
        ),
        (
            "a.tsv",
            "input\toutput\tn",
            '{}\t{}\t5" disk',
            'Tom Li\t\t3" disk',
            'Tom Li\tLi, T.\t3" disk\t',
            "utf-16",
        ),
        ("a.csv", "input;output", "{};{}", "Tom Li", "Tom Li;Li, T.;", "cp1252"),
    ],
)
def test_unfilled_text_keeps_its_bytes(name, top, row, empty, filled, encoding):
    lines, delimiter = [top, *(row.format(*pair) for pair in LABELLED)], filled[-1]
    Path(name).write_bytes("\r\n".join([*lines, empty]).encode(encoding))
    text = Path(fill(name, f"--encoding={encoding}")).read_bytes().decode(encoding)
    lines = [f"{top}{delimiter}confidence", *(line + delimiter for line in lines[1:]), filled]
    assert re.fullmatch(re.escape("\r\n".join(lines)) + MARK, text)


CELLS = st.text('ab ,;"\n\t=', max_size=4)


@given(st.lists(st.tuples(CELLS, CELLS.filter(str.strip)), min_size=1, max_size=3))
def test_any_cells_survive_and_any_answer_is_known_as_a_guess(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "any_cells.csv"
    write_csv(path, [[*HEADER, "note"], ["x", "=y", ""], *(["x", "", note] for note, _ in rows)])
    options = Options(tokens="text", inputs_only=True)
    filling = Filling([source := examples.read_source(path, options)])
    answers = {row.line: (y, 0.5) for row, (_, y) in zip(source.rows[1:], rows, strict=True)}
    filling.add(source, answers, ["=y", "\ty"])
    path.write_bytes(filling.saved())
    assert [(row[2], row[1]) for row in read_csv(path)[2:]] == rows
    assert read_examples(path, tokens="text").pairs == (("x", "=y"),)


@pytest.mark.slow
def test_a_table_with_no_header_and_a_markdown_table_can_be_filled_twice():
    write_csv("a.csv", [*LABELLED, ["Tom Li", ""]])
    rows = [HEADER, ["---", "---"], *LABELLED, ["Tom Li", ""]]
    Path("b.csv").write_text("".join(f"| {x} | {y} |\n" for x, y in rows), "utf-8")
    for name in ("a.csv", "b.csv"):
        once = Path(fill(name))
        assert once.read_bytes() == Path(fill(once, out="again")).read_bytes()
        assert re.search(rf'Li, T\."?.{MARK}\|?$', once.read_text("utf-8"))


def test_a_signed_number_does_not_turn_the_guard_off():
    rows = [[f"{i}:{x}", x] for i, x in enumerate(["-5", "abc", "de", "fgh", "ij"])]
    write_csv("a.csv", [HEADER, *rows, ["9:-2+A1", ""]])
    assert read_csv(fill("a.csv"))[-1][1] == "'-2+A1"


@pytest.mark.slow
def test_missing_marks_odd_spaces_totals_and_units_give_the_clean_result(caplog):
    messy = [["(full)", "(short)"], ["Ada\xa0Byron", "Byron,\xa0A."], *LABELLED[1:]]
    new = [["Tom\xa0Li", "#N/A"], ["Wei Chen", "NaN"], ["Total", ""]]
    write_csv("a.csv", [HEADER, *messy, *new])
    assert [row[:2] for row in read_csv(fill("a.csv"))[-3:]] == [
        ["Tom\xa0Li", "Li, T."],
        ["Wei Chen", "Chen, W."],
        ["Total", ""],
    ]
    assert "line 2 is left out as a row of units" in caplog.text and "line 10" in caplog.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [("Erdos, Paul\nLi, Tom\n", "comma may be text"), ("Full Name\nTom Li\n", "if it is a header")],
)
def test_inputs_that_could_be_misread_are_refused(text, cause):
    Path("new.csv").write_text(text)
    with pytest.raises(ValueError, match=cause):
        read_inputs("new.csv", tokens="text")


def test_a_stream_and_a_whole_reading_agree_on_quotes_and_cells_of_two_lines():
    rows = (f'{i} 5" disk\n' if i % 3 else f'"{i}\nsecond line"\n' for i in range(25_000))
    Path("a.csv").write_text("input\n" + "".join(rows))
    streamed = [
        r.input for rows in stream_inputs(Path("a.csv"), Options(tokens="text")) for r in rows
    ]
    assert tuple(streamed) == read_inputs("a.csv", tokens="text")[0] and len(streamed) == 25_000


def test_input_past_a_limit_is_refused_in_our_own_words():
    Path("a.csv").write_bytes("input,output\ncafé,thé\n".encode("cp1252"))
    Path("b.csv").write_text(f"input,output\n{'1' * 5000},2\n")
    Path("c.jsonl").write_text(f"[[{'1' * 5000}], [2]]")
    Path("d.csv").write_bytes(b"input,output\n" + b"1,2\n" * 110_000 + b"\xff")
    causes = ['"CSV UTF-8".*--encoding', "4,300 digits", "4,300 digits", "limit of 100,000"]
    for name, cause in zip(["a.csv", "b.csv", "c.jsonl", "d.csv"], causes, strict=True):
        with pytest.raises(ValueError, match=cause):
            read_examples(name)
    with pytest.raises(ValueError, match="nested too deeply"):
        Theory.from_json("[" * 100_000)


@pytest.mark.slow
def test_a_workbook_changes_only_in_its_answers_and_asks_to_be_recalculated():
    rows = [[*HEADER, "total"], *([*row, "=1+1"] for row in LABELLED), ["Tom Li", None, "=LEN(B7)"]]
    write_workbook(rows)
    rewrite_parts(
        {
            "xl/worksheets/sheet1.xml": lambda xml: re.sub(rb"<v ?/>|<v></v>", b"<v>2</v>", xml),
            "xl/workbook.xml": lambda xml: re.sub(rb"<calcPr[^>]*>", b"", xml),
        }
    )
    before, after = parts("a.xlsx"), parts(fill("a.xlsx"))
    sheet, old = (found.pop("xl/worksheets/sheet1.xml") for found in (after, before))
    size = re.search(rb'ref="A1:C7" ?/>', old)[0]  # openpyxl writes the space unless it has lxml.
    assert re.sub(rb'<c r="(B7|D1|D7)".*?</c>', b"", sheet) == old.replace(size, b'ref="A1:D7"/>')
    book = after.pop("xl/workbook.xml").replace(b'<calcPr fullCalcOnLoad="1"/>', b"", 1)
    assert book == before.pop("xl/workbook.xml") and after == before
    stored = openpyxl.load_workbook("out/a.xlsx", data_only=True)
    assert [cell.value for cell in stored.active[7][:3]] == ["Tom Li", "Li, T.", 2]
    assert stored.calculation.fullCalcOnLoad
    assert parts(fill("out/a.xlsx", out="again")) == parts("out/a.xlsx")


DAYS = [dt.datetime(2018 + i, 2 + 2 * i, 3 + 5 * i) for i in range(6)]
AMOUNTS = [12.5, 7.25, 130.75, 48.1, 9.99, 300.5]
CODES = [73301, 80201, 33101, 75201, 98101, 2108]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("inputs", "outputs", "number_format"),
    [
        ([f"INV-{day:%Y%m%d}" for day in DAYS], DAYS, "dd/mm/yyyy"),
        ([f"Paid ${amount:.2f} cash" for amount in AMOUNTS], AMOUNTS, "#,##0.00"),
        ([f"to {code:05} now" for code in CODES], CODES, "00000"),
    ],
)
def test_an_answer_takes_the_type_and_format_of_its_column(inputs, outputs, number_format):
    rows = [HEADER, *zip(inputs[:5], outputs, strict=False), inputs[5:]]
    write_workbook(rows, {"B2:B6": number_format})
    cell = openpyxl.load_workbook(fill("a.xlsx")).active["B7"]
    assert (cell.value, cell.number_format) == (outputs[5], number_format)
    assert len(read_examples("out/a.xlsx", tokens="text").pairs) == 5


def test_a_workbooks_cells_are_read_as_they_are_shown():
    noon = dt.datetime(2020, 1, 2, 12)
    rows = [[2108, "a_x000D_\nb", noon, DAYS[0], 0.1 + 0.2], [7, "c", DAYS[0], DAYS[1], 1e-7]]
    write_workbook(
        [["Title"], [*"abcde"], *rows, [8, "d", None, None, 1, None, "note"]], {"A3:A5": "00000"}
    )
    assert read_inputs("a.xlsx", input_field="a,b,c,d,e")[0][:2] == (
        ("02108", "a\nb", "2020-01-02 12:00:00", "2018-02-03", "0.3"),
        ("00007", "c", "2018-02-03 00:00:00", "2019-04-08", "0.0000001"),
    )


@pytest.mark.slow
def test_formulas_and_merged_cells_are_left_and_counted(capsys):
    new = [["Tom Li", '=""'], ["Wei Chen"], ["Olga Ivanova"], ["Omar Haddad"]]
    write_workbook([HEADER, *LABELLED, *new], change=lambda sheet: sheet.merge_cells("B8:B9"))
    column = [cell.value for cell in openpyxl.load_workbook(fill("a.xlsx")).active["B"]]
    assert column[6:] == ['=""', None, None, "Haddad, O."]
    printed = capsys.readouterr().out
    assert "answered 1 of 4" in printed and "1 not written, as the cell is a formula" in printed


@pytest.mark.slow
def test_a_sheet_is_chosen_or_named_and_a_far_empty_cell_is_no_data(refused):
    def add_sheets(sheet):
        sheet["XFD1"].number_format = sheet["A1048576"].number_format = "0"
        sheet.parent.create_sheet("Notes", 0).append(["Read me first"])
        (hidden := sheet.parent.create_sheet("Old", 0)).append(HEADER)
        hidden.sheet_state, sheet.parent.active = "hidden", 1

    write_workbook([HEADER, *LABELLED, ["Tom Li"]], change=add_sheets)
    assert "the sheet 'Notes', and --sheet=Sheet reads" in refused(
        predict.main, *flags_for("a.xlsx")
    )
    assert openpyxl.load_workbook(fill("a.xlsx", "--sheet=Sheet"))["Sheet"]["B7"].value == "Li, T."


def test_a_workbook_that_cannot_be_read_gets_its_cause():
    write_workbook([HEADER, ['="Ada"', "A"]])
    with pytest.raises(ValueError, match="line 2: the input is a formula with no stored value"):
        read_examples("a.xlsx")
    strict = b"http://purl.oclc.org/ooxml/officeDocument"
    rewrite_parts({"_rels/.rels": lambda xml: re.sub(rb"http://[^\"]*/2006(?=/rel)", strict, xml)})
    with pytest.raises(ValueError, match="Strict Open XML"):
        read_examples("a.xlsx")


@pytest.mark.parametrize("dtype", ["Int64", "Float32", "category"])
def test_a_parquet_file_keeps_its_schema_and_metadata(dtype):
    numbers = [12, 345, 78, 901, 23, 456]
    outputs = pd.Series([*numbers[:5], None], dtype="Int64").astype(dtype)
    frame = pd.DataFrame({"input": [f"order {n} shipped" for n in numbers], "output": outputs})
    frame["id"] = pd.array([2**53 + 1, None, 3, 4, 5, 6], "Int64")
    frame["at"] = pd.Timestamp("2020-01-01 00:00:00.000000001")
    frame.set_index(pd.Index([*"qrstuv"], name="key")).to_parquet("a.parquet")
    before, after = pq.read_table("a.parquet"), pq.read_table(fill("a.parquet"))
    assert after.drop_columns("confidence").schema.equals(before.schema, check_metadata=True)
    assert after.drop_columns(["output", "confidence"]).equals(before.drop_columns("output"))
    assert pd.read_parquet("out/a.parquet")["output"].tolist() == numbers
    assert pq.read_table(fill("out/a.parquet", out="again")).equals(after)


@pytest.mark.slow
def test_a_parquet_column_of_lists_or_categories_is_filled():
    lists = [[3, 1, 3], [4, 9, 2, 7], [8, 5, 0, 6, 1], [2, 2, 6, 5], [1, 2, 3]]
    table = pa.table({"input": lists, "output": [*(x[::-1] for x in lists[:4]), None]})
    pq.write_table(table, "a.parquet")
    assert pq.read_table(fill("a.parquet"))["output"].to_pylist() == [x[::-1] for x in lists]
    labels = pd.Categorical([*(y for _, y in LABELLED), None], ordered=True)
    pd.DataFrame({"input": [*PEOPLE, "Tom Li"], "output": labels}).to_parquet("b.parquet")
    filled = pd.read_parquet(fill("b.parquet"))["output"]
    assert list(filled.cat.categories) == [*labels.categories, "Li, T."] and filled.cat.ordered


def test_parquet_cells_are_their_values():
    columns = {
        "single": pa.array([19.99], pa.float32()),
        "zero": pa.array([Decimal(0)], pa.decimal128(10, 8)),
        "who": pa.array([{"name": "Ada"}]),
        "at": pa.array([1], pa.timestamp("ns")),
    }
    pq.write_table(pa.table(columns), "a.parquet")
    assert read_inputs("a.parquet", input_field="single,zero,who,who.name,at")[0] == (
        ("19.99", "0.00000000", '{"name": "Ada"}', "Ada", "1970-01-01 00:00:00.000000001"),
    )


@pytest.mark.slow
def test_augment_does_not_learn_from_guesses_either(capsys):
    write_csv("a.csv", [HEADER, *LABELLED, ["Tom Li", ""], ["John von Neumann", ""]])
    assert augment.main([f"--examples={fill('a.csv')}", "--out_dir=more", "--per_length=2"]) == 0
    assert "of 5 examples that were left out" in capsys.readouterr().out
    row = json.loads(Path("more/a.jsonl").read_text().splitlines()[0])
    assert list(row["source"]) == ["line"] and row["format_version"] == 3


def test_check_digits_survive_being_saved_as_a_number():
    for confidence in (0, 0.00049, 0.9299999, 1, float("nan")):
        mark = guesses.marked(confidence, "Li, T.")
        assert guesses.has_check_digits(repr(mark)) and not mark > confidence + 0.001 and mark < 1
    assert guesses.marked(0.9299999, "Li, T.") < 0.93
