"""Stopping on SIGTERM, which schedulers send before they take a machine away."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from experiments.errors import Terminated

_received = False
_postponed = False


def _on_sigterm(number: int, frame: object) -> None:
    global _received
    first, _received = not _received, True
    # A second signal must not break off the checkpoint that the first one began.
    if first and not _postponed:
        raise Terminated


def raise_on_sigterm() -> None:
    """From here on, SIGTERM raises `Terminated` in this process's main thread."""
    signal.signal(signal.SIGTERM, _on_sigterm)


def ignore_slurm_warning() -> None:
    """Slurm warns all processes of a job with SIGUSR2, and only the first is to act on it."""
    if hasattr(signal, "SIGUSR2"):  # Windows lacks it.
        signal.signal(signal.SIGUSR2, signal.SIG_IGN)


@contextmanager
def raising_on_sigterm() -> Iterator[None]:
    """As `raise_on_sigterm`, within a block. Only the main thread can take signals."""
    global _received
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, _on_sigterm)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
        _received = False


@contextmanager
def postponed() -> Iterator[Callable[[], bool]]:
    """Holds `Terminated` back until the block ends. Yields a test of whether it is waiting."""
    global _postponed
    _postponed = True
    try:
        yield lambda: _received
    finally:
        _postponed = False
        if _received:
            raise Terminated
