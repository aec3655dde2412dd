"""Makes the tests and the docstrings' examples quick. Most of their time would go to compiling."""

import gc
import os
import tempfile
from collections.abc import Iterator

import jax
import pytest

_SLOW_SECONDS = 0.02
"""A program that took longer than this to compile is worth keeping for the other tests."""


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--optimise", action="store_true", help="Compile every test as for a user.")
    parser.addoption("--long", action="store_true", help="Also run the tests marked as long.")


def pytest_runtest_setup(item: pytest.Item) -> None:
    if item.get_closest_marker("long") and not item.config.getoption("long"):
        pytest.skip("needs --long")


def pytest_configure(config: pytest.Config) -> None:
    # Settings go through the environment, so that the commands which tests start get them too.
    if not config.getoption("optimise"):
        _set("jax_disable_most_optimizations", True)
        if jax.__version_info__ < (0, 11):  # XLA stops at a flag that it has retired.
            quick = "--xla_cpu_use_fusion_emitters=false --xla_cpu_parallel_codegen_split_count=1"
            os.environ.setdefault("XLA_FLAGS", quick)
    if not hasattr(config, "workerinput"):  # The workers of pytest-xdist share this folder.
        folder = tempfile.TemporaryDirectory()
        config.add_cleanup(folder.cleanup)
        os.environ["XDG_CACHE_HOME"] = folder.name  # Keeps programs out of the user's own cache.
        _set("jax_compilation_cache_dir", f"{folder.name}/tests")
        _set("jax_persistent_cache_min_compile_time_secs", _SLOW_SECONDS)
        _set("jax_logging_level", "CRITICAL")  # XLA reports a false mismatch on every cache hit.


def _set(option: str, value: object) -> None:
    os.environ[option.upper()] = str(value)
    jax.config.update(option, value)


def pytest_collection_finish() -> None:
    # Tracing and searching make many small objects, and each collection would walk every module.
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(autouse=True)
def _optimised_if_it_trains(request: pytest.FixtureRequest) -> Iterator[None]:
    usual = jax.config.read("jax_disable_most_optimizations")
    _set("jax_disable_most_optimizations", usual and "trains" not in request.keywords)
    yield
    _set("jax_disable_most_optimizations", usual)
