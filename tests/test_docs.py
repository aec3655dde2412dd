"""The README and the pages in docs/ run as they are written."""

import importlib
import re
import shlex
import shutil
import sys
import textwrap
import types
from pathlib import Path
from unittest import mock

import pytest
from absl import flags

from experiments import cli

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"^ *```(\w*)[^\n]*\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(
    r"(?:python3? -m (\w+\.\w+)|parametric-aug +(?=[a-z_]+ +--)(\w+))([^\n`|;&#>]*)"
)
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def python_blocks(page):
    text = page.read_text(encoding="utf-8")
    for block in FENCED.finditer(text):
        if block[1] == "python":
            # The blank lines make a traceback name the page's own line.
            yield "\n" * text.count("\n", 0, block.start(2)) + textwrap.dedent(block[2])


@pytest.mark.slow
@pytest.mark.parametrize("page", [p for p in PAGES if any(python_blocks(p))], ids=lambda p: p.name)
def test_python_blocks_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    module = types.ModuleType("page")
    monkeypatch.setitem(sys.modules, "page", module)
    for block in python_blocks(page):
        exec(compile(block, str(page), "exec"), vars(module))


def flag_definer(module):
    """Returns what declares a command's flags, or `None` for a script that does not use `cli`."""
    found = importlib.import_module(module)
    if not hasattr(found, "main") or not (hasattr(found, "cli") or hasattr(found, "__path__")):
        return None
    with mock.patch.object(cli, "run") as run:
        found.main([])
    return run.call_args.args[1]


def commands(text):
    for match in COMMAND.finditer(text.replace("\\\n", " ")):
        module = match[1] or f"experiments.{match[2]}"
        if module.startswith(("experiments.", "benchmarks.")):
            yield module, [word.strip("[]()") for word in shlex.split(match[3])]


def check_command(module, words):
    given = [word for word in words if word.startswith("--")]
    if (define := flag_definer(module)) is None:
        source = Path(importlib.import_module(module).__file__).read_text(encoding="utf-8")
        assert all(word[2:].partition("=")[0] in source for word in given), (module, given)
        return
    values = flags.FlagValues()
    define(values)
    for word in given:
        name, _, value = word[2:].partition("=")
        if re.search(r"\$|^[A-Z]+$|\.\.\.", value) and name != "flagfile":  # A placeholder.
            assert name in values, (module, word)
        elif name not in ("help", *cli._ABSEIL_FLAGS):
            values(["", word])


@every_page
def test_commands_have_real_flags(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    for module, words in commands(page.read_text(encoding="utf-8")):
        check_command(module, words)


@pytest.mark.parametrize(
    "text",
    [
        "python -m experiments.fewshot --task=sort \\\n  --shot=1",
        "`parametric-aug sorting --backend=cloud`",
    ],
)
def test_a_wrong_flag_is_noticed(text):
    (command,) = commands(text)
    with pytest.raises(flags.Error):
        check_command(*command)


@every_page
def test_links_lead_to_files(page):
    prose = FENCED.sub("", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)", re.sub(r"`[^`]*`", "", prose))
    assert [target for target in targets if not (page.parent / target).exists()] == []
