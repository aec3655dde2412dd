"""An ambiguous file is refused, and doing what the message says gives the right examples."""

import json
import re
import shlex

import pytest
from absl import flags

from experiments.errors import UserError
from experiments.io.reading import flags as file_flags

FLIPS = ((("a", "b"), ("b", "a")), (("b", "c"), ("c", "b")))
NUMBERS = (((1, 2), (2, 1)), ((3, 4), (4, 3)))
CHAIN = "".join(f"{a} {b},{b} {a}\n" for a, b in zip("abcde", "bcdea", strict=True))
CHAINED = tuple(((a, b), (b, a)) for a, b in zip("abcde", "bcdea", strict=True))


@pytest.fixture
def message(pairs_of):
    def refuse(name, text, **options):
        with pytest.raises(UserError) as caught:
            pairs_of(name, text, **options)
        return str(caught.value)

    return refuse


def advised_options(message):
    """Parses the flags in a message as a shell and the command line would."""
    message = message.partition("; if they name rows")[0]
    values = flags.FlagValues()
    file_flags.define_flags(values)
    values(["", *shlex.split(" ".join(re.findall(r"--\w+=(?:'[^']*'|[^\s;,]+)", message)))])
    return file_flags.from_flags(values)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.csv", "source text,target text\na b,b a\nb c,c b\n", FLIPS),
        ("a.csv", "mots lus,mots rendus\n" + CHAIN, CHAINED),
        ("a.csv", "lemma,form\ngo,went\n", ((("go",), ("went",)),)),
        ("a.csv", "# before,after\n1 2,2 1\n3 4,4 3\n", NUMBERS),
        ("a.csv", "id,q,a,note\n7,1 2,2 1,ok\n9,3 4,4 3,ok\n", NUMBERS),
        ("a.csv", ",q,a\n0,a b,b a\n1,b c,c b\n", FLIPS),
        ("a.csv", "q,a,split\na b,b a,train\nb c,c b,train\n", FLIPS),
        ("a.csv", "0,1 2,2 1\n1,3 4,4 3\n", NUMBERS),
        ("a.jsonl", '{"translation": {"src": "a b", "tgt": "b a"}}', FLIPS[:1]),
        ("a.csv", "7,1 2,2 1\n5,3 4,4 3\n", NUMBERS),
        ("a.csv", ",0,1,2\n0,1 2,2 1,9\n1,3 4,4 3,9\n", NUMBERS),
        ("a.csv", "0,1,2\n1 2,2 1,9\n3 4,4 3,9\n", None),
        ("a.tsv", "a b\tb a\tseen\nb c\tc b\tseen\n", FLIPS),
        ("a-dev", "go\twent\tV;PST\n", ((("g", "o", "<V>", "<PST>"), tuple("went")),)),
        ("a.jsonl", '{"id": 1, "t": {"en": "a b", "de": "b a"}}', FLIPS[:1]),
        ("a.jsonl", "[[1, 2], [2, 1], 0]\n[[3, 4], [4, 3], 0]", NUMBERS),
        ("a.jsonl", "[1, 2]", (((1,), (2,)),)),
        ("a.jsonl", json.dumps(NUMBERS, indent=1), NUMBERS),
        ("a.jsonl", json.dumps([{"i": x, "o": y} for x, y in NUMBERS]), NUMBERS),
        ("a.json", '{"q": [[1, 2], [3, 4]], "a": [[2, 1], [4, 3]]}', NUMBERS),
        ("a.json", '{"q": {"0": [1, 2], "1": [3, 4]}, "a": {"0": [2, 1], "1": [4, 3]}}', NUMBERS),
        ("a.json", json.dumps({"a task": NUMBERS, "another": [[[5], [6]]]}), NUMBERS),
        ("a.json", json.dumps([{"name": n, "examples": NUMBERS} for n in ("k > 1", "b")]), NUMBERS),
        ("a.csv", "i,o\n1 2,5\n1 2,2 1\n1 2,2 1\n", NUMBERS[:1]),
        ("a.csv", "i,o\nat 3.5,None\n", ((("at", "3.5"), ("None",)),)),
        ("a.csv", "i,o\n[ [ ] ] [ ],1\n", ((tuple("[[]][]"), (1,)),)),
        ("a.tsv", "i\to\nno sir\t0\nyes, sir\t1", ((("no", "sir"), (0,)), (("yes,", "sir"), (1,)))),
    ],
)
def test_the_flags_in_a_message_work(pairs_of, message, name, text, expected):
    advice = message(name, text)
    if expected is None:  # No flag helps here, so the message must not offer one.
        assert "--" not in advice
    else:
        assert pairs_of(name, text, **advised_options(advice)) == expected


