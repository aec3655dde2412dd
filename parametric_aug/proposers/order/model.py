"""A network of one hidden layer, which predicts from a task's features what its program uses.

`python -m benchmarks.fit_order` trains it on programs drawn from the prior, as DeepCoder (Balog et
al. 2017) and DreamCoder (Ellis et al. 2021) train theirs.
"""

import functools
import math
from collections.abc import Sequence
from importlib import resources
from typing import Any, NamedTuple

import numpy as np

from parametric_aug.examples import Pair
from parametric_aug.proposers.order.features import TYPE_FEATURES, features
from parametric_aug.synthesis.evaluation import Scope
from parametric_aug.synthesis.pcfg import PCFG
from parametric_aug.synthesis.search.workspace import LEAST_EMPHASIS, Emphasis

_MOST_BITS = 3.0
"""The largest emphasis. The least is nearer to 0, as the network may not know a real function."""

_KNOWN_SHARE = 0.8
"""The network has a say only in a language of which it knows this share of the primitives."""

_STEP = 0.125
"""An emphasis is a multiple of this, so that the last bits of a sum seldom change the search."""


class Network(NamedTuple):
    """The weights and the biases of the two layers."""

    hidden: Any
    hidden_bias: Any
    output: Any
    output_bias: Any

    def logits(self, described: Any) -> Any:
        """Returns the log odds that each primitive is used. It takes NumPy or JAX arrays."""
        return (described @ self.hidden + self.hidden_bias).clip(0) @ self.output + self.output_bias


def types_alone(described: Any) -> Any:
    """Returns `[tasks, features]` with all but the types hidden. Training uses these too."""
    return described * (np.arange(described.shape[1]) < TYPE_FEATURES)[None]


@functools.cache
def _trained() -> tuple[list[str], Network]:
    with (resources.files(__package__) / "order.npz").open("rb") as file, np.load(file) as stored:
        return stored["names"].tolist(), Network(
            *(stored[f].astype(float) for f in Network._fields)
        )


def features_of(grammar: PCFG, pairs: Sequence[Pair]) -> np.ndarray | None:
    """Returns the features of some examples, whose arguments are the grammar's."""
    inputs, outputs = zip(*pairs, strict=True)
    scope, given = Scope(inputs), grammar.signature.arguments or grammar.inputs.items()
    # A view of an argument, such as its characters, would say the same again.
    own = [
        (t, scope(term)) for term, t in given if not term.primitive or term.primitive.reads_record
    ]
    return features(own, grammar.root.type, outputs)


def predicted_emphasis(grammar: PCFG, pairs: Sequence[Pair]) -> Emphasis:
    """Returns by how many bits some examples make each primitive likelier than their types do."""
    names, network = _trained()
    ours = [m for m in grammar.results if m and m not in grammar.dsl.added]
    known = [member for member in ours if member.name in names]
    if len(known) < _KNOWN_SHARE * len(ours) or (described := features_of(grammar, pairs)) is None:
        return {}
    both = np.concatenate([described[None], types_alone(described[None])])
    informed, blind = np.logaddexp(0, -network.logits(both))
    bits = ((blind - informed) / math.log(2)).clip(LEAST_EMPHASIS, _MOST_BITS)
    by_name = dict(zip(names, (np.round(bits / _STEP) * _STEP).tolist(), strict=True))
    return {member: by_name[member.name] for member in known}
