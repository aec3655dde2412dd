import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiments.errors import UserError
from experiments.io.reading import opening, parsing
from experiments.reader import read_examples

CLEAN = (((1, -20), (-20, 1)), ((3, 4, 5), ()), ((7,), (7,)))
FORMS = {
    "a.jsonl": '{"input": [1, -20], "output": [-20, 1]}\n\n'
    '{"Output": [], "Input": "3 4 5"}\n[[7], 7]\n',
    "a.json": '{"program": "?", "examples": [{"i": [1,-20], "o": [-20,1]}, '
    '{"i": [3,4,5], "o": []}, {"i": [7], "o": [7]}]}',
    "pairs.JSON": "[[[1, -20], [-20, 1]], [[3, 4, 5], []], [[7], [7]], [[7], [7]]]",
    "excel.csv": '\ufeffINPUT,Output,,\r\n"[1, -20]","[-20, 1]",,\r\n,,,\r\n'
    '"[3, 4, 5]",[],,\r\n[7],[7],,\r\n',
    "semicolons.csv": "sep=;\ninput;output\n[1, -20];[-20, 1]\n3,4,5;\n7;7\n",
    "pandas.csv": ',output,input\n0,[-20   1],[  1 -20]\n1,[],[3 4 5]\n2,"(7,)",[7]\n',
    "unnamed.csv": ",0,1\n0,1 -20,-20 1\n1,3 4 5,\n2,7,7\n",
    "titled.csv": "My data,\ninput,output\n1 -20,-20 1\n3 4 5,\n7,7\n",
    "bare.csv": "\n1 -20, -20 1\n3 4 5,\n7,7",
    "bare.tsv": "1, -20\t-20, 1\n3 4 5\t\n7\t7\n",
}


def read(folder, name, text):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_examples(folder / name)


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_clean_result(tmp_path, name):
    assert read(tmp_path, name, FORMS[name]).pairs == CLEAN


def test_words_come_back_as_they_went_in(tmp_path):
    text = "the café , 007,x\n".replace(" , ", " ") + "['a' 'b c' '1'],[d]\n"
    assert read(tmp_path, "a.csv", "input,output\n" + text).pairs == (
        (("the", "café", "007"), ("x",)),
        (("a", "b c", "1"), ("d",)),
    )


tokens = st.lists(st.integers() | st.text(max_size=3).map("w{}".format), max_size=3).map(tuple)


@given(st.dictionaries(tokens, tokens, min_size=1, max_size=3))
def test_what_python_writes_is_read_back(tmp_path_factory, examples):
    folder, pairs = tmp_path_factory.mktemp("round_trip"), tuple(examples.items())
    with (folder / "a.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("input", "output"), *(map(list, pair) for pair in pairs)])
    assert read_examples(folder / "a.csv").pairs == pairs
    assert read(folder, "a.json", json.dumps(pairs, indent=1)).pairs == pairs


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "input,output\n1 2,2\n\n1 2,1\n", r"a.csv, line 4: input \[1, 2\].*on line 2"),
        ("a.csv", "input,output\n1 2,2\n[1, 2],[2]\n", "line 3: expected 2 columns and found 3"),
        ("a.csv", "input,output\n1 2\n", "line 2: expected 2 columns and found 1"),
        ("a.csv", 'input,output\n"1 2,3\n', "line 2: bad quoting"),
        ("a.csv", "input,output\n1 2,2.5\n", "line 2: in the output, '2.5' is neither"),
        ("a.csv", "input,output\n[1 2,2\n", "line 2: .* not a flat list"),
        ("a.csv", "input,output\n[1 ... 9],2\n", "line 2: .* cut short"),
        ("a.csv", "before,after\n1 2,2\n", "line 1: cannot tell the input and output"),
        ("a.csv", "input,output\n", "no examples"),
        ("a.csv", "1 2,2\n".encode("utf-16"), "save it as UTF-8"),
        (
            "a.jsonl",
            '{"input": [1], "output": [1]}\n{"input": [2]}\n',
            "line 2: expected an example",
        ),
        ("a.jsonl", '{"input": [1], "output": [null]}', "line 1: in the output, a value is"),
        ("a.jsonl", '\n{"input": [1], ', "line 2: not one JSON value"),
        ("a.json", '[\n{"i": [1], "o": [1]},\n{"i": [[2]], "o": [1]}]', "line 3: in the input"),
        ("a.json", "[\n[[1], [1]],\n]", "not valid JSON"),
        ("a.tsv", "1 " * 129 + "\t1", "line 1: the input has 129 tokens; the limit is 128"),
        ("a.csv", "1,2\ninput,output\n3,4", "line 1: this row stands above the header"),
        ("a.jsonl", '[[1], ["1"]]', "line 1: 1 is written both with and without quotes"),
        ("a.xlsx", "", "damaged, or not what its ending says"),
        ("a.docx", "", "must end in one of"),
    ],
)
def test_bad_files_get_the_file_and_the_line(tmp_path, name, text, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, name, text)


@pytest.mark.parametrize(("module", "limit"), [(opening, "MAX_BYTES"), (parsing, "MAX_EXAMPLES")])
def test_limits(tmp_path, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(UserError, match="the limit of"):
        read(tmp_path, "a.csv", FORMS["bare.csv"])
