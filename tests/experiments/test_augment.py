import errno
import gzip
import io
import json
import lzma
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import fsspec
import jax
import pytest

from experiments import augmenter_flags, predict
from experiments.augment import main
from experiments.io.storage import atomic
from experiments.io.writing.packing import pack
from experiments.reader import read_examples
from parametric_aug import AUGMENTERS, Augmentation, Laws, NewExample, augment

STORED = Path(__file__).with_name("stored") / "v1"

REVERSE = "input,output\nb a,a b\nc d e,e d c\n\nf f g h,h g f f\ni j k a b,b a k j i\n"


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.csv").write_text(REVERSE)
    return tmp_path / "mine.csv"


@pytest.mark.slow
def test_several_files_each_get_new_examples_or_a_reason(file, read_rows, capsys):
    (file.parent / "noise.jsonl").write_text('{"input": [1, 2], "output": [9]}')
    assert main(["--examples=mine.csv,noise.jsonl", "--out_dir=out", "--per_length=9"]) == 0
    rows = read_rows(file.parent / "out", "mine.jsonl")
    assert len(rows) == 36 and all(row["output"] == row["input"][::-1] for row in rows)
    for row in rows:
        assert REVERSE.splitlines()[row["source"]["line"] - 1].startswith(
            " ".join(row["source"]["input"])
        )
        assert "x[::-1]" in row["change"]
    assert read_rows(file.parent / "out", "noise.jsonl") == []
    printed = capsys.readouterr().out
    assert "commutes with all token maps" in printed and "made nothing" in printed
    assert main(["--examples=out/mine.jsonl", "--out_dir=again", "--per_length=1"]) == 0


def test_no_file_of_the_users_is_overwritten(file, refused):
    own = file.with_suffix(".jsonl")
    own.write_text(text := '{"input": [1], "output": [1]}\n')
    assert "is an input" in refused(main, "--examples=mine.jsonl", "--out_dir=.")
    assert "did not write it" in refused(main, "--examples=mine.csv", "--out_dir=.")
    assert "would both be written" in refused(
        main, "--examples=mine.csv,mine.jsonl", "--out_dir=out"
    )
    assert own.read_text() == text


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--assume=any_order,one_to_one", "Counterexample: ['b', 'a'] -> ['a', 'b'] (lines 2)"),
        ("--assume=sorted", "choose from all_maps"),
        ("--out_format=csv", "choose from jsonl, same"),
        ("--format=xml", "choose from jsonl, json"),
        ("--out_dir=ftp://host/out", "not ftp://host/out"),
        ("--examples=gs://bucket/mine.csv", "not the URL"),
        ("--augmenter=oracle", "choose from none"),
        ("--examples=mine.csv,absent.csv", "absent.csv: no such file"),
    ],
)
def test_an_error_writes_nothing(file, refused, flag, message):
    assert message in refused(main, "--examples=mine.csv", "--out_dir=out", flag)
    assert not (file.parent / "out").exists()


@pytest.fixture
def doubled(monkeypatch):
    """Flags for an augmenter that repeats each example's first token and names no source."""

    def double(key, problem):
        made = [NewExample(x[:1] + x, y[:1] + y, (), "double") for x, y in problem.pairs]
        return Augmentation(made, "doubled")

    monkeypatch.setitem(AUGMENTERS, "doubled", double)
    return ["--augmenter=doubled", "--out_dir=out"]


def test_only_the_commands_own_rows_are_replaced(file, doubled, refused):
    target = file.parent / "out" / "mine.jsonl"
    target.parent.mkdir()
    released = (STORED / "records.jsonl").read_text()
    for own in (released, ""):
        target.write_text(own)
        assert main(["--examples=mine.csv", *doubled]) == 0
        assert target.read_text().count("doubled") == 4
    for foreign in (
        (STORED / "sorting" / "results.jsonl").read_text(),
        '{"input": [1], "output": [1], "format_version": 1}\n',
        released + '{"input": [1], "output": [1]}\n',
        released.replace('"format_version": 1', '"format_version": 99'),
    ):
        target.write_text(foreign)
        assert "did not write it" in refused(main, "--examples=mine.csv", *doubled)
        assert target.read_text() == foreign


def test_a_sweeps_results_are_safe_before_its_first_cell(file, doubled, refused):
    (file.parent / "out").mkdir()
    shutil.copy(STORED / "sorting" / "config.json", "out")
    Path("out/results.jsonl").touch()
    file.rename("results.csv")
    assert "belongs to a sweep" in refused(main, "--examples=results.csv", *doubled)


def test_a_file_in_the_users_form_is_replaced_until_they_change_it(file, doubled, refused):
    command = ["--examples=mine.csv", "--out_format=same", *doubled]
    target = Path("out/mine.csv")
    assert main(command) == 0
    assert target.read_text().startswith("input,output\nb b a,a a b\n")
    file.write_text("input,output\nk,l\n")
    assert main(command) == 0
    assert target.read_text() == "input,output\nk k,l l\n"
    target.write_text(edited := "input,output\nk k,m\n")
    assert "changed since" in refused(main, *command)
    assert target.read_text() == edited
    assert "is an input" in refused(main, *command, "--out_dir=.")


