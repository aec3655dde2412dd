"""The cells of `experiments.sorting`."""
