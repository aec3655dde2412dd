"""Whole families of symmetries, tested against the examples. See docs/laws.md."""
