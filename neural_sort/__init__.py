"""Ranking losses, differentiable ranks, top-k and quantiles, and sorts that learn to compare."""

import lazy_loader

# JAX, Flax and Optax are slow to import, so each name in `__init__.pyi` is loaded on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
