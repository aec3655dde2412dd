"""The built-in functions on points, graphs and grids, in NumPy."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np


def uniform_points(rng: np.random.Generator, count: int = 10, dimensions: int = 2) -> np.ndarray:
    """Returns points in the unit square or cube."""
    return rng.random((count, dimensions), np.float32)


def complete_graph(rng: np.random.Generator, count: int = 8) -> np.ndarray:
    """Returns an undirected graph with a weight between 0 and 1 on every edge."""
    upper = np.triu(1 - rng.random((count, count), np.float32), 1)
    return upper + upper.T


def random_grid(
    rng: np.random.Generator, side: int = 6, colours: int = 3, filled: float = 0.4
) -> np.ndarray:
    """Returns a square grid, in which about the share `filled` of the cells is not 0."""
    return rng.integers(1, colours + 1, (side, side)) * (rng.random((side, side)) < filled)


def distances(points: np.ndarray) -> np.ndarray:
    """Returns the distance between each two points."""
    points = points.astype(float)
    return np.linalg.norm(points[:, None] - points[None], axis=-1)


def hull(points: np.ndarray) -> np.ndarray:
    """Each corner of the convex hull points to the next, anticlockwise, and the rest to themselves.

    >>> hull(np.array([[0, 0], [0, 4], [1, 1], [4, 0]])).tolist()
    [3, 0, 2, 1]
    """
    from scipy.spatial import ConvexHull  # SciPy is slow to import, and `--help` lists the tasks.

    corners = ConvexHull(points).vertices if len(points) > 2 else np.arange(len(points))
    following = np.arange(len(points))
    following[corners] = np.roll(corners, -1)
    return following


def nearest_neighbour(points: np.ndarray) -> np.ndarray:
    """Each point points to the nearest other one."""
    return np.where(np.eye(len(points)), np.inf, distances(points)).argmin(axis=1)


def delaunay(points: np.ndarray) -> np.ndarray:
    """Marks the pairs of points that share a triangle of the Delaunay triangulation."""
    from scipy.spatial import Delaunay

    edges = np.zeros((len(points), len(points)), int)
    triangles = Delaunay(points).simplices
    edges[triangles, np.roll(triangles, 1, axis=1)] = 1
    return edges | edges.T


def tour(points: np.ndarray) -> np.ndarray:
    """Each point points to the next on the shortest round trip, anticlockwise (Held and Karp)."""
    between, count = distances(points), len(points)
    bits, subsets = 1 << np.arange(count), np.arange(1, 1 << count, 2)
    # The shortest path that starts at point 0, visits a subset and ends at a given point.
    length = np.full((1 << count, count), np.inf)
    length[1, 0] = 0
    for size in range(2, count + 1):
        layer = subsets[np.bitwise_count(subsets) == size, None]
        arriving = (length[layer ^ bits] + between).min(axis=-1)
        length[layer[:, 0]] = np.where(layer & bits, arriving, np.inf)
    order, left = [0], (1 << count) - 1
    while left > 1:
        order.append(int(np.argmin(length[left] + between[order[-1]])))
        left ^= 1 << order[-1]
    x, y = points[order].astype(float).T
    is_anticlockwise = x @ np.roll(y, -1) > y @ np.roll(x, -1)
    return np.roll(order, -1 if is_anticlockwise else 1)[np.argsort(order)]


def shortest_paths(weights: np.ndarray) -> np.ndarray:
    """Each node points to the one before it on its shortest path from node 0, or else to itself."""
    from scipy.sparse.csgraph import dijkstra

    _, before = dijkstra(weights.astype(float), indices=0, return_predecessors=True)
    return np.where(before < 0, np.arange(len(weights)), before)


def life(grid: np.ndarray) -> np.ndarray:
    """Takes a step of Conway's Life, on a grid whose opposite edges meet."""
    block = sum(np.roll(grid, (i, j), (0, 1)) for i in (-1, 0, 1) for j in (-1, 0, 1))
    return ((block == 3) | (block == 4) & (grid == 1)).astype(int)


def gravity(grid: np.ndarray) -> np.ndarray:
    """Lets the coloured cells fall to the bottom of their columns.

    >>> gravity(np.array([[1, 2], [3, 0], [0, 0]])).tolist()
    [[0, 0], [1, 0], [3, 2]]
    """
    return np.take_along_axis(grid, np.argsort(grid != 0, axis=0, kind="stable"), axis=0)


@dataclass(frozen=True)
class ArrayTask:
    """A function on arrays, with its kinds of input and output and a source of inputs."""

    inputs: str
    outputs: str
    function: Callable[[np.ndarray], Any]
    draw: Callable[[np.random.Generator], np.ndarray]

    def examples(self, seed: Any, count: int) -> tuple[list[np.ndarray], list[Any]]:
        """Returns inputs and their outputs. A greater `count` only adds examples at the end."""
        rng = np.random.default_rng(seed)
        x = [self.draw(rng) for _ in range(count)]
        return x, [self.function(one.copy()) for one in x]


ARRAY_TASKS = {
    "hull": ArrayTask("points", "pointer", hull, uniform_points),
    "nearest_neighbour": ArrayTask("points", "pointer", nearest_neighbour, uniform_points),
    "delaunay": ArrayTask("points", "edges", delaunay, uniform_points),
    "tour": ArrayTask("points", "pointer", tour, uniform_points),
    "shortest_paths": ArrayTask("graph", "pointer", shortest_paths, complete_graph),
    "life": ArrayTask("grid", "grid", life, functools.partial(random_grid, colours=1)),
    "gravity": ArrayTask("grid", "grid", gravity, random_grid),
}
