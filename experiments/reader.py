"""Reads users' files of examples and of inputs. docs/files.md has the formats."""

from experiments.io.reading.examples import ExampleFile, read_examples, read_inputs

__all__ = ["ExampleFile", "read_examples", "read_inputs"]
