"""The flags that say how to read example files, for every command that reads them."""

from typing import Any

from absl import flags

from experiments.io.reading.formats import FORMATS

_HELP = {
    "format": f"One of {', '.join(FORMATS)}. By default the file's ending or first line gives it.",
    "input_field": "The input's name, a nested name such as translation.en, or a column from 0. "
    "Several take commas between them.",
    "output_field": "The same for the output. To fill several columns, put commas between them.",
    "tokens": "words or characters split each cell, text keeps it whole, and values gives it a "
    "type. By default, guess.",
    "encoding": "How a text file's bytes are read, such as cp1252 or utf-16. By default, UTF-8.",
    "sheet": "A workbook's sheet, by name. By default, the first visible one with data.",
    "task_name": "Which task to read from a JSON file of many.",
    "conflicts": "If an input has two outputs: refuse the file, or keep the majority.",
}


def define_flags(values: flags.FlagValues) -> None:
    """Declares a flag for each keyword of `read_examples`."""
    for name, text in _HELP.items():
        flags.DEFINE_string(name, None, text, flag_values=values)


def from_flags(values: flags.FlagValues) -> dict[str, Any]:
    """Returns the keywords for `read_examples` and `read_inputs`. An absent flag gives None."""
    return {name.removesuffix("_name"): values[name].value or None for name in _HELP}
