"""Kinds of value. Each says how it is recognised, stored, priced when wrong, and drawn anew.

`kind.py` has the interface, `recognition.py` finds the kinds of some examples, and `noise.py`
builds the noise model from them. docs/values.md is the user's view.
"""