@pytest.mark.parametrize(
    ("name", "text", "drops_first_line", "expected"),
    [
        ("a.tsv", "input,output\na b\tb a\tseen\nb c\tc b\tseen\n", True, FLIPS),
        ("a.tsv", "input,output\na , b\tb\n", True, ((("a", ",", "b"), ("b",)),)),
        ("a.csv", "0,1\n1 2,2 3\n", False, (((0,), (1,)), ((1, 2), (2, 3)))),
        ("a.csv", "dax,RED\n" + CHAIN, False, ((("dax",), ("RED",)), *CHAINED)),
        ("a.csv", "My data,\n" + CHAIN, False, ((("My", "data"), ()), *CHAINED)),
    ],
)
def test_the_header_in_a_message_works(pairs_of, message, name, text, drops_first_line, expected):
    header = re.search(r"put the header (\S+) on top", message(name, text))[1]
    rows = text.partition("\n")[2] if drops_first_line else text
    assert pairs_of(name, f"{header.replace('<TAB>', chr(9))}\n{rows}") == expected


@pytest.mark.parametrize(
    ("name", "text", "advice", "mended", "expected"),
    [
        ("a.csv", "0,1\n1 2,2 1\n", "a header or a title, remove it", "1 2,2 1\n", NUMBERS[:1]),
        ("a.csv", "My data,\n1 2,2 1\n", "or a title, remove it", "1 2,2 1\n", NUMBERS[:1]),
        ("a.tsv", "My data\n1 2\t2 1\n", "remove a title", "1 2\t2 1\n", NUMBERS[:1]),
        ("a.csv", "[1, 2],[2, 1]\n", "put quotes around", '"[1, 2]","[2, 1]"', NUMBERS[:1]),
        ("a.csv", "i,o\n1,2,2 1\n", "put quotes around", 'i,o\n"1,2",2 1', NUMBERS[:1]),
        ("a.tsv", '"a" b\t1', "double each quote", '"""a"" b"\t1', ((('"a"', "b"), (1,)),)),
        (
            "a.tsv",
            '" a\ta\na "\ta\n',
            "closes in a later row",
            '""" a"\ta\n"a """\ta\n',
            ((('"', "a"), ("a",)), (("a", '"'), ("a",))),
        ),
        ("a.csv", "1,2.0\n3,", "write []", "1,2.0\n3,[]", (((1,), (2,)), ((3,), ()))),
        (
            "a.json",
            '{"x": [1], "y": [2]}',
            "each item",
            '{"x": [[1]], "y": [[2]]}',
            (((1,), (2,)),),
        ),
        ("a.csv", "1" * 200_000 + ",2", "line 1: a cell is longer", "1,2", (((1,), (2,)),)),
    ],
    ids=range(10),
)
def test_the_edit_in_a_message_works(pairs_of, message, name, text, advice, mended, expected):
    assert advice in message(name, text)
    assert pairs_of(name, mended) == expected


def test_a_wrong_field_or_task_gets_the_right_ones(pairs_of, message):
    for name, text, wrong in [
        ("a.csv", "q,a\n1 2,2 1\n3 4,4 3\n", {"input_field": "question", "output_field": "a"}),
        ("a.json", json.dumps([{"name": "flip", "examples": NUMBERS}]), {"task": "flop"}),
    ]:
        assert pairs_of(name, text, **advised_options(message(name, text, **wrong))) == NUMBERS
    assert "no use for --task_name" in message("a.csv", "1,2", task="flip")
    assert "leave out --task_name" in message("a.jsonl", "[[1], [2]]", task="flip")


def test_numbered_fields_do_not_make_a_header_an_example(pairs_of, message):
    numbers = {"input_field": 0, "output_field": 1}
    assert pairs_of("a.csv", "input,output,note\n1 2,2 1,\n", **numbers) == NUMBERS[:1]
    assert "if it is a header" in message("a.csv", "q,a,note\n1 2,2 1,\n", **numbers)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x,y\na b,b a\nx,y\n", (FLIPS[0], (("x",), ("y",)))),
        ("a b,b a\nx,y\n", (FLIPS[0], (("x",), ("y",)))),
        ("x,y\n1 2,2 1\nx,y\n3 4,4 3\n", NUMBERS),
        ("input,output\na b,b a\n\ufeffinput,output\nb c,c b\n", FLIPS),
        ("# made on Monday, by hand\n# input,output\n1 2,2 1\n3 4,4 3\n", NUMBERS),
        ("My data, in short\ninput\toutput\n1 2\t2 1\n3 4\t4 3\n", NUMBERS),
        ("o,b,i\tb,i\ni,c\tc\n", ((tuple("obi"), tuple("bi")), (tuple("ic"), ("c",)))),
        ("0,1\n5,6\n", (((0,), (1,)), ((5,), (6,)))),
        ("p q,q p\n" + CHAIN, ((("p", "q"), ("q", "p")), *CHAINED)),
    ],
)
def test_only_a_header_or_a_title_is_skipped(pairs_of, text, expected):
    assert pairs_of("a.csv", text) == expected
