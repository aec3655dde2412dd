"""Ways to cut many candidates down to the few that a witness can afford to try."""

import numpy as np


def shortlist(bits: np.ndarray, gains: np.ndarray, most: int) -> np.ndarray:
    """Returns the indices of the `most` cheapest, and of as many that gain most for their cost."""
    cheapest, most_gainful = (np.argsort(key, kind="stable")[:most] for key in (bits, bits - gains))
    return np.union1d(cheapest, most_gainful)


def distinct(marks: np.ndarray) -> np.ndarray:
    """Returns the index of the first of each distinct row of Booleans, ascending."""
    packed = np.ascontiguousarray(np.packbits(marks, axis=1))
    return np.sort(np.unique(packed.view(f"V{packed.shape[1]}"), return_index=True)[1])
