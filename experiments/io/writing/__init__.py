"""Writes what users get back: new examples, predictions, answers and their own filled tables."""
