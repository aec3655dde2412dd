"""The chance that an answer is right. docs/confidence.md explains it.

An answer is safe if its input differs from the examples only in ways that they have shown not to
matter. The modules here measure signs that it does not, and `chance.py` turns them into a chance.
"""
