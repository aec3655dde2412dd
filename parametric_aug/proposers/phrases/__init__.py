"""A weighted synchronous grammar, for sentences and their meanings in any notation.

Start with `rules`. `induction` learns them, with `counts` of how they are used, and `weights` and
`word_classes` turn those into chances. `chart` parses, `ranking` chooses among the parses, and
`reader` joins the two. `grammar` makes a hypothesis of a reader, with its `doubts`, new `sentences`
and `description`.
"""

from parametric_aug.proposers.phrases.grammar import PhraseGrammar
from parametric_aug.proposers.phrases.induction.gate import has_brackets
from parametric_aug.proposers.phrases.induction.search import search_phrases

__all__ = ["PhraseGrammar", "has_brackets", "search_phrases"]
