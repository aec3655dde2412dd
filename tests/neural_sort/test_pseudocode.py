"""The fast sorts against the paper's Algorithms 1 and 2, transcribed line by line."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from neural_sort import insertion_sort, odd_even_sort


def rms(z):
    return z * np.sqrt(z.shape[1]) / jnp.linalg.norm(z, axis=1, keepdims=True)


def algorithm_1(compare, z, norm):
    length = len(z)
    for layer in range(length):
        for i in range(layer % 2, length - 1, 2):
            swap = np.eye(length)
            swap[[i, i + 1]] = swap[[i + 1, i]]
            a = jax.nn.softmax(jnp.array([compare(z[i], z[i + 1]), 0]))
            z = norm(a[0] * swap @ z + a[1] * z)
    return z


def algorithm_2(compare, z, norm):
    def insert(i, j):
        order = list(range(len(z)))
        order.insert(j + 1, order.pop(i))
        return np.eye(len(z))[order]

    for i in range(len(z)):
        carry, z_new, j = 1, 0, i - 1
        while True:
            if j < 0:
                z_new = z_new + carry * norm(insert(i, j) @ z)
                break
            a = jax.nn.softmax(jnp.array([0, compare(z[j], z[i])]))
            z_new = z_new + carry * a[0] * norm(insert(i, j) @ z)
            carry, j = carry * a[1], j - 1
        z = z_new
    return z


@pytest.mark.slow
@pytest.mark.parametrize(("length", "normalize"), [(2, False), (4, False), (5, True)])
@pytest.mark.parametrize(
    ("sort", "plain"), [(odd_even_sort, algorithm_1), (insertion_sort, algorithm_2)]
)
def test_values_and_gradients(sort, plain, length, normalize):
    rng = np.random.default_rng(length)
    items, probe, weights = (
        rms(rng.normal(size=(length, 3))),
        rng.normal(size=(length, 3)),
        rng.normal(size=(3, 3)),
    )

    def measure(run):
        def loss(items, weights):
            result = run(lambda a, b: a @ weights @ b + a[0], rms(items))
            return jnp.sum(result * probe), result

        return jax.tree.leaves(jax.jit(jax.grad(loss, (0, 1), has_aux=True))(items, weights))

    fast = measure(lambda compare, z: sort(compare, z, normalize=normalize).items)
    slow = measure(lambda compare, z: plain(compare, z, rms if normalize else lambda z: z))
    for ours, theirs in zip(fast, slow, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=2e-4)
