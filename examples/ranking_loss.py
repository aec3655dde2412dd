"""A ranking loss on a padded batch, inside a Flax model of your own."""

from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import optax

import neural_sort


class Reranker(nn.Module):
    """Returns one query's relevances, in the order that it would show the documents."""

    @nn.compact
    def __call__(
        self, features: jax.Array, relevance: jax.Array, where: jax.Array, temperature: float
    ) -> jax.Array:
        documents = nn.Dense(8)(features)
        compare = neural_sort.pure_rule(neural_sort.AntisymmetricRule(16), documents[0])
        return neural_sort.bitonic_sort(
            compare, documents, payload=relevance, where=where, temperature=temperature
        ).payload


features = jax.random.normal(jax.random.key(0), (64, 6, 4))
where = jnp.arange(6)[None] < jax.random.randint(jax.random.key(1), (64, 1), 2, 7)
relevance = jnp.where(where, jax.nn.sigmoid(2 * features[..., 0] - features[..., 1]), 0)
discount = 1 / jnp.log2(jnp.arange(6) + 2)
model, optimizer = Reranker(), optax.adam(0.02)


def ndcg(params: Any, temperature: float) -> jax.Array:
    shown: Any = jax.vmap(model.apply, (None, 0, 0, 0, None))(
        params, features, relevance, where, temperature
    )
    return jnp.mean((shown @ discount) / (jnp.sort(relevance, descending=True) @ discount))


@jax.jit
def step(params: Any, state: Any) -> tuple[Any, Any]:
    updates, state = optimizer.update(jax.grad(lambda p: -ndcg(p, 1.0))(params), state)
    return optax.apply_updates(params, updates), state


params = model.init(jax.random.key(2), features[0], relevance[0], where[0], 1.0)
before, state = ndcg(params, 0.0), optimizer.init(params)
for _ in range(100):
    params, state = step(params, state)
after = ndcg(params, 0.0)
print(f"NDCG of the exact sort on the training queries: {before:.3f} before, {after:.3f} after")
