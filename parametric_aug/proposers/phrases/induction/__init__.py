"""Learns a phrase grammar. If the examples pass the `gate`, `search` runs these steps in turn:

1. `lexicon` finds the words of open classes, and `patterns` blanks them out of the examples.
2. `references` and `nesting` find the outputs' notation.
3. `trees` cuts each output into phrases, and `movement` finds those that have moved.
   `variants` tells apart the phrases that are written alike but differ in class.
4. `alignment` gives each remaining word to a phrase, and `wordings` makes the rules.
5. `held_out` measures the errors on unseen patterns, and fits a ranking that mends some.
"""
