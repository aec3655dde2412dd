"""More functions on points, graphs and grids, many with a symmetry that nearly holds.

`find_symmetries` was developed on `DEVELOPED`, which includes the built-in tasks. `ASIDE` was
written at the same time, and first run when the method was fixed.
"""

import functools

import numpy as np
from scipy import ndimage
from scipy.sparse import csgraph
from scipy.spatial import ConvexHull, distance

from parametric_aug.symmetries.tasks import (
    ARRAY_TASKS,
    ArrayTask,
    complete_graph,
    distances,
    random_grid,
    shortest_paths,
    uniform_points,
)

Array = np.ndarray


def _off_diagonal(costs: Array) -> Array:
    return np.where(np.eye(len(costs)), np.inf, costs)


def _spanning_tree(weights: Array) -> Array:
    tree = csgraph.minimum_spanning_tree(weights.astype(float)).toarray() > 0
    return (tree | tree.T).astype(int)


def _moved(grid: Array, down: int, right: int) -> Array:
    return ndimage.shift(grid, (down, right), order=0)


def _normal_points(rng: np.random.Generator) -> Array:
    return rng.normal(size=(10, 2)).astype(np.float32)


def _sparse_graph(rng: np.random.Generator) -> Array:
    kept = np.triu(rng.random((8, 8)) < 0.55, 1)
    return 10 * complete_graph(rng) * (kept | kept.T)


def _pareto_front(points: Array) -> Array:
    return np.array([not np.any(np.all(points > point, axis=1)) for point in points])


def _nearest_by_blocks(points: Array) -> Array:
    return _off_diagonal(distance.cdist(points, points, "cityblock")).argmin(axis=1)


def _nearest_on_a_slope(points: Array) -> Array:
    """A step along the second axis costs 1.1 times as much."""
    return _off_diagonal(distances(points * [1, 1.1])).argmin(axis=1)


def _nearest_within_reach(points: Array) -> Array:
    """A point with no other within 0.35 points to itself."""
    return (distances(points) + 0.35 * np.eye(len(points))).argmin(axis=1)


def _paths_with_tolls(weights: Array) -> Array:
    return shortest_paths(weights + 0.15 * (weights > 0))


def _has_company(points: Array) -> Array:
    return _off_diagonal(distances(points)).min(axis=1) < 0.2


def _nearest_further_in(points: Array) -> Array:
    """Each point points to the nearest of those that are closer to the origin."""
    radius = np.linalg.norm(points, axis=1)
    costs = np.where(radius[None] < radius[:, None], distances(points), 1e9)
    return np.where(radius == radius.min(), np.arange(len(points)), costs.argmin(axis=1))


def _next_to_the_right(points: Array) -> Array:
    order = np.argsort(points[:, 0])
    return np.append(order[1:], order[-1])[np.argsort(order)]


def _tree_parents(weights: Array) -> Array:
    _, parents = csgraph.breadth_first_order(_spanning_tree(weights), 0)
    return np.where(parents < 0, np.arange(len(weights)), parents)


def _light_edges(weights: Array) -> Array:
    return np.minimum(((weights > 0) & (weights < 0.3)).sum(axis=1), 3)


def _heavier_than_average(weights: Array) -> Array:
    return weights.sum(axis=1) > weights.sum(axis=1).mean()


def _walled_life(grid: Array) -> Array:
    block = ndimage.convolve(grid, np.ones((3, 3), int), mode="constant")
    return (block == 3) | (block == 4) & (grid == 1)


def _shadow_of_one_colour(grid: Array) -> Array:
    return np.where((grid == 0) & (_moved(grid, 1, 1) == 1), 2, grid)


def _filled_holes(grid: Array) -> Array:
    return grid + 2 * (ndimage.binary_fill_holes(grid) & (grid == 0))


def _second_nearest(points: Array) -> Array:
    return np.argsort(distances(points), axis=1)[:, min(2, len(points) - 1)]


def _on_the_hull(points: Array) -> Array:
    return np.isin(np.arange(len(points)), ConvexHull(points).vertices)


