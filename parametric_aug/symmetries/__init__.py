"""Finds the changes of points, graphs and grids that commute with an unknown function.

`docs/symmetries.md` is the manual. In reading order:

- `examples`: the arrays, their padding, and the `Space` that they lie in.
- `changes`: the candidates.
- `learner`, with `pair_network` and `grid_network`: the networks that judge them.
- `evidence`: the test of one candidate.
- `search`: `find_symmetries`, which returns the `Symmetries` of `found`.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
