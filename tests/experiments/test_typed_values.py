"""`predict`, `augment` and `ask` on typed values, and with the user's candidates."""

import datetime as dt
import json
import random
import sys
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from experiments import ask, augment, predict
from experiments.candidates import find_candidates
from experiments.reader import read_examples
from tests.experiments.tables import write_csv

pytestmark = pytest.mark.usefixtures("in_scratch")

RNG = random.Random(0)
ARGUMENTS = [
    {"xs": RNG.sample(range(30), RNG.randint(4, 7)), "k": RNG.randint(1, 3)} for _ in range(16)
]
GAMES = [(RNG.randint(1, 50), RNG.randint(51, 99)) for _ in range(16)]
RATIO = ["--input_field=won,played", "--output_field=share"]
GUESSES = """
from math import gcd

def weighted(xs, k):
    return sum(x * x % (k + 6) for x in xs + [k])

def broken(xs, k):
    return xs[100]

def _hidden(xs, k):
    return 0

BOTH = [weighted, broken]
NAMES = ["weighted"]
"""


def rest(xs, k):
    return sum(xs[k:])


def write_rows(name, rows):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))


def write_task(function, inputs=ARGUMENTS):
    write_rows("a.jsonl", ({"input": x, "output": function(**x)} for x in inputs[:12]))
    write_rows("new.jsonl", ({"input": x} for x in inputs[12:]))
    return ["--examples=a.jsonl", "--inputs=new.jsonl", "--out_dir=out"]


def fill(name, *flags, out="out"):
    assert (
        predict.main([f"--examples={name}", "--out_format=same", f"--out_dir={out}", *flags]) == 0
    )
    return Path(out, Path(name).name)


@pytest.fixture
def guesses(tmp_path, monkeypatch):
    Path("my_guesses.py").write_text(GUESSES)
    monkeypatch.syspath_prepend(tmp_path)
    yield __import__("my_guesses")
    del sys.modules["my_guesses"]


@pytest.mark.slow
def test_a_dict_of_arguments_is_predicted_labelled_and_augmented(read_rows, capsys):
    flags = write_task(rest)
    assert predict.main(flags) == augment.main([*flags, "--folds=2"]) == 0
    assert "read as values, {xs: list[int], k: int} -> int" in capsys.readouterr().out
    for name, version in [("predictions.jsonl", 3), ("a.jsonl", 4)]:
        found = [
            (r["input"], r["output"], r["format_version"]) for r in read_rows(Path("out"), name)
        ]
        assert found == [(x, rest(**x), version) for x in ARGUMENTS[12:]]
    more = ["--examples=a.jsonl", "--out_dir=more", "--folds=0", "--per_length=3"]
    assert augment.main([*more, "--out_format=same"]) == 0
    rows = read_rows(Path("more"), "a.jsonl")
    assert len(rows) > 5 and all(
        r == {"input": r["input"], "output": rest(**r["input"])} for r in rows
    )


@pytest.mark.slow
def test_dates_travel_as_iso_strings(read_rows):
    def due(day, days):
        return {"due": str(dt.date.fromisoformat(day) + dt.timedelta(days))}

    inputs = [{"day": str(dt.date(2020, 1, 1) + dt.timedelta(37 * a)), "days": b} for a, b in GAMES]
    assert predict.main(write_task(due, inputs)) == 0
    outputs = [row["output"] for row in read_rows(Path("out"), "predictions.jsonl")]
    assert outputs == [due(**x) for x in inputs[12:]]


def test_a_new_input_of_another_kind_and_a_flag_for_tokens_are_refused(refused):
    flags = write_task(rest)
    assert "not on typed values" in refused(predict.main, *flags, "--assume=any_order")
    assert "not on typed values" in refused(augment.main, *flags[::2], "--augmenter=random")
    write_rows("new.jsonl", [{"input": ARGUMENTS[0]}, {"input": {"xs": [1], "k": 0.5}}])
    for main in (predict.main, augment.main):
        assert "new.jsonl, line 2: in the input, expected an integer" in refused(main, *flags)
    assert not Path("out").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ending", "kind"), [("csv", "csv"), ("xlsx", "excel"), ("parquet", "parquet")]
)
def test_a_ratio_is_filled_and_augmented_in_the_tables_own_form(ending, kind):
    frame, read = pd.DataFrame(GAMES, columns=["won", "played"]), getattr(pd, f"read_{kind}")
    frame["share"] = (frame["won"] / frame["played"])[:12]
    getattr(frame, f"to_{kind}")(f"a.{ending}", index=False)
    filled = fill(f"a.{ending}", *RATIO)
    assert read(filled)["share"].tolist() == pytest.approx([a / b for a, b in GAMES], rel=1e-14)
    assert read(filled)["confidence"][12:].min() > 0.9
    assert len(read_examples(filled, input_field="won,played", output_field="share").pairs) == 12
    flags = [f"--examples=a.{ending}", "--out_format=same", "--out_dir=more", "--per_length=20"]
    assert augment.main([*flags, "--folds=0", *RATIO]) == 0
    more = read(f"more/a.{ending}")
    assert len(more) == 20 and more.dtypes.equals(frame.dtypes)
    assert more["share"].tolist() == pytest.approx(list(more["won"] / more["played"]))


