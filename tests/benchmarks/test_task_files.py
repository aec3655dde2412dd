"""The benchmarks read other people's tasks as they are meant."""

import json

from benchmarks import list_functions
from benchmarks.scoring import Problem
from benchmarks.tasks import as_characters


def test_only_tasks_of_one_column_become_characters():
    problems = {
        "bare": Problem([("ab", "A")], [("cd", "C")]),
        "one column": Problem([(["ab"], "A")], [(["cd"], "C")]),
        "two columns": Problem([(["a", "b"], "ab")], []),
    }
    split = Problem([(["a", "b"], ["A"])], [(["c", "d"], ["C"])])
    assert as_characters(problems) == {"bare": split, "one column": split}


def test_a_list_function_has_no_output_where_its_program_is_undefined(tmp_path):
    task = {"program": "(lambda (singleton (third $0)))", "examples": []}
    (tmp_path / "c001.json").write_text(json.dumps(task))
    third = list_functions.functions(str(tmp_path))["c001"]
    assert [third([4, 5, 6, 7]), third([4, 5])] == [[6], None]
