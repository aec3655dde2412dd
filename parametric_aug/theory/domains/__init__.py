"""Primitives and their witness functions. `lists.py` gathers them into the DSL for lists."""