def test_published_files_come_back_in_their_form(file, doubled):
    Path("scan.txt.xz").write_bytes(lzma.compress(b"IN: hop OUT: HOP\n"))
    Path("p.src.gz").write_bytes(gzip.compress(b"a , b\n"))
    Path("p.tgt.gz").write_bytes(gzip.compress(b"b\n"))
    Path("t.csv.zip").write_bytes(pack("t.csv.zip", "1 2,2\n"))
    Path("deu.trn").write_text("ü\tün\tN;PL\n", encoding="utf-8")
    same = ["--out_format=same", *doubled]
    assert main(["--examples=scan.txt.xz,p.src.gz,p.tgt.gz,t.csv.zip", *same]) == 0
    assert main(["--examples=deu.trn", "--format=unimorph", *same]) == 0
    assert lzma.decompress(Path("out/scan.txt.xz").read_bytes()) == b"IN: hop hop OUT: HOP HOP\n"
    assert gzip.decompress(Path("out/p.src.gz").read_bytes()) == b"a a , b\n"
    assert gzip.decompress(Path("out/p.tgt.gz").read_bytes()) == b"b b\n"
    assert read_examples("out/t.csv.zip").pairs == (((1, 1, 2), (2, 2)),)
    assert Path("out/deu.trn").read_text(encoding="utf-8") == "üü\tüün\tN;PL\n"


def test_each_task_gets_its_own_file_with_the_released_keys(file, doubled, read_rows):
    tasks = [{"name": n, "examples": [{"i": [1], "o": True}]} for n in ("k < 1", "../k")]
    Path("tasks.json").write_text(json.dumps(tasks))
    for task in tasks:
        assert main(["--examples=tasks.json", f"--task_name={task['name']}", *doubled]) == 0
    names = sorted(path.name for path in Path("out").glob("*.jsonl"))
    assert names == ["tasks-..%2Fk.jsonl", "tasks-k+%3C+1.jsonl"]
    (row,) = read_rows(Path("out"), names[0])
    assert list(row) == list(read_rows(STORED, "records.jsonl")[0])
    assert json.dumps(row["source"]) == '{"line": 1, "input": [1], "output": [true]}'


def test_a_bucket_gets_the_file_and_keeps_others(file, doubled, refused):
    bucket, url = fsspec.filesystem("memory"), f"memory://{file.parent.name}"
    command = ["--examples=mine.csv", "--out_format=same", *doubled, f"--out_dir={url}"]
    assert main(command) == main(command) == 0
    assert bucket.cat(f"{url}/mine.csv").startswith(b"input,output\nb b a,")
    bucket.pipe(f"{url}/mine.csv", b"theirs")
    assert "did not write it" in refused(main, *command)
    assert bucket.cat(f"{url}/mine.csv") == b"theirs"
    assert [path.name for path in file.parent.iterdir()] == ["mine.csv"]


@pytest.mark.slow
def test_a_wrong_label_is_named_by_its_line(file, monkeypatch, capsys):
    monkeypatch.setitem(AUGMENTERS, "laws", Laws(budget=20_000))
    lists = [[3, 1, 4], [1, 5], [9, 2, 6, 5], [3, 5, 8], [9, 7], [2, 3, 8, 4, 6], [7, 0, 1, 2]]
    rows = [json.dumps([x, x[::-1]]) for x in lists] + ["", "[[3, 4, 6], [6, 9, 3]]"]
    Path("noisy.jsonl").write_text("\n".join(rows))
    assert main(["--examples=noisy.jsonl", "--out_dir=out", "--per_length=2"]) == 0
    doubts = [line for line in capsys.readouterr().out.splitlines() if "may be mislabelled" in line]
    assert doubts == ["  noisy.jsonl, line 9 may be mislabelled: [3, 4, 6] -> [6, 9, 3]"]


def test_symmetries_takes_assumptions(file, read_rows, refused):
    Path("one.csv").write_text("input,output\na b c,c b a\n")
    command = ["--examples=one.csv", "--out_dir=out", "--per_length=3", "--assume=one_to_one"]
    assert main([*command, "--augmenter=symmetries"]) == 0
    rows = read_rows(Path("out"), "one.jsonl")
    assert rows and all(row["output"] == row["input"][::-1] for row in rows)
    assert "laws or symmetries only" in refused(main, *command, "--augmenter=random")


