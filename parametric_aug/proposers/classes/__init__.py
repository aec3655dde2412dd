"""Theories of natural text: words of one class can be swapped, and a lexicon swaps the output.

`lexicon` finds the output token that each word brings. With those words blanked, an example is a
`pattern`, and a sentence that has a known pattern has its output. `roles` finds which words fit
which blanks, and `nesting` reduces a longer sentence to a known one. `search` joins them.
"""

from parametric_aug.proposers.classes.search import search_classes
from parametric_aug.proposers.classes.table import PatternTable

__all__ = ["PatternTable", "search_classes"]
