"""softjax's bitonic network."""

from typing import Any

import jax
import softjax

from benchmarks import measure


def sort(shared: measure.Arrays, network: str, n: int, relaxation: str) -> dict[str, Any]:
    """See `ours.sort`. softjax has the bitonic network and the logistic relaxation."""

    def loss(keys: jax.Array, weights: jax.Array) -> jax.Array:
        options = {"method": "sorting_network", "softness": 1 / measure.STEEPNESS}
        return (softjax.argsort(keys, axis=-1, standardize=False, **options) * weights).sum()

    gradient, arguments = jax.jit(jax.grad(loss)), jax.device_put(measure.sort_problem(n))
    result = measure.median_seconds(lambda: gradient(*arguments).block_until_ready())
    return result | {"output": gradient(*arguments), "note": f"jax {jax.__version__}"}


if __name__ == "__main__":
    measure.serve({"sort": sort})
