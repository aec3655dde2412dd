"""The tables of sorting models and of the ways to train them."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

import flax.linen as nn
import optax

from experiments.runner.settings import unless_default
from neural_sort import NIS, NOETS, LSTMBaseline, NeuralSorter, TransformerBaseline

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
        focus: draw the items that the model is unsure of more often. See `FocusedTrainer`.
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
    focus: bool = False
    shifted_views: bool = False
    members: int = 1

    def settings(self) -> dict[str, Any]:
        """Returns the fields up to `channels`, as release 0.1.0 did, and later ones if set."""
        names = [field.name for field in fields(self)]
        released = names.index("channels") + 1
        first = {name: getattr(self, name) for name in names[:released]}
        return first | unless_default(self, *names[released:])

    def optimizer(self) -> optax.GradientTransformation:
        """Returns Adam, with whatever the recipe adds to it."""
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
CLASS_RECIPES["focused"] = replace(
    CLASS_RECIPES["improved"], shift=0, warp=0.15, focus=True, shifted_views=True, members=3
)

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


class Model(NamedTuple):
    """A module that predicts the sorted classes.

    Attributes:
        module: its class.
        lengths: the sequence lengths it trains on, in turn.
        rate_scale: multiplies the recipe's learning rate.
        revision: rises whenever the model's results change.
    """

    module: Callable[..., nn.Module]
    lengths: tuple[int, ...]
    rate_scale: float = 1.0
    revision: int = 1

    def build(
        self, classes: int, images: bool, recipe: Recipe, features: bool = False
    ) -> nn.Module:
        """Returns the module for a data set."""
        # A model that knows nothing of feature vectors still takes images and symbols.
        kind = {"features": True} if features else {}
        module = self.module(classes=classes, images=images, **kind)
        if isinstance(module, NeuralSorter):
            return module.clone(rule=recipe.rule, beliefs=recipe.beliefs, members=recipe.members)
        return module


MODELS = {
    "noets": Model(NOETS, (6,)),
    "nis": Model(NIS, (6,)),
    "lstm": Model(LSTMBaseline, tuple(range(5, 11))),
    "transformer": Model(TransformerBaseline, tuple(range(5, 11)), rate_scale=0.1),
}