@pytest.mark.slow
def test_answers_are_written_like_the_labels():
    cells = [f"{a / b:.2f}".replace(".", ",") for a, b in [*GAMES[:12], (1, 2)]]
    rows = [f"{a};{b};{y}" for (a, b), y in zip(GAMES[:12], cells, strict=False)]
    Path("a.csv").write_text("\n".join(["won;played;share", *rows, "30;60;"]))
    assert fill("a.csv", *RATIO).read_text().splitlines()[-1].startswith("30;60;0,50;")


@pytest.mark.slow
def test_a_sum_of_money_is_written_without_the_noise_of_floats():
    rows = [(f"{a * 1.37:.2f}", f"{b * 0.11:.2f}", f"{a * 1.37 + b * 0.11:.2f}") for a, b in GAMES]
    write_csv("a.csv", [("net", "tax", "y"), *rows, ("0.10", "0.20", "")])
    last = fill("a.csv", "--input_field=net,tax").read_text().splitlines()[-1]
    assert last.startswith("0.10,0.20,0.30,")


@pytest.mark.slow
def test_a_parquet_column_of_structs_is_filled():
    outputs = [{"first": x["xs"][0], "k": x["k"]} for x in ARGUMENTS]
    table = pa.Table.from_pylist(ARGUMENTS).append_column("y", [outputs[:12] + [None] * 4])
    pq.write_table(table, "a.parquet")
    assert pq.read_table(fill("a.parquet", "--input_field=xs,k"))["y"].to_pylist() == outputs


@pytest.mark.slow
def test_codes_that_look_like_numbers_are_still_joined_as_text(capsys):
    rows = [(a + 100, b, f"{a + 100}{b}") for a, b in GAMES]
    write_csv("a.csv", [("area", "line", "y"), *rows, (123, 4567, "")])
    last = fill("a.csv", "--input_field=area,line").read_text().splitlines()[-1]
    assert last.startswith("123,4567,1234567,") and "read as text" in capsys.readouterr().out


@pytest.mark.slow
def test_ask_takes_typed_answers_and_goes_on_from_them(monkeypatch, read_rows, capsys, refused):
    write_rows("new.jsonl", ({"input": x} for x in ARGUMENTS))
    asked = []

    def answer(prompt):
        asked.append(x := json.loads(prompt.removesuffix(" -> ")))
        return {2: "seven", 3: "null"}.get(len(asked), json.dumps(x["xs"][x["k"]] / 2))

    monkeypatch.setattr("builtins.input", answer)
    assert ask.main(["--inputs=new.jsonl", "--answers=a.jsonl"]) == 0
    rows = read_rows(Path(), "a.jsonl")
    assert capsys.readouterr().out.count("That cannot be read") == 2 and 2 <= len(rows) < 12
    assert all(r["output"] == r["input"]["xs"][r["input"]["k"]] / 2 for r in rows)
    assert ask.main(["--inputs=new.jsonl", "--answers=a.jsonl"]) == 0
    assert read_rows(Path(), "a.jsonl") == rows and rows[0]["format_version"] == 2
    write_rows("other.jsonl", [{"input": {"xs": [1], "k": "first"}}])
    assert "unlike --answers" in refused(ask.main, "--inputs=other.jsonl", "--answers=a.jsonl")


def test_candidates_are_named_alone_in_a_list_or_by_their_module(guesses):
    both = (guesses.weighted, guesses.broken)
    assert find_candidates(["my_guesses"]) == find_candidates(["my_guesses:BOTH"]) == both
    assert find_candidates(["my_guesses:broken", "builtins:sum"]) == (guesses.broken, sum)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--candidates=my_guesses:absent"], "cannot import the candidate"),
        (["--candidates=my_guesses.py"], "name a module and not a file"),
        (["--candidates=my_guesses:NAMES"], "holds a str, not a function"),
        (["--candidates=my_guesses", "--assume=any_order"], "omit one"),
    ],
)
def test_bad_candidates_get_one_line(guesses, refused, flags, message):
    assert message in refused(predict.main, *write_task(rest), *flags)


@pytest.mark.slow
def test_a_candidate_answers_and_a_useless_one_is_explained(guesses, read_rows, capsys):
    flags = [*write_task(guesses.weighted), "--candidates=my_guesses"]
    assert predict.main(flags) == 0
    outputs = [row["output"] for row in read_rows(Path("out"), "predictions.jsonl")]
    assert outputs == [guesses.weighted(**x) for x in ARGUMENTS[12:]]
    assert augment.main([*flags[:1], *flags[2:], "--folds=0", "--per_length=2"]) == 0
    rows = read_rows(Path("out"), "a.jsonl")
    assert rows and all(row["output"] == guesses.weighted(**row["input"]) for row in rows)
    assert capsys.readouterr().out.count("broken is of no use here: it answers no example") == 2