@pytest.mark.slow
def test_a_terminal_shows_the_progress_of_a_search(file, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    def infer_slowly(self, key, problem):
        time.sleep(0.11)  # tqdm draws at most ten times a second.
        self.progress(0.5)
        yield Augmentation([], "")

    monkeypatch.setattr("sys.stderr", terminal := Terminal())
    monkeypatch.setattr(augmenter_flags, "_SECONDS_BEFORE_PROGRESS", 0.01)
    monkeypatch.setattr(Laws, "parts", infer_slowly)
    assert main(["--examples=mine.csv", "--out_dir=out"]) == 0
    assert "mine.csv: searching:  50%" in terminal.getvalue()


def test_examples_that_the_form_cannot_hold_are_counted(file, monkeypatch, capsys, refused):
    made = [NewExample(x, ("b",), (0,), "") for x in [(" ", "a", "<N>"), ("a", "<N>")]]
    monkeypatch.setitem(AUGMENTERS, "fixed", lambda key, problem: Augmentation(made, ""))
    Path("deu").write_text("a b\tb\tN;PL\n")
    command = ["--examples=deu", "--format=unimorph", "--augmenter=fixed", "--out_dir=out"]
    assert main([*command, "--out_format=same"]) == 0
    assert "left out 1 that" in capsys.readouterr().out
    made.pop()
    assert "leave out --out_format" in refused(main, *command, "--out_format=same")
    assert Path("out/deu").read_text() == "a\tb\tN\n"
    assert main(command) == 0


def test_a_stored_stamp_still_marks_its_file(file, doubled):
    shutil.copytree(STORED.with_name("stamp_v1"), "out")
    assert main(["--examples=mine.csv", "--out_format=same", *doubled]) == 0
    assert len(read_examples("out/mine.csv").pairs) == 4


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "flags", "name"),
    [
        (main, ["--per_length=2", "--folds=0"], "mine"),
        (predict.main, ["--inputs=mine.csv"], "predictions"),
    ],
)
def test_an_edit_of_the_output_is_never_lost(file, refused, command, flags, name):
    flags, target = ["--examples=mine.csv", "--out_dir=out", *flags], Path(f"out/{name}.jsonl")
    assert command(flags) == 0 and command(flags) == 0
    written = target.read_text()
    corrected = written.replace('"output": [', '"output": ["z", ', 1)
    for edited in (written + written.splitlines()[0], corrected):
        target.write_text(edited)
        assert "changed since" in refused(command, *flags) and target.read_text() == edited
    assert not list(Path("out").glob("*.bak"))
    # Release 0.2.0 wrote no stamp, so an edit cannot be told from its own output.
    Path(f"out/.{name}.jsonl.augmented.json").unlink()
    assert command(flags) == 0 and target.read_text() == written
    assert Path(f"{target}.1.bak").read_text() == corrected


@pytest.mark.slow
@pytest.mark.parametrize("name", ["laws", "random"])
def test_each_length_is_written_before_the_next_is_made(file, monkeypatch, read_rows, capsys, name):
    kind, sizes = type(AUGMENTERS[name]), []

    def parts(self, key, problem, parts=kind.parts):
        for part in parts(self, key, problem):
            sizes.extend(draft.stat().st_size for draft in Path("out").glob("*.draft"))
            yield part

    whole = augment(jax.random.key(0), read_examples(file).pairs, name, per_length=200)
    monkeypatch.setattr(kind, "parts", parts)
    monkeypatch.setattr(augmenter_flags, "_SECONDS_BETWEEN_LINES", 0)
    flags = [f"--augmenter={name}", "--per_length=200", "--folds=0"]
    assert main(["--examples=mine.csv", "--out_dir=out", *flags]) == 0
    assert sizes[0] < sizes[1] < sizes[2] < sizes[3]
    rows = read_rows(Path("out"), "mine.jsonl")
    assert [(tuple(row["input"]), tuple(row["output"])) for row in rows] == whole.pairs
    assert "mine.csv: making examples: 50%\n" in capsys.readouterr().err


def test_only_the_drafts_of_dead_writers_are_deleted(file, doubled):
    kill = "os.kill(os.getpid(), 9)"
    script = f"import os, pathlib, atomic\nwith atomic.replacing(pathlib.Path('out/a')): {kill}"
    Path("out").mkdir()
    shutil.copy(atomic.__file__, ".")
    subprocess.run([sys.executable, "-c", script])
    old, recent, users = (Path("out", f".{name}.draft") for name in ("a" * 32, "b" * 32, "notes"))
    for draft, age in [(old, 4000), (recent, 0), (users, 4000)]:
        draft.touch()
        os.utime(draft, (0, time.time() - age))
    assert len(list(Path("out").glob("*.draft"))) == 4
    with atomic.replacing(Path("out/other")):
        assert main(["--examples=mine.csv", *doubled]) == 0
    assert set(Path("out").glob("*.draft")) == {recent, users} and Path("out/other").exists()


def test_a_write_error_names_the_users_file(file, doubled, refused, monkeypatch):
    def replace(draft, target):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS), str(draft))

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", replace)
        message = refused(main, "--examples=mine.csv", *doubled)
    assert "mine.jsonl" in message and "draft" not in message and not list(Path("out").iterdir())
