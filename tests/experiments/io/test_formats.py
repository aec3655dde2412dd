"""Each format as it is published or saved: read, and written back."""

import bz2
import gzip
import io
import json
import lzma
import zipfile

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiments.errors import UserError
from experiments.io.reading import opening
from experiments.io.reading.examples import read_examples, read_inputs, read_source
from experiments.io.reading.rows import Options
from experiments.io.writing.same_form import in_same_form

REVERSALS = (((3, 1, 2), (2, 1, 3)), ((5, 4), (4, 5)), ((9, 7, 8, 6), (6, 8, 7, 9)))
WORDS = ((("hop", "twice"), ("HOP", "HOP")), (("skip", "twice"), ("SKIP", "SKIP")))
COGS = (
    'A " cat ran .\tcat ( x _ 1 ) AND run . agent ( x _ 2 , x _ 1 )\taugmented\n'
    "shark\tLAMBDA a . shark ( a )\taugmented\n"
)
TASKS = [
    {
        "type": {"input": "list-of-int", "output": "bool"},
        "name": name,
        "examples": [{"i": [1, 2], "o": answer}, {"i": [], "o": not answer}],
    }
    for name, answer in [("is-odd with k=1", True), ("is-even", False), ("is-even", True)]
]

# Each text is exactly what writing its examples back gives.
FILES = [
    ("a.txt", "IN: hop twice OUT: HOP HOP\nIN: skip twice OUT: SKIP SKIP\n", {}, WORDS),
    ("a.txt", "hop twice\tHOP HOP\nskip twice\tSKIP SKIP\n", {}, WORDS),
    (
        "train.tsv",
        COGS,
        {},
        tuple(
            tuple(tuple(int(w) if w.isdigit() else w for w in side.split()) for side in row[:2])
            for row in (line.split("\t") for line in COGS.splitlines())
        ),
    ),
    (
        "train.tsv",
        "A cat ran .\trun ( agent = cat )\taugmented\nrun\trun\taugmented\n",
        {},
        (
            (("A", "cat", "ran", "."), ("run", "(", "agent", "=", "cat", ")")),
            (("run",), ("run",)),
        ),
    ),
    (
        "english-dev",
        "V 3\tN3\tV;N;3\n",
        {"format": "unimorph"},
        ((("V", " ", "3", "<V>", "<N>", "<3>"), ("N", "3")),),
    ),
    (
        "eng.trn",
        "go\tV;PST\twent\n",
        {"format": "unimorph"},
        ((("g", "o", "<V>", "<PST>"), tuple("went")),),
    ),
    (
        "task1",
        "go\tpos=V,tense=PST\twent\n",
        {"format": "unimorph"},
        ((("g", "o", "<pos=V>", "<tense=PST>"), tuple("went")),),
    ),
    (
        "a.csv",
        "id;en;note;de\n;hop twice;;HOP HOP\n;skip twice;;SKIP SKIP\n",
        {"input_field": "en", "output_field": "DE"},
        WORDS,
    ),
    (
        "a.tsv",
        "HOP HOP\t\thop twice\nSKIP SKIP\t\tskip twice\n",
        {"input_field": "2", "output_field": "0"},
        WORDS,
    ),
    (
        "a.csv",
        ',x,y\n0,"(3, 1, 2)",[2 1 3]\n1,"(5, 4)",[4 5]\n2,"(9, 7, 8, 6)",[6 8 7 9]\n',
        {},
        REVERSALS,
    ),
    ("a.tsv", "3,1,2\t2, 1, 3\n5,4\t4, 5\n9,7,8,6\t6, 8, 7, 9\n", {}, REVERSALS),
    ("a.csv", "i,o\nab c,1\n", {"tokens": "characters"}, ((tuple("ab c"), ("1",)),)),
    (
        "a.jsonl",
        '{"q": {"text": "é b"}, "a": 7}\n',
        {"input_field": "q.text", "output_field": "a"},
        ((("é", "b"), (7,)),),
    ),
    (
        "a.json",
        '{"inputs": [[3, 1], [5]], "outputs": [3, 5]}\n',
        {},
        (((3, 1), (3,)), ((5,), (5,))),
    ),
    ("a.json", '{"train": [{"x": [1], "y": [2]}]}\n', {"task": "train"}, (((1,), (2,)),)),
    (
        "a.json",
        json.dumps(TASKS[:1]) + "\n",
        {},
        (((1, 2), ("True",)), ((), ("False",))),
    ),
]


