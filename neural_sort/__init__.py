"""Ranking losses, differentiable ranks, top-k and quantiles, and sorts that learn to compare."""

from neural_sort.losses import kendall_loss, spearman_loss, top_k_cross_entropy
from neural_sort.metrics import levenshtein
from neural_sort.models import NIS, NOETS, LSTMBaseline, NeuralSorter, TransformerBaseline
from neural_sort.networks import Sorted
from neural_sort.retrieval import (
    average_precision,
    average_precision_loss,
    ndcg,
    ndcg_loss,
    precision,
    precision_loss,
    recall,
    recall_loss,
    reciprocal_rank,
    reciprocal_rank_loss,
)
from neural_sort.rules import (
    AntisymmetricRule,
    LexicographicRule,
    MLPRule,
    MultilinearRule,
    pure_rule,
)
from neural_sort.scalars import permutation_matrix, rank_fn, ranks, sort_keys, top_k
from neural_sort.selection import quantile, top_k_mask
from neural_sort.sorts import bitonic_sort, insertion_sort, odd_even_sort

__all__ = [
    "NIS",
    "NOETS",
    "AntisymmetricRule",
    "LSTMBaseline",
    "LexicographicRule",
    "MLPRule",
    "MultilinearRule",
    "NeuralSorter",
    "Sorted",
    "TransformerBaseline",
    "average_precision",
    "average_precision_loss",
    "bitonic_sort",
    "insertion_sort",
    "kendall_loss",
    "levenshtein",
    "ndcg",
    "ndcg_loss",
    "odd_even_sort",
    "permutation_matrix",
    "precision",
    "precision_loss",
    "pure_rule",
    "quantile",
    "rank_fn",
    "ranks",
    "recall",
    "recall_loss",
    "reciprocal_rank",
    "reciprocal_rank_loss",
    "sort_keys",
    "spearman_loss",
    "top_k",
    "top_k_cross_entropy",
    "top_k_mask",
]
