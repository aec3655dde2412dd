"""Draws the README's picture: twenty examples, some of the new ones, and a network's gain.

python -m benchmarks.inputs_figure --figure=docs/figures/phones.png
"""

import random
import sys
from collections.abc import Sequence

import jax
from absl import flags
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.formats import FORMATS
from benchmarks.inputs import REAL, TESTS, accuracy
from experiments import cli
from experiments.reader import read_examples
from parametric_aug import augment
from parametric_aug.examples import Pair

_SHOWN = 8
_OURS, _OTHERS = "#0072B2", "0.6"


def _listing(axes: Axes, title: str, pairs: Sequence[Pair], colour: str) -> None:
    lines = [f"{''.join(x):>14} → {''.join(y)}" for x, y in pairs[:_SHOWN]]
    text = "\n".join([*lines, "...".rjust(17)])
    axes.text(0, 0.97, text, family="monospace", va="top", linespacing=1.6, color=colour)
    axes.set_title(title, loc="left")
    axes.set_axis_off()


def _command(values: flags.FlagValues) -> int:
    given = list(read_examples("examples/phones.csv", tokens="characters").pairs)
    new, rng = augment(jax.random.key(0), given).pairs, random.Random(1)
    test, real = (FORMATS["phone"].examples(rng, count) for count in (TESTS, REAL))
    sets = {f"the {len(given)}": given, "with the new": given + new, f"{REAL:,} real": real}
    scores = {name: accuracy("lstm", pairs, test, 0) for name, pairs in sets.items()}
    print(scores)

    figure = Figure((9.6, 2.6), layout="constrained")
    left, middle, right = figure.subplots(1, 3, width_ratios=(1, 1, 0.85))
    _listing(left, f"{len(given)} examples in", given, "0.2")
    _listing(middle, f"{len(new):,} new ones out", rng.sample(new, _SHOWN), _OURS)
    bars = right.bar(list(scores), list(scores.values()), 0.6, color=[_OTHERS, _OURS, _OTHERS])
    right.bar_label(bars, fmt="%.2f")
    right.set(ylim=(0, 1.12), yticks=[], xlabel="training examples")
    right.set_title("An LSTM's accuracy", loc="left")
    right.spines[["top", "right", "left"]].set_visible(False)
    figure.savefig(values.figure, dpi=130)
    return 0


def _define_flags(values: flags.FlagValues) -> None:
    flags.DEFINE_string("figure", "phones.png", "Where to save it.", flag_values=values)


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    return cli.run(__doc__, _define_flags, _command, arguments)


if __name__ == "__main__":
    sys.exit(main())
