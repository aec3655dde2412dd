"""The input models of values that have parts, or that fill a cell. `inputs/` has the others."""
