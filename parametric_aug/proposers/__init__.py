"""The sources of hypotheses: programs, laws, grammars and the user's candidates.

`roster.py` lists those that apply to some examples, and `theory/scheduler.py` gives them turns.
"""
