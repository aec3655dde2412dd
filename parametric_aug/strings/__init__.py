"""Reads characters, numbers and dates in text, in any locale.

`Theory.to_python` copies these functions, so they use only literals, patterns and each other.
"""
