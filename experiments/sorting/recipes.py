"""The tables of sorting models and of the ways to train them."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import neural_sort
from experiments.runner.settings import unless_default

if TYPE_CHECKING:  # `--help` lists these tables, and should not wait for Flax and Optax.
    import flax.linen as nn
    import optax

_WARMUP_STEPS = 100


@dataclass(frozen=True)
class Recipe:
    """How a model is built and trained.

    Attributes:
        steps: the default number of steps.
        batch_size: sequences in a step.
        learning_rate: Adam's rate, or its peak under a schedule.
        schedule: use a warm-up, cosine decay and gradient clipping.
        weight_decay: decoupled, as in AdamW.
        label_smoothing: of the cross-entropy's targets.
        shift: training images move by up to this many pixels each way.
        rule: a key of `RULES`.
        beliefs: the rule compares class probabilities.
        channels: of the four-digit extractor's convolutions.
        warp: the strength of a random smooth distortion of each training image. See `warp_images`.
        fade: the warps grow weaker in the second half of training, and the end has none. A rule
            that only sees warped images stays too unsure for a soft sort of long sequences.
        focus: draw doubtful items more often, and add a loss beside the sort. See `FocusedTrainer`.
        shifted_views: test with the option of that name in `NeuralSorter`.
        members: the size of its ensemble. With `focus`, each member gets a batch of its own.
    """

    steps: int = 5000
    batch_size: int = 16
    learning_rate: float = 1e-3
    schedule: bool = False
    weight_decay: float = 0.0
    label_smoothing: float = 0.0
    shift: int = 0
    rule: str = "mlp"
    beliefs: bool = False
    channels: tuple[int, int] = (16, 32)
    warp: float = 0.0
    fade: bool = False
    focus: bool = False
    shifted_views: bool = False
    members: int = 1

    def settings(self) -> dict[str, Any]:
        """Returns the fields up to `channels`, which every stored sweep has, and others if set."""
        names = [field.name for field in fields(self)]
        always = names.index("channels") + 1
        first = {name: getattr(self, name) for name in names[:always]}
        return first | unless_default(self, *names[always:])

    def optimizer(self) -> "optax.GradientTransformation":
        """Returns Adam, with whatever the recipe adds to it."""
        import optax

        if not self.schedule:
            return optax.adamw(self.learning_rate, weight_decay=self.weight_decay)
        warmup = min(_WARMUP_STEPS, self.steps // 10)
        rate = optax.warmup_cosine_decay_schedule(0, self.learning_rate, warmup, self.steps)
        return optax.chain(
            optax.clip_by_global_norm(1.0), optax.adamw(rate, weight_decay=self.weight_decay)
        )


CLASS_RECIPES = {
    "improved": Recipe(
        learning_rate=3e-3,
        schedule=True,
        weight_decay=0.2,
        label_smoothing=0.1,
        shift=1,
        rule="antisymmetric",
        beliefs=True,
    ),
    "paper": Recipe(),
}
_WARPED = replace(CLASS_RECIPES["improved"], shift=0, warp=0.15, shifted_views=True)
CLASS_RECIPES["fading"] = replace(_WARPED, fade=True)
CLASS_RECIPES["focused"] = replace(_WARPED, focus=True, members=3)

IMAGE_DEFAULTS = ("fading", "focused", "improved")
"""The default of the paper's sorts on images, and then those of earlier releases' folders."""

FOUR_DIGIT_RECIPES = {
    "short": Recipe(
        steps=1500, batch_size=12, learning_rate=2e-3, schedule=True, rule="antisymmetric"
    ),
    "published": Recipe(
        steps=100_000,
        batch_size=100,
        learning_rate=10**-3.5,
        rule="antisymmetric",
        channels=(32, 64),
    ),
    "warped": Recipe(
        steps=4000, batch_size=8, learning_rate=3e-3, schedule=True, weight_decay=0.05, warp=0.12
    ),
}
FOUR_DIGIT_RECIPES["long"] = replace(FOUR_DIGIT_RECIPES["warped"], steps=8000, batch_size=6)

ORDER_RECIPES = {
    "long": FOUR_DIGIT_RECIPES["long"],
    "still": replace(FOUR_DIGIT_RECIPES["long"], warp=0),
}
"""For sequences that come with their order alone."""


class Model(NamedTuple):
    """A module that predicts the sorted classes.

    Attributes:
        module: its class, or a function that builds it.
        lengths: the sequence lengths it trains on, in turn.
        rate_scale: multiplies the recipe's learning rate.
        revision: rises whenever the model's results change.
    """

    module: Callable[..., "nn.Module"]
    lengths: tuple[int, ...]
    rate_scale: float = 1.0
    revision: int = 1

    def build(
        self, classes: int, images: bool, recipe: Recipe, features: bool = False
    ) -> "nn.Module":
        """Returns the module for a data set."""
        # A model that knows nothing of feature vectors still takes images and symbols.
        kind = {"features": True} if features else {}
        module = self.module(classes=classes, images=images, **kind)
        if isinstance(module, neural_sort.NeuralSorter):
            return module.clone(rule=recipe.rule, beliefs=recipe.beliefs, members=recipe.members)
        return module


MODELS = {
    "noets": Model(lambda **fields: neural_sort.NOETS(**fields), (6,)),
    "nis": Model(lambda **fields: neural_sort.NIS(**fields), (6,)),
    "lstm": Model(lambda **fields: neural_sort.LSTMBaseline(**fields), tuple(range(5, 11))),
    "transformer": Model(
        lambda **fields: neural_sort.TransformerBaseline(**fields),
        tuple(range(5, 11)),
        rate_scale=0.1,
    ),
}


class Method(NamedTuple):
    """One way to learn the order of four-digit numbers.

    Attributes:
        relaxation: as for `Ranker`.
        has_rule: a learned rule adds to the difference of the scores.
        loss: on the "permutation" matrix, on "pairs" of rows of digits, on "whole_pairs" of images,
            or "spearman".
        revision: rises whenever its results change.
    """

    relaxation: str = "cauchy"
    has_rule: bool = False
    loss: str = "permutation"
    revision: int = 1


LEXICOGRAPHIC, STRIP = "lexicographic", "strip"
RANKERS = {
    STRIP: Method(loss="whole_pairs"),
    "scalar": Method(),
    "rule": Method(has_rule=True),
    "scalar_logistic": Method("logistic"),
    "scalar_laplace": Method("laplace"),
    "scalar_pairwise": Method("pairwise"),
    "scalar_spearman": Method(loss="spearman", revision=2),
    LEXICOGRAPHIC: Method(loss="pairs"),
}

ORDER_MODELS = {STRIP: "StripRanker", "score": "ScoreRanker"}
"""The class in `neural_sort.models` of each model for ordered sequences."""