@pytest.mark.parametrize(("name", "text", "options", "expected"), FILES)
def test_a_file_is_read_and_written_back(saved, name, text, options, expected):
    path = saved(name, text)
    assert read_examples(path, **options).pairs == expected
    assert in_same_form(read_source(path, Options(**options)), expected) == [text]
    assert read_inputs(path, **options)[0] == tuple(x for x, _ in expected)
    windows = saved(name, "\ufeff" + text.replace("\n", "\r\n") + "\r\n")
    assert read_examples(windows, **options).pairs == expected


def frame(names, index=None):
    return pd.DataFrame([list(map(list, pair)) for pair in REVERSALS], index, names)


@pytest.mark.parametrize("names", [["input", "output"], ["Source", "Target"], None])
@pytest.mark.parametrize("index", [None, [7, 2, 5], ["a", "b", "c"]])
@pytest.mark.parametrize("orient", ["columns", "index", "records", "split", "table", "values"])
def test_pandas_json(saved, names, index, orient):
    path = saved("a.json", frame(names, index).to_json(orient=orient, indent=1))
    fields = {}
    if not names and index == ["a", "b", "c"] and orient in ("columns", "index"):
        # Unnamed columns with named rows look like named columns with unnamed rows.
        with pytest.raises(UserError, match="--input_field=0 --output_field=1"):
            read_examples(path)
        fields = {"input_field": "0", "output_field": "1"}
    assert read_examples(path, **fields).pairs == REVERSALS
    (text,) = in_same_form(read_source(path, Options(**fields)), REVERSALS[::-1])
    if orient != "table" or (names and index != ["a", "b", "c"]):  # pandas needs a fitting schema.
        again = pd.read_json(io.StringIO(text), orient=orient)
        assert again.to_numpy().tolist() == frame(names).to_numpy().tolist()[::-1]


@pytest.mark.parametrize("names", [["input", "output"], None])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"index": False},
        {"header": False, "index": False},
        {"index_label": "id"},
        {"sep": "\t"},
        {"sep": ";", "quoting": 1, "lineterminator": "\r\n"},
        {"sep": "|"},
        {"sep": " "},
    ],
)
def test_pandas_csv(pairs_of, names, options):
    assert pairs_of("a.csv", frame(names).to_csv(**options)) == REVERSALS


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_pandas_lines(pairs_of, name):
    assert pairs_of(name, frame(["x", "y"]).to_json(orient="records", lines=True)) == REVERSALS


def test_json_names_the_line_of_each_example(saved):
    rows = '\n{"note": "]\\n[", "examples": [\n[[1],\n[2]], [[3], [4]],\n\n[[5], [6]]]}'
    assert read_examples(saved("a.json", rows)).lines == (3, 4, 6)
    with pytest.raises(UserError, match="line 3: in the output, a value is missing"):
        read_examples(saved("a.json", '{"x": [\n[1],\n[2]], "y": [[1], null]}'))


def test_one_of_many_tasks(pairs_of):
    for name, text in [
        ("a.json", json.dumps(TASKS)),
        ("a.json", json.dumps({"tasks": TASKS})),
        ("a.json", json.dumps({task["name"]: task["examples"] for task in TASKS[:2]})),
        ("a.json", json.dumps({task["name"]: task for task in TASKS[:2]})),
        ("a.jsonl", "\n".join(map(json.dumps, TASKS))),
    ]:
        assert pairs_of(name, text, task="is-even") == (((1, 2), ("False",)), ((), ("True",)))
    assert pairs_of("a.json", json.dumps(TASKS), task="is-even #3")[0] == ((1, 2), ("True",))


@pytest.mark.parametrize("named", ["a.src", "a.tgt"])
def test_a_pair_of_files(saved, named):
    texts = ["append A1 , B2\necho\n", "A1 B2\n\n"]
    folder = saved("a.src", texts[0]).parent
    saved("a.tgt", texts[1])
    expected = ((("append", "A1", ",", "B2"), ("A1", "B2")), (("echo",), ()))
    assert read_examples(folder / named).pairs == expected
    assert in_same_form(read_source(folder / named, Options()), expected) == texts
    saved("a.tgt", "A1 B2\n")
    with pytest.raises(UserError, match="line 2: the outputs end before it"):
        read_examples(folder / named)


def test_a_pair_of_printed_lists_with_other_endings(saved):
    saved("a.de.gz", gzip.compress(b"2,1\n"))
    path = saved("a.en.gz", gzip.compress(b"[1, 2]\n"))
    options = {"format": "parallel", "input_field": "en", "output_field": "de"}
    assert read_examples(path, **options).pairs == (((1, 2), (2, 1)),)


def test_the_longest_output_of_pcfg_set_fits(saved):
    saved("a.tgt", "A1 " * 736)
    assert len(read_examples(saved("a.src", "repeat A1")).pairs[0][1]) == 736


