"""What people leave in their tables is read as they meant it, or refused with its line."""

import csv
import io
import itertools
import zipfile

import pytest

from experiments.errors import UserError
from experiments.io.reading.examples import read_examples, read_source
from experiments.io.reading.rows import Options
from experiments.io.writing.same_form import as_many_as_fit, in_same_form
from experiments.text_or_tokens import read_text_or_tokens

ROWS = "1 2,2 1\n3 4,4 3\n5 6 7,7 6 5\n"
NUMBERS = (((1, 2), (2, 1)), ((3, 4), (4, 3)), ((5, 6, 7), (7, 6, 5)))
WORDS = "a b,b a\nb c,c b\nc a,a c\n"


@pytest.mark.parametrize("rule", ["|---|---|", "| :--- | ---: |", "|-|:-:|"])
def test_a_markdown_table_is_read_and_written(saved, rule):
    rows = "".join(f"| {line.replace(',', ' | ')} |\n" for line in ROWS.splitlines())
    path = saved("a.csv", f"| input | output |\n{rule}\n{rows}")
    assert read_examples(path) == (NUMBERS, (3, 4, 5))
    (text,) = in_same_form(read_source(path, Options()), NUMBERS[:1])
    assert text == f"|input|output|\n{rule.replace(' ', '')}\n|1 2|2 1|\n"


@pytest.mark.parametrize(
    ("before", "rows", "after", "line"),
    [
        ("", ROWS, "# checked in May, twice\n", 5),
        ("", ROWS, "Total,412\n", 5),
        ("cm,cm\n", ROWS, "", 2),
        ("cm,kg\n", ROWS + "8,8\n", "Total,412\n", 2),
        ("", ROWS, "1O 2,2 10\n", 5),
        ("", ROWS, "10 2,2 1O\n", 5),
        ("", ROWS, "10,1O\n", 5),
        ("", WORDS, "# checked in May, twice\n", 5),
        ("", WORDS, "=====,=====\n", 5),
    ],
)
def test_a_row_unlike_the_others_is_named(saved, before, rows, after, line):
    path = saved("a.csv", f"input,output\n{before}{rows}{after}")
    with pytest.raises(UserError, match=f"line {line}: .* unlike all the other rows"):
        read_examples(path)
    kept = read_examples(path, tokens="words").pairs
    assert len(kept) == (before + rows + after).count("\n")


@pytest.mark.parametrize("row", ["8 9,none", "['a'],['a']", "a 1,1 a\n2 a,a 2"])
def test_a_word_that_may_be_meant_is_kept(pairs_of, row):
    assert len(pairs_of("a.csv", f"input,output\n{ROWS}8,8\n{row}\n")) > 4


@pytest.mark.slow
def test_an_odd_row_is_text_only_if_the_theory_of_the_text_explains_it(saved):
    rows = "input,output\n" + "".join(f"{n},{n}0\n" for n in (12, 345, 67, 8, 901, 23))
    assert read_text_or_tokens(saved("a.csv", rows + "ab,ab0\n"), Options()).is_text
    with pytest.raises(UserError, match="line 8: 'Mean' -> '412' is unlike"):
        read_text_or_tokens(saved("a.csv", rows + "Mean,412\n"), Options())


def test_thousands_are_not_taken_for_a_list(pairs_of):
    for others in ("7,8\n", '"12,300",8\n'):
        with pytest.raises(UserError, match="line 2: in the input, '1,401' may be a list or one"):
            pairs_of("a.csv", f'input,output\n"1,401",9\n{others}')
    for other, second in [("7,8", (7, 8)), ("[7]", (7,))]:
        pairs = pairs_of("a.tsv", f"input\toutput\n1,401\t9\n{other}\t8\n")
        assert [x for x, _ in pairs] == [(1, 401), second]


def test_any_known_input_name_goes_with_any_known_output_name(pairs_of):
    for x, y in itertools.product(["Input", "x", "i", "src"], ["Target", "output", "y", "o"]):
        assert pairs_of("a.csv", f"{x},{y}\n{ROWS}") == NUMBERS
        assert pairs_of("a.jsonl", f'{{"{y}": [2, 1], "{x}": [1, 2]}}') == NUMBERS[:1]
    assert pairs_of("a.csv", "input,target,src,tgt\n9,9,1 2,2 1\n") == NUMBERS[:1]


def test_a_zip_from_macos(pairs_of):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name in ("__MACOSX/", "__MACOSX/data/._a.csv", "data/", "data/.DS_Store"):
            archive.writestr(name, "")
        archive.writestr("data/a.csv", ROWS)
    assert pairs_of("a.csv.zip", buffer.getvalue()) == NUMBERS


def test_characters_keep_the_spaces_inside_quotes(saved):
    path = saved("a.csv", 'input,output\n"a b "," b a"\n c , d\n')
    pairs = ((tuple("a b "), tuple(" b a")), (("c",), ("d",)))
    assert read_examples(path, tokens="characters").pairs == pairs
    (text,) = in_same_form(read_source(path, Options(tokens="characters")), pairs)
    assert list(csv.reader(io.StringIO(text)))[1:] == [["a b ", " b a"], ["c", "d"]]


def test_no_tag_has_half_a_bracket(saved):
    path = saved("a", text := "a\tb\tN;GEN(INDF;PL);X\n")
    pairs = read_examples(path, format="unimorph").pairs
    assert pairs == ((("a", "<N>", "<GEN(INDF;PL)>", "<X>"), ("b",)),)
    assert in_same_form(read_source(path, Options("unimorph")), pairs) == [text]


def test_no_new_cell_is_a_formula_unless_the_users_are(saved):
    pairs = [(("=", "a"), ("a", "=")), (("b", "="), ("b",)), ((-3, -5), (-3,))]
    path = saved("a.csv", "input,output\na = b,b = a\n")
    (text,) = in_same_form(read_source(path, Options()), pairs)
    assert text == """input,output\n"['=', 'a']",a =\nb =,b\n"[-3, -5]",-3\n"""
    as_words = read_source(path, Options(tokens="words"))
    assert as_many_as_fit(as_words, pairs) == (["input,output\nb =,b\n"], 1)
    theirs = read_source(saved("a.csv", "input,output\n= b,b =\n"), Options())
    assert in_same_form(theirs, pairs[:1]) == ["input,output\n= a,a =\n"]
