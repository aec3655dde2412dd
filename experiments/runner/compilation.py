"""Keeps compiled programs between runs, and shares them between processes."""

import contextlib
import sys
from pathlib import Path

import jax


def use_cache(path: Path | None) -> None:
    """Turns on JAX's persistent cache, unless the user's JAX settings already name one."""
    if path is not None and not jax.config.jax_compilation_cache_dir:  # type: ignore[attr-defined]
        jax.config.update("jax_compilation_cache_dir", str(path))
        # XLA's own caches would put the folder's path into each key. A bucket's local copy has a
        # new path in every run, so no entry would ever be found again.
        jax.config.update("jax_persistent_cache_enable_xla_caches", "none")
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.05)
    if path is not None and jax.default_backend() == "cpu":
        # On each hit, XLA logs its own tuning hint "+prefer-no-gather" as a missing CPU feature.
        jax.config.update("jax_logging_level", "CRITICAL")


def cache_in_use(path: Path | None) -> Path | None:
    """Returns the folder that `use_cache(path)` leaves JAX with, if it is a local one."""
    named = jax.config.jax_compilation_cache_dir  # type: ignore[attr-defined]
    if not named:
        return path
    return None if "://" in named else Path(named)


def drop_damaged_entries(path: Path) -> None:
    """Deletes the cache's truncated entries, among those that changed since the last call.

    JAX writes an entry in place and never replaces it. After a kill or a full disk, it would warn
    about that entry and compile its program again in every later run.
    """
    try:
        # JAX picks the compression by what is installed, and has no public reader.
        from jax._src.compilation_cache import decompress_executable
    except ImportError:
        return
    stamp, dropped = path / "checked", 0
    # The cache may be absent or read-only, or another run may be deleting the same entries.
    with contextlib.suppress(OSError):
        since = stamp.stat().st_ctime_ns if stamp.exists() else 0
        stamp.touch()
        for entry in path.glob("*-cache"):
            if entry.stat().st_ctime_ns >= since:
                content = entry.read_bytes()
                try:
                    decompress_executable(content)
                except Exception:  # Each compression library has its own kind.
                    entry.unlink()
                    dropped += 1
    if dropped:
        print(f"dropped {dropped} damaged entries of the compilation cache {path}", file=sys.stderr)