def zipped(*contents):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for i, content in enumerate(contents):
            archive.writestr(f"{i}.txt", content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("ending", "compress"),
    [("gz", gzip.compress), ("bz2", bz2.compress), ("XZ", lzma.compress), ("zip", zipped)],
)
def test_compressed_files(pairs_of, monkeypatch, ending, compress):
    name, packed = f"a.txt.{ending}", compress(FILES[0][1].encode() * 1000)
    assert pairs_of(name, packed) == WORDS
    for damaged in (packed[:-9], b"plain text"):
        with pytest.raises(UserError, match="damaged"):
            pairs_of(name, damaged)
    monkeypatch.setattr(opening, "MAX_BYTES", 10 * len(packed))
    with pytest.raises(UserError, match="larger than the limit"):
        pairs_of(name, packed)


def test_an_archive_of_two_files_is_refused(pairs_of):
    with pytest.raises(UserError, match="holds several files"):
        pairs_of("a.csv.zip", zipped("1,2", "3,4"))


def test_a_published_format_keeps_the_commonest_output(saved, caplog):
    labels = ["WALK", "JUMP", "JUMP"]
    text = "".join(f"IN: jump OUT: {y}\n" for y in labels) + "IN: a OUT: B\nIN: a OUT: C\n"
    path = saved("a.txt", text)
    assert read_examples(path) == (((("jump",), ("JUMP",)), (("a",), ("B",))), (2, 4))
    assert "line 2: input ['jump']" in caplog.text and "several outputs: 2" in caplog.text
    with pytest.raises(UserError, match="on line 1"):
        read_examples(path, conflicts="refuse")


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("a.jsonl", '{"input": [1, 2]}\n{"input": [3], "output": null}\n{"input": "1 2"}', {}),
        ("a.jsonl", '[1, 2]\n[3]\n"1 2"', {"format": "unimorph"}),
        ("a.jsonl", '{"input": [1, 2]}\n{"input": [3]}\n{"q": [1, 2]}', {"input_field": "q"}),
        ("a.json", "[[1, 2], [3], [1, 2]]", {"task": "flip"}),
        ("a.json", '{"inputs": [[1, 2], [3], [1, 2]]}', {}),
        ("a.csv", 'input\n"[1, 2]"\n3\n1 2\n', {}),
        ("a.csv", ",input\n0,1 2\n1,3\n2,1 2\n", {}),
        ("a.csv", "input,output\n1 2,None\n3\n1 2,5\n", {}),
        ("a.csv", "1 2\n3\n1 2\n", {}),
        ("a.tsv", "1, 2\n3\n1, 2\n", {}),
        ("a.txt", "IN: 1 2\nIN: 3 OUT:\nIN: 1 2\n", {}),
        ("a.txt", "1 2\n3\n1 2\n", {}),
        ("a.txt", "[1, 2]\n[3]\n[1, 2]\n", {}),
        ("a.src", "1 2\n3\n1 2\n", {}),
    ],
)
def test_inputs_need_no_outputs(saved, name, text, options):
    assert read_inputs(saved(name, text), **options)[0] == ((1, 2), (3,), (1, 2))


def test_a_shared_tasks_test_file_has_no_forms(saved):
    path = saved("covered", "go\tV;PST\n\nbe\t\tV;PST\n")
    assert read_inputs(path, format="unimorph") == (
        (("g", "o", "<V>", "<PST>"), ("b", "e", "<V>", "<PST>")),
        (1, 3),
    )


tokens = st.lists(st.integers(-2, 2) | st.sampled_from([*"xyo,", "None", "b c", "[a]"]), max_size=3)


@given(st.lists(st.tuples(tokens.map(tuple), tokens.map(tuple)), min_size=1, max_size=4))
def test_a_table_can_hold_any_tokens(tmp_path_factory, pairs):
    path = tmp_path_factory.getbasetemp() / "any_tokens.csv"
    for text in ("1 2,2 1\n", 'input,output\n"a,b",[1 2]\n', "a , b\tf ( a )\n"):
        path.write_text(text)
        path.write_text(in_same_form(read_source(path, Options()), pairs)[0])
        assert [row[1:] for row in read_source(path, Options()).rows] == pairs


def test_an_example_that_a_format_cannot_hold_is_refused(saved):
    source = read_source(saved("a", "go\twent\tV;PST\n"), Options("unimorph"))
    with pytest.raises(UserError, match=r"cannot hold the new example \['g', '<V>', 'o'\]"):
        in_same_form(source, [(("g", "<V>", "o"), ("a",))])
    with pytest.raises(UserError, match="line 1 would not be read back"):
        in_same_form(source, [(("g", "o"), ("a",))])
