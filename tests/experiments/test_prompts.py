"""`augment --out_format=prompts`."""

import datetime
import json
import re
from pathlib import Path

import pytest

from experiments.augment import main
from experiments.io.writing.prompts import FORMAT_VERSION, answer_in, completion, prompt
from parametric_aug.traces import Step

STORED = Path(__file__).with_name("stored") / "prompts_v1"
LISTS = [[3, 1, 2], [5, 9, 0, 4], [7, 6], [8, 2, 2, 6, 1], [4, 0, 9, 3, 7, 5], [1, 8, 5, 8]]
FLAGS = ["--examples=mine.jsonl", "--out_dir=out", "--folds=0"]

pytestmark = pytest.mark.usefixtures("in_scratch")


def parsed(row):
    """Returns a row's input, steps and answer, as docs/files.md describes them."""
    assert set(row) == {"prompt", "completion", "format_version"} and row["format_version"] == 1
    *lines, last = row["completion"].split("\n")
    steps = [Step(e, json.loads(value)) for e, value in (line.rsplit(" = ", 1) for line in lines)]
    x = json.loads(re.fullmatch(r"Input: (.*)\n", row["prompt"])[1])
    return x, steps, json.loads(re.fullmatch("Answer: (.*)", last)[1])


@pytest.fixture
def written(read_rows):
    def run(pairs, *flags, which="--per_length=3"):
        Path("mine.jsonl").write_text("\n".join(map(json.dumps, pairs)))
        assert main([*FLAGS, "--out_format=prompts", which, *flags]) == 0
        rows = read_rows(Path("out"), "mine.prompts.jsonl")
        assert len(rows) >= 2
        return list(map(parsed, rows))

    return run


def test_stored_prompts_are_read_and_still_written_alike(read_rows):
    rows = read_rows(STORED, "mine.prompts.jsonl")
    assert len(rows) == 5 and FORMAT_VERSION == 1
    for row in rows:
        x, steps, y = parsed(row)
        assert answer_in(row["completion"]) == y == sorted(x[1:]) and len(steps) == 2
        assert (prompt(x), completion(y, steps)) == (row["prompt"], row["completion"])


@pytest.mark.slow
def test_steps_are_true_and_change_no_example(written):
    pairs = [(x, sorted(x[1:])) for x in LISTS]
    traced = written(pairs, "--traces")
    assert written(pairs) == [(x, [], y) for x, _, y in traced] and len(traced) == 15
    for x, steps, y in traced:
        assert [eval(step.expression, {"x": x}) for step in steps] == [x[1:], y]
        assert [step.value for step in steps] == [x[1:], y] and y == sorted(x[1:])
    Path("more.jsonl").write_text('{"input": [9, 4, 3]}\n{"input": [0, 7, 1, 2]}\n')
    labelled = written(pairs, "--traces", which="--inputs=more.jsonl")
    assert [(steps[0].value, y) for _, steps, y in labelled] == [
        ([4, 3], [3, 4]),
        ([7, 1, 2], [1, 2, 7]),
    ]


@pytest.mark.slow
@pytest.mark.parametrize(("tokens", "glue"), [("characters", ""), ("words", " ")])
def test_split_strings_are_whole_again(written, tokens, glue):
    words = ["cab", "fjae", "hg", "iccgb", "eajdhf", "bifi"]
    pairs = [(glue.join(x), glue.join(x[:0:-1])) for x in words]
    for x, steps, y in written(pairs, f"--tokens={tokens}", "--traces"):
        assert y == x[1 + len(glue) :][::-1] == steps[-1].value
        assert all(isinstance(step.value, str) for step in steps)


@pytest.mark.slow
def test_values_keep_their_json_form(written):
    days = [datetime.date(2000 + n, n, 3 * n) for n in range(1, 9)]
    pairs = [({"day": str(day), "n": n}, day.year) for n, day in enumerate(days)]
    for x, steps, y in written(pairs, "--traces"):
        assert y == int(x["day"][:4]) == steps[-1].value


@pytest.mark.slow
def test_steps_that_quote_the_examples_get_a_warning(written, capsys):
    codes = ["ab-12", "cd-47", "xy-90", "qr-35", "mn-68", "tu-21"]
    written([(x, x[3:]) for x in codes], "--tokens=text", "--traces")
    assert "warning" not in capsys.readouterr().out
    written([(x, f"Ada {x[3:]}") for x in codes], "--tokens=text", "--traces")
    assert "warning: the steps quote ['Ada ']" in capsys.readouterr().out


@pytest.mark.slow
def test_any_augmenter_writes_prompts(written):
    for x, steps, y in written([(x, x[::-1]) for x in LISTS], "--augmenter=random"):
        assert y == x[::-1] and not steps


@pytest.mark.parametrize("y", ["Answer: 1", ["a\nb", 'é"'], {"Answer:": 0}, 0, []])
def test_an_answer_is_found_whatever_it_holds(y):
    text = completion(y, [Step("'Answer:' + x", y)])
    assert answer_in(text) == answer_in(text.replace("\n", " ")) == y
    assert answer_in("[1]") is None


def test_steps_need_prompts_and_a_theory(refused):
    assert "goes with --out_format=prompts" in refused(main, *FLAGS, "--traces")
    assert "--traces works with --augmenter=laws" in refused(
        main, *FLAGS, "--traces", "--out_format=prompts", "--augmenter=random"
    )
    assert "prompts" in refused(main, *FLAGS, "--out_format=prompt")
