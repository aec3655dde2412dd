import pytest

from experiments.augment import main

REVERSE = "input,output\nb a,a b\nc d e,e d c\n\nf f g h,h g f f\ni j k a b,b a k j i\n"


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.csv").write_text(REVERSE)
    return tmp_path / "mine.csv"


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
        ("--augmenter=oracle", "choose from none"),
        ("--examples=mine.csv,absent.csv", "absent.csv: no such file"),
    ],
)
def test_an_error_writes_nothing(file, refused, flag, message):
    assert message in refused(main, "--examples=mine.csv", "--out_dir=out", flag)
    assert not (file.parent / "out").exists()
