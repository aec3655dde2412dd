"""Finds the check digit of a card, a book or an account, and mends it in a made-up number."""

import re
import string
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

_ENOUGH = 5
"""So many distinct numbers pass a check by chance once in 100,000 times."""

_RUNS = (r"\d+(?:-\d+)+(?:-?X)?", r"\d+(?: \d{3,})+", r"\d{6,}X?", r"\d+(?: \d+)+")
_IBAN = r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b"


class Check(NamedTuple):
    """A check that one number of a cell passes in every example.

    Attributes:
        pattern: finds such numbers.
        index: which of its matches is the number.
        is_valid: the check, on the number without spaces or dashes.
        place: where the check digits stand in the number.
        choices: what they may be.
    """

    pattern: str
    index: int  # type: ignore[assignment]
    is_valid: Callable[[str], bool]
    place: slice
    choices: Sequence[str]

    def _found(self, cell: str) -> re.Match[str] | None:
        matches = list(re.finditer(self.pattern, cell, re.ASCII))
        return matches[self.index] if self.index < len(matches) else None

    def _passes(self, number: str) -> bool:
        return self.is_valid(re.sub("[- ]", "", number))

    def holds(self, cells: Sequence[str]) -> bool:
        """Whether enough of the cells have the number, and it passes in all of those."""
        numbers = {found[0] for found in map(self._found, cells) if found}
        return len(numbers) >= _ENOUGH and all(map(self._passes, numbers))

    def without_letter(self, cell: str) -> str:
        """Returns the cell with 0 for a check "digit" of X, which would be taken for a word."""
        found = self._found(cell)
        has_letter = found and "X" in self.choices and found[0].endswith("X")
        return cell[: found.end() - 1] + "0" + cell[found.end() :] if found and has_letter else cell

    def mended(self, cell: str) -> str | None:
        """Returns the cell with the right check digits, or None if there are none."""
        if not (found := self._found(cell)):
            return cell
        start, end, _ = self.place.indices(len(found[0]))
        numbers = (found[0][:start] + digits + found[0][end:] for digits in self.choices)
        number = next(filter(self._passes, numbers), None)
        return number and cell[: found.start()] + number + cell[found.end() :]


def _candidates() -> Iterator[Check]:
    from stdnum import damm, ean, isbn, luhn, verhoeff  # They are slow to import.
    from stdnum.iso7064 import mod_97_10

    two_digits = [f"{number:02}" for number in range(2, 99)]
    yield Check(
        _IBAN, 0, lambda iban: mod_97_10.is_valid(iban[4:] + iban[:4]), slice(2, 4), two_digits
    )
    for index in range(3):
        for pattern in _RUNS:
            yield Check(pattern, index, isbn.is_valid, slice(-1, None), string.digits + "X")
            for scheme in (luhn, ean, verhoeff, damm):
                yield Check(pattern, index, scheme.is_valid, slice(-1, None), string.digits)


def find_checks(cells: Sequence[str]) -> list[Check]:
    """Returns the checks that hold in a column, at most one for each number."""
    checks: dict[tuple[str, int], Check] = {}
    if any(re.search(r"\d(?:[- ]?\d){5}", cell) for cell in cells):
        for check in _candidates():
            if (check.pattern, check.index) not in checks and check.holds(cells):
                checks[check.pattern, check.index] = check
    return list(checks.values())
