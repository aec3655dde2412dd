"""The entry point of `python -m experiments.images`."""

from experiments import cli
from experiments.images import main

if __name__ == "__main__":
    cli.start(main)
