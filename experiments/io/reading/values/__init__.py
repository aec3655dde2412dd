"""Reads the cells of a file as typed values: numbers, Booleans, dates, lists and dicts."""
