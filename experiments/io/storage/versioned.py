"""Reading the JSON files that we wrote, each of which states its format's version."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from experiments.errors import UserError


def damaged(path: Path | str, why: object) -> UserError:
    """Returns the error for a file of ours that cannot be used."""
    return UserError(
        f"{path} is damaged or not ours ({why}); move it away and run the command again"
    )


def read_versioned(
    path: Path, newest: int, required: Sequence[str] | Mapping[str, type] = ()
) -> dict[str, Any]:
    """Reads one of our JSON files. Each `required` key must be there, with its type if given."""
    types = required if isinstance(required, Mapping) else dict.fromkeys(required, object)
    try:
        stored = json.loads(path.read_text(encoding="utf-8"))
        too_new = stored["format_version"] > newest
        for key, kind in () if too_new else types.items():
            if key not in stored or not isinstance(stored[key], kind):
                raise ValueError(f"its {key} is missing or of the wrong type")
    except (ValueError, KeyError, TypeError) as error:
        raise damaged(path, error) from error
    if too_new:
        raise UserError(
            f"{path} has format version {stored['format_version']}, and this release reads up to "
            f"{newest}; upgrade the package"
        )
    return stored
