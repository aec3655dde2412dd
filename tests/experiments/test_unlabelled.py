"""The commands that take unlabelled inputs: `augment`, `fewshot`, `predict` and `ask`."""

import functools
import gc
import gzip
import io
import json
import random
import re
import shutil
import tracemalloc
from pathlib import Path

import pytest

from experiments import ask, augment, fewshot, predict
from experiments.errors import UserError
from experiments.io.reading import unlabelled
from experiments.io.reading.examples import read_by_form
from experiments.io.reading.rows import Options
from experiments.reader import read_examples, read_inputs
from parametric_aug import Theory, infer
from parametric_aug.filling import pool
from parametric_aug.filling import rows as filling
from parametric_aug.theory import Answer

STORED = Path(__file__).with_name("stored")
TEXT = "--tokens=characters"


def times(seed, count):
    rng = random.Random(seed)
    return [f"{m // 60:02}:{m % 60:02}" for m in rng.sample(range(seed % 2, 1440, 2), count)]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    """Times of day, whose output is their minutes."""
    monkeypatch.chdir(tmp_path)
    Path("times.csv").write_text("input,output\n" + "".join(f"{t},{t[3:]}\n" for t in times(0, 12)))
    Path("pool.txt").write_text("".join(f"{t}\n" for t in [*times(1, 30), "at noon"]))


def run_augment(*flags):
    return augment.main(["--examples=times.csv", TEXT, "--out_dir=out", *flags])


@pytest.mark.slow
def test_augment_labels_the_inputs_and_says_what_it_left(read_rows, capsys):
    assert run_augment("--inputs=pool.txt") == 0
    rows = [
        ("".join(r["input"]), "".join(r["output"])) for r in read_rows(Path("out"), "times.jsonl")
    ]
    assert rows == [(t, t[3:]) for t in times(1, 30)]
    check, written, tally, *_ = capsys.readouterr().out.splitlines()
    assert "right on 12 of 12 examples that were left out, in 4 folds" in check
    assert "30 new examples" in written
    assert "labelled 30 of 31 inputs, and left 1: 1 as no example is shaped like `a a`" in tally
    assert run_augment("--inputs=pool.txt", "--out_format=same", "--folds=0") == 0
    assert Path("out/times.csv").read_text().split() == ["input,output", *map(",".join, rows)]
    assert "left out" not in capsys.readouterr().out


@pytest.mark.slow
def test_augment_prints_the_format_and_a_wrong_label_shows_in_the_check(capsys):
    with Path("times.csv").open("a") as file:
        file.write("07:31,88\n")
    assert run_augment("--per_length=5", "--folds=2") == 0
    printed = capsys.readouterr().out
    assert "right on 12 of 13" in printed and "inputs: {0" in printed


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--augmenter=random", "--inputs works with"),
        ("--per_length=5", "no use with --inputs"),
        ("--folds=1", "leave out every example"),
        ("--examples=times.csv,other.csv", "one file"),
        ("--inputs=absent.txt", "no such file"),
    ],
)
def test_augment_refuses_flags_that_do_not_go_with_inputs(flag, message, refused):
    flags = ["--examples=times.csv", TEXT, "--out_dir=out", "--inputs=pool.txt", flag]
    assert message in refused(augment.main, *flags) and not Path("out").exists()


@pytest.mark.parametrize(
    ("command", "flag"),
    [(augment, "--out_dir=out"), (fewshot, "--out_dir=out"), (ask, "--answers=a.jsonl")],
)
def test_digits_that_are_text_in_one_file_and_numbers_in_the_other(command, flag, refused):
    Path("pool.jsonl").write_text('{"input": [1, 2, ":", 3, 0]}')
    line = refused(command.main, "--examples=times.csv", TEXT, "--inputs=pool.jsonl", flag)
    assert "line 1: 1 is a number here and text in the examples" in line


def test_augment_does_not_write_over_its_inputs(refused):
    assert run_augment("--folds=0", "--per_length=2") == 0
    flags = ["--examples=times.csv", TEXT, "--out_dir=out", "--inputs=out/times.jsonl"]
    assert "is an input" in refused(augment.main, *flags)


