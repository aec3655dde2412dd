"""Learn which changes commute with an unknown list function, and make more examples with them."""

import lazy_loader

__version__ = "0.4.0"

# JAX, Flax and Optax are slow to import, so each name in `__init__.pyi` is loaded on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
