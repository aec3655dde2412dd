"""Which source files are a user's own, and a hash of those that a module of theirs rests on."""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path

from experiments.runner.names import digest

OUR_PACKAGES = ("parametric_aug", "neural_sort", "experiments")
_OUR_FOLDERS = [Path(__file__).parents[2] / package for package in OUR_PACKAGES]


def is_installed(file: Path) -> bool:
    """Whether a file belongs to Python, to an installed package or to this project."""
    if {"site-packages", "dist-packages"} & set(file.parts):
        return True
    return any(map(file.is_relative_to, [Path(ast.__file__).parent, *_OUR_FOLDERS]))


def _files(folder: Path, module: str) -> Iterator[Path]:
    """Yields the files under `folder` that importing `module` runs."""
    for part in filter(None, module.split(".")):
        folder /= part
        yield from filter(Path.is_file, [folder / "__init__.py", folder.with_suffix(".py")])


def _imported_files(file: Path) -> Iterator[Path]:
    """Yields the user's files that `file` imports anywhere, without running any of them."""
    roots = [root for entry in sys.path if not is_installed(root := Path(entry).resolve())]
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            folders, modules = roots, [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            folders = list(file.parents[node.level - 1 : node.level]) if node.level else roots
            modules = [f"{node.module or ''}.{alias.name}" for alias in node.names]
        else:
            continue
        for folder in folders:
            for module in modules:
                yield from (found for found in _files(folder, module) if not is_installed(found))


def source_hash(module: str) -> str:
    """Hashes an imported module's file, and the user's files that it imports, however deep."""
    first = getattr(sys.modules[module], "__file__", None) or ""
    if not first.endswith(".py"):  # It is compiled or built in.
        return digest(module)
    files = [Path(first).resolve()]
    for file in files:
        files.extend(sorted(set(_imported_files(file)) - set(files)))
    return digest(sorted(file.read_text("utf-8", "replace") for file in files))
