"""Fills the empty outputs of some rows from the labelled ones. See docs/filling.md.

`rows` answers plain Python values, for frames and for the commands on files alike. `frames` puts
`fill` on top of it, and is not imported here because the commands have no need of narwhals.
"""
