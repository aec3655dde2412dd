"""Flax models: the paper's two sorters, its two baselines, and two rankers of images."""

from neural_sort.models.baselines import LSTMBaseline, TransformerBaseline
from neural_sort.models.ranker import LexicographicRanker, Ranker
from neural_sort.models.sorters import NIS, NOETS, SHARP, NeuralSorter

__all__ = [
    "NIS",
    "NOETS",
    "SHARP",
    "LSTMBaseline",
    "LexicographicRanker",
    "NeuralSorter",
    "Ranker",
    "TransformerBaseline",
]
