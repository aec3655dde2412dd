"""The settings of a few-shot sweep, with their defaults."""

from dataclasses import dataclass

from experiments.fewshot.examples import UserData
from parametric_aug.tasks import TEST_LENGTHS, TRAIN_LENGTHS, VOCAB_SIZE


@dataclass(frozen=True)
class FewShotOptions:
    """Each field is the flag of its name, but for `user_data`, which comes from `--examples`."""

    steps: int = 1000
    batch_size: int = 32
    per_length: int = 1000
    fill_lengths: bool = False
    assume: tuple[str, ...] = ()
    user_data: UserData | None = None
    vocab_size: int = VOCAB_SIZE
    train_lengths: tuple[int, ...] = TRAIN_LENGTHS
    augment_lengths: tuple[int, ...] | None = None
    test_lengths: tuple[int, ...] = TEST_LENGTHS
    save_learners: bool = True
    save_predictions: bool = False
    tensorboard: bool = False
    uniform_inputs: bool = False
    trust_labels: bool = False
    candidates: tuple[str, ...] = ()
    traces: bool = False
    stream: bool = False
