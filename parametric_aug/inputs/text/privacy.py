"""The values in the examples that could name someone, and so must be in no made-up row."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from parametric_aug.inputs.text.fields import IPV4, LONG_NUMBER, PERSONAL_DIGITS
from parametric_aug.inputs.text.slots import CALENDAR_WORDS, CROWD
from parametric_aug.strings.patterns import lexemes

_PUBLIC = frozenset(word.lower() for words in CALENDAR_WORDS for word in words)
_DATE_LIKE = re.compile(r"(?:19|20)\d\d\D?[01]\d\D?[0-3]\d|[0-3]\d\D?[0-3]\d\D?(?:19|20)\d\d")


def _values(text: str) -> Iterator[str]:
    """Yields the words in lower case, the addresses, and the digits of each long number."""
    for word in lexemes(text):
        if word[0].isalpha() and (len(word) > 2 or (len(word) == 2 and not word.isupper())):
            yield word.casefold()
    yield from IPV4.findall(text)
    for number in LONG_NUMBER.findall(text):
        # A short range of dates would otherwise have no day left.
        if len(digits := re.sub(r"\D", "", number)) >= PERSONAL_DIGITS and not _DATE_LIKE.fullmatch(
            number
        ):
            yield digits


class Secrets:
    """The values of some examples that are not to be copied.

    Args:
        inputs: the text of each example's input.
        outputs: that of its output.
        kept: text that new inputs may copy: the closed sets and the fixed words.
    """

    def __init__(self, inputs: Sequence[str], outputs: Sequence[str], kept: Iterable[str]) -> None:
        public = _PUBLIC.union(*map(_values, kept))
        given = {value for text in inputs for value in _values(text)}
        # A word that the function itself writes, such as a label, is common if a crowd has it.
        written = Counter(value for text in outputs for value in set(_values(text)) - given)
        self._values = (given | {value for value, n in written.items() if n < CROWD}) - public

    def are_in(self, text: str) -> bool:
        """Whether some text holds one, or a word that starts with one."""
        for value in _values(text):
            starts = (value[:size] for size in range(3, len(value))) if value.isalpha() else ()
            if value in self._values or not self._values.isdisjoint(starts):
                return True
        return False
