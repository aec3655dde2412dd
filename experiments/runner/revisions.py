"""Which code made a result.

Each part of a method, such as its augmenter, has a revision. A built-in part states an integer,
which rises whenever its results change. A user's own part is known by a hash of its source.
"""

import functools
import inspect
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from experiments.runner.names import digest
from experiments.runner.sources import is_ours, sources_of

Revisions: TypeAlias = Mapping[str, int | str]
"""The revision of each part. A part that is not listed is at 1, as in release 0.1.0."""


def _definition(part: Any) -> Any:
    """Returns the function or class behind a partial, a decorated function or an instance."""
    while isinstance(part, functools.partial):
        part = part.func
    part = inspect.unwrap(part)
    return part if inspect.isroutine(part) or inspect.isclass(part) else type(part)


def _is_ours(definition: Any) -> bool:
    file = getattr(inspect.getmodule(definition), "__file__", None)
    return file is not None and is_ours(Path(file))


def revision_of(*parts: Any, module: str | None = None) -> int | str:
    """Returns the revision of an object, or of a factory followed by the object that it built.

    A user's own function or class may state `revision` too. One that it only inherits from a
    built-in class, or gets by building one, says nothing of the user's code, so it is not enough.
    The hash then covers the modules that define the parts, the `module` through which the user
    named the first, and the user's files that these import.
    """
    own = [d for d in map(_definition, parts) if not _is_ours(d)]
    for holder in (*parts, *own):
        if "revision" in getattr(holder, "__dict__", ()) and not _is_ours(_definition(holder)):
            return holder.revision
    # Stored results hold these hashes, so the way in which they are nested must stay.
    revision = getattr(parts[-1], "revision", 1)
    found = [sources_of(d.__module__, d) or [f"{d.__module__}.{d.__qualname__}"] for d in own]
    if own:
        revision = digest([revision, *(texts[0] for texts in found)])
    if module:
        named = sources_of(module, parts[0])
        return digest([revision, digest(sorted(named) or module)])
    helpers = [text for texts in found for text in texts[1:]]
    return digest([revision, *helpers]) if helpers else revision


def _changed(revisions: Revisions | None) -> frozenset[tuple[str, int | str]]:
    return frozenset(item for item in (revisions or {}).items() if item[1] != 1)


def same_revisions(first: Revisions | None, second: Revisions | None) -> bool:
    """Whether two results come from the same code."""
    return _changed(first) == _changed(second)


def mixes_revisions(rows: Iterable[Mapping[str, Any]]) -> bool:
    """Whether result rows of one method come from more than one revision of it."""
    return len({_changed(row.get("revisions")) for row in rows}) > 1
