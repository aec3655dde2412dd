"""Theories over words: each word is a piece of output, or an operator on the phrases beside it.

A `Grammar` is a `syntax` and a term of the list DSL for each word. Two searches find one:
- `search` is for templates, the terms that only concatenate. These can be undone, so `lexicons`
  solves each example for its new words under any grouping, and `precedence` chooses the groupings.
- `descent` is for any other list function. It needs enough examples for `roles` to read the syntax
  from counts.
"""

from parametric_aug.proposers.grammar.descent import search_terms
from parametric_aug.proposers.grammar.grammar import Grammar
from parametric_aug.proposers.grammar.search import search_grammars

__all__ = ["Grammar", "search_grammars", "search_terms"]
