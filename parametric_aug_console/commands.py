"""Runs `parametric-aug COMMAND FLAGS` as `python -m experiments.COMMAND FLAGS` would."""

import importlib
import sys

from experiments import catalog, cli

_TOOLS = ("ask", "augment", "predict", "report", "check_accelerator")


def main() -> None:
    """Runs the command that the first argument names, and exits with its status."""
    commands = [*catalog.experiment_packages(), *_TOOLS]
    usage = f"usage: parametric-aug {'|'.join(commands)} [flags]; each command has --help"
    name = sys.argv.pop(1) if len(sys.argv) > 1 else None
    if name in ("-h", "--help"):
        print(usage)
        sys.exit(0)
    if name not in commands:
        print(f"error: {f'unknown command {name!r}; ' if name else ''}{usage}", file=sys.stderr)
        sys.exit(2)
    cli.start(importlib.import_module(f"experiments.{name}").main)
