"""Which source files are a user's own, and the text of those that a module of theirs rests on."""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path

_OUR_FOLDERS = [
    Path(__file__).parents[2] / name for name in ("parametric_aug", "neural_sort", "experiments")
]

_read: dict[tuple[str, int], tuple[object, list[str]]] = {}
"""What `sources_of` found. A part may be unhashable, so it goes by its id and is kept alive."""


def is_ours(file: Path) -> bool:
    """Whether a file belongs to this project. A user's package may be named `experiments` too."""
    return any(map(file.is_relative_to, _OUR_FOLDERS))


def is_installed(file: Path) -> bool:
    """Whether a file belongs to Python, to an installed package or to this project."""
    if {"site-packages", "dist-packages"} & set(file.parts):
        return True
    return is_ours(file) or file.is_relative_to(Path(ast.__file__).parent)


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


def sources_of(module: str, part: object) -> list[str]:
    """Returns the text of an imported module, then of the user's files that it rests on.

    It is empty for a module that is compiled or typed at a prompt. The files are read once for each
    `part` from the module: an edit while a sweep runs does not change the loaded code.
    """
    if (key := (module, id(part))) not in _read:
        first = Path(getattr(sys.modules.get(module), "__file__", None) or "")
        files = [first.resolve()] if first.suffix == ".py" and first.is_file() else []
        for file in files:
            files.extend(sorted(set(_imported_files(file)) - set(files)))
        _read[key] = part, [file.read_text("utf-8", "replace") for file in files]
    return _read[key][1]
