"""Builds the API reference from the docstrings: python docs/build_reference.py [OUT_DIR]

It covers the names in each public module's `__all__`, and fails if one has no docstring.
"""

import importlib
import inspect
import sys
import warnings
from pathlib import Path

import pdoc
import pdoc.doc
import pdoc.render

MODULES = (
    "parametric_aug",
    "parametric_aug.inputs",
    "parametric_aug.sources",
    "parametric_aug.symmetries",
    "neural_sort",
    "experiments.reader",
    "experiments.saved",
)


def load_lazy_names(name: str) -> None:
    """Puts each public function and class into the module's `__dict__`, where pdoc looks."""
    module = importlib.import_module(name)
    public = {each: getattr(module, each) for each in module.__all__}
    vars(module).update(public)
    # pdoc would add a page for every subpackage, and those that are public are in `MODULES`.
    vars(module)["__all__"] = [each for each in public if not inspect.ismodule(public[each])]


def undocumented(module: str) -> list[str]:
    """Returns the module's public functions and classes that have no docstring."""
    found = pdoc.doc.Module.from_name(module)
    public = (member for member in found.functions + found.classes if member.name[0] != "_")
    return [member.fullname for member in public if not member.docstring]


def main(out_dir: Path) -> None:
    """Writes the pages, of which `index.html` is the first."""
    warnings.filterwarnings("error", ".*does not resolve")  # pdoc would leave the name out.
    for module in MODULES:
        load_lazy_names(module)
    if missing := [name for module in MODULES for name in undocumented(module)]:
        sys.exit(f"error: no docstring for {', '.join(missing)}")
    # Highlighted source and the search index would take most of the time.
    pdoc.render.configure(docformat="google", show_source=False, search=False)
    pdoc.pdoc(*MODULES, output_directory=out_dir)
    print(f"wrote {out_dir / 'index.html'}")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("reference"))