def _nearest_above(points: Array) -> Array:
    costs = np.where(points[None, :, 1] > points[:, None, 1], distances(points), np.inf)
    return np.where(np.isinf(costs).all(axis=1), np.arange(len(points)), costs.argmin(axis=1))


def _farthest_by_the_longer_axis(points: Array) -> Array:
    return distance.cdist(points, points, "chebyshev").argmax(axis=1)


def _is_its_own_shortest_path(weights: Array) -> Array:
    return (weights > 0) & (csgraph.shortest_path(weights.astype(float)) >= weights)


def _greedy_matching(weights: Array) -> Array:
    partners, costs = np.arange(len(weights)), _off_diagonal(weights)
    while np.isfinite(costs).any():
        pair = list(np.unravel_index(costs.argmin(), costs.shape))
        partners[pair], costs[pair], costs[:, pair] = pair[::-1], np.inf, np.inf
    return partners


def _without_lone_cells(grid: Array) -> Array:
    steps = [(0, 1), (1, 0), (0, -1), (-1, 0)]
    return grid * np.any([_moved(grid, *step) == grid for step in steps], axis=0)


def _rays_to_the_right(grid: Array) -> Array:
    last = np.maximum.accumulate((grid != 0) * np.arange(grid.shape[1]), axis=1)
    return np.take_along_axis(grid, last, axis=1)


def _traffic(grid: Array) -> Array:
    """On a torus, each car of colour 1 moves right if that cell is free. The others are parked."""
    moves = (grid == 1) & (np.roll(grid, -1, axis=1) == 0)
    return grid - moves + np.roll(moves, 1, axis=1)


_points = functools.partial(ArrayTask, "points", draw=uniform_points)
_graph = functools.partial(ArrayTask, "graph", draw=complete_graph)
_grid = functools.partial(ArrayTask, "grid", draw=random_grid)

DEVELOPED = ARRAY_TASKS | {
    "pareto_front": _points("label", _pareto_front),
    "nearest_by_blocks": _points("pointer", _nearest_by_blocks),
    "nearest_on_a_slope": _points("pointer", _nearest_on_a_slope),
    "nearest_within_reach": _points("pointer", _nearest_within_reach),
    "has_company": _points("label", _has_company),
    "nearest_further_in": _points("pointer", _nearest_further_in, draw=_normal_points),
    "next_to_the_right": _points("pointer", _next_to_the_right),
    "diameter": _points("scalar", lambda points: distances(points).max()),
    "tree_parents": _graph("pointer", _tree_parents),
    "paths_with_tolls": _graph("pointer", _paths_with_tolls),
    "light_edges": _graph("label", _light_edges),
    "heavier_than_average": _graph("label", _heavier_than_average, draw=_sparse_graph),
    "walled_life": _grid("grid", _walled_life, draw=functools.partial(random_grid, colours=1)),
    "shadow_of_one_colour": _grid("grid", _shadow_of_one_colour),
    "filled_holes": _grid(
        "grid", _filled_holes, draw=functools.partial(random_grid, colours=1, filled=0.55)
    ),
    "top_heavy": _grid("class", lambda grid: (grid[:3] != 0).sum() > (grid[3:] != 0).sum()),
}

ASIDE = {
    "second_nearest": _points("pointer", _second_nearest),
    "on_the_hull": _points("label", _on_the_hull, draw=_normal_points),
    "nearest_above": _points("pointer", _nearest_above),
    "farthest_by_the_longer_axis": _points("pointer", _farthest_by_the_longer_axis),
    "euclidean_tree": _points("edges", lambda points: _spanning_tree(distances(points))),
    "own_shortest_path": _graph("edges", _is_its_own_shortest_path, draw=_sparse_graph),
    "greedy_matching": _graph("pointer", _greedy_matching),
    "without_lone_cells": _grid("grid", _without_lone_cells),
    "rays_to_the_right": _grid(
        "grid", _rays_to_the_right, draw=functools.partial(random_grid, filled=0.2)
    ),
    "traffic": _grid("grid", _traffic),
}
