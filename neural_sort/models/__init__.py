"""Flax models: the paper's two sorters, its two baselines, and rankers of images and vectors."""

from neural_sort.models.baselines import LSTMBaseline, TransformerBaseline
from neural_sort.models.ranker import LexicographicRanker, Ranker, ScoreRanker
from neural_sort.models.sorters import NIS, NOETS, SHARP, NeuralSorter
from neural_sort.models.strip import StripRanker

__all__ = [
    "NIS",
    "NOETS",
    "SHARP",
    "LSTMBaseline",
    "LexicographicRanker",
    "NeuralSorter",
    "Ranker",
    "ScoreRanker",
    "StripRanker",
    "TransformerBaseline",
]
