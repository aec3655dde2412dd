"""What the entry points share: flag parsing and one-line errors."""

import io
import re
import sys
import textwrap
from collections.abc import Callable, Sequence

from absl import app, flags

from experiments.errors import Terminated, UserError
from experiments.runner import signals

MAX_INT = 2**31 - 1
_ABSEIL_FLAGS = ("pdb", "pdb_post_mortem", "profile_file", "run_with_profiling", "verbosity")


def start(main: Callable[[Sequence[str]], int]) -> None:
    """Runs an entry point as the program, with Abseil's flags for debugging and profiling."""

    def parse(argv: list[str]) -> list[str]:
        abseil = [a for a in argv[1:] if a.removeprefix("--").partition("=")[0] in _ABSEIL_FLAGS]
        # Abseil's default level would print Orbax's notes on every checkpoint.
        flags.FLAGS([argv[0], "--verbosity=-1", *abseil])
        return [argument for argument in argv[1:] if argument not in abseil]

    app.run(main, flags_parser=parse)


def _describe(flag: flags.Flag) -> str:
    has_default = flag.default not in (None, "", []) and flag.default is not False
    default = str(flag.default_as_str).strip("'")
    text = f"{flag.help} (default: {default})" if has_default else str(flag.help)
    name = f"[no]{flag.name}" if flag.boolean and flag.default else flag.name
    return f"  --{name}: " + "\n      ".join(textwrap.wrap(text, 92 - len(name)))


def _help(usage: str | None, values: flags.FlagValues, common: Sequence[str]) -> str:
    """Returns the text of `--help`: the `common` flags, and then the others as declared."""
    others = [name for name in values if name not in (*common, "h")]
    groups = {"Common flags": common, "Other flags": others} if common else {"Flags": others}
    sections = (
        "\n".join([f"{title}:", *(_describe(values[name]) for name in names)])
        for title, names in groups.items()
    )
    return "\n\n".join([(usage or "").strip(), *sections])


def run(
    usage: str | None,
    define: Callable[[flags.FlagValues], None],
    command: Callable[[flags.FlagValues], int],
    arguments: Sequence[str] | None,
    common: Sequence[str] = (),
) -> int:
    """Parses the flags that `define` declares, calls `command` and returns the exit status.

    Each call has its own `FlagValues`, so the entry points can be imported side by side. `--help`
    lists the `common` flags first.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal may not have the user's words, and a log should get each line as it comes.
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    values = flags.FlagValues()
    define(values)
    flags.DEFINE_bool("help", False, "Show this text.", short_name="h", flag_values=values)
    try:
        _, *extra = values(["", *(sys.argv[1:] if arguments is None else arguments)])
        if extra:
            raise UserError(f"unexpected argument {extra[0]!r}; write flags as --name=a,b")
        if values.help:
            print(_help(usage, values, common))
            return 0
        with signals.raising_on_sigterm():  # A file that is being written is then cleaned up.
            return command(values)
    except (UserError, flags.Error, OSError) as error:
        print("error:", " ".join(str(error).splitlines()), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("interrupted; finished work is saved", file=sys.stderr)
        return 130
    except Terminated:
        print("stopped by SIGTERM; the same command goes on from here", file=sys.stderr)
        return Terminated.STATUS


def names(values: flags.FlagValues, flag: str) -> list[str]:
    """Returns the entries of a list-valued flag, without repeats."""
    entries = list(dict.fromkeys(filter(None, values[flag].value or ())))
    if not entries:
        raise UserError(f"--{flag} needs at least one value")
    return entries


def integers(values: flags.FlagValues, flag: str, low: int, high: int = MAX_INT) -> list[int]:
    """Returns the entries of a list-valued flag as integers from `low` to `high`."""
    entries = names(values, flag)
    for entry in entries:
        if not entry.isdecimal() or not low <= int(entry) <= high:
            raise UserError(f"--{flag} takes whole numbers from {low} to {high}, not {entry!r}")
    return list(dict.fromkeys(map(int, entries)))


def lengths(values: flags.FlagValues, flag: str, longest: int) -> tuple[int, ...]:
    """Returns the lengths that a flag lists, alone or in ranges, in ascending order."""
    found: set[int] = set()
    for entry in names(values, flag):
        ends = re.fullmatch(r"(\d{1,9})(?: *- *(\d{1,9}))?", entry)
        low, high = (int(ends[1]), int(ends[2] or ends[1])) if ends else (0, 0)
        if not 1 <= low <= high <= longest:
            raise UserError(
                f"--{flag} takes lengths from 1 to {longest}, as a list such as 3,4,8 or "
                f"a range such as 3-8, not {entry!r}"
            )
        found.update(range(low, high + 1))
    return tuple(sorted(found))