@pytest.mark.parametrize(
    ("name", "head", "row"),
    [
        ("a.csv", "My list\n\nid,input\n", '{0},"{0} a\nb"\n'),
        ("a.csv", "\ufeffinput;output\r\n", "{0} 1;\r\n\r\n"),
        ("a.tsv", "", "{0} 2\n"),
        ("a.jsonl.gz", "", '{{"input": [{0}, 3]}}\n'),
        ("a.txt", "", "IN: walk {0}\n"),
        ("a.src", "\n", "copy {0}\n"),
    ],
)
@pytest.mark.parametrize("count", [1, 7, 40])
def test_blocks_give_what_one_reading_does(name, head, row, count, monkeypatch):
    monkeypatch.setattr(unlabelled, "_HEAD", 7)
    monkeypatch.setattr(unlabelled, "_BATCH", 5)
    content = (head + "".join(map(row.format, range(100, 100 + count)))).rstrip().encode()
    Path(name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    rows = [r for block in unlabelled.stream_inputs(Path(name), Options()) for r in block]
    assert len(rows) == count
    assert [(r.input, r.line) for r in rows] == list(zip(*read_inputs(name), strict=True))


def test_a_bad_row_far_down_is_named_by_its_line(monkeypatch):
    monkeypatch.setattr(unlabelled, "_BATCH", 100)
    Path("a.jsonl").write_text('{"input": [1]}\n' * 1500 + '{"input": [1.5]}\n')
    with pytest.raises(UserError, match=r"a\.jsonl, line 1501:"):
        list(unlabelled.stream_inputs(Path("a.jsonl"), Options()))


@pytest.mark.slow
def test_memory_does_not_grow_with_the_number_of_inputs(monkeypatch, request):
    # The tests collect garbage more seldom than Python does, and it would count as growth.
    request.addfinalizer(functools.partial(gc.set_threshold, *gc.get_threshold()))
    gc.set_threshold(700)
    monkeypatch.setattr(unlabelled, "_HEAD", 10)
    monkeypatch.setattr(unlabelled, "_BATCH", 200)
    monkeypatch.setattr(pool, "MAX_POOL", 200)
    theory = augment.Laws().infer(read_examples("times.csv", tokens="characters").pairs)
    monkeypatch.setattr(augment.Laws, "infer", lambda *_: theory)
    peaks = []
    for copies in (2, 12):
        Path("pool.txt").write_text("\n".join(times(1, 500) * copies))
        shutil.rmtree("out", ignore_errors=True)
        tracemalloc.start()
        assert run_augment("--inputs=pool.txt", "--folds=0") == 0
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert Path("out/times.jsonl").read_text().count("\n") == 500 * copies
    assert peaks[1] < 1.3 * peaks[0]


@pytest.mark.slow
def test_fewshot_trains_on_the_labelled_inputs(read_rows, refused, capsys):
    flags = ["--examples=times.csv", TEXT, "--learners=theory", "--out_dir=run", "--backend=serial"]
    assert fewshot.main([*flags, "--inputs=pool.txt", "--augmenters=none,laws"]) == 0
    assert [row["new_examples"] for row in read_rows(Path("run"))] == [0, 30]
    assert "labelled 30 of 31 inputs" in capsys.readouterr().out
    assert "inputs_fingerprint" in refused(fewshot.main, *flags, "--augmenters=laws")
    assert "needs laws" in refused(fewshot.main, *flags, "--inputs=pool.txt", "--augmenters=none")


def test_predict_says_that_no_theory_was_found(read_rows, caplog):
    Path("noise.jsonl").write_text('[["a", "b"], ["q", "z", "z"]]\n[["c"], ["w"]]\n')
    Path("new.jsonl").write_text('{"input": ["d"]}')
    assert predict.main(["--examples=noise.jsonl", "--inputs=new.jsonl", "--out_dir=out"]) == 0
    assert "no theory was found" in caplog.text and "unknown token" not in caplog.text
    assert len(read_rows(Path("out"), "predictions.jsonl")) == 1


def answer(monkeypatch, reply, *flags, most=20):
    """Runs `ask`, with a user who replies to each question and stops after `most`."""
    asked = []

    def type_in(prompt):
        if len(asked) == most:
            raise EOFError
        asked.append(prompt.removesuffix(" -> "))
        return reply(asked[-1])

    monkeypatch.setattr("builtins.input", type_in)
    assert ask.main(["--inputs=pool.txt", "--answers=labels.jsonl", *flags]) == 0
    return asked


@pytest.mark.slow
def test_ask_saves_each_answer_resumes_and_ends_when_sure(monkeypatch, capsys):
    Path("pool.txt").write_text("\n".join(times(1, 100)))
    first = answer(monkeypatch, lambda t: t[3:], TEXT, most=2)
    assert read_examples("labels.jsonl").pairs == tuple((tuple(t), tuple(t[3:])) for t in first)
    assert "Stopped" in capsys.readouterr().out
    later = answer(monkeypatch, lambda t: t[3:], TEXT)
    assert 0 < len(later) < 10 and set(first).isdisjoint(later)
    assert "100 of 100 inputs have a label or a sure answer" in capsys.readouterr().out
    assert answer(monkeypatch, str, TEXT) == []


@pytest.mark.slow
def test_ask_starts_from_examples_and_lets_the_user_skip(monkeypatch, capsys):
    for _ in range(2):
        assert answer(monkeypatch, lambda _: "", TEXT, "--examples=times.csv") == ["at noon"]
    assert Path("labels.jsonl").read_text().count("\n") == 12
    printed = capsys.readouterr().out
    assert "30 of 31 inputs" in printed and "0 labelled, 30 sure, 1 skipped, 0 unsure." in printed


@pytest.fixture
def quick_search(monkeypatch):
    """The commands search only briefly, which is enough for the minutes of a time."""
    for module in (ask, filling):
        monkeypatch.setattr(module, "infer", functools.partial(infer, budget=20_000))
    monkeypatch.setattr(augment.Laws, "infer", lambda _, pairs: infer(pairs, budget=20_000))


@pytest.mark.slow
@pytest.mark.usefixtures("quick_search")
def test_ask_goes_on_while_there_is_a_question_and_names_an_overruled_label(monkeypatch, capsys):
    monkeypatch.setattr(Theory, "answer", lambda _, xs: [Answer(x[3:], 0.999, None) for x in xs])
    monkeypatch.setattr(Theory, "ask", lambda _, xs: next(iter(xs)))
    monkeypatch.setattr(Theory, "unexplained", (2,))
    assert len(answer(monkeypatch, lambda t: t[3:], TEXT, "--examples=times.csv", most=1)) == 1
    printed = capsys.readouterr().out
    assert printed.count("1 labelled, 30 sure, 0 skipped, 0 unsure; it still has a question") == 2
    assert "100%" not in printed and "have a label or a sure answer" not in printed
    assert "labels.jsonl, line 3 is overruled" in printed.partition("Stopped")[2]


@pytest.mark.slow
@pytest.mark.usefixtures("quick_search")
@pytest.mark.parametrize("command", [augment, predict, ask])
def test_the_pool_is_drawn_from_the_whole_file(command, monkeypatch):
    pools = []
    monkeypatch.setattr(Theory, "with_pool", lambda self, xs: pools.append(list(xs)) or self)
    monkeypatch.setattr(pool, "MAX_POOL", 40)
    monkeypatch.setattr(unlabelled, "_HEAD", 10)
    monkeypatch.setattr(unlabelled, "_BATCH", 50)
    monkeypatch.setattr("sys.stdin", io.StringIO())
    Path("pool.txt").write_text("01:11\n" * 100 + "22:33\n" * 100)
    flags = {augment: ["--folds=0", "--out_dir=out"], predict: ["--out_dir=out"]}
    flags = flags.get(command, ["--answers=a.jsonl"])
    assert command.main(["--examples=times.csv", TEXT, "--inputs=pool.txt", *flags]) == 0
    assert len(pools[-1]) == 40 and 10 < pools[-1].count(tuple("22:33")) < 30


@pytest.mark.slow
@pytest.mark.usefixtures("quick_search")
def test_reasons_that_quote_each_row_are_reported_in_a_few_lines(monkeypatch, capsys, read_rows):
    def doubt(_, xs):
        return [Answer(x[3:], 0.5, None if x[0] == "0" else f"new `{''.join(x)}`") for x in xs]

    monkeypatch.setattr(Theory, "answer", doubt)
    Path("pool.txt").write_text("\n".join(inputs := times(1, 30)))
    flags = ["--examples=times.csv", "--tokens=text", "--inputs=pool.txt", "--out_dir=out"]
    assert predict.main(flags) == 0
    printed, unsure = capsys.readouterr().out, [t for t in inputs if t[0] != "0"]
    counts = re.findall(r"(\d+) not sure, as", printed)
    assert len(counts) == 6 and sum(map(int, counts)) == len(unsure)
    assert len(re.findall(r"label line \d+ next: '(.*)' \(new `\1`\)", printed)) == 3
    written = read_rows(Path("out"), "predictions.jsonl")
    assert [row["reason"] for row in written if "reason" in row] == [f"new `{t}`" for t in unsure]
    assert len(read_examples("out/predictions.jsonl", tokens="text").pairs) == 30
    assert run_augment("--inputs=pool.txt", "--folds=0") == 0
    assert capsys.readouterr().out.count("new `") == 5


def test_ask_repeats_a_question_whose_answer_cannot_be_read(monkeypatch, capsys):
    Path("pool.jsonl").write_text('{"input": ["add", "14"]}')
    monkeypatch.setattr("sys.stdin", io.StringIO("[1.5]\nPLUS 14\n"))
    assert ask.main(["--inputs=pool.jsonl", "--answers=labels.jsonl"]) == 0
    assert "cannot be read" in capsys.readouterr().out
    assert read_examples("labels.jsonl").pairs == ((("add", "14"), ("PLUS", "14")),)


def test_ask_leaves_other_files_alone(refused):
    Path("mine.jsonl").write_text(text := '{"input": [1], "output": [1]}')
    assert "did not write" in refused(ask.main, "--inputs=pool.txt", "--answers=mine.jsonl")
    assert "same file" in refused(ask.main, "--inputs=mine.jsonl", "--answers=mine.jsonl")
    assert ".jsonl" in refused(ask.main, "--inputs=pool.txt", "--answers=times.csv")
    assert Path("mine.jsonl").read_text() == text


@pytest.mark.slow
def test_stored_answers_resume_even_without_their_last_newline(monkeypatch):
    stored = (STORED / "answers_v1" / "labels.jsonl").read_text()
    Path("labels.jsonl").write_text(stored.rstrip())
    answer(monkeypatch, lambda t: t[3:], TEXT, most=1)
    assert Path("labels.jsonl").read_text().startswith(stored)
    assert len(read_examples("labels.jsonl").pairs) == stored.count("\n") + 1


@pytest.mark.parametrize("folder", ["theory_v1", "theory_v2", "theory_v3"])
def test_stored_theories_give_the_answers_that_they_gave(folder):
    for name, guesses in json.loads((STORED / folder / "guesses.json").read_text()).items():
        theory = Theory.from_json((STORED / folder / f"{name}.json").read_text())
        for again in (theory, Theory.from_json(theory.to_json())):
            assert again.input_model.uniform == (folder == "theory_v1" or name == "runs")
            for x, y, confidence in guesses:
                output, now = again.predict(
                    x
                )  # The confidence is today's, from the saved evidence.
                assert output == (y if y is None else tuple(y)) and (now > 0.9 or confidence < 0.93)


@pytest.mark.slow
def test_trusted_labels_leave_no_suspect(capsys, refused):
    with Path("times.csv").open("a") as file:
        file.write("07:31,88\n")
    flags = ["--examples=times.csv", TEXT, "--inputs=pool.txt"]
    assert predict.main([*flags, "--out_dir=usual"]) == 0
    assert "Suspect labels in times.csv, on lines 14" in capsys.readouterr().out
    assert predict.main([*flags, "--out_dir=trusted", "--trust_labels"]) == 0
    printed = capsys.readouterr().out
    assert "uspect" not in printed and "1 conflict" not in printed
    unsuited = [*flags[:2], "--out_dir=out", "--trust_labels", "--augmenter=random"]
    assert "--trust_labels works with" in refused(augment.main, *unsuited)


def test_a_stream_of_values_has_the_examples_kinds_and_every_row_once(tmp_path, monkeypatch):
    monkeypatch.setattr(unlabelled, "_HEAD", 3)
    monkeypatch.setattr(unlabelled, "_BATCH", 2)
    (tmp_path / "a.csv").write_text("a,b,y\n0.5,1,2\n")
    (tmp_path / "b.csv").write_text("a,b\n,1\n" + "".join(f"{n},1\n" for n in range(8)))
    options = Options(input_field="a,b")
    options = read_by_form(tmp_path / "a.csv", options).alike(options)
    rows = [row for rows in unlabelled.stream_inputs(tmp_path / "b.csv", options) for row in rows]
    assert repr([row.input["a"] for row in rows]) == repr([float(n) for n in range(8)])
