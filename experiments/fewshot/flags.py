"""The flags of `experiments.fewshot`. It imports nothing slow, so that `--help` is quick."""

from typing import Any

from absl import flags

from experiments import augmenter_flags, cli
from experiments.fewshot import parts
from experiments.fewshot.arrays import flags as array_flags
from experiments.fewshot.options import FewShotOptions
from experiments.fewshot.parts import OWN, THEORY
from experiments.io.reading import flags as file_flags
from parametric_aug import AUGMENTERS, TASKS
from parametric_aug.augmenters import ORACLE
from parametric_aug.symmetries.tasks import ARRAY_TASKS

_MAX_VOCAB_SIZE = 10_000

COMMON = ("task", "examples", "augmenters", "learners", "shots", "seeds", "steps")
"""The flags that `--help` lists first."""


def define_flags(values: flags.FlagValues) -> None:
    """Declares the experiment's flags."""
    on: dict[str, Any] = {"flag_values": values}
    for name, default, text in [
        (
            "task",
            None,
            f"On lists: all, or some of {', '.join(TASKS)}. On arrays: {array_flags.ALL}, "
            f"or some of {', '.join(ARRAY_TASKS)}. Or {OWN} for your own.",
        ),
        (
            "augmenters",
            "none,random,per_task,per_sequence,laws",
            f"From {', '.join([*AUGMENTERS, ORACLE])}, or {OWN} for your own. On arrays: "
            f"{', '.join(array_flags.AUGMENTERS)}, and all of those by default.",
        ),
        ("learners", "lstm", f"From {', '.join([*parts.networks(), THEORY])}, or {OWN}."),
        (
            "shots",
            "10",
            f"Examples of each length. On arrays, in all, and {array_flags.SHOTS} by default. With "
            "--examples, all of them by default.",
        ),
        ("seeds", "0", "Each draws its own examples and initial weights."),
        (
            "train_lengths",
            ",".join(map(str, FewShotOptions.train_lengths)),
            "Input lengths of a task's given examples: a list such as 3,4,8 or a range as 3-6.",
        ),
        (
            "augment_lengths",
            None,
            "Input lengths of the new examples, by default the given. 3,16 is two lengths, and "
            "3-16 is all from 3 to 16.",
        ),
        (
            "test_lengths",
            ",".join(map(str, FewShotOptions.test_lengths)),
            "Input lengths of a task's test examples, such as 4,16 or 2-8,16.",
        ),
    ]:
        flags.DEFINE_list(name, default, text, **on)
    flags.DEFINE_string("examples", None, "Your own examples, in place of --task.", **on)
    flags.DEFINE_string("test_examples", None, "Examples to score on.", **on)
    flags.DEFINE_float("holdout", 0.2, "The share to score on, without --test_examples.", **on)
    for name, high, text in [
        ("vocab_size", _MAX_VOCAB_SIZE, "A task's inputs hold the tokens from 0 to this less one."),
        ("steps", cli.MAX_INT, "Training steps."),
        ("batch_size", None, "Examples in a step."),
    ]:
        flags.DEFINE_integer(name, getattr(FewShotOptions, name), text, 1, high, **on)
    for name, text in [
        ("traces", "Train networks on a theory's steps. At test time they write their own."),
        ("stream", "With laws or symmetries, draw every batch from the theory's sample."),
        ("save_learners", "Keep each cell's learner in models/, for experiments.predict."),
        ("save_predictions", "Write each cell's answers to all test inputs in predictions/."),
        ("tensorboard", "Write each cell's loss curve and scores in tensorboard/."),
    ]:
        flags.DEFINE_bool(name, getattr(FewShotOptions, name), text, **on)
    augmenter_flags.define_flags(values)
    file_flags.define_flags(values)
    array_flags.define_flags(values)
