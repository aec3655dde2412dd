"""Opens a NumPy `.npz` file, or says why it cannot."""

import zipfile
import zlib
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

import numpy as np

from experiments.errors import UserError

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError)


def read_arrays(
    path: Path, choose: Callable[[Collection[str]], Sequence[str]], how: str, no_objects: str
) -> dict[str, np.ndarray]:
    """Returns some arrays of the file, under their names in lower case.

    Args:
        path: the file.
        choose: returns the names that are needed, given those that the file has.
        how: a call that writes such a file.
        no_objects: what to save in place of an array of Python objects.
    """
    if not zipfile.is_zipfile(path):
        raise UserError(f"{path} is not a whole .npz file; write one with {how}")
    arrays: dict[str, np.ndarray] = {}
    try:
        # Pickles stay off, since loading one runs whatever code it holds.
        with np.load(path, allow_pickle=False) as archive:
            stored = {key.lower(): key for key in archive}  # scikit-learn's users write X_train.
            names = choose(stored)
            if missing := [name for name in names if name not in stored]:
                raise UserError(
                    f"{path} lacks {', '.join(missing)}; it has "
                    f"{', '.join(archive.files[:8]) or 'nothing'}. Write it with {how}"
                )
            for name in names:
                arrays[name] = archive[name if name in archive else stored[name]]
    except UserError:
        raise
    except _DAMAGE as error:
        if "allow_pickle" not in str(error):
            raise UserError(f"{path} is damaged ({error}); write it again") from error
        raise UserError(
            f"{path}: {names[len(arrays)]} holds Python objects; {no_objects}"
        ) from error
    return arrays
