"""The peers' side of `ranks.py`. Each runs in its own Python, so imports its library late."""

from typing import Any

from benchmarks import measure

_MOST_QUADRATIC = 100
"""Past this length, softjax's methods that form an n x n matrix are left out."""


def torchsort(shared: measure.Arrays) -> dict[str, Any]:
    """torchsort's `soft_rank` at its defaults."""
    import torch
    from torchsort import soft_rank

    torch.set_num_threads(1)
    keys, targets = (
        torch.tensor(shared["keys"], requires_grad=True),
        torch.tensor(shared["targets"]),
    )
    return measure.median_seconds(
        lambda: torch.autograd.grad(((soft_rank(keys) - targets) ** 2).sum(), keys), budget=1.0
    )


def softjax(shared: measure.Arrays) -> dict[str, Any]:
    """The fastest of softjax's methods, leaving out the two that iterate to convergence."""
    import jax
    from softjax import rank

    keys, targets = jax.device_put((shared["keys"], shared["targets"]))

    def timed(method: str) -> dict[str, Any]:
        def loss(keys: jax.Array, targets: jax.Array) -> jax.Array:
            return ((rank(keys, axis=-1, method=method, standardize=False) - targets) ** 2).sum()

        run = jax.jit(jax.value_and_grad(loss))
        result = measure.median_seconds(lambda: jax.block_until_ready(run(keys, targets)), 0.3)
        return result | {"note": f"{method}, jax {jax.__version__}"}

    quadratic = ["softsort", "neuralsort", "sorting_network"]
    methods = ["fast_soft_sort", *(quadratic if keys.shape[1] <= _MOST_QUADRATIC else [])]
    return min(map(timed, methods), key=lambda result: result["seconds"])


def ndcg(shared: measure.Arrays, batch: int, length: int) -> dict[str, Any]:
    """rax's approximate NDCG at its defaults."""
    import jax
    import rax

    run = jax.jit(jax.value_and_grad(rax.approx_t12n(rax.ndcg_metric)))
    arguments = jax.device_put((shared["scores"], shared["labels"]))
    result = measure.median_seconds(lambda: jax.block_until_ready(run(*arguments)), budget=1.0)
    return result | {"note": f"jax {jax.__version__}"}


if __name__ == "__main__":
    measure.serve({"torchsort": torchsort, "softjax": softjax, "ndcg": ndcg})
