import os

import jax
from hypothesis import settings

jax.config.update("jax_numpy_rank_promotion", "raise")
# On a GPU, the default precision of a product is too low for comparisons with plain Python.
jax.config.update("jax_default_matmul_precision", "highest")
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")
