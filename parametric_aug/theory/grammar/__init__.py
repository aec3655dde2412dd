"""Theories over words: each word is a piece of output, or an operator on the phrases beside it.

The search has two parts. `lexicons` finds what the words mean, and accepts an example if any
grouping of its words gives its output. `precedence` then finds the orders of the operators that
choose such groupings. `search` joins the two.
"""

from parametric_aug.theory.grammar.grammar import Grammar
from parametric_aug.theory.grammar.search import search_grammars

__all__ = ["Grammar", "search_grammars"]
