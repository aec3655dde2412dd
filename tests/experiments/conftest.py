import gzip
import json
import struct

import numpy as np
import pytest


@pytest.fixture(scope="session")
def read_rows():
    def read(folder, name="results.jsonl"):
        return [json.loads(line) for line in (folder / name).read_text().splitlines()]

    return read


@pytest.fixture
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def refused(capsys):
    """Checks that a command ends in one line of error, and returns that line."""

    def run(main, *arguments):
        capsys.readouterr()
        assert main(list(arguments)) == 2
        (line,) = capsys.readouterr().err.splitlines()
        return line

    return run


@pytest.fixture(scope="session")
def write_images():
    """Writes four IDX files. An image of class k has a bright band at row k."""

    def write(folder):
        folder.mkdir()
        rng = np.random.default_rng(0)
        for prefix, count in (("train", 200), ("t10k", 60)):
            labels = (np.arange(count) % 4).astype(np.uint8)
            images = rng.integers(40, size=(count, 16, 16), dtype=np.uint8)
            for image, label in zip(images, labels, strict=True):
                image[4 * label : 4 * label + 4] = 255
            header = struct.pack(">4I", 2051, count, 16, 16)
            (folder / f"{prefix}-images-idx3-ubyte.gz").write_bytes(
                gzip.compress(header + images.tobytes())
            )
            (folder / f"{prefix}-labels-idx1-ubyte").write_bytes(
                struct.pack(">2I", 2049, count) + labels.tobytes()
            )
        return folder

    return write
