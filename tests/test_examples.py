import ast
import runpy
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_ranking_loss_improves_the_ranking():
    result = runpy.run_path(str(ROOT / "examples/ranking_loss.py"))
    assert result["before"] < 0.97 and result["after"] > 0.99


def test_the_libraries_import_no_other_package_of_ours_and_nothing_that_touches_the_world():
    banned = {"experiments", "parametric_aug", "neural_sort", "os", "pathlib", "absl", "sys"}
    for library in ("parametric_aug", "neural_sort"):
        files = list((ROOT / library).rglob("*.py"))
        nodes = [node for file in files for node in ast.walk(ast.parse(file.read_text()))]
        modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
        modules += [a.name for node in nodes if isinstance(node, ast.Import) for a in node.names]
        assert {module.split(".")[0] for module in modules} & banned == {library}
