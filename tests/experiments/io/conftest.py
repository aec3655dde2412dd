import pytest

from experiments.io.reading.examples import read_examples


@pytest.fixture
def saved(tmp_path):
    """Saves text as a file, and returns its path."""

    def save(name, text):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return save


@pytest.fixture
def pairs_of(saved):
    return lambda name, text, **options: read_examples(saved(name, text), **options).pairs
