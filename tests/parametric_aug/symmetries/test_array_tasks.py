"""The built-in functions on arrays, against plain Python that tries everything."""

import itertools
import math

import numpy as np
import pytest

from parametric_aug.symmetries import ARRAY_TASKS


def turn(a, b, c):
    """Positive if `c` is to the left of the line from `a` to `b`."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def hull(points):
    following = list(range(len(points)))
    for i, j in itertools.permutations(range(len(points)), 2):
        if all(turn(points[i], points[j], other) >= 0 for other in points):
            following[i] = j
    return following


def nearest_neighbour(points):
    return [points.index(sorted(points, key=lambda q: math.dist(p, q))[1]) for p in points]


def delaunay(points):
    edges = np.zeros((len(points), len(points)), int)
    for corners in itertools.permutations(range(len(points)), 3):
        a, b, c = (points[i] for i in corners)
        lifted = (
            [[x - p, y - q, (x - p) ** 2 + (y - q) ** 2] for x, y in (a, b, c)] for p, q in points
        )
        if turn(a, b, c) > 0 and all(np.linalg.det(rows) <= 1e-12 for rows in lifted):
            edges[corners[0], corners[1]] = edges[corners[1], corners[0]] = 1
    return edges.tolist()


def tour(points):
    trips = ((0, *rest) for rest in itertools.permutations(range(1, len(points))))
    legs = [list(zip(trip, [*trip[1:], 0], strict=True)) for trip in trips]
    anticlockwise = [t for t in legs if sum(turn((0, 0), points[i], points[j]) for i, j in t) > 0]
    best = min(anticlockwise, key=lambda t: sum(math.dist(points[i], points[j]) for i, j in t))
    return [j for _, j in sorted(best)]


def shortest_paths(weights):
    nodes = range(len(weights))
    length, before = [0] + [math.inf] * len(nodes), list(nodes)
    for _, i, j in itertools.product(nodes, repeat=3):
        if weights[i][j] and length[i] + weights[i][j] < length[j]:
            length[j], before[j] = length[i] + weights[i][j], i
    return before


def life(grid):
    def lives(i, j):
        steps = set(itertools.product((-1, 0, 1), repeat=2)) - {(0, 0)}
        neighbours = sum(grid[(i + a) % 6][(j + b) % 6] for a, b in steps)
        return neighbours in ((2, 3) if grid[i][j] else (3,))

    return [[lives(i, j) for j in range(6)] for i in range(6)]


def gravity(grid):
    columns = [[0] * c.count(0) + list(filter(None, c)) for c in zip(*grid, strict=True)]
    return np.transpose(columns).tolist()


@pytest.mark.parametrize("name", ARRAY_TASKS)
def test_a_task_equals_its_definition(name):
    task, rng = ARRAY_TASKS[name], np.random.default_rng(0)
    for _ in range(8):
        x = task.draw(rng)[:7] if task.inputs == "points" else task.draw(rng)
        assert task.function(x).tolist() == globals()[name](x.tolist())


def test_more_examples_begin_with_the_fewer():
    few, many = (ARRAY_TASKS["hull"].examples(3, count)[0] for count in (2, 5))
    np.testing.assert_array_equal(few, many[:2])
