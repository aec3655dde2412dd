"""The part of `experiments.fewshot` for functions on points, graphs and grids."""
